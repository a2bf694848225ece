package linear

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/model"
)

// Logistic is multinomial logistic regression with an L2 penalty on the weights.
type Logistic struct {
	Scale model.Scale
	L2    float64 // the penalty, against the mean log-loss
}

// Fit minimises the loss by Böhning's method (1992): Newton steps under a fixed
// bound on the curvature. No step can raise the loss, and one factorisation serves all.
func (l Logistic) Fit(ctx context.Context, train model.Dataset, _ uint64) (model.Model, error) {
	const maxSteps, tolerance, curvatureBound = 500, 1e-9, 0.5
	if train.Classes < 2 {
		return nil, errors.New(`logistic regression needs classes; set label.kind to "updown" or "direction"`)
	}
	if err := train.Trainable(); err != nil {
		return nil, err
	}
	m := &Model{Scaler: model.FitScaler(l.Scale, train), Scorer: model.FitScorer(train), L2: l.L2}
	scaler := m.Scaler
	if l.Scale == model.Rank { // a rank takes a search, and every step reads every row
		train = scaledCopy(scaler, train)
		scaler = model.FitScaler(model.Unscaled, train)
	}
	sums, err := measure(ctx, scaler, train)
	if err != nil {
		return nil, err
	}
	bound, err := sums.factor(curvatureBound, l.L2)
	if err != nil {
		return nil, err
	}
	for range train.Classes {
		m.Weights = append(m.Weights, make([]float64, sums.n))
	}
	step := make([]float64, sums.n)
	for i, gain := 0, math.Inf(1); i < maxSteps && gain > tolerance; i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		gain = 0
		for k, gradient := range m.gradients(scaler, train, sums.weight) {
			copy(step, gradient)
			bound.solve(step)
			floats.Sub(m.Weights[k], step)
			gain += dot(step, gradient)
		}
	}
	return m, nil
}

// scaledCopy returns the view's rows alone, with their features scaled.
func scaledCopy(scaler model.Scaler, d model.Dataset) model.Dataset {
	c := model.Dataset{Features: d.Features, Classes: d.Classes, Matrix: make([]float32, d.Len()*len(d.Features))}
	for i, row := range d.Rows {
		scaler.Apply(c.Row(int32(i)), d.Row(row))
		c.Rows, c.Weight = append(c.Rows, int32(i)), append(c.Weight, float32(d.WeightOf(row)))
		c.Outcome, c.Class = append(c.Outcome, d.Outcome[row]), append(c.Class, d.Class[row])
	}
	return c
}

// gradients returns the gradient of the penalised mean log-loss, a row a class.
func (m *Model) gradients(scaler model.Scaler, train model.Dataset, totalWeight float64) [][]float64 {
	gradients := make([][]float64, len(m.Weights))
	for k, w := range m.Weights {
		gradients[k] = floats.ScaleTo(make([]float64, len(w)), m.L2, w)
		gradients[k][len(w)-1] = 0
	}
	in, residual := newReader(scaler, train), make([]float64, len(m.Weights))
	for _, r := range train.Rows {
		x := in.read(r)
		m.forward(residual, x)
		residual[train.Class[r]]--
		for k, e := range residual {
			floats.AddScaled(gradients[k], e*train.WeightOf(r)/totalWeight, x)
		}
	}
	return gradients
}
