package net

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/model"
	"github.com/assay/assay/nn"
)

// predictBatch is small enough for any network that could be trained.
const predictBatch = 64

// Model is a fitted set of networks of one shape.
type Model struct {
	Scaler  model.Scaler `json:"scaler"`
	Scorer  model.Scorer `json:"scorer"`
	Spec    nn.Spec      `json:"network"`
	Weights [][]float32  `json:"weights"`          // of each seed's network, laid out as package nn describes
	Curves  []Curve      `json:"curves,omitempty"` // of each seed's network
}

// Curve is the course of one network's training.
type Curve struct {
	Training []float32 `json:"training"` // the loss of each epoch
	// Validation holds the losses of the last epochs, as many as were validated.
	Validation []float32 `json:"validation,omitempty"`
	Kept       int       `json:"kept"` // the epoch, from 1, whose weights the model has
}

func curveOf(h nn.History) Curve {
	c := Curve{Kept: h.Kept, Training: make([]float32, len(h.Epochs))}
	for i, e := range h.Epochs {
		if c.Training[i] = float32(e.Loss); !math.IsNaN(e.Validation) {
			c.Validation = append(c.Validation, float32(min(e.Validation, math.MaxFloat32)))
		}
	}
	return c
}

var _ model.Model = (*Model)(nil)

// Params returns the number of weights and biases in one network.
func (m *Model) Params() int { return m.Spec.Params() }

// Layers describes one network.
func (m *Model) Layers() []nn.Layer { return m.Spec.Layers() }

// Validate reports why a model that was read from a file cannot be used, if it
// cannot. A valid one takes rows of Spec.Inputs features.
func (m *Model) Validate() error {
	if err := m.Spec.Validate(predictBatch); err != nil {
		return err
	}
	inputs, s := m.Spec.Inputs, m.Scaler
	scales := len(s.Shift) == inputs && len(s.Factor) == inputs
	if s.Knots != nil {
		scales = len(s.Knots) == inputs && !slices.ContainsFunc(s.Knots, func(k []float32) bool { return len(k) < 2 || !slices.IsSorted(k) })
	}
	switch {
	case !scales:
		return fmt.Errorf("the scaler does not fit the network's %d inputs", inputs)
	case len(m.Scorer.ByClass) != m.Spec.Classes:
		return fmt.Errorf("the network has %d classes, and its scorer %d", m.Spec.Classes, len(m.Scorer.ByClass))
	case len(m.Weights) == 0:
		return errors.New("the network has no weights")
	}
	for i, weights := range m.Weights {
		if len(weights) != m.Params() {
			return fmt.Errorf("network %d has %d weights, and its layers need %d", i+1, len(weights), m.Params())
		}
	}
	return nil
}

// DeadShare returns the share of the networks' hidden units whose output never
// changes over the rows.
func (m *Model) DeadShare(rows model.Dataset) (share float64) {
	network, table := m.unlabelled(rows)
	for _, weights := range m.Weights {
		share += network.DeadShare(weights, table)
	}
	return share / float64(len(m.Weights))
}

func (m *Model) unlabelled(rows model.Dataset) (*nn.Network, *nn.Table) {
	network, err := nn.New(m.Spec, predictBatch)
	if err != nil {
		panic("net: the model is not valid: " + err.Error())
	}
	return network, network.NewTable(rows.Len(), func(i int, inputs []float32) (_, _ float32) {
		m.Scaler.Apply(inputs, rows.Row(rows.Rows[i]))
		return 0, 0
	})
}

// Predict averages the networks' forecasts or, for classes, their probabilities.
func (m *Model) Predict(rows model.Dataset) model.Prediction {
	network, table := m.unlabelled(rows)
	mean := make([]float32, rows.Len()*m.Spec.Outputs())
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
