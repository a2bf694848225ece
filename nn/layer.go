package nn

import "github.com/assay/assay/internal/kernel"

func (s Spec) planHidden(i, inputs int) []Layer {
	return []Layer{s.dense("dense "+string(s.Activation), inputs, s.Hidden[i], 1, s.gain())}
}

func (g *graph) addHidden(_ int, x signal) signal {
	return g.addDense(x, activations[g.spec.Activation])
}

// addDense adds a fully connected layer, which treats every step alike.
func (g *graph) addDense(in signal, f kernel.Activation) signal {
	b := g.claim()
	out, reversed := g.newSignal(b.Units, in.cols(), f), b.weights.T().Slice(0, b.Inputs)
	g.add(func() {
		g.MatMul(out.value, b.weights, in.biased, f)
	}, func() {
		if in.grad != nil {
			g.MatMulDerive(in.grad, reversed, out.grad, in.value, in.activation)
		}
		g.MatMulT(b.grad, out.grad, in.biased)
	})
	return out
}

// addDropout silences random units in training, and scales the others to keep the mean.
func (g *graph) addDropout(in signal) signal {
	rate := float32(g.spec.Dropout)
	if rate == 0 {
		return in
	}
	out := g.newSignal(in.units(), in.cols(), kernel.Identity)
	var mask uint32
	g.add(func() {
		if !g.training {
			g.copy(out.value, in.value)
			return
		}
		mask = g.key()
		g.Dropout(out.value, in.value, rate, mask)
	}, func() {
		g.Dropout(in.grad, out.grad, rate, mask)
		g.Derive(in.grad, in.value, in.activation)
	})
	return out
}

// fork lets two layers read a signal.
func (g *graph) fork(in signal) (a, b signal) {
	a, b = in, in
	if in.grad != nil {
		a.grad, b.grad = g.matrix(in.units(), in.cols()), g.matrix(in.units(), in.cols())
		g.backwards = append(g.backwards, func() { g.sum(in.grad, a.grad, b.grad) })
	}
	return a, b
}

// addSum joins two signals, as a residual connection does.
func (g *graph) addSum(a, b signal) signal {
	out := g.newSignal(a.units(), a.cols(), kernel.Identity)
	g.add(func() {
		g.sum(out.value, a.value, b.value)
	}, func() {
		for _, in := range [...]signal{a, b} {
			if in.grad != nil {
				g.copy(in.grad, out.grad)
				g.Derive(in.grad, in.value, in.activation)
			}
		}
	})
	return out
}

// addSteps rearranges a sequence. Step t of its output stacks the steps of the
// input that picks[t] numbers, with zeros for a negative number.
func (g *graph) addSteps(in signal, picks [][]int) signal {
	units := in.units()
	out := g.newSignal(units*len(picks[0]), len(picks)*g.width, kernel.Identity)
	type move struct{ dst, src, onto *kernel.Matrix }
	var there, back, slopes []move
	met := map[int]*kernel.Matrix{} // the steps of in.grad that have been set
	for t, stacked := range picks {
		for k, from := range stacked {
			if from < 0 {
				continue
			}
			there = append(there, move{dst: g.step(out.value, t).Slice(k*units, (k+1)*units), src: g.step(in.value, from)})
			if in.grad != nil {
				dst := g.step(in.grad, from)
				back = append(back, move{dst, g.step(out.grad, t).Slice(k*units, (k+1)*units), met[from]})
				if met[from] == nil {
					met[from], slopes = dst, append(slopes, move{dst: dst, src: g.step(in.value, from)})
				}
			}
		}
	}
	if in.grad == nil {
		out.grad = nil
	}
	g.add(func() {
		for _, m := range there {
			g.copy(m.dst, m.src)
		}
	}, func() {
		for _, m := range back {
			g.sum(m.dst, m.src, m.onto)
		}
		// The gradient of a step that is not picked stays 0.
		for _, m := range slopes {
			g.Derive(m.dst, m.src, in.activation)
		}
	})
	return out
}
