package net

import "github.com/assay/assay/internal/onnx"

// Export adds to g what [Model.Predict] computes, and returns the score. The
// inputs are the unscaled features, and a name for each embedding. The outputs
// are the score and, for classes, the probabilities.
func (m *Model) Export(g *onnx.Graph) (score onnx.Value) {
	features := g.Input("features", onnx.Float, m.Spec.Shape()...)
	var ids, members []onnx.Value
	for k, e := range m.Spec.Embeddings {
		ids = append(ids, g.Lookup(g.Input(e.Name, onnx.String), m.Names[k]))
	}
	x := m.Scaler.Export(g, features)
	if m.Focus.Inputs != nil {
		x = g.Op("Mul", x, g.Vector(m.Focus.Inputs))
	}
	for _, weights := range m.Weights {
		members = append(members, m.Spec.Export(g, weights, x, ids))
	}
	// A rank or a ReLU can hide a missing value, which must leave no opinion.
	// This is 0 for an example whose features are all finite, and NaN for any other.
	missing := g.Op("ReduceSum", g.Op("Flatten", g.Op("Sub", features, features)), g.Ints(1))
	outputs := g.Op("Add", g.Op("Mean", members...), missing)

	score = g.Op("Mul", m.Scorer.Export(g, outputs), g.Float(1-m.Focus.Doubt))
	g.Output("score", score)
	if m.Spec.Classes > 0 {
		g.Output("probability", outputs, m.Spec.Classes)
	}
	return score
}
