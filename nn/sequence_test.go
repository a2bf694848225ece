package nn

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
)

// everyKind holds networks that are large enough to be sharded in batches of 200.
var everyKind = []Spec{
	{Inputs: 5, Hidden: []int{200, 170}, Activation: ReLU, LayerNorm: true, Dropout: 0.1},
	{Kind: RNN, Inputs: 16, Window: 9, Hidden: []int{32}, Noise: 0.1},
	{Kind: LSTM, Inputs: 5, Window: 7, Hidden: []int{16, 8}, Dropout: 0.1, Classes: 3},
	{Kind: GRU, Inputs: 5, Window: 8, Hidden: []int{20}, Embeddings: twoEmbeddings},
	{Kind: TCN, Inputs: 5, Window: 12, Taps: 3, Hidden: []int{32, 32, 32}, Activation: ReLU, Residual: true},
	{Kind: Transformer, Inputs: 5, Window: 5, Heads: 4, Hidden: []int{16, 16}, Activation: ReLU, Causal: true},
}

func TestSameAtAnyThreadCount(t *testing.T) {
	for _, s := range everyKind {
		var want []float32
		var wantHistory History
		for threads := 1; threads <= 3; threads++ {
			n, err := New(s, 200, threads)
			if err != nil || len(n.shards) < 2 {
				t.Fatalf("%s is not sharded: %v", s.Kind, err)
			}
			o := Options{Optimizer: AdamW{0.01}, Epochs: 2, L2: 0.1, Clip: 0.5, Validation: sample(n, 150, 2), Patience: 1}
			got, history := train(t, n, sample(n, 270, 1), o)
			if threads == 1 {
				want, wantHistory = got, history
			} else if !slices.Equal(got, want) || !reflect.DeepEqual(history, wantHistory) {
				t.Errorf("%s: the fit on %d threads is not that on one", s.Kind, threads)
			}
		}
	}
}

// One step of SGD on a whole batch is the mean of the steps on its pieces, which are not sharded.
func TestShardsAddUpToTheBatch(t *testing.T) {
	const rows, piece = 180, 20
	for _, s := range everyKind {
		s.Dropout, s.Noise = 0, 0
		step := func(from, count int) []float32 {
			n, weights := network(t, s, count), randomWeights(s)
			for i := range weights {
				weights[i] /= 4
			}
			all := sample(n, rows, 1)
			table := all.rows.Table(all.starts[from : from+count])
			table.meanWeight = all.meanWeight
			if _, err := n.Train(t.Context(), weights, table, Options{Optimizer: SGD{Rate: 1}, Epochs: 1}); err != nil {
				t.Fatal(err)
			}
			return weights
		}
		rest := step(0, rows)
		for from := 0; from < rows; from += piece {
			for i, w := range step(from, piece) {
				rest[i] -= w * piece / rows
			}
		}
		if !(slices.Max(rest) < 1e-5 && slices.Min(rest) > -1e-5) {
			t.Errorf("%s: the weights differ by %v to %v", s.Kind, slices.Min(rest), slices.Max(rest))
		}
	}
}

func TestAnOutputReadsItsOwnWindowAndNoMore(t *testing.T) {
	const rows, changed = 90, 40
	onEachDevice(t, func(t *testing.T, on func(Spec, int) *Network) {
		for _, s := range everyKind {
			predict := func(batch int, value float32) []float32 {
				n := on(s, batch)
				return n.Predict(randomWeights(s), n.NewTable(rows, func(i int, inputs []float32) (_, _ float32) {
					for j := range s.Inputs {
						inputs[j] = float32(math.Sin(float64(i * (j + 1))))
					}
					if i == changed {
						inputs[0] = value
					}
					return 0, 0
				}))
			}
			before, after := predict(64, 0), predict(7, float32(math.NaN()))
			for i := range before {
				first := i / s.Outputs()
				if reads := first <= changed && changed < first+s.Rows(); reads == (before[i] == after[i]) {
					t.Fatalf("%s: the window from row %d gives %v and then %v", s.Kind, first, before[i], after[i])
				}
			}
		}
	})
}

func TestAFitForgetsOneThatDiverged(t *testing.T) {
	for _, s := range everyKind {
		n := network(t, s, 40)
		table, o := sample(n, 50, 1), Options{Optimizer: Adam{0.01}, Epochs: 2}
		want, _ := train(t, n, table, o)
		if _, err := n.Train(t.Context(), slices.Repeat([]float32{float32(math.NaN())}, s.Params()), table, o); err == nil {
			t.Fatalf("%s learned from NaN", s.Kind)
		}
		if got, _ := train(t, n, table, o); !slices.Equal(got, want) {
			t.Errorf("%s: the second fit differs", s.Kind)
		}
	}
}

func TestSchedule(t *testing.T) {
	for s, want := range map[Schedule]string{
		{}:                        "[1.00 1.00 1.00 1.00 1.00 1.00]",
		{WarmUp: 2}:               "[0.25 0.50 0.75 1.00 1.00 1.00]",
		{Cosine: true}:            "[1.00 0.93 0.75 0.50 0.25 0.07]",
		{WarmUp: 1, Cosine: true}: "[0.50 1.00 1.00 0.85 0.50 0.15]",
	} {
		var c clock
		var shares []float64
		for range 6 {
			c.tick(s, 2, 3)
			shares = append(shares, c.share)
		}
		if got := fmt.Sprintf("%.2f", shares); got != want {
			t.Errorf("%+v gives %s, want %s", s, got, want)
		}
	}
}
