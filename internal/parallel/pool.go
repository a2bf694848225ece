package parallel

import (
	"context"
	"sync"
)

// Pool shares a fixed count of threads among loops that run at once or inside
// each other. A thread that runs out of work joins a loop that still has some.
type Pool struct{ busy chan struct{} }

// NewPool returns a pool of so many [Threads]. The caller is on one of them.
func NewPool(threads int) *Pool {
	p := &Pool{make(chan struct{}, Threads(threads))}
	p.Enter()
	return p
}

// Threads returns the size of the pool.
func (p *Pool) Threads() int { return cap(p.busy) }

// Enter waits for a thread.
func (p *Pool) Enter() { p.busy <- struct{}{} }

// Leave gives the caller's thread back.
func (p *Pool) Leave() { <-p.busy }

// For is [For] on the caller's thread of the pool and on any that fall free, up to most in all.
func (p *Pool) For(ctx context.Context, most, n int, job func(i int) error) error {
	l, done := newLoop(ctx, n, job), make(chan struct{})
	var mu sync.Mutex
	working := 1
	finish := func() {
		l.work()
		mu.Lock()
		defer mu.Unlock()
		if working--; working > 0 {
			p.Leave()
		} else {
			close(done) // the caller goes on with the last thread, ahead of any who wait
		}
	}
	join := func() bool {
		mu.Lock()
		defer mu.Unlock()
		if working == 0 {
			return false
		}
		working++
		return true
	}
	for range min(most, p.Threads(), n) - 1 {
		go func() {
			select {
			case p.busy <- struct{}{}:
				if join() {
					finish()
				} else {
					p.Leave()
				}
			case <-done:
			}
		}()
	}
	finish()
	<-done
	return l.err()
}

// Each is [Pool.For] on the whole pool, for jobs that cannot fail and are too brief to need stopping.
func (p *Pool) Each(n int, job func(i int)) {
	_ = p.For(context.Background(), n, n, func(i int) error { job(i); return nil })
}

// Do is [Pool.Each] for jobs of different kinds.
func (p *Pool) Do(jobs ...func()) { p.Each(len(jobs), func(i int) { jobs[i]() }) }
