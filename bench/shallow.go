package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/nn"
)

// shallow trains many small classifiers, each on its own rows, from the peers'
// starting weights and in their batch order.
func shallow(in inputs, threads int) (job, error) {
	const batch, rate, sampled = 32, 1e-3, 5
	a, err := in.arrays("x", "y", "order", "init_w0", "init_b0", "init_w1", "init_b1")
	if err != nil {
		return job{}, err
	}
	fits, rows, epochs := in.shape("x")[0], in.shape("x")[1], in.shape("order")[0]
	features, hidden, classes := in.shape("x")[2], in.shape("init_b0")[1], in.shape("init_b1")[1]
	mlp := nn.Spec{Inputs: features, Hidden: []int{hidden}, Activation: nn.ReLU, Classes: classes}

	x, y, order := a["x"], a["y"], make([]int32, epochs*rows)
	for i, row := range a["order"] {
		order[i] = int32(row)
	}
	options := nn.Options{
		Optimizer: nn.Adam{Rate: rate}, Epochs: epochs,
		Order: func(epoch int) []int32 { return order[(epoch-1)*rows:][:rows] },
	}

	// The inputs are laid out beforehand, as the peers' are. A table serves one network.
	distinct := fits
	fits = cmp.Or(in.fits, distinct)
	networks, all, starts := make([]*nn.Network, fits), make([]nn.Fit, fits), make([][]float32, fits)
	for fit := range fits {
		if networks[fit], err = nn.New(mlp, batch, 1); err != nil {
			return job{}, err
		}
		k := fit % distinct
		table := networks[fit].NewTable(rows, func(i int, inputs []float32) (target, weight float32) {
			copy(inputs, x[(k*rows+i)*features:])
			return y[k*rows+i], 1
		})
		starts[fit] = appendLayer(appendLayer(nil, a["init_w0"], a["init_b0"], k, features, hidden), a["init_w1"], a["init_b1"], k, hidden, classes)
		all[fit] = nn.Fit{Weights: slices.Clone(starts[fit]), Examples: table, Options: options}
	}
	train, note, err := in.trainer(networks, all, starts, threads)
	if err != nil {
		return job{}, err
	}
	logLoss := func(fits int) float64 {
		var sum float64
		for fit := range fits {
			p := networks[fit].Predict(all[fit].Weights, all[fit].Examples)
			for i, class := range y[fit%distinct*rows:][:rows] {
				sum -= math.Log(float64(p[i*classes+int(class)]))
			}
		}
		return sum / float64(fits*rows)
	}
	return job{
		amount: float64(fits), unit: "fits", metric: "train_log_loss", note: note, run: train,
		check: func() map[string]any {
			return map[string]any{"train_log_loss": logLoss(fits), "train_log_loss_first5": logLoss(min(sampled, fits))}
		},
	}, nil
}

// appendLayer converts one fit's layer from the peers' [in, out] layout to that of nn.
func appendLayer(weights, w, bias []float32, fit, inputs, units int) []float32 {
	for unit := range units {
		for i := range inputs {
			weights = append(weights, w[(fit*inputs+i)*units+unit])
		}
		weights = append(weights, bias[fit*units+unit])
	}
	return weights
}
