package hedge

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
)

func TestSettlingByHand(t *testing.T) {
	p := path{prices: []float32{1, 1.25, 0.75}}
	// Half a share gains 0.125, then a quarter loses 0.125. The trades are worth 0.5 and 0.3125.
	profit, cost := book{strike: 1, premium: 0.1, cost: 0.01}.settle(p, []float32{0.5, 0.25})
	near.All(t, "a call", []float64{profit, cost}, []float64{0.091875, 0.008125}, 1e-12)
	profit, _ = book{put: true, strike: 1, premium: 0.1, cost: 0.01}.settle(p, []float32{0.5, 0.25})
	near.Equal(t, "a put", profit, 0.091875-0.25, 1e-12)
}

func TestRisksByHand(t *testing.T) {
	profits := []float64{3, -4, 1, -2, 0}
	near.Equal(t, "the worst two", shortfall(0.6)(profits, nil), 3.0, 1e-12)
	near.Equal(t, "the worst one and a half", shortfall(0.7)(profits, nil), (4+0.5*2)/1.5, 1e-12)
	near.Equal(t, "ties", shortfall(0.5)([]float64{-1, -1, -1, -1}, nil), 1.0, 1e-12)
	near.Equal(t, "entropic", entropic(2)([]float64{0, -math.Log(3)}, nil), math.Log(5)/2, 1e-12)
	near.Equal(t, "entropic, where exp overflows", entropic(1000)([]float64{-5, -5}, nil), 5.0, 1e-12)
	near.Equal(t, "deviation", deviation(profits, nil), math.Sqrt(7.3), 1e-12)
}

func TestTheObjectiveHasTheGradientOfItsRisk(t *testing.T) {
	const count, steps, nudge = 12, 4, 1.0 / (1 << 14)
	for _, name := range []string{CVaR, Entropic, Variance} {
		random := rand.New(rand.NewPCG(1, 2))
		paths := brownian(0.02).draw(count, steps, random)
		p := policy{book: book{put: name == Entropic, strike: 1, cost: 0.01}, world: world{Market: Market{Steps: steps}}}
		objective := p.objective(Settings{Risk: name, Level: 0.7, Aversion: 0.5}.risk(), paths)
		rows := func(cell func() float32) (all [][]float32) {
			for range steps {
				row := make([]float32, count)
				for j := range row {
					row[j] = cell()
				}
				all = append(all, row)
			}
			return all
		}
		zero := func() float32 { return 0 }
		held, grads, ids := rows(func() float32 { return float32(random.IntN(1024)) / 1024 }), rows(zero), make([]float32, count)
		for j, id := range random.Perm(count) {
			ids[j] = float32(id)
		}
		objective(ids, held, grads)
		for step := range steps {
			for j := range count {
				held[step][j] += nudge
				above := objective(ids, held, rows(zero))
				held[step][j] -= 2 * nudge
				below := objective(ids, held, rows(zero))
				held[step][j] += nudge
				near.Equal(t, fmt.Sprint(name, step, j), grads[step][j], (above-below)/(2*nudge), 1e-6)
			}
		}
	}
}

func TestTheBandTradesOnlyToItsEdge(t *testing.T) {
	guides := []guide{{0.5, 0.2}, {0.45, 0.2}, {0.1, 0.2}, {0.05, 0.2}}
	near.All(t, "two paths of two steps", band{8}.hold(guides, 2), []float64{0.4, 0.4, 0, 0}, 1e-6)
	near.All(t, "one of four", band{8}.hold(guides, 4), []float64{0.4, 0.4, 0.2, 0.15}, 1e-6)
	near.All(t, "delta", deltaHedge.hold(guides, 4), []float64{0.5, 0.45, 0.1, 0.05}, 1e-6)

	// At a price of 2, gamma is φ(0.05)/(2·0.1) = 1.99222, and the width is ∛(1.5·0.01·2·gamma²).
	g := book{put: true, strike: 2, cost: 0.01}.guide(2, 0.1)
	near.All(t, "a put's guide", []float32{g.delta, g.width}, []float64{-0.480061, 0.491962}, 1e-5)
}

func TestNoOtherBandBeatsTheTunedOne(t *testing.T) {
	b, measure := book{strike: 1, cost: 0.005}, entropic(100)
	paths := brownian(0.01).draw(2000, 20, rand.New(rand.NewPCG(1, 2)))
	riskOf := func(rule band) float64 {
		profits, _ := b.settleAll(paths, rule.hold(b.guides(paths), 20))
		return measure(profits, nil)
	}
	tuned := tuneBand(b, measure, paths)
	for _, factor := range []float64{0.01, 0.5, 0.8, 1.25, 2, 100} {
		if other := (band{factor * tuned.aversion}); riskOf(other) < riskOf(tuned) {
			t.Errorf("%v beats %v", other, tuned)
		}
	}
}

func TestSimulatedPathsGiveTheExactPrices(t *testing.T) {
	for name, change := range map[string]func(*Settings){
		"gbm":                func(*Settings) {},
		"heston":             func(s *Settings) { s.Market, s.LongRun = "heston", 0.3 },
		"heston, often at 0": func(s *Settings) { s.Market, s.Xi, s.Kappa = "heston", 1.5, 0.5 },
	} {
		s := Defaults()
		s.Days, s.Steps = 120, 4
		change(&s)
		w := simulated(s)
		paths := w.training.draw(60_000, w.Steps, rand.New(rand.NewPCG(1, 2)))
		for _, strike := range []float64{0.25, 0.9, 1, 1.1} { // the first tests the drift
			k, payoffs := math.Log(strike), make([]float64, len(paths))
			for i, p := range paths {
				payoffs[i] = max(float64(p.prices[w.Steps])-strike, 0)
			}
			near.Equal(t, fmt.Sprint(name, " at ", strike), stats.Mean(payoffs), w.timeValue(k)+pricing.Intrinsic(k, false),
				3.5*stats.SD(payoffs)/math.Sqrt(float64(len(paths))))
		}
	}
}

// daily returns bars, on every day of the week, that grow by these ratios.
func daily(t *testing.T, count int, growth func(i int) float64) *market.Frame {
	t.Helper()
	times, closes := []market.Time{market.Date(2010, 1, 1)}, []float64{100}
	for i := range count {
		times, closes = append(times, times[i]+market.Day), append(closes, closes[i]*growth(i))
	}
	f, err := market.New(market.Dates, market.Series{Symbol: "X", Times: times, Columns: []market.Column{{Name: market.Close, Values: closes}}})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestTestPathsShareNoReturnWithTrainingPaths(t *testing.T) {
	// The first 70% move by 1% round a steep drift, and the rest by 5%.
	w, err := resampled(Defaults(), daily(t, 1000, func(i int) float64 {
		if i < 700 {
			return 1.004 * (1 + 0.01*float64(1-i%2*2))
		}
		return 1 + 0.05*float64(1-i%2*2)
	}))
	if err != nil {
		t.Fatal(err)
	}
	if b := w.Bars; w.Steps != 30 || b.Training.Returns != 700 || b.Training.To != b.Test.From || b.Test.Returns != 300 {
		t.Errorf("%d steps from %+v", w.Steps, b)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for size, from := range map[float64]source{0.01: w.training, 0.05: w.test(random)} {
		for _, p := range from.draw(50, w.Steps, random) {
			for step := range w.Steps {
				near.Equal(t, "a move", math.Abs(float64(p.prices[step+1]/p.prices[step])-1), size, 1e-5)
			}
		}
	}
}

func TestBarsAreJoinedIntoStepsOrRefused(t *testing.T) {
	wavy := func(i int) float64 { return 1 + 0.01*math.Sin(float64(i*i)) }
	s := Defaults()
	s.Days, s.Steps = 90, 30
	if w, err := resampled(s, daily(t, 900, wavy)); err != nil || w.Steps != 30 || w.Bars.Test.Returns != 90 {
		t.Errorf("%+v, %v", w.Bars, err)
	}
	for name, f := range map[string]*market.Frame{
		"short": daily(t, 150, wavy), "one bar": daily(t, 0, wavy), "flat": daily(t, 900, func(int) float64 { return 1 }),
	} {
		if _, err := resampled(Defaults(), f); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestCVaRIsTheLeastOfRockafellarAndUryasevsBounds(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		profits := rapid.SliceOfN(rapid.Float64Range(-10, 10), 1, 40).Draw(t, "profits")
		level := rapid.Float64Range(0.5, 0.99).Draw(t, "level")
		var bounds []float64
		for _, edge := range profits {
			bound := -edge
			for _, profit := range profits {
				bound += max(edge-profit, 0) / (1 - level) / float64(len(profits))
			}
			bounds = append(bounds, bound)
		}
		if got := shortfall(level)(profits, nil); math.Abs(got-slices.Min(bounds)) > 1e-9 {
			t.Fatalf("got %v, want %v", got, slices.Min(bounds))
		}
	})
}
