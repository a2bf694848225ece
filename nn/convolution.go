package nn

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// stepsInto returns the steps of the window at which the outputs depend on the
// input of hidden layer i. No other step is computed.
func (s Spec) stepsInto(i int) (steps []int) {
	switch {
	case i == len(s.Hidden):
		return []int{s.Rows() - 1}
	case s.Kind != TCN:
		for t := range s.Rows() {
			steps = append(steps, t)
		}
		return steps
	}
	for _, t := range s.stepsInto(i + 1) {
		steps = append(steps, s.taps(i, t)...)
	}
	slices.Sort(steps)
	return slices.DeleteFunc(slices.Compact(steps), func(t int) bool { return t < 0 })
}

// taps returns the steps that layer i reads for step t, oldest first. Those before the window are negative.
func (s Spec) taps(i, t int) (steps []int) {
	for back := s.Taps - 1; back >= 0; back-- {
		steps = append(steps, t-back*dilation(i))
	}
	return steps
}

// dilation stops doubling once it is past any window.
func dilation(i int) int { return min(1<<min(i, 30), maxWindow) }

func (s Spec) planConvolution(i, inputs int) []Layer {
	units, steps := s.Hidden[i], len(s.stepsInto(i+1))
	layers := []Layer{s.dense(fmt.Sprintf("convolution, dilation %d", dilation(i)), s.Taps*inputs, units, steps, s.gain())}
	if s.Residual && inputs != units {
		layers = append(layers, s.dense("residual projection", inputs, units, steps, 1))
	}
	return layers
}

// addConvolution adds a causal, dilated convolution (Bai et al., 2018): a dense
// layer on the taps of each step.
func (g *graph) addConvolution(i int, x signal) signal {
	s, have := g.spec, g.spec.stepsInto(i)
	var stacks, newest [][]int
	for _, t := range s.stepsInto(i + 1) {
		stack := s.taps(i, t)
		for k, step := range stack {
			stack[k] = slices.Index(have, step)
		}
		stacks, newest = append(stacks, stack), append(newest, stack[len(stack)-1:])
	}
	if !s.Residual {
		return g.addHidden(i, g.addSteps(x, stacks))
	}
	x, skip := g.fork(x)
	x, skip = g.addHidden(i, g.addSteps(x, stacks)), g.addSteps(skip, newest)
	if skip.units() != x.units() {
		skip = g.addDense(skip, kernel.Identity)
	}
	return g.addSum(x, skip)
}
