package tree

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// blockRows is the unit in which rows are shared among threads.
const blockRows = 1 << 13

// A crew runs the many short parallel steps of one fit. Its helpers poll for
// work, since waking a thread takes about as long as a step.
type crew struct {
	size    int // the caller included
	current atomic.Pointer[step]
	closed  atomic.Bool
	helpers sync.WaitGroup
}

type step struct {
	job           func(i int)
	jobs          int64
	started, done atomic.Int64
}

// newCrew returns a crew of as many threads as the rows can keep busy. It must be closed.
func newCrew(threads, rows int) *crew {
	c := &crew{size: max(min(threads, rows/(2*blockRows)), 1)}
	c.current.Store(new(step))
	for range c.size - 1 {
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

func (c *crew) close() {
	c.closed.Store(true)
	c.helpers.Wait()
}

func (s *step) work() {
	for s.started.Load() < s.jobs {
		if i := s.started.Add(1) - 1; i < s.jobs {
			s.job(int(i))
			s.done.Add(1)
		}
	}
}

// do calls job(0) to job(n-1), and waits for them.
func (c *crew) do(n int, job func(i int)) {
	if c.size == 1 {
		for i := range n {
			job(i)
		}
		return
	}
	s := &step{job: job, jobs: int64(n)}
	c.current.Store(s)
	s.work()
	await(func() bool { return s.done.Load() == s.jobs })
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

// blocks calls job for each block of a half-open range of rows.
func (c *crew) blocks(from, to int, job func(from, to int)) {
	c.do(countBlocks(from, to), func(i int) { job(from+i*blockRows, min(from+(i+1)*blockRows, to)) })
}

// sums is blocks for a job with two results. It adds them up in an order that
// does not depend on the size of the crew.
func (c *crew) sums(from, to int, job func(from, to int) (a, b float64)) (a, b float64) {
	parts := make([][2]float64, countBlocks(from, to))
	c.blocks(from, to, func(first, last int) {
		part := &parts[(first-from)/blockRows]
		part[0], part[1] = job(first, last)
	})
	for _, part := range parts {
		a, b = a+part[0], b+part[1]
	}
	return a, b
}

func countBlocks(from, to int) int { return (to - from + blockRows - 1) / blockRows }
