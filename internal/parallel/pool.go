package parallel

import (
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// Pool shares a fixed count of threads among loops that run at once or inside
// each other. A thread that runs out of work joins a loop that still has some.
type Pool struct {
	*seats
	rank int
}

// seats are a pool's threads, and the queue for them.
type seats struct {
	mu        sync.Mutex
	all, free int
	queue     []claim // by rank, and then by arrival
}

type claim struct {
	rank    int
	granted chan struct{}
}

// NewPool returns a pool of so many [Threads]. The caller is on one of them.
func NewPool(threads int) *Pool {
	n := Threads(threads)
	return &Pool{seats: &seats{all: n, free: n - 1}}
}

// Threads returns the size of the pool.
func (p *Pool) Threads() int { return p.all }

// Enter waits for a thread, and returns the pool as work of that rank uses it.
// Between jobs, its loops give their threads up to those of a lower rank.
func (p *Pool) Enter(rank int) *Pool {
	ranked := &Pool{p.seats, rank}
	<-ranked.ask()
	return ranked
}

// Leave gives the caller's thread back.
func (p *Pool) Leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free++
	p.serve()
}

// ask joins the queue, and returns a channel that is closed once it has a thread.
func (p *Pool) ask() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := claim{p.rank, make(chan struct{})}
	p.queue = slices.Insert(p.queue, sort.Search(len(p.queue), func(i int) bool { return p.queue[i].rank > p.rank }), c)
	p.serve()
	return c.granted
}

func (s *seats) serve() {
	if s.free > 0 && len(s.queue) > 0 {
		close(s.queue[0].granted)
		s.free, s.queue = s.free-1, s.queue[1:]
	}
}

func (p *Pool) giveWay() {
	p.mu.Lock()
	outranked := len(p.queue) > 0 && p.queue[0].rank < p.rank
	p.mu.Unlock()
	if outranked {
		back := p.ask()
		p.Leave()
		<-back
	}
}

// For is [For] on the caller's thread of the pool and on any that fall free, up to most in all.
func (p *Pool) For(ctx context.Context, most, n int, job func(i int) error) error {
	l, done := newLoop(ctx, n, job), make(chan struct{})
	var left atomic.Int64 // jobs that have not ended, or been passed over
	if left.Store(int64(n)); n == 0 {
		return nil
	}
	work := func() {
		for p.giveWay(); l.step(); p.giveWay() {
			if left.Add(-1) == 0 {
				close(done) // the caller goes on with this thread
				return
			}
		}
		p.Leave()
	}
	helpers := min(most, p.all, n) - 1
	for range helpers {
		granted := p.ask()
		go func() {
			<-granted
			work()
		}()
	}
	if helpers > 0 {
		go work() // were the caller itself giving way when the last job ended, that job's thread would lie idle
	} else {
		work()
	}
	<-done
	return l.err()
}

// Each is [Pool.For] on the whole pool, for jobs that cannot fail and are too brief to need stopping.
func (p *Pool) Each(n int, job func(i int)) {
	_ = p.For(context.Background(), n, n, func(i int) error { job(i); return nil })
}

// Do is [Pool.Each] for jobs of different kinds.
func (p *Pool) Do(jobs ...func()) { p.Each(len(jobs), func(i int) { jobs[i]() }) }
