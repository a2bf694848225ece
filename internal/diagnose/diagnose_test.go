package diagnose_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/diagnose"
	"github.com/assay/assay/model"
	"github.com/assay/assay/result"
)

// rows returns one symbol's rows, in which next gives the features and then the outcome.
func rows(n, classes int, names []string, next func(i int) []float64) model.Dataset {
	d := model.Dataset{Features: names, Classes: classes, Symbol: make([]int32, n)}
	for i := range n {
		values := next(i)
		for _, x := range values[:len(names)] {
			d.Matrix = append(d.Matrix, float32(x))
		}
		y := values[len(names)]
		d.Rows, d.Bar, d.Outcome, d.Class = append(d.Rows, int32(i)), append(d.Bar, int32(i)), append(d.Outcome, float32(y)), append(d.Class, uint8(int(y)))
	}
	return d
}

// echo gives its features as its probabilities, and the first as its score.
type echo struct{}

func (echo) Params() int { return 0 }

func (echo) Predict(d model.Dataset) (p model.Prediction) {
	for _, row := range d.Rows {
		p.Score, p.Probability = append(p.Score, d.Row(row)[0]), append(p.Probability, d.Row(row)...)
	}
	return p
}

func near(t *testing.T, name string, got result.Number, want float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) < 1e-6) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestFiguresByHand(t *testing.T) {
	cases := [][]float64{{.5, .25, .25, 0}, {.25, .5, .25, 0}, {.1, .8, .1, 1}, {.5, .3, .2, 2}}
	d := rows(4, 3, []string{"a", "b", "c"}, func(i int) []float64 { return cases[i] })
	base := diagnose.NewBase(d, 0, 1)
	f, baseLoss := base.Measure(echo{}, d), 1.5*math.Ln2 // shares of 1/2, 1/4 and 1/4
	loss := -math.Log(.5*.25*.8*.2) / 4
	near(t, "loss", f.Loss, loss)
	near(t, "gain", f.Gain.Value, 1-loss/baseLoss)
	near(t, "accuracy", f.Accuracy, .5)
	near(t, "macro-F1", f.MacroF1, (2.0/4+2.0/3+0)/3)
	near(t, "the base's loss", base.Measure(base, d).Loss, baseLoss)
	if want := [][]int{{1, 1, 0}, {0, 1, 0}, {1, 0, 0}}; !reflect.DeepEqual(f.Confusion, want) {
		t.Errorf("confusion %v, want %v", f.Confusion, want)
	}

	cases = [][]float64{{1, 3}, {-2, -1}, {0, 2}, {0, 0}} // the mean is 1, so the forecasts are 2, -1, 1 and 1
	d = rows(4, 0, []string{"score"}, func(i int) []float64 { return cases[i] })
	f = diagnose.NewBase(d, 0, 1).Measure(echo{}, d)
	near(t, "squared error", f.Loss, 3.0/4)
	near(t, "gain", f.Gain.Value, 1-3.0/10)
	near(t, "accuracy of the sign", f.Accuracy, .75)
}

func TestExtremesNameTheFirstEpochs(t *testing.T) {
	var epochs []result.Epoch
	for i, loss := range []result.Number{.7, .5, .9, .5} {
		epochs = append(epochs, result.Epoch{Number: i + 1, TrainingLoss: loss, ValidationSharpe: result.Undefined()})
	}
	all := diagnose.Extremes(epochs)
	if want := (result.Extremes{Name: "training_loss", Min: .5, MinEpoch: 2, Max: .9, MaxEpoch: 3}); all[0] != want || len(all) != 8 {
		t.Errorf("got %v, want %v first and no Sharpe ratio", all, want)
	}
}

func TestInputs(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		price, slow, closes := 50.0, 0.0, []float64{}
		d := rows(1500, 0, []string{"price", "return", "negated", "slow ratio", "oscillator", "flat"}, func(int) []float64 {
			move := 0.01 * random.NormFloat64()
			price, slow = price*math.Exp(move), 0.99*slow+move/10
			closes = append(closes, price)
			return []float64{price, move, 1 - 100*move, 1 + slow, 50 + 8*random.NormFloat64(), 7, 0}
		})
		for _, known := range [][]float64{closes, nil} {
			got := map[string][]string{}
			for _, one := range diagnose.Inputs(d, known) {
				got[one.Code] = one.Inputs
			}
			if want := (map[string][]string{result.PriceLevels: {"price"}, result.Duplicates: {"negated"}, result.Constants: {"flat"}}); !reflect.DeepEqual(got, want) {
				t.Errorf("seed %d, closes known %t: got %v, want %v", seed, known != nil, got, want)
			}
		}
	}
}

func TestGiveaways(t *testing.T) {
	random, price := rand.New(rand.NewPCG(1, 0)), 100.0
	d := rows(2000, 2, []string{"noise", "honest", "move", "today", "tomorrow", "coin"}, func(int) []float64 {
		move, today := random.NormFloat64(), price
		price += move
		return []float64{random.NormFloat64(), move + 2*random.NormFloat64(), move, today, price, float64(random.IntN(2)), max(math.Copysign(1, move), 0)}
	})
	var got [][]string
	for _, g := range diagnose.Giveaways(d) {
		if got = append(got, g.Features); g.Explains < 0.99 {
			t.Errorf("%v explains only %v", g.Features, g.Explains)
		}
	}
	if slices.SortFunc(got, slices.Compare); !reflect.DeepEqual(got, [][]string{{"move"}, {"today", "tomorrow"}}) {
		t.Errorf("got %v, want the move, and tomorrow's price with today's", got)
	}
}

func TestALossBeyondItsMarginIsNotCalledNoise(t *testing.T) {
	for high, want := range map[result.Number]string{-0.001: "is worse than", 0.001: "within noise"} {
		var f diagnose.Fit
		f.Model.Validation = result.Figures{Loss: 0.696, Gain: result.Estimate{Value: -0.003, Low: -0.007, High: high}}
		if got := f.Diagnoses(); len(got) != 1 || !strings.Contains(got[0].Finding, want) {
			t.Errorf("with a gain of at most %v: %+v", high, got)
		}
	}
}
