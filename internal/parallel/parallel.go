// Package parallel spreads independent jobs over goroutines.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads returns n, or the number of usable cores if n is not positive.
func Threads(n int) int {
	if n > 0 {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// Each is [For] on all cores, for jobs that cannot fail and are too brief to need stopping.
func Each(n int, job func(i int)) {
	_ = For(context.Background(), 0, n, func(i int) error { job(i); return nil })
}

// For calls job(0) to job(n-1), starting them in order on up to [Threads]
// goroutines. After a failure it starts no more, and returns the error of the
// lowest job that failed, so the outcome does not depend on the thread count.
func For(ctx context.Context, threads, n int, job func(i int) error) error {
	l := newLoop(ctx, n, job)
	var others sync.WaitGroup
	for range min(Threads(threads), n) - 1 {
		others.Go(l.work)
	}
	l.work()
	others.Wait()
	return l.err()
}

// A loop hands out jobs in order.
type loop struct {
	job          func(i int) error
	errs         []error
	next, failed atomic.Int64 // the second is a job that failed, or else their count
}

func newLoop(ctx context.Context, n int, job func(i int) error) *loop {
	l := &loop{errs: make([]error, n), job: func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return job(i)
	}}
	l.failed.Store(int64(n))
	return l
}

// step takes the next job, if there is one, and runs it unless an earlier one has failed.
func (l *loop) step() bool {
	i := l.next.Add(1) - 1
	if i < l.failed.Load() {
		if l.errs[i] = l.job(int(i)); l.errs[i] != nil {
			l.failed.Store(i)
		}
	}
	return i < int64(len(l.errs))
}

func (l *loop) work() {
	for l.step() {
	}
}

func (l *loop) err() error { return cmp.Or(l.errs...) }
