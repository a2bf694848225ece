package cluster

import (
	"context"
	"sync"
	"sync/atomic"

	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/semaphore"
)

// machine is the whole of a worker, in shares that any count of seats divides finely enough.
const machine = 1 << 40

// seats shares a machine among surrogates, and lets the worker ask for another
// batch only when one of them could start. How many fit depends on the study, so
// a fixed count of slots would either idle cores or hoard what other workers could run.
type seats struct {
	room  *semaphore.Weighted
	share atomic.Int64 // of the surrogate that sat down last

	// The turn is held from before a poll until all of the batch that it brings is seated.
	turn *semaphore.Weighted
	pass atomic.Value // the func() with which its holder gives it up
}

func newSeats() *seats {
	return &seats{room: semaphore.NewWeighted(machine), turn: semaphore.NewWeighted(1)}
}

// take waits for a seat, of which the machine has so many.
func (s *seats) take(ctx context.Context, of int) (leave func(), err error) {
	share := machine / int64(of)
	s.share.Store(share)
	return func() { s.room.Release(share) }, s.room.Acquire(ctx, share)
}

// heldTurn returns, to a batch that has just arrived, the function that lets the next one come.
func (s *seats) heldTurn() func() { return s.pass.Load().(func()) }

// ReserveSlot and the methods below it make seats a [worker.SlotSupplier].
func (s *seats) ReserveSlot(ctx context.Context, _ worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	pass, share := sync.OnceFunc(func() { s.turn.Release(1) }), s.share.Load()
	if err := s.room.Acquire(ctx, share); err != nil {
		pass()
		return nil, err
	}
	s.room.Release(share)
	s.pass.Store(pass)
	return &worker.SlotPermit{UserData: pass}, nil
}

func (s *seats) ReleaseSlot(info worker.SlotReleaseInfo) { info.Permit().UserData.(func())() }

func (*seats) TryReserveSlot(worker.SlotReservationInfo) *worker.SlotPermit { return nil }

func (*seats) MarkSlotUsed(worker.SlotMarkUsedInfo) {}

func (*seats) MaxSlots() int { return 0 }
