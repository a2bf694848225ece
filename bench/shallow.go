package main

import (
	"context"
	"math"

	"github.com/assay/assay/internal/parallel"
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
	networks, tables := make([]*nn.Network, fits), make([]*nn.Table, fits)
	for fit := range fits {
		if networks[fit], err = nn.New(mlp, batch, 1); err != nil {
			return job{}, err
		}
		tables[fit] = networks[fit].NewTable(rows, func(i int, inputs []float32) (target, weight float32) {
			copy(inputs, x[(fit*rows+i)*features:])
			return y[fit*rows+i], 1
		})
	}

	ctx, fitted := context.Background(), make([][]float32, fits)
	train := func(fit int) error {
		weights := appendLayer(nil, a["init_w0"], a["init_b0"], fit, features, hidden)
		fitted[fit] = appendLayer(weights, a["init_w1"], a["init_b1"], fit, hidden, classes)
		_, err := networks[fit].Train(ctx, fitted[fit], tables[fit], options)
		return err
	}
	logLoss := func(fits int) float64 {
		var sum float64
		for fit := range fits {
			p := networks[fit].Predict(fitted[fit], tables[fit])
			for i, class := range y[fit*rows:][:rows] {
				sum -= math.Log(float64(p[i*classes+int(class)]))
			}
		}
		return sum / float64(fits*rows)
	}
	return job{
		amount: float64(fits), unit: "fits", metric: "train_log_loss", note: networks[0].Device(),
		run: func() error { return parallel.For(ctx, threads, fits, train) },
		check: func() map[string]any {
			return map[string]any{"train_log_loss": logLoss(fits), "train_log_loss_first5": logLoss(sampled)}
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
