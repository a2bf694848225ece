package nn

import "github.com/assay/assay/internal/kernel"

// addInputs returns the signal of the steps of the window that the outputs
// depend on, and finds the examples' targets and weights.
func (g *graph) addInputs() signal {
	s, steps := g.spec, g.spec.stepsInto(0)
	batch := g.matrix(s.tableWidth(), len(steps)*g.width)
	for i, step := range steps[:len(steps)-1] {
		g.gathers = append(g.gathers, gather{g.step(batch, i).Slice(0, kernel.Pad(s.Inputs)), step})
	}
	last := g.step(batch, len(steps)-1)
	g.gathers = append(g.gathers, gather{last, s.Rows() - 1})
	g.operands.Target, g.operands.Weight = g.rows(last, s.Inputs+targetColumn, 1), g.rows(last, s.Inputs+weightColumn, 1)

	x := g.signalOn(batch, s.Inputs)
	if s.Noise > 0 {
		g.forwards = append(g.forwards, func() {
			if g.training {
				g.Jitter(x.value, float32(s.Noise), g.key())
			}
		})
	}
	for k, e := range s.Embeddings {
		x = g.addEmbedding(x, g.rows(last, s.Inputs+idColumns+s.idsBefore(k), max(e.Bag, 1)))
	}
	return x
}

// addEmbedding puts the vector of each example's id beneath every step of in.
func (g *graph) addEmbedding(in signal, ids *kernel.Matrix) signal {
	b, units := g.claim(), in.units()
	out := g.newSignal(units+b.Inputs, in.cols(), kernel.Identity)
	above, gradAbove := g.rows(out.value, 0, units), g.rows(out.grad, 0, units)
	vectors, grads := g.split(g.rows(out.value, units, b.Inputs)), g.split(g.rows(out.grad, units, b.Inputs))
	g.add(func() {
		g.copy(above, in.value)
		g.Embed(vectors[0], b.weights, ids)
		for _, later := range vectors[1:] {
			g.copy(later, vectors[0])
		}
	}, func() {
		for _, later := range grads[1:] {
			g.sum(grads[0], grads[0], later)
		}
		g.EmbedT(b.grad, grads[0], ids)
		if in.grad != nil {
			g.copy(in.grad, gradAbove)
		}
	})
	return out
}

// split returns the batch of each step.
func (g *graph) split(m *kernel.Matrix) (steps []*kernel.Matrix) {
	for t := range m.Shape().Cols / g.width {
		steps = append(steps, g.step(m, t))
	}
	return steps
}
