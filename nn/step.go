package nn

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/assay/assay/internal/kernel"
	"github.com/assay/assay/internal/parallel"
)

// A stepper takes a network through batches: the one training loop.
type stepper struct {
	*Network
	options  Options
	crew     *parallel.Crew
	clock    clock
	stepwise bool // check the loss at every step

	// The batch in hand.
	table       *Table
	order       *kernel.Index
	from, count int
	learning    bool

	// The crew's jobs, bound once so that a step allocates nothing.
	runShards, sumPart, updatePart func(worker int)
}

// newStepper returns a stepper whose crew must be closed.
func (n *Network) newStepper(o Options) *stepper {
	s := &stepper{Network: n, options: o, crew: parallel.NewCrew(len(n.workers))}
	s.runShards, s.sumPart = s.run, s.sum
	s.updatePart = func(i int) { o.Optimizer.update(n.workers[i].Device, &n.parts[i], &s.clock) }
	for i, g := range n.shards {
		g.seed.Seed(0, uint64(i)+1) // each fit's key sets its draws apart
	}
	return s
}

var errNotFinite = errors.New("the loss is not finite")

// pass measures the loss over the table, and may learn as it goes.
func (s *stepper) pass(ctx context.Context, t *Table, order *kernel.Index, learning bool) error {
	s.clearTotals()
	s.table, s.order, s.learning = t, order, learning
	steps := (t.Len() + s.batchRows - 1) / s.batchRows
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.batch(step * s.batchRows)
		if !learning {
			continue
		}
		if s.stepwise {
			if s.measure(); !(s.meanLoss(0, t) <= math.MaxFloat64) {
				return fmt.Errorf("%w at step %d", errNotFinite, step+1)
			}
		}
		if s.options.Clip > 0 {
			s.device.Clip(s.params.Grad, float32(s.options.Clip))
		}
		s.clock.tick(s.options.Schedule, steps, s.options.Epochs)
		s.crew.Do(len(s.parts), s.updatePart)
	}
	s.measure()
	return s.device.Err()
}

// batch judges the batch that starts at a place in the order and, if learning,
// finds the gradient of its mean loss.
func (s *stepper) batch(from int) {
	s.from, s.count = from, min(s.batchRows, s.table.Len()-from)
	s.crew.Do(len(s.workers), s.runShards)
	if s.learning && s.count > s.shards[0].width {
		s.crew.Do(len(s.parts), s.sumPart)
	}
}

// run takes one worker through its shards of the batch.
func (s *stepper) run(worker int) {
	width, scale := s.shards[0].width, 1/float32(s.count)
	for i := worker; i*width < s.count; i += len(s.workers) {
		g := s.shards[i]
		g.training = s.learning
		g.forward(s.table, s.order, s.from+i*width, min(width, s.count-i*width))
		if g.judge(scale); s.learning {
			g.backward()
		}
	}
}

// sum adds one part of the other shards' gradients to the first's, in order.
func (s *stepper) sum(i int) {
	p := &s.parts[i]
	for _, grad := range p.grads[1 : (s.count-1)/s.shards[0].width+1] {
		s.workers[i].MulAdd(p.Grad, 1, grad, nil, p.Grad)
	}
}
