// Package gauge carries a count of work done in a context, so that the code
// that does the work need not know who is watching.
package gauge

import (
	"context"
	"sync"
)

// Whole is the total that a tally's watcher is told of, whatever its unit.
const Whole = 1_000_000

type (
	watcherKey struct{}
	tallyKey   struct{}
)

// Watched returns a context whose stages are reported to tell. A stage with no name ends the last.
func Watched(ctx context.Context, tell func(stage string, done, total int)) context.Context {
	return context.WithValue(ctx, watcherKey{}, tell)
}

// Stage begins a [Count] for the context's watcher, if it has one. Call end when the stage is over.
func Stage(ctx context.Context, name string, total float64) (_ context.Context, end func()) {
	tell, watched := ctx.Value(watcherKey{}).(func(string, int, int))
	if !watched {
		return ctx, func() {}
	}
	tell(name, 0, Whole)
	return Count(ctx, total, func(done, of int) { tell(name, done, of) }), func() { tell("", 0, 0) }
}

type tally struct {
	mu          sync.Mutex
	done, total float64
	tell        func(done, of int)
}

// Count returns a context that sums what is added to it, and tells what share of
// total that is, from one goroutine at a time.
func Count(ctx context.Context, total float64, tell func(done, of int)) context.Context {
	if tell == nil || !(total > 0) {
		return ctx
	}
	return context.WithValue(ctx, tallyKey{}, &tally{total: total, tell: tell})
}

// Add counts some work as done, if the context keeps count.
func Add(ctx context.Context, work float64) {
	if t, ok := ctx.Value(tallyKey{}).(*tally); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.done += work
		t.tell(int(Whole*min(t.done/t.total, 1)+0.5), Whole)
	}
}
