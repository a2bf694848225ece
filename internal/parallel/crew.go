package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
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
				s := c.current.Load()
				s.work()
				await(func() bool { return c.current.Load() != s || c.closed.Load() })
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
	} else {
		c.share(n, job)
	}
}

func (c *Crew) share(n int, job func(i int)) {
	s := &step{job: job, jobs: int64(n)}
	c.current.Store(s)
	s.work()
	await(func() bool { return s.done.Load() == s.jobs })
}

func (s *step) work() {
	for s.started.Load() < s.jobs {
		if i := s.started.Add(1) - 1; i < s.jobs {
			s.job(int(i))
			s.done.Add(1)
		}
	}
}

// await polls until ready. A long wait means that the other thread has lost its
// core, so then it naps and frees this one.
func await(ready func() bool) {
	const brief = 300 * time.Microsecond
	for start := time.Now(); !ready(); {
		if time.Since(start) < brief {
			runtime.Gosched()
		} else {
			time.Sleep(brief / 10)
		}
	}
}
