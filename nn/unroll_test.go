package nn

import (
	"fmt"
	"math"
	"testing"

	"github.com/assay/assay/internal/near"
)

// spread is no mean over examples: the variance, across the batch, of a sum over the steps.
func spread(targets []float32, outputs, grads [][]float32) (variance float64) {
	sums, mean, n := make([]float64, len(targets)), 0.0, float64(len(targets))
	for j, target := range targets {
		for t := range outputs {
			sums[j] += math.Sin(float64(outputs[t][j]+target)) / float64(t+2)
		}
		mean += sums[j] / n
	}
	for j, target := range targets {
		variance += (sums[j] - mean) * (sums[j] - mean) / n
		for t := range outputs {
			grads[t][j] = float32(2 * (sums[j] - mean) / n * math.Cos(float64(outputs[t][j]+target)) / float64(t+2))
		}
	}
	return variance
}

func TestGradientsThroughAllSteps(t *testing.T) {
	for _, step := range []Spec{
		{Inputs: 2},
		{Inputs: 3, Hidden: []int{5, 4}, Activation: Tanh},
		{Inputs: 4, Hidden: []int{4}, Activation: ReLU, NoBias: true},
	} {
		for _, rows := range []int{13, 32} {
			t.Run(fmt.Sprint(step, rows), func(t *testing.T) {
				n, err := Unrolled{Step: step, Steps: 4, Objective: spread}.New(32)
				if err != nil {
					t.Fatal(err)
				}
				table := n.NewTable(rows, func(i int, inputs []float32) (target, weight float32) {
					for k := range inputs {
						inputs[k] = float32(math.Sin(float64(7*i + 3*k*k)))
					}
					return float32(i) / 10, 1
				})
				checkGradient(t, n, table, randomWeights(step))
			})
		}
	}
}

func TestEachStepAddsToTheValueThatItReads(t *testing.T) {
	n, err := Unrolled{Step: Spec{Inputs: 2}, Steps: 3, Objective: spread}.New(4)
	if err != nil {
		t.Fatal(err)
	}
	table := n.NewTable(1, func(_ int, inputs []float32) (target, weight float32) {
		copy(inputs, []float32{1, 2, 3})
		return 0, 1
	})
	// The value gains 2·input - value/2 + 1.
	near.All(t, "values", n.Predict([]float32{2, -0.5, 1}, table), []float64{3, 6.5, 10.25}, 1e-6)

	if _, err := (Unrolled{Step: Spec{Inputs: 2, Classes: 2}, Steps: 3, Objective: spread}).New(4); err == nil {
		t.Error("a classifier was unrolled")
	}
}
