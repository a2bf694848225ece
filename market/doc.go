// Package market holds price bars for any number of symbols at any bar size.
//
// A [Frame] stores only the cells (one symbol at one time) that exist, ordered
// by symbol and then by time. Everything derived from it (features, labels,
// scores, weights) is a flat slice with one value a cell, in that same order.
// A "bar" number is an index into [Frame.Times], which all symbols share.
//
// NaN marks a missing value. Every cell has a positive close; any other column
// may be absent, or missing in places. A cell's open is known when its bar
// starts, and all else when it ends.
//
// Frames are never changed once built: methods return new frames that share
// storage with the old, so any number of goroutines may read one.
package market
