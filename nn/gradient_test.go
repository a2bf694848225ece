package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/internal/kernel"
)

// checkGradient compares backpropagation with finite differences of the mean
// loss, for every weight of a network whose batch holds the whole table.
func checkGradient(t *testing.T, n *Network, table *Table, weights []float32) {
	t.Helper()
	loss := func(weights []float32) float64 {
		n.setWeights(weights)
		n.clearTotals()
		sameMask := rand.New(rand.NewPCG(1, 1))
		n.judge(table, n.forward(table, table.inOrder, 0, sameMask))
		return n.meanLoss(table)
	}
	loss(weights)
	n.backward()
	grad := make([]float32, len(n.staged))
	n.device.Read(grad, n.params.Grad)

	for i, got := range grad[:len(weights)] {
		slope := func(from, to float32) float64 {
			a, b := slices.Clone(weights), slices.Clone(weights)
			a[i], b[i] = a[i]+from, b[i]+to
			return (loss(b) - loss(a)) / float64(b[i]-a[i])
		}
		// A kink of ReLU nearby spoils the central difference, but not both one-sided ones.
		const h = 3e-3
		slopes := []float64{slope(-h, h), 2*slope(0, h) - slope(0, 2*h), 2*slope(0, -h) - slope(0, -2*h)}
		if !slices.ContainsFunc(slopes, func(s float64) bool { return math.Abs(s-float64(got)) <= 2e-4+1e-3*math.Abs(s) }) {
			t.Errorf("weight %d has gradient %v, but slopes %v", i, got, slopes)
		}
	}
}

func TestGradients(t *testing.T) {
	const rows = 21
	for _, d := range kernel.Paths() {
		for _, m := range []Spec{
			{},
			{Classes: 2},
			{Hidden: []int{9}, Activation: ReLU},
			{Hidden: []int{5, 4}, Activation: ReLU, Classes: 3},
			{Hidden: []int{5, 4}, Activation: Sigmoid},
			{Hidden: []int{4, 3, 5}, Activation: Tanh, Classes: 4},
			{Hidden: []int{6, 5}, Activation: ReLU, Dropout: 0.3},
			{Hidden: []int{6}, Activation: Sigmoid, Dropout: 0.5, Classes: 2},
			{Hidden: []int{4, 4}, Activation: Tanh, Dropout: 0.2},
		} {
			t.Run(fmt.Sprint(d.Name(), m), func(t *testing.T) {
				m.Inputs = 3
				n := newOn(d, m, rows)
				checkGradient(t, n, sample(n, rows, 1), randomWeights(m))
			})
		}
	}
}

func randomWeights(m Spec) []float32 {
	random, weights := rand.New(rand.NewPCG(2, 2)), make([]float32, m.Params())
	for i := range weights {
		weights[i] = float32(0.6 * random.NormFloat64())
	}
	return weights
}

// sample returns unequally weighted examples whose target is the product of
// the first two inputs, plus noise, or a class cut from that.
func sample(n *Network, rows int, seed uint64) *Table {
	random := rand.New(rand.NewPCG(seed, 0))
	return n.NewTable(rows, func(_ int, inputs []float32) (target, weight float32) {
		for j := range inputs {
			inputs[j] = float32(random.NormFloat64())
		}
		target = inputs[0]*inputs[1] + float32(0.5*random.NormFloat64())
		if classes := float32(n.spec.Classes); classes > 0 {
			target = float32(int(min(max(target+classes/2, 0), classes-1)))
		}
		return target, 0.5 + random.Float32()
	})
}
