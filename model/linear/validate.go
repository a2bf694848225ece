package linear

import (
	"fmt"
	"slices"
)

// Validate reports why a model that was read from a file cannot score rows of that many features, if it cannot.
func (m *Model) Validate(features int) error {
	if !m.Scaler.Fits(features) || len(m.Weights) != max(len(m.Scorer.ByClass), 1) ||
		slices.ContainsFunc(m.Weights, func(row []float64) bool { return len(row) != features+1 }) {
		return fmt.Errorf("the weights or the scaler do not fit %d features", features)
	}
	return nil
}
