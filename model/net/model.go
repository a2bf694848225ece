package net

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/model"
	"github.com/assay/assay/nn"
)

// predictBatch is the batch that every network must be small enough for.
const predictBatch = 64

// Model is a fitted set of networks of one shape.
type Model struct {
	Scaler  model.Scaler `json:"scaler"`
	Scorer  model.Scorer `json:"scorer"`
	Focus   Focus        `json:"focus,omitzero"`
	Spec    nn.Spec      `json:"network"`
	Names   [][]string   `json:"names,omitempty"`  // sorted, for each of the embeddings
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
	switch {
	case !m.Scaler.Fits(m.Spec.Inputs):
		return fmt.Errorf("the scaler does not fit the network's %d inputs", m.Spec.Inputs)
	case m.Focus.Inputs != nil && len(m.Focus.Inputs) != m.Spec.Inputs:
		return fmt.Errorf("the focus does not fit the network's %d inputs", m.Spec.Inputs)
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
	return m.validateNames()
}

// Shape implements [model.Shaped].
func (m *Model) Shape(int) (model.Shape, error) {
	return model.Shape{Features: m.Spec.Inputs, Window: m.Spec.Rows(), Classes: len(m.Scorer.ByClass)}, m.Validate()
}

// DeadShare returns the share of the networks' hidden units whose output never
// changes over the rows, or has no effect.
func (m *Model) DeadShare(rows model.Dataset) (share float64) {
	network, table := m.unlabelled(rows.Windowed(m.Spec.Rows()))
	for _, weights := range m.Weights {
		share += network.DeadShare(weights, table)
	}
	return share / float64(len(m.Weights))
}

func (m *Model) unlabelled(rows model.Dataset) (*nn.Network, *nn.Table) {
	network, err := nn.New(m.Spec, predictBatch, 1)
	if err != nil {
		panic("net: the model is not valid: " + err.Error())
	}
	scaled, starts := m.upload(network, rows, false)
	return network, scaled.Table(starts)
}

// Predict averages the networks' forecasts or, for classes, their
// probabilities. They are NaN for a row that ends no whole window.
func (m *Model) Predict(rows model.Dataset) model.Prediction {
	whole, outputs := rows.Windowed(m.Spec.Rows()), m.Spec.Outputs()
	network, table := m.unlabelled(whole)
	sums := make([]float32, whole.Len()*outputs)
	for _, weights := range m.Weights {
		for i, y := range network.Predict(weights, table) {
			sums[i] += y
		}
	}
	mean, next := slices.Repeat([]float32{float32(math.NaN())}, rows.Len()*outputs), 0
	for i, row := range rows.Rows {
		if next < whole.Len() && whole.Rows[next] == row {
			for k := range outputs {
				mean[i*outputs+k] = sums[next*outputs+k] / float32(len(m.Weights))
			}
			next++
		}
	}
	return m.Focus.temper(m.Scorer.Prediction(mean))
}

// upload returns the one scaled copy of all that the view's windows cover, and
// where each of those windows starts in it. They must be whole.
func (m *Model) upload(network *nn.Network, d model.Dataset, labelled bool) (*nn.Rows, []int32) {
	covered, starts := cover(d, m.Spec.Rows())
	ids := m.ids(d)
	return network.NewRows(len(covered), func(i int, inputs []float32) (target, weight float32) {
		row := covered[i]
		m.Scaler.Apply(inputs, d.Row(row))
		m.Focus.weigh(inputs)
		ids(inputs[m.Spec.Inputs:], row)
		switch {
		case !labelled:
			return 0, 0
		case d.Classes > 0:
			return float32(d.Class[row]), float32(d.WeightOf(row))
		default:
			return d.Outcome[row], float32(d.WeightOf(row))
		}
	}), starts
}

// cover returns the rows of the matrix that the view's windows cover, and the
// place among them of each window's first.
func cover(d model.Dataset, window int) (covered, starts []int32) {
	starts = make([]int32, d.Len())
	if window == 1 {
		for i := range starts {
			starts[i] = int32(i)
		}
		return d.Rows, starts
	}
	first, marked := d.InWindows(window)
	places := make([]int32, len(marked))
	for i, needed := range marked {
		if needed {
			places[i], covered = int32(len(covered)), append(covered, first+int32(i))
		}
	}
	for i, row := range d.Rows {
		starts[i] = places[int(row-first)-window+1]
	}
	return covered, starts
}
