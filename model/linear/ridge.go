package linear

import (
	"context"
	"math"

	"github.com/assay/assay/model"
)

// Ridge is least squares with an L2 penalty on the weights. It regresses on the
// outcome even where the label has classes.
type Ridge struct {
	Scale model.Scale
	L2    *float64 // the penalty, against the mean of ½error²; nil tunes it on the training rows
}

// penalties stop at 1, which halves each weight. A harder shrink ranks bars no
// better, and only leaves the forecast too small to pay for a trade.
var penalties = []float64{0.001, 0.01, 0.03, 0.1, 0.3, 1}

// tuningBlocks is the number of consecutive blocks in the cross-validation.
const tuningBlocks = 5

// Fit solves for the weights.
func (r Ridge) Fit(ctx context.Context, train model.Dataset, _ uint64) (model.Model, error) {
	if err := train.Trainable(); err != nil {
		return nil, err
	}
	train.Classes = 0
	m := &Model{Scaler: model.FitScaler(r.Scale, train), Scorer: model.FitScorer(train)}
	all, folds, err := crossFolds(ctx, m.Scaler, train)
	if err != nil {
		return nil, err
	}
	if r.L2 != nil {
		m.L2 = *r.L2
	} else if m.L2, err = tune(folds); err != nil {
		return nil, err
	}
	w, err := all.ridge(m.L2)
	if err != nil {
		return nil, err
	}
	m.Weights = [][]float64{w}
	return m, nil
}

type crossFold struct{ fit, held moments }

// crossFolds measures the rows in consecutive blocks. Each fold holds one out,
// and leaves out the rows on either side whose labels overlap its own.
func crossFolds(ctx context.Context, scaler model.Scaler, d model.Dataset) (all moments, folds []crossFold, err error) {
	of := func(from, to int) (m moments) {
		if err == nil {
			m, err = measure(ctx, scaler, d.View(d.Rows[from:to]))
		}
		return m
	}
	all = of(0, 0)
	for k := range tuningBlocks {
		from, to := k*d.Len()/tuningBlocks, (k+1)*d.Len()/tuningBlocks
		if from == to {
			continue
		}
		before, after := from, to
		for before > 0 && d.Known[d.Rows[before-1]] > d.Bar[d.Rows[from]] {
			before--
		}
		for after < d.Len() && d.Bar[d.Rows[after]] < d.Known[d.Rows[to-1]] {
			after++
		}
		held, earlier, later := of(from, to), of(before, from), of(to, after)
		if err != nil {
			return all, nil, err
		}
		all = all.plus(1, held)
		if after-before < d.Len() {
			folds = append(folds, crossFold{fit: held.plus(1, earlier).plus(1, later), held: held})
		}
	}
	for k := range folds {
		folds[k].fit = all.plus(-1, folds[k].fit)
	}
	return all, folds, nil
}

// tune returns the penalty with the least held-out error; ties go to the larger.
func tune(folds []crossFold) (best float64, err error) {
	least := math.Inf(1)
	for _, l2 := range penalties {
		sum := 0.0
		for _, fold := range folds {
			w, err := fold.fit.ridge(l2)
			if err != nil {
				return 0, err
			}
			sum += fold.held.squaredError(w)
		}
		if sum <= least {
			best, least = l2, sum
		}
	}
	return best, nil
}

func (m moments) ridge(l2 float64) ([]float64, error) {
	factored, err := m.factor(1, l2)
	if err != nil {
		return nil, err
	}
	w := make([]float64, m.n)
	for j, v := range m.xy {
		w[j] = v / m.weight
	}
	factored.solve(w)
	return w, nil
}
