package model

import (
	"math"
	"math/bits"

	"github.com/assay/assay/internal/onnx"
)

// Export adds to g what [Scaler.Apply] computes. The last axis of x is the features.
func (s Scaler) Export(g *onnx.Graph, x onnx.Value) onnx.Value {
	if s.Knots == nil {
		return g.Op("Mul", g.Op("Sub", x, g.Vector(s.Shift)), g.Vector(s.Factor))
	}
	t := tabulate(s.Knots)
	knots, row := g.Vector(t.knot), g.Ints(t.firsts...)
	// A binary search of every value at once, for the first knot that is not below it.
	for step := t.rows / 2; step > 0; step /= 2 {
		below := g.Op("Less", g.Op("Gather", knots, g.Op("Add", row, g.Ints(step-1))), x)
		row = g.Op("Where", below, g.Op("Add", row, g.Ints(step)), row)
	}
	at := func(column []float32) onnx.Value { return g.Op("Gather", g.Vector(column), row) }
	between := g.Op("Add", at(t.start), g.Op("Div", g.Op("Sub", x, at(t.low)), at(t.run)))
	places := g.Op("Where", g.Op("Equal", g.Op("Gather", knots, row), x), at(t.tie), between)
	return g.Op("Sub", g.Op("Mul", places, g.Float(2)), g.Float(1))
}

// A rankTable is [place] as a table, with a row for each knot of each feature.
// A value that equals the knot has the place tie. One between the knot before
// and this one has start + (value - low)/run.
type rankTable struct {
	rows                       int   // for each feature: a power of two, padded with infinite knots
	firsts                     []int // each feature's first
	knot, tie, start, low, run []float32
}

func tabulate(features [][]float32) (t rankTable) {
	for _, knots := range features {
		t.rows = max(t.rows, 1<<bits.Len(uint(len(knots))))
	}
	infinity := float32(math.Inf(1))
	for _, knots := range features {
		t.firsts = append(t.firsts, len(t.knot))
		last := float32(len(knots) - 1)
		for k := range t.rows {
			knot, start, low, run := infinity, float32(1), float32(0), infinity
			if k == 0 {
				knot, start = knots[0], 0
			} else if k < len(knots) {
				knot, start, low, run = knots[k], float32(k-1)/last, knots[k-1], (knots[k]-knots[k-1])*last
			}
			t.knot, t.tie = append(t.knot, knot), append(t.tie, place(knots, knot))
			t.start, t.low, t.run = append(t.start, start), append(t.low, low), append(t.run, run)
		}
	}
	return t
}

// Export adds to g the scores of [Scorer.Prediction], one for each row of outputs.
func (s Scorer) Export(g *onnx.Graph, outputs onnx.Value) onnx.Value {
	if len(s.ByClass) == 0 {
		outputs = g.Op("Sub", outputs, g.Float(s.Mean))
	} else {
		outputs = g.Op("Mul", outputs, g.Vector(s.ByClass))
	}
	return g.OpWith("ReduceSum", onnx.With{"keepdims": 0}, outputs, g.Ints(1))
}
