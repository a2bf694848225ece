package cluster

import (
	"testing"
	"testing/synctest"
)

func TestAWorkerAsksForABatchOnlyWhenItHasAFreeSeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, polls := newSeats(), make(chan bool, 9)
		go func() {
			for _, err := s.ReserveSlot(t.Context(), nil); err == nil; _, err = s.ReserveSlot(t.Context(), nil) {
				polls <- true
			}
		}()
		expect := func(want int, when string) {
			t.Helper()
			if synctest.Wait(); len(polls) != want {
				t.Fatalf("%d polls %s", len(polls), when)
			}
		}
		expect(1, "at first")
		leave, _ := s.take(t.Context(), 3)
		expect(1, "while a batch is being seated")
		s.heldTurn()()
		expect(2, "with two seats free")
		_, _ = s.take(t.Context(), 3)
		_, _ = s.take(t.Context(), 3)
		s.heldTurn()()
		expect(2, "with none")
		leave()
		expect(3, "once one is left")
	})
}
