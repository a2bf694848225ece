package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/internal/kernel"
	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/kernel/gpu/gputest"
)

// checkGradient compares backpropagation with finite differences of the mean
// loss, for every weight of a network whose batch holds the whole table.
func checkGradient(t *testing.T, n *Network, table *Table, weights []float32) {
	t.Helper()
	loss := func(weights []float32) float64 {
		n.setWeights(weights)
		n.setFits([]kernel.Fit{{Gain: float32(1 / table.meanWeight)}})
		n.clearTotals()
		s := n.newStepper(Options{}) // whose seed gives the same dropout and noise each time
		defer s.crew.Close()
		s.table, s.order, s.learning = table, table.inOrder, true
		s.batch(0)
		n.measure()
		return n.meanLoss(0, table)
	}
	loss(weights)
	grad := make([]float32, len(n.staged))
	n.device.Read(grad, n.params.Grad)

	for i, got := range grad[:len(weights)] {
		slope := func(from, to float32) float64 {
			a, b := slices.Clone(weights), slices.Clone(weights)
			a[i], b[i] = a[i]+from, b[i]+to
			return (loss(b) - loss(a)) / float64(b[i]-a[i])
		}
		near := func(s float64) bool { return math.Abs(s-float64(got)) <= 2e-4+1e-3*math.Abs(s) }
		// A kink of ReLU nearby spoils the central difference, but seldom both one-sided ones at both sizes.
		agrees := func(h float32) bool {
			return near(slope(-h, h)) || near(2*slope(0, h)-slope(0, 2*h)) || near(2*slope(0, -h)-slope(0, -2*h))
		}
		if !agrees(3e-3) && !agrees(5e-4) {
			t.Errorf("weight %d has gradient %v, but slope %v", i, got, slope(-1e-3, 1e-3))
		}
	}
}

var twoEmbeddings = []Embedding{{Name: "a", Count: 3, Size: 2, Bag: 3}, {Name: "b", Count: 2, Size: 1}}

func on(d kernel.Device, s Spec, batch int) *Network {
	return newOn(func() kernel.Device { return d }, s, batch, shardWidth(s, batch), 1)
}

// onEachDevice runs the test with a maker of networks for each CPU path, and for the GPU.
func onEachDevice(t *testing.T, test func(t *testing.T, on func(s Spec, batch int) *Network)) {
	t.Helper()
	for _, d := range kernel.Paths() {
		t.Run(d.Name(), func(t *testing.T) { test(t, func(s Spec, batch int) *Network { return on(d, s, batch) }) })
	}
	gputest.Each(t, func(t *testing.T, card gpu.Card) {
		test(t, func(s Spec, batch int) *Network {
			d, err := kernel.OnCard(card, 1)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(d.Close)
			return on(d, s, batch)
		})
	})
}

func TestGradients(t *testing.T) {
	const rows = 13
	onEachDevice(t, func(t *testing.T, on func(Spec, int) *Network) {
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
			{Hidden: []int{4}, Activation: Tanh, NoBias: true, Huber: 0.5, Noise: 0.3},
			{Hidden: []int{5, 4}, Activation: Tanh, LayerNorm: true, Embeddings: twoEmbeddings},
			{Kind: RNN, Window: 4, Hidden: []int{3}},
			{Kind: RNN, Window: 3, Hidden: []int{4, 5}, LayerNorm: true, NoBias: true},
			{Kind: LSTM, Window: 4, Hidden: []int{3}, Classes: 3},
			{Kind: LSTM, Window: 3, Hidden: []int{2, 3}, Dropout: 0.2, Embeddings: twoEmbeddings},
			{Kind: LSTM, Window: 1, Hidden: []int{2}, NoBias: true},
			{Kind: GRU, Window: 4, Hidden: []int{3}, Noise: 0.1},
			{Kind: GRU, Window: 3, Hidden: []int{3, 2}, Embeddings: twoEmbeddings},
			{Kind: GRU, Window: 3, Hidden: []int{2, 3}, NoBias: true},
			{Kind: TCN, Window: 9, Taps: 3, Hidden: []int{3, 2}, Activation: ReLU},
			{Kind: TCN, Window: 6, Taps: 3, Hidden: []int{3, 4, 4}, Activation: Tanh, Residual: true},
			{Kind: TCN, Window: 5, Taps: 2, Hidden: []int{4, 4}, Activation: Sigmoid, Residual: true, Dropout: 0.2, Embeddings: twoEmbeddings},
			{Kind: Transformer, Window: 4, Heads: 2, Hidden: []int{6}, Activation: Tanh, Embeddings: twoEmbeddings},
			{Kind: Transformer, Window: 3, Heads: 1, Hidden: []int{5, 5}, Activation: Tanh, NoBias: true},
			{Kind: Transformer, Window: 3, Heads: 3, Hidden: []int{6, 6}, Activation: Sigmoid, Causal: true, Dropout: 0.1, Classes: 2},
		} {
			t.Run(fmt.Sprint(m), func(t *testing.T) {
				m.Inputs = 3
				n := on(m, rows)
				checkGradient(t, n, sample(n, rows, 1), randomWeights(m))
			})
		}
	})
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
	return n.NewTable(rows+n.spec.Rows()-1, func(_ int, inputs []float32) (target, weight float32) {
		for j := range inputs {
			inputs[j] = float32(random.NormFloat64())
		}
		for k, e := range n.spec.Embeddings {
			ids := inputs[n.spec.Inputs+n.spec.idsBefore(k):]
			ids[0] = float32(random.IntN(e.Count))
			for j := 1; j < e.Bag; j++ {
				ids[j] = float32(random.IntN(e.Count+1) - 1)
			}
		}
		target = inputs[0]*inputs[1] + float32(0.5*random.NormFloat64())
		if classes := float32(n.spec.Classes); classes > 0 {
			target = float32(int(min(max(target+classes/2, 0), classes-1)))
		}
		return target, 0.5 + random.Float32()
	})
}
