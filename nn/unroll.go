package nn

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// Unrolled is one small network that steers a value through some steps. The
// value starts at 0. At each step the network reads that step's inputs and
// then the value, and its output is added to the value.
//
// An example is one row: the inputs of each step in turn, without the value.
// Its outputs are the value after each step, and its weight must be 1. The
// weights are those of Step, which can therefore also be run on its own.
type Unrolled struct {
	Step      Spec // a plain MLP with one output; its last input is the value
	Steps     int
	Objective Objective
}

// An Objective judges a whole batch at once, so it need not be a mean over
// examples. It is given each example's target, which is free to be an id, and
// outputs[step][example]. It returns the loss, and sets grads to its gradient.
type Objective func(targets []float32, outputs, grads [][]float32) float64

// New returns a network that backpropagates through all the steps. A batch is
// never split, so it trains on one thread.
func (u Unrolled) New(batch int) (*Network, error) {
	s := u.Step
	if s.kind() != MLP || s.Inputs < 2 || s.Classes > 0 || len(s.Embeddings) > 0 || s.LayerNorm || s.Dropout > 0 || s.Noise > 0 {
		return nil, errors.New("only a plain MLP, with one output and an input besides its value, can be unrolled")
	}
	if u.Steps < 1 || u.Steps > maxWindow || u.Objective == nil {
		return nil, errors.New("an unrolled network needs an objective, and 1 to 1024 steps")
	}
	if err := cmp.Or(s.Validate(batch), s.Validate(batch*u.Steps)); err != nil {
		return nil, err
	}
	return New(Spec{Inputs: u.Steps * (s.Inputs - 1), NoBias: s.NoBias, unrolled: &u}, batch, 1)
}

// unroll adds the step's layers once for each step, all on the same weights.
func (g *graph) unroll(all signal) {
	u, layers, total := g.spec.unrolled, g.unclaimed, g.grad
	values, grads := g.matrix(u.Steps+1, g.width), g.matrix(u.Steps+1, g.width) // the first rows are the start's
	given, ofStep := u.Step.Inputs-1, g.New(1, total.Shape().Cols)
	for t := range u.Steps {
		in := g.newSignal(given+1, g.width, kernel.Identity)
		from, to := g.rows(all.value, t*given, given), g.rows(in.value, 0, given)
		fed, fedGrad := g.rows(in.value, given, 1), g.rows(in.grad, given, 1)
		before, after := g.rows(values, t, 1), g.rows(values, t+1, 1)
		gradBefore, gradAfter := g.rows(grads, t, 1), g.rows(grads, t+1, 1)
		sofar := total
		if t == u.Steps-1 {
			sofar = nil // the backward pass starts here
		}
		g.add(func() {
			g.copy(to, from)
			g.copy(fed, before)
		}, func() {
			if g.sum(total, ofStep, sofar); t > 0 {
				g.sum(gradBefore, gradBefore, gradAfter)
				g.sum(gradBefore, gradBefore, fedGrad)
			}
		})

		g.unclaimed, g.claimed, g.grad = layers, 0, ofStep
		x := in
		for range u.Step.Hidden {
			x = g.addDense(x, activations[u.Step.Activation])
		}
		change := g.addDense(x, kernel.Identity)
		g.add(func() { g.sum(after, before, change.value) }, func() { g.copy(change.grad, gradAfter) })
	}
	g.grad = total
	g.operands.Output, g.operands.Grad, g.operands.Total = g.rows(values, 1, u.Steps), g.rows(grads, 1, u.Steps), g.rows(g.totals, 0, 1)
}

// supplied is the loss that takes each batch off the device, to an [Objective].
type supplied struct {
	objective           Objective
	row, outputs, grads []float32
	outputsOf, gradsOf  [][]float32
}

func (*supplied) forward(kernel.Device, *kernel.Matrix) {}

func (s *supplied) backward(d kernel.Device, operands *kernel.Loss, _ float32) {
	read := func(values *[]float32, m *kernel.Matrix) []float32 {
		size := m.Shape().Rows * m.Shape().Cols
		*values = slices.Grow((*values)[:0], size)[:size]
		d.Read(*values, m)
		return *values
	}
	cols := operands.Output.Shape().Cols
	count := slices.Index(read(&s.row, operands.Weight), 0) // where the padding starts
	if count < 0 {
		count = cols
	}
	read(&s.outputs, operands.Output)
	s.grads = append(s.grads[:0], make([]float32, len(s.outputs))...)
	s.outputsOf, s.gradsOf = s.outputsOf[:0], s.gradsOf[:0]
	for at := 0; at < len(s.outputs); at += cols {
		s.outputsOf, s.gradsOf = append(s.outputsOf, s.outputs[at:at+count]), append(s.gradsOf, s.grads[at:at+count])
	}
	loss := s.objective(read(&s.row, operands.Target)[:count], s.outputsOf, s.gradsOf)
	d.Write(operands.Grad, s.grads)
	read(&s.row, operands.Total)[0] += float32(loss * float64(count))
	d.Write(operands.Total, s.row)
}

// Nothing is known of an objective's scale.
func (*supplied) ceiling(*Table) float64 { return math.MaxFloat64 }
