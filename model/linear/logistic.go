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
	sums, err := measure(ctx, m.Scaler, train)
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
		for k, gradient := range m.gradients(train, sums.weight) {
			copy(step, gradient)
			bound.solve(step)
			floats.Sub(m.Weights[k], step)
			gain += dot(step, gradient)
		}
	}
	return m, nil
}

// gradients returns the gradient of the penalised mean log-loss, a row a class.
func (m *Model) gradients(train model.Dataset, totalWeight float64) [][]float64 {
	gradients := make([][]float64, len(m.Weights))
	for k, w := range m.Weights {
		gradients[k] = floats.ScaleTo(make([]float64, len(w)), m.L2, w)
		gradients[k][len(w)-1] = 0
	}
	in, residual := newReader(m.Scaler, train), make([]float64, len(m.Weights))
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
