package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/nn"
)

// perceptron is the workload of one classifier with that many hidden layers.
func perceptron(layers int) workload {
	return func(in inputs, threads int) (job, error) {
		p, err := readNetwork(in)
		if err != nil {
			return job{}, err
		}
		spec := nn.Spec{Inputs: in.shape("x")[1], Activation: nn.ReLU, Classes: 2}
		start := p.dense("0")
		for i := range layers {
			spec.Hidden = append(spec.Hidden, len(p.arrays[fmt.Sprint("init_b", i)]))
			start = append(start, p.dense(fmt.Sprint(i+1))...)
		}
		j, err := p.job(spec, 512, threads, start, func(outputs []float32, class float32) float64 {
			return -math.Log(float64(outputs[int(class)]))
		})
		j.unit, j.metric = "rows", "holdout_log_loss"
		return j, err
	}
}

// sequence is the workload of one regression on windows.
func sequence(kind nn.Kind) workload {
	return func(in inputs, threads int) (job, error) {
		p, err := readNetwork(in)
		if err != nil {
			return job{}, err
		}
		units := in.shape("init_wout")[0]
		spec := nn.Spec{Kind: kind, Window: in.shape("x")[1], Inputs: in.shape("x")[2], Hidden: []int{units}, Activation: nn.ReLU}
		var start [][]float32
		switch kind {
		case nn.GRU:
			start = reorder(beside(p.dense("i"), p.dense("h")), units, 1, 0, 2)
		case nn.LSTM:
			start = reorder(beside(p.matrix("wi"), p.matrix("wh"), p.matrix("bi")), units, 0, 3, 1, 2)
		case nn.TCN:
			spec.Hidden, spec.Taps = []int{units, units, units}, 3
			start = slices.Concat(p.dense("0"), p.dense("1"), p.dense("2"))
		default:
			spec.Heads = 4
			start = slices.Concat(p.dense("in"), p.matrix("pos"), p.dense("k"), p.dense("v"), p.dense("q"), p.dense("o"),
				beside(p.matrix("gain0"), p.matrix("shift0")), p.dense("f0"), p.dense("f1"), beside(p.matrix("gain1"), p.matrix("shift1")))
		}
		j, err := p.job(spec, 256, threads, append(start, p.dense("out")...), func(outputs []float32, y float32) float64 {
			return math.Pow(float64(outputs[0]-y), 2)
		})
		j.unit, j.metric = "sequences", "holdout_mse"
		return j, err
	}
}

// peerNetwork holds a workload's examples and starting weights.
type peerNetwork struct {
	inputs
	arrays map[string][]float32
}

func readNetwork(in inputs) (peerNetwork, error) {
	names := []string{"x", "y", "holdout_x", "holdout_y"}
	for name := range in.files {
		if strings.HasPrefix(name, "init_") {
			names = append(names, name)
		}
	}
	arrays, err := in.arrays(names...)
	return peerNetwork{in, arrays}, err
}

// matrix returns starting weights with a row for each unit. The peers have a column.
func (p peerNetwork) matrix(name string) [][]float32 {
	shape := p.shape("init_" + name)
	rows := make([][]float32, shape[len(shape)-1])
	for i, w := range p.arrays["init_"+name] {
		rows[i%len(rows)] = append(rows[i%len(rows)], w)
	}
	return rows
}

func (p peerNetwork) dense(name string) [][]float32 {
	return beside(p.matrix("w"+name), p.matrix("b"+name))
}

func beside(matrices ...[][]float32) [][]float32 {
	rows := make([][]float32, len(matrices[0]))
	for _, m := range matrices {
		for i, row := range m {
			rows[i] = append(rows[i], row...)
		}
	}
	return rows
}

// reorder puts the peers' gates in the order that nn has them.
func reorder(rows [][]float32, units int, gates ...int) (ordered [][]float32) {
	for _, gate := range gates {
		ordered = append(ordered, rows[gate*units:][:units]...)
	}
	return ordered
}

// table lays the examples end to end.
func (p peerNetwork) table(n *nn.Network, spec nn.Spec, prefix string) *nn.Table {
	x, y := p.arrays[prefix+"x"], p.arrays[prefix+"y"]
	starts := make([]int32, len(y))
	for i := range starts {
		starts[i] = int32(i * spec.Rows())
	}
	return n.NewRows(len(y)*spec.Rows(), func(i int, inputs []float32) (target, weight float32) {
		copy(inputs, x[i*spec.Inputs:])
		return y[i/spec.Rows()], 1
	}).Table(starts)
}

// job trains for one epoch in the file's order. Where nn halves the squared
// error the peers do not, which makes no difference to Adam.
func (p peerNetwork) job(spec nn.Spec, batch, threads int, start [][]float32, loss func(outputs []float32, y float32) float64) (job, error) {
	network, err := nn.New(spec, batch, threads)
	if err != nil {
		return job{}, err
	}
	table, options := p.table(network, spec, ""), nn.Options{Optimizer: nn.Adam{Rate: 1e-3}, Epochs: 1, InOrder: true}
	weights := slices.Concat(start...)
	train, note, err := p.trainer([]*nn.Network{network}, []nn.Fit{{Weights: weights, Examples: table, Options: options}}, [][]float32{slices.Clone(weights)}, 1)
	return job{
		amount: float64(table.Len()), note: note, run: train,
		check: func() map[string]any {
			outputs, truth, sum := network.Predict(weights, p.table(network, spec, "holdout_")), p.arrays["holdout_y"], 0.0
			for i, y := range truth {
				sum += loss(outputs[i*spec.Outputs():], y)
			}
			if spec.Classes > 0 {
				return map[string]any{"holdout_log_loss": sum / float64(len(truth))}
			}
			return map[string]any{"holdout_mse": sum / float64(len(truth))}
		},
	}, err
}
