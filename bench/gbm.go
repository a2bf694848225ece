package main

import (
	"context"
	"math"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/tree"
)

// gbm fits boosted classifiers, binning included. As with the peers, many fits
// go one to a core, and a single fit gets every core.
func gbm(leaves, bins int) workload {
	const rounds = 100
	// The peers' hessian of 1 is that of four rows at even odds.
	const unitHessian = 4
	return func(in inputs, threads int) (job, error) {
		a, err := in.arrays("x", "y", "holdout_x", "holdout_y")
		if err != nil {
			return job{}, err
		}
		train, holdout := classified(a["x"], a["y"], in.shape("x")), classified(a["holdout_x"], a["holdout_y"], in.shape("holdout_x"))
		learner := tree.Learner{
			Rounds: rounds, Leaves: leaves, Bins: bins, Shrinkage: 0.1,
			MinLeaf: unitHessian, L2: unitHessian, RowShare: 1, ColumnShare: 1,
		}
		j := job{amount: float64(len(train)), unit: "fits", metric: "holdout_log_loss"}
		if len(train) == 1 {
			learner.Threads, j.amount, j.unit = threads, rounds, "trees"
		}
		ctx, fitted := context.Background(), make([]model.Model, len(train))
		j.run = func() error {
			return parallel.For(ctx, threads, len(train), func(i int) (err error) {
				fitted[i], err = learner.Fit(ctx, train[i], 0)
				return err
			})
		}
		j.check = func() map[string]any { return checkTrees(fitted, holdout) }
		return j, nil
	}
}

// classified returns a dataset of two classes for each fit of a [fit, row, feature] array.
func classified(x, y []float32, shape []int) []model.Dataset {
	sets, rows, features := make([]model.Dataset, shape[0]), shape[1], shape[2]
	for i := range sets {
		d := model.Dataset{Features: make([]string, features), Matrix: x[i*rows*features:], Outcome: y[i*rows:][:rows], Classes: 2}
		for row, class := range d.Outcome {
			d.Rows, d.Class = append(d.Rows, int32(row)), append(d.Class, uint8(class))
		}
		sets[i] = d
	}
	return sets
}

func checkTrees(fitted []model.Model, holdout []model.Dataset) map[string]any {
	var loss, rows, leaves, trees float64
	for i, m := range fitted {
		p := m.Predict(holdout[i]).Probability
		for row, class := range holdout[i].Class {
			loss, rows = loss-math.Log(float64(p[2*row+int(class)])), rows+1
		}
		for _, t := range m.(*tree.Model).Trees {
			leaves, trees = leaves+float64(len(t.Leaves)), trees+1
		}
	}
	return map[string]any{"holdout_log_loss": loss / rows, "leaves_per_tree": leaves / trees}
}
