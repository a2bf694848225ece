// Package feature turns bars into a model's inputs: indicators, written in the
// language of package expr, and presets of them.
//
// A feature has one value a cell, known at that cell's close, and NaN while it
// is undefined. Appending bars changes no earlier value, to the bit. Windows run
// over one symbol's own cells, and pass over those where an input is missing.
//
// Indicators agree with TA-Lib, warm-up included, with two exceptions. Where
// nothing has moved, an oscillator is neutral rather than at one extreme. And no
// threshold is absolute, so the unit of price never matters.
package feature
