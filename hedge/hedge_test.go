package hedge_test

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/assay/assay/hedge"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/stats"
)

// run has a fraction of the default's paths, which only makes the targets harder.
func run(t *testing.T, seed int64, threads int, change func(*hedge.Settings)) *hedge.Result {
	t.Helper()
	s := hedge.Defaults()
	s.Paths, s.TestPaths, s.Epochs = 15_000, 15_000, 10
	change(&s)
	r, err := hedge.Run(t.Context(), s, nil, seed, threads)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWithoutCostsItLearnsDelta(t *testing.T) {
	for _, option := range []string{"call", "put"} {
		r := run(t, 1, 0, func(s *hedge.Settings) { s.Option, s.CostBps, s.Risk = option, 0, hedge.Variance })
		near.Equal(t, option+"'s distance from delta", r.DeltaGap, 0.0, 0.03)
		near.Equal(t, "premium", r.Premium, 100*math.Erf(0.1*math.Sqrt(30.0/365)/math.Sqrt2), 1e-9)
		for _, s := range r.Strategies {
			near.Equal(t, s.Name+"'s mean", s.Mean, 0.0, 3.5*s.Errors.Mean)
			near.Equal(t, s.Name+"'s standard error", s.Errors.Mean*math.Sqrt(15_000)/s.SD, 1.0, 0.35)
		}
	}
}

func TestAtFiftyBasisPointsItBeatsTheRules(t *testing.T) {
	for seed := range int64(3) {
		r := run(t, seed, 0, func(s *hedge.Settings) { s.CostBps = 50 })
		network, delta, band := r.Strategies[0], r.Strategies[2], r.Strategies[3]
		if !(network.CVaR < 0.75*delta.CVaR && network.CVaR < band.CVaR && band.CVaR < delta.CVaR) {
			t.Errorf("seed %d: the CVaRs are %.3f, %.3f and %.3f", seed, network.CVaR, delta.CVaR, band.CVaR)
		}
		near.Equal(t, "delta's CVaR, as NumPy has it on 400,000 paths", delta.CVaR, 2.405, 0.06)
		near.Equal(t, "the best band's, likewise", band.CVaR, 1.929, 0.06)
		near.Equal(t, "the share of paths drawn", stats.Mean(network.Shares)*float64(len(r.Profits)), 1.0, 0.005)
		atTheMoney := r.Slices[0].Network
		if low, high := atTheMoney.Low[30], atTheMoney.High[30]; !(0.4 < low && low < high && high < 0.62) {
			t.Errorf("seed %d: at the money it holds %.2f to %.2f", seed, low, high)
		}
	}
}

func small(s *hedge.Settings) { s.Paths, s.TestPaths, s.Epochs, s.Steps = 4000, 5000, 8, 10 }

func TestThreadsAndTheUnitOfMoneyChangeNothing(t *testing.T) {
	heston := func(s *hedge.Settings) { small(s); s.Market, s.Risk = "heston", hedge.Entropic }
	one := run(t, 1, 1, heston)
	if !reflect.DeepEqual(one, run(t, 1, 5, heston)) {
		t.Error("five threads gave another result")
	}
	if network, delta := one.Strategies[0], one.Strategies[2]; !(network.Risk < delta.Risk) {
		t.Errorf("an entropic risk of %.3f, against delta's %.3f", network.Risk, delta.Risk)
	}
	larger := run(t, 1, 1, func(s *hedge.Settings) { heston(s); s.Spot = 5000 })
	for i, s := range one.Strategies {
		near.Equal(t, s.Name, larger.Strategies[i].Risk, 50*s.Risk, 1e-9)
	}
}

func TestInterestEntersThePremium(t *testing.T) {
	// By SciPy: Black-Scholes at a spot of 42, a strike of 40, 10% interest and 20% volatility, for half a year.
	for option, want := range map[string]float64{"call": 4.759422, "put": 0.808599} {
		r := run(t, 1, 0, func(s *hedge.Settings) {
			small(s)
			s.Option, s.Spot, s.Strike, s.Rate, s.Days = option, 42, 40, 0.1, 182.5
		})
		near.Equal(t, option, r.Premium, want, 1e-6)
		near.Equal(t, "unhedged", r.Strategies[1].Mean, 0.0, 3.5*r.Strategies[1].Errors.Mean)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for key, change := range map[string]func(*hedge.Settings){
		"hedge.volatility": func(s *hedge.Settings) { s.Volatility = 20 },
		"hedge.strike":     func(s *hedge.Settings) { s.Strike = 5000 },
		"hedge.steps":      func(s *hedge.Settings) { s.Steps = 0 },
		"hedge.paths":      func(s *hedge.Settings) { s.Steps, s.Paths = 365, 1e6 },
		"hedge.hidden":     func(s *hedge.Settings) { s.Hidden = nil },
		"hedge.cost_bps":   func(s *hedge.Settings) { s.CostBps = math.NaN() },
		"hedge.days":       func(s *hedge.Settings) { s.Volatility, s.Days = 2, 3000 },
	} {
		s := hedge.Defaults()
		change(&s)
		_, err := hedge.Run(t.Context(), s, nil, 1, 1)
		if got, ok := errors.AsType[*setting.Error](err); !ok || got.Key != key {
			t.Errorf("%s: %v", key, err)
		}
	}
}
