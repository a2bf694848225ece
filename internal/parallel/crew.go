package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Crew runs the many short parallel steps of one computation. Its helpers
// poll for work, since waking a thread takes about as long as a step.
type Crew struct {
	size    int
	current atomic.Pointer[step]
	closed  atomic.Bool
	helpers sync.WaitGroup
}

type step struct {
	job           func(i int)
	jobs          int64
	started, done atomic.Int64
}

// NewCrew returns a crew of that many threads, the caller's included. It must be closed.
func NewCrew(size int) *Crew {
	c := &Crew{size: size}
	c.current.Store(new(step))
	for range size - 1 {
		c.helpers.Go(func() {
			for !c.closed.Load() {
				c.current.Load().work()
				runtime.Gosched()
			}
		})
	}
	return c
}

// Close ends the helpers.
func (c *Crew) Close() {
	c.closed.Store(true)
	c.helpers.Wait()
}

// Do calls job(0) to job(n-1), and waits for them.
func (c *Crew) Do(n int, job func(i int)) {
	if c.size == 1 || n == 1 {
		for i := range n {
			job(i)
		}
		return
	}
	s := &step{job: job, jobs: int64(n)}
	c.current.Store(s)
	for s.work(); s.done.Load() < s.jobs; {
		runtime.Gosched()
	}
}

func (s *step) work() {
	for s.started.Load() < s.jobs {
		if i := s.started.Add(1) - 1; i < s.jobs {
			s.job(int(i))
			s.done.Add(1)
		}
	}
}
