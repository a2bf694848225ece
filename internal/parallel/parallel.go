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

// For calls job(0) to job(n-1), starting them in order on up to [Threads]
// goroutines. After a failure it starts no more, and returns the error of the
// lowest job that failed, so the outcome does not depend on the thread count.
func For(ctx context.Context, threads, n int, job func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if errs[i] = ctx.Err(); errs[i] == nil {
				errs[i] = job(i)
			}
			if errs[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	var others sync.WaitGroup
	for range min(Threads(threads), n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return cmp.Or(errs...)
}
