// Package ledger remembers what has been tried and which dates have been seen,
// in one SQLite file that any number of processes may share.
//
// A run goes through it in this order:
//
//	m, _ := l.Identify(ctx, frame)       // which known series are these?
//	cut, _ := m.Cut(ctx, 0.1)            // which dates are locked?
//	entry, _ := m.Record(ctx, cut, run)  // before any result is shown
//	l.SaveDraw(ctx, entry, i, statistic) // as each surrogate finishes
//	l.Finish(ctx, entry, summary)
//
// Identify, [Market.Cut] and [Market.Holdout] only read, so a run that fails
// early leaves no trace. [Market.Record] and [Market.Open] each commit in one
// transaction, and return [ErrChanged] if another process has made the earlier
// answer stale.
//
// Studies and results arrive as text, JSON and hashes, and are never parsed
// here. All methods may be called from several goroutines.
package ledger
