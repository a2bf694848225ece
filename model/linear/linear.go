// Package linear holds ridge and logistic regression: the simple models that a
// network has to beat.
package linear

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/model"
)

// Model is a fitted ridge or logistic regression.
type Model struct {
	Scaler model.Scaler `json:"scaler"`
	Scorer model.Scorer `json:"scorer"`
	// Weights has a row for the forecast, or one for each class: a weight for
	// each feature and then the intercept.
	Weights [][]float64 `json:"weights"`
	L2      float64     `json:"l2"`
}

// Params returns the number of weights and intercepts.
func (m *Model) Params() int { return len(m.Weights) * len(m.Weights[0]) }

// Predict scores each row of the view.
func (m *Model) Predict(rows model.Dataset) model.Prediction {
	outputs := make([]float32, 0, rows.Len()*len(m.Weights))
	in, out := newReader(m.Scaler, rows), make([]float64, len(m.Weights))
	for _, r := range rows.Rows {
		m.forward(out, in.read(r))
		for _, v := range out {
			outputs = append(outputs, float32(v))
		}
	}
	return m.Scorer.Prediction(outputs)
}

// forward sets out to the forecast for x, or to the probability of each class.
func (m *Model) forward(out, x []float64) {
	for k, w := range m.Weights {
		out[k] = dot(w, x)
	}
	if len(out) == 1 {
		return
	}
	largest, sum := floats.Max(out), 0.0
	for k, v := range out {
		out[k] = math.Exp(v - largest)
		sum += out[k]
	}
	for k := range out {
		out[k] /= sum
	}
}

// dot adds in a fixed order, so that a prediction never depends on memory alignment.
func dot(a, b []float64) (sum float64) {
	for i, v := range b[:len(a)] {
		sum += a[i] * v
	}
	return sum
}

// reader scales rows and appends the 1 that an intercept multiplies.
type reader struct {
	scaler model.Scaler
	data   model.Dataset
	scaled []float32
	row    []float64
}

func newReader(scaler model.Scaler, d model.Dataset) *reader {
	n := len(d.Features)
	in := &reader{scaler, d, make([]float32, n), make([]float64, n+1)}
	in.row[n] = 1
	return in
}

// read returns a row that is good until the next call.
func (in *reader) read(row int32) []float64 {
	in.scaler.Apply(in.scaled, in.data.Row(row))
	for j, x := range in.scaled {
		in.row[j] = float64(x)
	}
	return in.row
}

var errSingular = errors.New(`the features are too large or too alike to solve for; set features.scale = "zscore" or raise model.l2`)
