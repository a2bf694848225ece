package nn

import "github.com/assay/assay/internal/kernel"

func (s Spec) planNorm(units, steps int) Layer {
	l := s.dense("layer norm", 1, units, steps, 0)
	l.isGain = true
	return l
}

// addNorm adds layer normalisation (Ba et al., 2016): each column is brought to
// a mean of 0 and a variance of 1, and then each unit has a gain and a shift.
// Nothing is shared between examples.
func (g *graph) addNorm(in signal) signal {
	b, units, cols := g.claim(), in.units(), in.cols()
	out, ones, average := g.newSignal(units, cols, kernel.Identity), g.ones(cols), g.summer(units, 1/float32(units))
	normal, gains, work := g.matrix(units, cols), g.matrix(units, cols), g.matrix(units, cols)
	mean, scale := g.matrix(1, cols), g.matrix(1, cols)
	means, scales := g.track(mean.Repeat(units)), g.track(scale.Repeat(units))
	gain, gainGrad := b.weights.Columns(0, 1), b.grad.Columns(0, 1)
	g.add(func() {
		g.MatMul(mean, average, in.value, kernel.Identity)
		g.MulAdd(normal, -1, means, nil, in.value)
		g.product(work, normal, normal)
		g.MatMul(scale, average, work, kernel.Identity)
		g.Activate(scale, scale, kernel.InverseRoot)
		g.product(normal, normal, scales)
		g.MatMul(gains, gain, ones, kernel.Identity)
		g.product(out.value, normal, gains)
	}, func() {
		g.product(work, out.grad, normal)
		g.MatMulT(gainGrad, work, ones)
		// With d the gradient of normal, the input's is scale·(d - mean(d) - normal·mean(d·normal)).
		d := in.grad
		g.product(d, out.grad, gains)
		g.product(work, d, normal)
		g.MatMul(mean, average, d, kernel.Identity)
		g.MulAdd(d, -1, means, nil, d)
		g.MatMul(mean, average, work, kernel.Identity)
		g.MulAdd(d, -1, means, normal, d)
		g.product(d, d, scales)
		g.Derive(d, in.value, in.activation)
	})
	if !g.spec.NoBias {
		g.shift(out.value, out.grad, b.weights.Columns(1, 2), b.grad.Columns(1, 2), ones, work)
	}
	return out
}

// shift adds a column of weights to every column of a value, in place. No
// layer's backward pass may need the value as it was.
func (g *graph) shift(value, valueGrad, weights, grad, ones, work *kernel.Matrix) {
	g.add(func() {
		g.MatMul(work, weights, ones, kernel.Identity)
		g.sum(value, value, work)
	}, func() {
		g.MatMulT(grad, valueGrad, ones)
	})
}
