package net

import (
	"github.com/assay/assay/model"
	"github.com/assay/assay/nn"
)

// predictBatch is small enough for any network that could be trained.
const predictBatch = 64

// Model is a fitted set of networks of one shape.
type Model struct {
	Scaler  model.Scaler `json:"scaler"`
	Scorer  model.Scorer `json:"scorer"`
	MLP     nn.MLP       `json:"mlp"`
	Weights [][]float32  `json:"weights"` // of each seed's network, laid out as package nn describes
}

var _ model.Model = (*Model)(nil)

// Params returns the number of weights and biases in all the networks together.
func (m *Model) Params() int { return len(m.Weights) * m.MLP.Params() }

// Predict averages the networks' forecasts or, for classes, their probabilities.
func (m *Model) Predict(rows model.Dataset) model.Prediction {
	network, err := nn.New(m.MLP, predictBatch)
	if err != nil {
		panic("net: the model did not come from Fit: " + err.Error())
	}
	table := network.NewTable(rows.Len(), func(i int, inputs []float32) (_, _ float32) {
		m.Scaler.Apply(inputs, rows.Row(rows.Rows[i]))
		return 0, 0
	})
	mean := make([]float32, rows.Len()*m.MLP.Outputs())
	for _, weights := range m.Weights {
		for i, y := range network.Predict(weights, table) {
			mean[i] += y
		}
	}
	for i := range mean {
		mean[i] /= float32(len(m.Weights))
	}
	return m.Scorer.Prediction(mean)
}

// examples presents labelled rows as the networks see them.
func (m *Model) examples(d model.Dataset) nn.Example {
	return func(i int, inputs []float32) (target, weight float32) {
		row := d.Rows[i]
		m.Scaler.Apply(inputs, d.Row(row))
		target = d.Outcome[row]
		if d.Classes > 0 {
			target = float32(d.Class[row])
		}
		return target, float32(d.WeightOf(row))
	}
}
