package parallel

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestNestedLoopsKeepToThePoolsThreads(t *testing.T) {
	for threads := 1; threads <= 4; threads++ {
		p := NewPool(threads)
		var busy, ran atomic.Int64
		p.Each(20, func(outer int) {
			p.Each(outer, func(int) {
				if busy.Add(1) > int64(threads) {
					t.Errorf("more than %d jobs ran at once", threads)
				}
				runtime.Gosched()
				ran.Add(1)
				busy.Add(-1)
			})
		})
		if ran.Load() != 190 {
			t.Errorf("%d of 190 jobs ran on %d threads", ran.Load(), threads)
		}
	}
}

// The inner jobs wait for each other, so they end only if the idle thread takes one.
func TestAThreadWithNoWorkJoinsAnotherLoop(t *testing.T) {
	p := NewPool(2)
	var begun, both sync.WaitGroup
	begun.Add(2)
	both.Add(2)
	meet := func(all *sync.WaitGroup) { all.Done(); all.Wait() }
	var met atomic.Int64
	p.Do(func() { meet(&begun) }, func() {
		meet(&begun)
		p.Each(2, func(int) { meet(&both); met.Add(1) })
	})
	if met.Load() != 2 {
		t.Errorf("%d jobs met", met.Load())
	}
}

func TestAPoolReturnsTheLowestFailure(t *testing.T) {
	third := errors.New("third")
	err := NewPool(3).For(t.Context(), 3, 50, func(i int) error {
		switch {
		case i == 2:
			return third
		case i > 2:
			return fmt.Errorf("job %d", i)
		}
		return nil
	})
	if !errors.Is(err, third) {
		t.Errorf("got %v", err)
	}
}

// The early jobs wait for each other, so they end only if the late loop gives its thread up.
func TestALoopGivesWayToALowerRank(t *testing.T) {
	pool := NewPool(2)
	pool.Leave()
	early, late := pool.Enter(0), pool.Enter(1)
	var all, both sync.WaitGroup
	var met atomic.Int64
	begun := make(chan struct{}, 2)
	both.Add(2)
	all.Go(func() {
		defer early.Leave()
		early.Each(2, func(int) { begun <- struct{}{}; met.Add(1); both.Done(); both.Wait() })
	})
	<-begun
	late.Each(1, func(int) {
		if met.Load() != 2 {
			t.Error("a late job began before an early one")
		}
	})
	late.Leave()
	all.Wait()
}
