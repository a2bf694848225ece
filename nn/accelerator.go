package nn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/setting"
)

// Device says where networks are trained.
type Device string

// The devices.
const (
	CPU  Device = "cpu"
	GPU  Device = "gpu"
	Auto Device = "auto" // the GPU, if there is one, for fits that are large enough to gain by it
)

// WithDevice returns a context under which networks train on that device. On a
// GPU, fits of one shape that are waiting at the same time, from any goroutine,
// advance together. No fit's result depends on which others those are.
func WithDevice(ctx context.Context, d Device) (context.Context, error) {
	var a *accelerator
	switch d {
	case CPU:
	case GPU:
		a = &accelerator{card: sync.OnceValues(gpu.Chosen)}
		if _, err := a.card(); errors.Is(err, gpu.ErrNone) {
			return ctx, fmt.Errorf("%w\nTrain on the CPU, or see docs/gpu.md for what a card needs", err)
		} else if err != nil {
			return ctx, err
		}
	case Auto:
		a = &accelerator{card: sync.OnceValues(gpu.Chosen), choosy: true} // small work never waits for a driver to load
	default:
		return ctx, setting.OneOf("--device", string(d), string(CPU), string(GPU), string(Auto))
	}
	return context.WithValue(ctx, acceleratorKey{}, a), nil
}

// CardUsed names the GPU on which something has been trained under this context, if anything has.
func CardUsed(ctx context.Context) string {
	a := acceleratorOf(ctx)
	if a == nil || !a.used.Load() {
		return ""
	}
	card, _ := a.card()
	return card.String()
}

type acceleratorKey struct{}

func acceleratorOf(ctx context.Context) *accelerator {
	a, _ := ctx.Value(acceleratorKey{}).(*accelerator)
	return a
}

// An accelerator trains one group at a time on its card. The fits that arrive
// meanwhile make up the next groups, so these grow until the card keeps up.
type accelerator struct {
	card   func() (gpu.Card, error)
	choosy bool
	used   atomic.Bool

	mu      sync.Mutex
	waiting []*request // oldest first
	busy    bool
}

type request struct {
	*course
	ctx     context.Context
	network *Network
	kind    kind
	done    *sync.WaitGroup
}

// Requests of one kind can share a group.
type kind struct {
	spec  string
	batch int
	shape
}

// takes leaves to the CPU what needs the caller at every step or epoch.
func (a *accelerator) takes(n *Network, fits []Fit) bool {
	if a == nil || n.spec.unrolled != nil || slices.ContainsFunc(fits, func(f Fit) bool { return f.Options.Order != nil }) {
		return false
	}
	if !a.choosy {
		return true
	}
	if !gains(n, fits) {
		return false
	}
	card, err := a.card()
	return err == nil && !card.Emulated || err != nil && !errors.Is(err, gpu.ErrNone) // which train will report
}

// gains reports whether a step outweighs its launches, and the fits their
// trip to the card. Only shapes decide, so a rerun takes the same device.
func gains(n *Network, fits []Fit) bool {
	const leastStep, leastTotal = 1 << 23, 1 << 31 // multiplications, in the forward pass
	var step, total float64
	for _, f := range fits {
		step += n.spec.Work() * float64(n.batchRows)
		total += n.spec.Work() * float64(f.Examples.Len()) * float64(f.Options.Epochs)
	}
	return step >= leastStep && total >= leastTotal
}

// train returns when each course is over, or has an error.
func (a *accelerator) train(ctx context.Context, n *Network, courses []*course) {
	var done sync.WaitGroup
	done.Add(len(courses))
	spec := fmt.Sprintf("%#v", n.spec)
	a.mu.Lock()
	for _, c := range courses {
		a.waiting = append(a.waiting, &request{c, ctx, n, kind{spec, n.batchRows, shapeOf(c.Fit)}, &done})
	}
	if !a.busy {
		a.busy = true
		go a.serve()
	}
	a.mu.Unlock()
	done.Wait()
}

func (a *accelerator) serve() {
	for group := a.next(); len(group) > 0; group = a.next() {
		a.run(group)
		for _, r := range group {
			r.done.Done()
		}
	}
}

// next takes the oldest request, and all of its kind.
func (a *accelerator) next() (group []*request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.busy = len(a.waiting) > 0; a.busy {
		oldest := a.waiting[0]
		a.waiting = slices.DeleteFunc(a.waiting, func(r *request) bool {
			joins := r == oldest || r.kind == oldest.kind // a kind with a NaN in it is unlike itself
			if joins {
				group = append(group, r)
			}
			return joins
		})
	}
	return group
}

// run trains the group or, if the card has no room for it, each half in turn.
func (a *accelerator) run(group []*request) {
	err := a.together(group)
	if errors.Is(err, gpu.ErrMemory) {
		if half := len(group) / 2; half > 0 {
			a.run(group[:half])
			a.run(group[half:])
			return
		}
		err = fmt.Errorf("even one fit is too much for %w; use fewer rows, features or units, or train on the CPU", err)
	}
	for _, r := range group {
		if r.ctx.Err() != nil {
			r.err = r.ctx.Err()
		} else if err != nil {
			r.err = err
		}
	}
}

// together goes on for as long as anyone still wants one of the fits.
func (a *accelerator) together(group []*request) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var courses []*course
	var wanted atomic.Int64
	for _, r := range group {
		if r.ctx.Err() == nil {
			courses = append(courses, r.course)
		}
	}
	wanted.Store(int64(len(group)))
	for _, r := range group {
		defer context.AfterFunc(r.ctx, func() {
			if wanted.Add(-1) == 0 {
				cancel()
			}
		})()
	}
	if len(courses) == 0 {
		return nil
	}
	g, err := a.load(group[0].network, courses)
	if err != nil {
		return err
	}
	defer g.Close()
	return g.train(ctx)
}
