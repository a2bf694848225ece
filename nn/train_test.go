package nn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var small = Spec{Inputs: 4, Hidden: []int{16}, Activation: ReLU}

func network(t *testing.T, m Spec, batch int) *Network {
	t.Helper()
	n, err := New(m, batch, 1)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func start(m Spec) []float32 { return m.Init(rand.New(rand.NewPCG(1, 1))) }

func train(t *testing.T, n *Network, table *Table, o Options) ([]float32, History) {
	t.Helper()
	weights := start(n.spec)
	history, err := n.Train(t.Context(), weights, table, o)
	if err != nil {
		t.Fatal(err)
	}
	return weights, history
}

func TestUntrainedNetworkHasNoOpinion(t *testing.T) {
	for classes, want := range map[int]float32{0: 0, 4: 0.25} {
		m := small
		m.Classes = classes
		n := network(t, m, 8)
		if got := n.Predict(start(m), sample(n, 10, 1)); !slices.Equal(got, slices.Repeat([]float32{want}, 10*m.Outputs())) {
			t.Errorf("with %d classes it predicts %v", classes, got)
		}
	}
}

func TestEarlyStoppingKeepsTheBestEpoch(t *testing.T) {
	n := network(t, small, 16)
	table := sample(n, 40, 1)
	for _, minEpochs := range []int{0, 150} {
		o := Options{Optimizer: Adam{0.02}, Epochs: 1000, Validation: sample(n, 100, 2), MinEpochs: minEpochs, Patience: 7}
		weights, history := train(t, n, table, o)
		if history.Kept < minEpochs || len(history.Epochs) != history.Kept+o.Patience {
			t.Fatalf("from epoch %d, it kept epoch %d of %d", minEpochs, history.Kept, len(history.Epochs))
		}
		for i, e := range history.Epochs {
			if math.IsNaN(e.Validation) != (i+1 < minEpochs) || e.Validation < history.Epochs[history.Kept-1].Validation {
				t.Errorf("it kept epoch %d, but epoch %d has a validation loss of %v", history.Kept, i+1, e.Validation)
			}
		}
		if want, _ := train(t, n, table, Options{Optimizer: o.Optimizer, Epochs: history.Kept}); !slices.Equal(weights, want) {
			t.Errorf("the weights are not those of epoch %d", history.Kept)
		}
	}
	_, history := train(t, n, table, Options{Optimizer: Adam{0.02}, Epochs: 3, Validation: table, MinEpochs: 20, Patience: 1})
	if history.Kept != 3 {
		t.Errorf("with too few epochs to stop early, it kept epoch %d of 3", history.Kept)
	}
}

func TestValidationLossIsThatOfThePredictions(t *testing.T) {
	m := small
	m.Dropout = 0.5
	n := network(t, m, 16)
	x := []float32{-1, 0.5, 2}
	validation := n.NewTable(len(x), func(i int, inputs []float32) (float32, float32) {
		inputs[0], inputs[1] = x[i], 1
		return x[i], float32(i + 1)
	})
	weights, history := train(t, n, sample(n, 100, 1), Options{Optimizer: Adam{0.01}, Epochs: 1, Validation: validation, Patience: 1})
	var want float64
	for i, y := range n.Predict(weights, validation) {
		want += float64(i+1) / 6 * math.Pow(float64(y-x[i]), 2) / 2
	}
	if got := history.Epochs[0].Validation; !(math.Abs(got-want) < 1e-6) {
		t.Errorf("the validation loss is %v, want %v", got, want)
	}
}

func TestOnlyTheSeedChangesAFit(t *testing.T) {
	m := small
	m.Dropout = 0.2
	n := network(t, m, 32)
	table := sample(n, 100, 1)
	fit := func(seed uint64) []float32 {
		weights, _ := train(t, n, table, Options{Optimizer: Adam{0.01}, Epochs: 3, L2: 0.01, Seed: seed})
		return weights
	}
	first, other := fit(1), fit(2)
	if _, err := n.Train(t.Context(), start(m), table, Options{Optimizer: SGD{Rate: 1e9}, Epochs: 3}); err == nil {
		t.Fatal("the fit that should leave NaN behind did not fail")
	}
	if !slices.Equal(first, fit(1)) || slices.Equal(first, other) {
		t.Error("the same seed must give the same weights, and another seed others")
	}
}

func TestOutputsDoNotDependOnOtherExamples(t *testing.T) {
	const rows = 150
	onEachDevice(t, func(t *testing.T, on func(Spec, int) *Network) {
		for _, f := range []Activation{ReLU, Sigmoid, Tanh} {
			m := Spec{Inputs: 15, Hidden: []int{11, 3}, Activation: f, Classes: 3, Dropout: 0.1}
			predict := func(batch, from, to int) []float32 {
				n := on(m, batch)
				return n.Predict(randomWeights(m), n.NewTable(to-from, func(i int, inputs []float32) (_, _ float32) {
					for j := range inputs {
						inputs[j] = float32(math.Tan(float64((from + i) * (j + 1))))
					}
					if from+i == 0 {
						inputs[0] = float32(math.NaN())
					}
					return 0, 0
				}))
			}
			all := predict(128, 0, rows)
			for from := 1; from <= rows; from += 7 {
				to := min(rows, from+from%40)
				if !slices.Equal(predict(from, from, to), all[3*from:3*to]) {
					t.Fatalf("%s: rows %d to %d change when predicted alone", f, from, to)
				}
			}
		}
	})
}

func TestStepsAllocateNothing(t *testing.T) {
	for _, s := range everyKind {
		checkAllocations(t, network(t, s, 80))
	}
}

func checkAllocations(t *testing.T, n *Network) {
	table := sample(n, 90, 1)
	allocations := func(epochs int) float64 {
		o := Options{Optimizer: Adam{0.01}, Epochs: epochs, Clip: 0.01, Validation: table, Patience: epochs}
		return testing.AllocsPerRun(2, func() { train(t, n, table, o) })
	}
	// The runtime allocates now and then too, but not once an epoch.
	if one, many := allocations(1), allocations(9); many >= one+8 {
		t.Errorf("%s: one epoch allocates %v times, and nine %v", n.spec.Kind, one, many)
	}
}

func TestDivergenceIsReported(t *testing.T) {
	for _, classes := range []int{0, 3} {
		for _, o := range []Optimizer{SGD{Rate: 1e3, Momentum: 0.9}, SGD{Rate: 1e9}, Adam{100}, Adam{1e9}} {
			m := small
			m.Classes = classes
			n := network(t, m, 16)
			_, err := n.Train(t.Context(), start(m), sample(n, 200, 1), Options{Optimizer: o, Epochs: 20})
			if !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), "in epoch 1:") {
				t.Errorf("%d classes, %#v: got %v", classes, o, err)
			}
		}
	}
	// One step leaves no later loss to give it away.
	n := network(t, small, 16)
	_, err := n.Train(t.Context(), start(small), sample(n, 16, 1), Options{Optimizer: Adam{1e8}, Epochs: 1})
	if !errors.Is(err, ErrDiverged) {
		t.Errorf("a single huge step gave %v", err)
	}
}

func TestCancellingStopsWithinAnEpoch(t *testing.T) {
	n := network(t, small, 16)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	history, err := n.Train(ctx, start(small), sample(n, 3, 1), Options{
		Optimizer: Adam{0.01}, Epochs: 10,
		Order: func(epoch int) []int32 {
			if epoch == 3 {
				cancel()
			}
			return []int32{0, 1, 2}
		},
	})
	if !errors.Is(err, context.Canceled) || len(history.Epochs) != 2 {
		t.Errorf("got %v after %d epochs", err, len(history.Epochs))
	}
}

func TestBadExamplesAreRefused(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		rows, classes  int
		target, weight float32
	}{{0, 0, 0, 1}, {3, 0, nan, 1}, {3, 0, 0, nan}, {3, 0, 0, -1}, {3, 0, 0, 0}, {3, 2, 2, 1}, {3, 2, 0.5, 1}} {
		m := small
		m.Classes = c.classes
		n := network(t, m, 16)
		bad := n.NewTable(c.rows, func(int, []float32) (float32, float32) { return c.target, c.weight })
		o := Options{Optimizer: Adam{0.01}, Epochs: 1}
		_, asTraining := n.Train(t.Context(), start(m), bad, o)
		o.Validation = bad
		_, asValidation := n.Train(t.Context(), start(m), sample(n, 5, 1), o)
		for _, err := range []error{asTraining, asValidation} {
			if err == nil || errors.Is(err, ErrDiverged) {
				t.Errorf("%+v: got %v", c, err)
			}
		}
	}
}

func TestBadNetworksAreRefused(t *testing.T) {
	for want, m := range map[string]Spec{
		"not known":        {Inputs: 1, Hidden: []int{1}, Activation: "gelu"},
		"needs an input":   {Activation: ReLU},
		"a unit in every":  {Inputs: 1, Hidden: []int{0}, Activation: ReLU},
		"kind of network":  {Kind: "mamba", Inputs: 1},
		"a window of 1":    {Kind: GRU, Inputs: 1, Hidden: []int{1}},
		"taps":             {Kind: TCN, Inputs: 1, Hidden: []int{1}, Activation: ReLU, Window: 1},
		"3 heads divide":   {Kind: Transformer, Inputs: 1, Hidden: []int{4}, Activation: ReLU, Window: 1, Heads: 3},
		"dropout":          {Inputs: 1, Activation: ReLU, Dropout: 1},
		"the limit is":     {Inputs: 1, Hidden: []int{math.MaxInt, math.MaxInt}, Activation: ReLU},
		"at most 1023 row": {Inputs: 1, Hidden: []int{4096, 4096}, Activation: ReLU},
	} {
		if _, err := New(m, 4096, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", m, err, want)
		}
	}
}
