package nn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/kernel/gpu/gputest"
	"github.com/assay/assay/internal/parallel"
)

func onCard(t *testing.T, card gpu.Card) context.Context {
	return context.WithValue(t.Context(), acceleratorKey{}, &accelerator{card: func() (gpu.Card, error) { return card, nil }})
}

// someFits have their own weights and seeds. They share their examples in pairs, and stop at different epochs.
func someFits(n *Network, count int) (fits []Fit) {
	var examples, validation *Table
	for i := range uint64(count) {
		if i%2 == 0 {
			examples, validation = sample(n, 70, i), sample(n, 30, 100+i)
		}
		weights := randomWeights(n.spec)
		weights[0] += float32(i) / 10
		fits = append(fits, Fit{weights, examples, Options{
			Optimizer: Adam{0.03}, Epochs: 12, L2: 0.01, Clip: 0.5, Seed: i, Validation: validation, Patience: 1,
		}})
	}
	return fits
}

func trained(ctx context.Context, t *testing.T, n *Network, count int) ([]Fit, []History) {
	t.Helper()
	fits := someFits(n, count)
	histories, err := n.TrainAll(ctx, fits)
	if err != nil {
		t.Fatal(err)
	}
	return fits, histories
}

func TestFitsTogetherAgreeWithTheCPU(t *testing.T) {
	gputest.Each(t, func(t *testing.T, card gpu.Card) {
		lengths := map[int]bool{}
		for _, s := range []Spec{
			{Inputs: 5, Hidden: []int{8, 4}, Activation: Tanh, Classes: 3, Dropout: 0.2, Noise: 0.1, Embeddings: twoEmbeddings},
			{Kind: GRU, Inputs: 3, Window: 5, Hidden: []int{6}},
		} {
			n := network(t, s, 32)
			want, wantHistories := trained(t.Context(), t, n, 5)
			got, histories := trained(onCard(t, card), t, n, 5)
			for i, h := range histories {
				lengths[len(h.Epochs)] = true
				if h.Kept != wantHistories[i].Kept || !slices.EqualFunc(h.Epochs, wantHistories[i].Epochs, func(a, b Epoch) bool {
					return math.Abs(a.Loss-b.Loss)+math.Abs(a.Validation-b.Validation) < 1e-4
				}) {
					t.Errorf("%s, fit %d: the history is %v, want %v", s.kind(), i, h, wantHistories[i])
				}
				if !slices.EqualFunc(got[i].Weights, want[i].Weights, func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-4 }) {
					t.Errorf("%s, fit %d: the weights are %v, want %v", s.kind(), i, got[i].Weights, want[i].Weights)
				}
			}
		}
		if len(lengths) < 3 {
			t.Errorf("the fits took %v epochs, which tests no stopping", lengths)
		}
	})
}

// This is short enough for a simulator that looks for races, and has every operation, with several work-groups to a fit.
func TestTwoStepsOfEachKindAgreeWithTheCPU(t *testing.T) {
	gputest.Each(t, func(t *testing.T, card gpu.Card) {
		for _, s := range []Spec{
			{Hidden: []int{4}, Activation: ReLU, Classes: 3, LayerNorm: true, Dropout: 0.2, Noise: 0.1, Embeddings: twoEmbeddings},
			{Hidden: []int{91, 91}, Activation: Tanh},
			{Kind: GRU, Window: 4, Hidden: []int{3}},
			{Kind: LSTM, Window: 2, Hidden: []int{2, 2}},
			{Kind: TCN, Window: 4, Taps: 2, Hidden: []int{2, 2}, Activation: Tanh, Residual: true},
			{Kind: Transformer, Window: 2, Heads: 2, Hidden: []int{4}, Activation: Tanh, Causal: true},
		} {
			s.Inputs = 2
			n := network(t, s, 32)
			weights := func(ctx context.Context) []float32 {
				fits := []Fit{{start(s), sample(n, 40, 1), Options{Optimizer: SGD{0.1, 0.9}, Epochs: 1, Clip: 0.1}}}
				if s.kind() == GRU {
					fits[0].Options.Optimizer = AdamW{0.001}
					fits = append(fits, Fit{start(s), sample(n, 40, 2), fits[0].Options})
				}
				if _, err := n.TrainAll(ctx, fits); err != nil {
					t.Fatal(err)
				}
				return fits[len(fits)-1].Weights
			}
			if !slices.EqualFunc(weights(onCard(t, card)), weights(t.Context()), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
				t.Errorf("%s %v: the weights differ", s.kind(), s.Hidden)
			}
		}
	})
}

// watchedQueue counts the most fits in a launch, and fails from some launch on.
type watchedQueue struct {
	gpu.Queue
	*watch
}

type watch struct{ mostFits, launches, failFrom int }

func (w *watch) on(card gpu.Card) gpu.Card {
	newQueue := card.NewQueue
	card.NewQueue = func() (gpu.Queue, error) {
		q, err := newQueue()
		return watchedQueue{q, w}, err
	}
	return card
}

func (q watchedQueue) Launch(l *gpu.Launch) error {
	if q.mostFits, q.launches = max(q.mostFits, l.FitCount), q.launches+1; q.failFrom > 0 && q.launches >= q.failFrom {
		return errors.New("the card fell off the bus")
	}
	return q.Queue.Launch(l)
}

func TestAFitDoesNotDependOnItsCompany(t *testing.T) {
	const count = 8
	gputest.Each(t, func(t *testing.T, card gpu.Card) {
		n, all, few := network(t, Spec{Inputs: 5, Hidden: []int{24}, Activation: ReLU, Dropout: 0.1}, 48), &watch{}, &watch{}
		want, _ := trained(onCard(t, all.on(card)), t, n, count)

		small := card
		small.Memory = 150 << 10
		halved, _ := trained(onCard(t, few.on(small)), t, n, count)
		if all.mostFits != count || few.mostFits >= count {
			t.Errorf("%d fits ran at once, and %d on a small card", all.mostFits, few.mostFits)
		}

		apart, ctx := someFits(n, count), onCard(t, card)
		if err := parallel.For(ctx, count, count, func(i int) error {
			_, err := n.TrainAll(ctx, apart[i:i+1])
			return err
		}); err != nil {
			t.Fatal(err)
		}
		for i := range count {
			if !slices.Equal(halved[i].Weights, want[i].Weights) || !slices.Equal(apart[i].Weights, want[i].Weights) {
				t.Errorf("fit %d depends on its group", i)
			}
		}
	})
}

func TestFitsThatArriveMeanwhileShareAGroup(t *testing.T) {
	w, n := &watch{}, network(t, small, 16)
	ctx, fits := onCard(t, w.on(gputest.Card(t))), someFits(n, 4)
	a := acceleratorOf(ctx)
	var others sync.WaitGroup
	fits[0].Options.Observer = func(epoch int, _ Epoch, _ []float32) {
		for i := 1; epoch == 1 && i < len(fits); i++ {
			others.Go(func() { _, _ = n.TrainAll(ctx, fits[i:i+1]) })
		}
		for waiting := 0; waiting < len(fits)-1; {
			a.mu.Lock()
			waiting = len(a.waiting)
			a.mu.Unlock()
		}
	}
	_, err := n.TrainAll(ctx, fits[:1])
	if others.Wait(); err != nil || w.mostFits != len(fits)-1 {
		t.Errorf("at most %d fits ran at once: %v", w.mostFits, err)
	}
}

func TestADivergingFitSparesTheOthers(t *testing.T) {
	n := network(t, small, 16)
	ctx := onCard(t, gputest.Card(t))
	want, _ := trained(ctx, t, n, 3)
	fits := someFits(n, 3)
	fits[1].Weights[0] = float32(math.NaN())
	if _, err := n.TrainAll(ctx, fits); !errors.Is(err, ErrDiverged) || !slices.Equal(fits[2].Weights, want[2].Weights) {
		t.Errorf("the error is %v, and the last fit has %v", err, fits[2].Weights)
	}
}

func TestARateOfNaNDivergesAsOnTheCPU(t *testing.T) {
	n := network(t, small, 16)
	_, err := n.Train(onCard(t, gputest.Card(t)), start(small), sample(n, 20, 1), Options{Optimizer: Adam{math.NaN()}, Epochs: 1})
	if !errors.Is(err, ErrDiverged) {
		t.Errorf("got %v", err)
	}
}

func TestAFailingCardGivesItsErrorAndNoWeights(t *testing.T) {
	n, sound := network(t, small, 16), &watch{}
	trained(onCard(t, sound.on(gputest.Card(t))), t, n, 2)
	for launch := 1; launch <= sound.launches; launch++ {
		fits := someFits(n, 2)
		_, err := n.TrainAll(onCard(t, (&watch{failFrom: launch}).on(gputest.Card(t))), fits)
		if !strings.Contains(fmt.Sprint(err), "off the bus") || errors.Is(err, ErrDiverged) || !slices.Equal(fits[0].Weights, randomWeights(small)) {
			t.Fatalf("a failure of launch %d gave %v", launch, err)
		}
	}

	tiny := gputest.Card(t)
	tiny.Memory = 1 << 10
	if _, err := n.TrainAll(onCard(t, tiny), someFits(n, 2)); !strings.Contains(fmt.Sprint(err), "train on the CPU") {
		t.Errorf("a tiny card gave %v", err)
	}
}

func TestCancellingStopsAGroup(t *testing.T) {
	n := network(t, small, 16)
	ctx, cancel := context.WithCancel(onCard(t, gputest.Card(t)))
	defer cancel()
	_, err := n.Train(ctx, start(small), sample(n, 20, 1), Options{
		Optimizer: Adam{0.01}, Epochs: 1 << 20, Observer: func(int, Epoch, []float32) { cancel() },
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAutoTakesOnlyLargeWorkAndARealCard(t *testing.T) {
	takes := func(card gpu.Card, err error, units, rows int) bool {
		n := network(t, Spec{Inputs: 20, Hidden: []int{units, units}, Activation: ReLU}, 256)
		a := &accelerator{choosy: true, card: func() (gpu.Card, error) { return card, err }}
		return a.takes(n, []Fit{{Examples: sample(n, rows, 1), Options: Options{Epochs: 30}}})
	}
	if got := []bool{
		takes(gpu.Card{}, nil, 256, 3000), takes(gpu.Card{}, nil, 16, 3000), takes(gpu.Card{}, nil, 256, 300),
		takes(gpu.Card{Emulated: true}, nil, 256, 3000), takes(gpu.Card{}, gpu.ErrNone, 256, 3000),
	}; !slices.Equal(got, []bool{true, false, false, false, false}) {
		t.Errorf("large, narrow, short, emulated and absent gave %v", got)
	}
}
