// Package watch compares live trading with its backtest, and says when to stop.
//
// It is pure: no clock, no files. [Baseline], [Limits], [Watch] and [Profile]
// are plain data with no NaN in them, so they survive JSON, and one that is
// stored and restored goes on exactly as if it had never been.
//
// Fix a Baseline and Limits before the first trade. Then, on every bar, tell the
// Watch what happened ([Watch.Mark], [Watch.Score], [Watch.Fill]) and call
// [Watch.Check]. A Watch does not latch: whoever halts must remember it.
package watch
