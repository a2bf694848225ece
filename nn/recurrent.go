package nn

import (
	"math"

	"github.com/assay/assay/internal/kernel"
)

// A cell is one kind of recurrent unit.
type cell struct {
	gates int
	// unroll adds each step's passes. The backward ones set the gradients of
	// the gates, and of the state before.
	unroll func(g *graph, r *recurrence)
}

var cells = map[Kind]cell{RNN: {1, (*graph).unrollRNN}, LSTM: {4, (*graph).unrollLSTM}, GRU: {3, (*graph).unrollGRU}}

func (s Spec) planRecurrent(i, inputs int) []Layer {
	l := s.dense(string(s.Kind), inputs+s.Hidden[i], cells[s.Kind].gates*s.Hidden[i], s.Window, 1)
	l.cell = s.Kind
	if s.Kind == GRU && !s.NoBias {
		l.biases = []int{inputs, l.Inputs + 1}
	}
	return []Layer{l}
}

// setGates starts the biases of an LSTM's or a GRU's gates. Gates that are all
// half open blur the past and pass little gradient, so that weight decay wins
// before any memory is learned. So the units range from keeping almost nothing
// to keeping most of their state (after Gu et al., 2020), and are free to read it.
func (l Layer) setGates(weights []float32) {
	const open, leaning = 2, -1
	if cells[l.cell].gates < 3 || l.biases == nil {
		return
	}
	units := l.Units / cells[l.cell].gates
	for unit := range units {
		share := (float64(unit) + 0.5) / float64(units)
		keep := float32(math.Log(share/(1-share)) + leaning)
		biases := []float32{keep, open} // update and reset
		if l.cell == LSTM {
			biases = []float32{-keep, open, keep} // input, output and forget
		}
		for gate, bias := range biases {
			weights[(gate*units+unit)*l.columns()+l.biases[0]] = bias
		}
	}
}

// A recurrence is what the steps of a recurrent layer work on.
type recurrence struct {
	block
	units, steps int
	stateAt      int // the state's first row in stack, and column in the weights
	// stack has a row for each column of the weights: a step's inputs, the
	// state before it, and ones for biases. So one product gives all the gates.
	stack     *kernel.Matrix
	states    []*kernel.Matrix // before each step, and after the last; the first is 0
	gateGrads *kernel.Matrix   // of every step
	stateGrad *kernel.Matrix   // of the state that the backward pass has reached
	// add adds the passes of step t.
	add func(t int, forward, backward func())
}

// addRecurrent adds a layer that carries a state through the window, from 0.
// The last such layer gives only its last state.
func (g *graph) addRecurrent(i int, in signal) signal {
	r := &recurrence{block: g.claim(), units: g.spec.Hidden[i], steps: g.spec.Window}
	cols, given := in.cols(), len(g.spec.stepsInto(i+1))
	stack := g.matrix(r.columns(), cols+g.width)
	for _, row := range r.biases {
		g.fill(stack.Slice(row, row+1), 1)
	}
	r.stateAt = in.units() + len(r.biases)/2
	states := stack.Slice(r.stateAt, r.columns())
	r.stack, r.states = stack.Columns(0, cols), g.split(states.Slice(0, r.units))
	r.gateGrads, r.stateGrad = g.matrix(r.Units, cols), g.matrix(r.units, g.width)

	out := g.signalOn(states.Columns(cols+g.width-given*g.width, cols+g.width), r.units)
	out.grad = g.matrix(r.units, given*g.width)
	outGrads := append(make([]*kernel.Matrix, r.steps-given), g.split(out.grad)...)
	r.add = func(t int, forward, backward func()) {
		g.add(forward, func() {
			if t == r.steps-1 {
				g.copy(r.stateGrad, outGrads[t])
			} else if outGrads[t] != nil {
				g.sum(r.stateGrad, r.stateGrad, outGrads[t])
			}
			backward()
		})
	}

	inputs, reversed := r.stack.Slice(0, in.units()), r.weights.T().Slice(0, in.units())
	g.add(func() {
		g.copy(inputs, in.value)
	}, func() {
		if in.grad != nil {
			g.MatMulDerive(in.grad, reversed, r.gateGrads, in.value, in.activation)
		}
	})
	cells[g.spec.Kind].unroll(g, r)
	return out
}

// gate returns the rows of m that belong to some of the gates.
func (r *recurrence) gate(m *kernel.Matrix, from, to int) *kernel.Matrix {
	return m.Slice(from*r.units, to*r.units)
}

// fromState returns the transpose of the weights that take the state to some of the gates.
func (r *recurrence) fromState(from, to int) *kernel.Matrix {
	return r.gate(r.weights, from, to).T().Slice(r.stateAt, r.stateAt+r.units)
}

// unrollRNN is Elman's: state = tanh(weights·stack).
func (g *graph) unrollRNN(r *recurrence) {
	g.backwards = append(g.backwards, func() { g.MatMulT(r.grad, r.gateGrads, r.stack) })
	reversed := r.fromState(0, 1)
	for t := range r.steps {
		stack, grad := g.step(r.stack, t), g.step(r.gateGrads, t)
		r.add(t, func() {
			g.MatMul(r.states[t+1], r.weights, stack, kernel.Tanh)
		}, func() {
			g.copy(grad, r.stateGrad)
			g.Derive(grad, r.states[t+1], kernel.Tanh)
			if t > 0 {
				g.MatMul(r.stateGrad, reversed, grad, kernel.Identity)
			}
		})
	}
}

// unrollLSTM is memory = forget·memory + input·candidate, and state = output·tanh(memory).
func (g *graph) unrollLSTM(r *recurrence) {
	g.backwards = append(g.backwards, func() { g.MatMulT(r.grad, r.gateGrads, r.stack) })
	batch := func() *kernel.Matrix { return g.matrix(r.units, g.width) }
	reversed, memoryGrad, work, last := r.fromState(0, 4), batch(), batch(), batch()
	for t := range r.steps {
		stack, gates, grads := g.step(r.stack, t), g.matrix(r.Units, g.width), g.step(r.gateGrads, t)
		sigmoids, input, output, forget, candidate := r.gate(gates, 0, 3), r.gate(gates, 0, 1), r.gate(gates, 1, 2), r.gate(gates, 2, 3), r.gate(gates, 3, 4)
		dSigmoids, dInput, dOutput, dForget, dCandidate := r.gate(grads, 0, 3), r.gate(grads, 0, 1), r.gate(grads, 1, 2), r.gate(grads, 2, 3), r.gate(grads, 3, 4)
		before, memory, squashed, carried := last, batch(), batch(), memoryGrad
		if last = memory; t == r.steps-1 {
			carried = nil
		}
		r.add(t, func() {
			g.MatMul(gates, r.weights, stack, kernel.Identity)
			g.Activate(sigmoids, sigmoids, kernel.Sigmoid)
			g.Activate(candidate, candidate, kernel.Tanh)
			g.product(memory, forget, before)
			g.MulAdd(memory, 1, input, candidate, memory)
			g.Activate(squashed, memory, kernel.Tanh)
			g.product(r.states[t+1], output, squashed)
		}, func() {
			g.product(dOutput, r.stateGrad, squashed)
			g.Derive(r.stateGrad, squashed, kernel.Tanh)
			g.MulAdd(work, 1, r.stateGrad, output, carried)
			g.product(dInput, work, candidate)
			g.product(dForget, work, before)
			g.product(dCandidate, work, input)
			g.product(memoryGrad, work, forget)
			g.Derive(dSigmoids, sigmoids, kernel.Sigmoid)
			g.Derive(dCandidate, candidate, kernel.Tanh)
			if t > 0 {
				g.MatMul(r.stateGrad, reversed, grads, kernel.Identity)
			}
		})
	}
}

// unrollGRU is state = candidate + update·(state - candidate). The reset gate
// applies after the state's product, as in cuDNN and PyTorch.
func (g *graph) unrollGRU(r *recurrence) {
	left := func(m *kernel.Matrix) *kernel.Matrix { return r.gate(m, 2, 3).Columns(0, r.stateAt) }
	right := func(m *kernel.Matrix) *kernel.Matrix { return r.gate(m, 2, 3).Columns(r.stateAt, r.columns()) }
	inputs, states := r.stack.Slice(0, r.stateAt), r.stack.Slice(r.stateAt, r.columns())
	sigmoidGrads, candidateGrads := r.gate(r.gateGrads, 0, 2), r.gate(r.gateGrads, 2, 3)
	echoGrads := g.matrix(r.units, r.steps*g.width) // an echo is the state's part of a candidate
	gradSigmoid, gradLeft, gradRight := r.gate(r.grad, 0, 2), left(r.grad), right(r.grad)
	g.backwards = append(g.backwards, func() {
		g.MatMulT(gradSigmoid, sigmoidGrads, r.stack)
		g.MatMulT(gradLeft, candidateGrads, inputs)
		g.MatMulT(gradRight, echoGrads, states)
	})

	batch := func() *kernel.Matrix { return g.matrix(r.units, g.width) }
	toSigmoids, toCandidate, toEcho := r.gate(r.weights, 0, 2), left(r.weights), right(r.weights)
	fromSigmoids, fromEcho, kept, work := r.fromState(0, 2), r.fromState(2, 3), batch(), batch()
	for t := range r.steps {
		stack, input, state := g.step(r.stack, t), g.step(inputs, t), g.step(states, t)
		sigmoids, dSigmoids := g.matrix(2*r.units, g.width), g.step(sigmoidGrads, t)
		update, reset, dUpdate, dReset := r.gate(sigmoids, 0, 1), r.gate(sigmoids, 1, 2), r.gate(dSigmoids, 0, 1), r.gate(dSigmoids, 1, 2)
		candidate, echo, gap, dCandidate, dEcho := batch(), batch(), batch(), g.step(candidateGrads, t), g.step(echoGrads, t)
		r.add(t, func() {
			g.MatMul(sigmoids, toSigmoids, stack, kernel.Sigmoid)
			g.MatMul(echo, toEcho, state, kernel.Identity)
			g.MatMul(candidate, toCandidate, input, kernel.Identity)
			g.MulAdd(candidate, 1, reset, echo, candidate)
			g.Activate(candidate, candidate, kernel.Tanh)
			g.MulAdd(gap, -1, candidate, nil, r.states[t])
			g.MulAdd(r.states[t+1], 1, update, gap, candidate)
		}, func() {
			g.product(dUpdate, r.stateGrad, gap)
			g.product(kept, r.stateGrad, update)
			g.MulAdd(dCandidate, -1, kept, nil, r.stateGrad)
			g.Derive(dCandidate, candidate, kernel.Tanh)
			g.product(dReset, dCandidate, echo)
			g.product(dEcho, dCandidate, reset)
			g.Derive(dSigmoids, sigmoids, kernel.Sigmoid)
			if t > 0 {
				g.MatMul(work, fromSigmoids, dSigmoids, kernel.Identity)
				g.sum(kept, kept, work)
				g.MatMul(work, fromEcho, dEcho, kernel.Identity)
				g.sum(r.stateGrad, kept, work)
			}
		})
	}
}
