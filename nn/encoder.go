package nn

import (
	"math"

	"github.com/assay/assay/internal/kernel"
)

// feedForward is the width of an encoder block's inner layer, in widths of the block.
const feedForward = 2

func (s Spec) planEncoder(i, inputs int) (layers []Layer) {
	width, all, steps := s.Hidden[i], s.Window, len(s.stepsInto(i+1))
	if i == 0 {
		layers = []Layer{
			s.dense("input projection", inputs, width, all, 1),
			{Name: "positions", Inputs: all, Units: width, variance: 1, steps: 1},
		}
	}
	return append(layers,
		s.dense("keys and values", width, 2*width, all, 1),
		s.dense("queries", width, width, steps, 1),
		s.dense("attention output", width, width, steps, 1),
		s.planNorm(width, steps),
		s.dense("feed-forward "+string(s.Activation), width, feedForward*width, steps, s.gain()),
		s.dense("feed-forward output", feedForward*width, width, steps, 1),
		s.planNorm(width, steps),
	)
}

// attentionPairs counts the pairs of a query and a key that one head meets, over all layers.
func (s Spec) attentionPairs() float64 {
	if s.Kind != Transformer {
		return 0
	}
	return float64(s.Window * (1 + s.Window*(len(s.Hidden)-1)))
}

// addEncoder adds a post-norm block of a transformer's encoder (Vaswani et al.,
// 2017). The last block computes only the last step.
func (g *graph) addEncoder(i int, x signal) signal {
	if i == 0 {
		x = g.addDense(x, kernel.Identity)
		g.addPositions(x)
	}
	x, context := g.fork(x)
	if i == len(g.spec.Hidden)-1 {
		x = g.addSteps(x, [][]int{{g.spec.Window - 1}})
	}
	context = g.addDense(context, kernel.Identity)
	x = g.addResidual(x, func(x signal) signal { return g.addAttention(g.addDense(x, kernel.Identity), context) })
	return g.addResidual(x, func(x signal) signal { return g.addHidden(i, x) })
}

// addResidual normalises the sum of x and a projection of what inner makes of it.
func (g *graph) addResidual(x signal, inner func(signal) signal) signal {
	x, skip := g.fork(x)
	return g.addNorm(g.addSum(g.addDropout(g.addDense(inner(x), kernel.Identity)), skip))
}

// addPositions adds a learned vector to each step of x, in place.
func (g *graph) addPositions(x signal) {
	b, ones, work := g.claim(), g.ones(g.width), g.matrix(x.units(), g.width)
	for t := range b.Inputs {
		g.shift(g.step(x.value, t), g.step(x.grad, t), b.weights.Columns(t, t+1), b.grad.Columns(t, t+1), ones, work)
	}
}

// addAttention returns, for each step of the queries, a mean of the values that
// is weighted by how well their keys match it. context has the keys above the values.
func (g *graph) addAttention(queries, context signal) signal {
	out := g.newSignal(queries.units(), queries.cols(), kernel.Identity)
	units, steps, cols := queries.units(), g.spec.Window, queries.cols()
	size, mask := units/g.spec.Heads, g.causalMask(cols)
	scale, summer := float32(1/math.Sqrt(float64(size))), g.summer(steps, 1)
	// These have a row for each key's step, and a batch for each query's.
	scoresGrad, total := g.matrix(steps, cols), g.matrix(1, cols)
	totals, dScores := total.Repeat(steps), scoresGrad.Each(g.width)
	for head := range g.spec.Heads {
		part := func(m *kernel.Matrix, from int) *kernel.Each {
			return m.Slice(from+head*size, from+(head+1)*size).Each(g.width)
		}
		q, k, v, y := part(queries.value, 0), part(context.value, 0), part(context.value, units), part(out.value, 0)
		dq, dk, dv, dy := part(queries.grad, 0), part(context.grad, 0), part(context.grad, units), part(out.grad, 0)
		shares := g.matrix(steps, cols)
		p := shares.Each(g.width)
		kT, vT, pT, dScoresT := k.T(), v.T(), p.T(), dScores.T()
		g.add(func() {
			g.MatMulEach(p, kT, q, scale)
			if mask != nil {
				g.sum(shares, shares, mask)
			}
			g.Softmax(shares)
			g.MatMulEach(y, v, p, 1)
		}, func() {
			g.MatMulEach(dv, dy, pT, 1)
			g.MatMulEach(dScores, vT, dy, 1)
			// Through the softmax, d becomes p·d - p·sum(p·d).
			g.product(scoresGrad, scoresGrad, shares)
			g.MatMul(total, summer, scoresGrad, kernel.Identity)
			g.MulAdd(scoresGrad, -1, shares, totals, scoresGrad)
			g.MatMulEach(dq, k, dScores, scale)
			g.MatMulEach(dk, q, dScoresT, scale)
		})
	}
	return out
}

// causalMask returns what to add to the scores so that no query heeds a later
// key, or nil if nothing need be. A lone query is the last step's.
func (g *graph) causalMask(cols int) *kernel.Matrix {
	if !g.spec.Causal || cols == g.width {
		return nil
	}
	mask := g.matrix(g.spec.Window, cols)
	for key := 1; key < g.spec.Window; key++ {
		g.fill(mask.Slice(key, key+1).Columns(0, key*g.width), -1e30)
	}
	return mask
}
