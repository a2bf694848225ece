package linear

import (
	"fmt"
	"slices"

	"github.com/assay/assay/model"
)

// Shape implements [model.Shaped].
func (m *Model) Shape(features int) (model.Shape, error) {
	if !m.Scaler.Fits(features) || len(m.Weights) != max(len(m.Scorer.ByClass), 1) ||
		slices.ContainsFunc(m.Weights, func(row []float64) bool { return len(row) != features+1 }) {
		return model.Shape{}, fmt.Errorf("the weights or the scaler do not fit %d features", features)
	}
	return model.Shape{Features: features, Window: 1, Classes: len(m.Scorer.ByClass)}, nil
}
