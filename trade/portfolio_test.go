package trade

import (
	"math"
	"slices"
	"testing"

	approx "github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/stats"
)

// desk steps an account by hand, a day at a time from 1 January 2024.
type desk struct {
	*Account
	policy Policy
}

func newDesk(symbols string, policy func(Settings) Policy, change func(*Settings)) desk {
	s := Defaults()
	s.CostBps = 0
	change(&s)
	var names []string
	for _, c := range symbols {
		names = append(names, string(c))
	}
	return desk{NewAccount(names, s), Managed(policy(s), s)}
}

func (d desk) step(quotes ...Quote) {
	d.Step(market.Date(2024, 1, 1+d.Bar), quotes, d.policy)
}

// decide shows flat prices with these scores, and returns the targets. A symbol
// whose score is infinite has no bar. Volatility is 1, 2, 3... percent.
func (d desk) decide(scores ...float64) (targets []float64) {
	var quotes []Quote
	for i, score := range scores {
		if !math.IsInf(score, 0) {
			quotes = append(quotes, Quote{Symbol: i, Open: 100, Close: 100, Score: score, Volatility: float64(i+1) / 100})
		}
	}
	d.step(quotes...)
	for _, p := range d.Positions {
		targets = append(targets, p.Target)
	}
	return targets
}

func TestRankedPortfolios(t *testing.T) {
	none, away := math.NaN(), math.Inf(1)
	for name, c := range map[string]struct {
		change      func(*Settings)
		first, then []float64
		want        []float64
	}{
		"quantile":           {func(s *Settings) { s.Portfolio = Quantile }, nil, []float64{3, 1, 5, 2, 4}, []float64{0, -.5, .5, 0, 0}},
		"top":                {func(s *Settings) { s.Top = 2 }, nil, []float64{3, 1, 5, 2, 4}, []float64{0, -.25, .25, -.25, .25}},
		"more than there is": {func(*Settings) {}, nil, []float64{3, 1, 5, 2, 4}, []float64{0, -.25, .25, -.25, .25}},
		"long only":          {func(s *Settings) { s.Top, s.Short = 2, false }, nil, []float64{3, 1, 5, 2, 4}, []float64{0, 0, .5, 0, .5}},
		"no opinion":         {func(s *Settings) { s.Top = 1 }, nil, []float64{2, 2, 2, 2, 2}, []float64{0, 0, 0, 0, 0}},
		"a lost score":       {func(s *Settings) { s.Top = 1 }, []float64{3, 1, 5, 2, 4}, []float64{3, 1, none, 2, 4}, []float64{0, -.5, 0, 0, .5}},
		"a holiday":          {func(s *Settings) { s.Top = 1 }, []float64{3, 1, 5, 2, 4}, []float64{3, 1, away, 2, 4}, []float64{0, -.5, .5, 0, 0}},
		"buffer":             {func(s *Settings) { s.Top, s.Buffer = 1, 1 }, []float64{3, 1, 5, 2, 4}, []float64{1, 3, 4, 2, 5}, []float64{-.5, 0, .5, 0, 0}},
		"schedule":           {func(s *Settings) { s.Top, s.Rebalance = 1, "weekly" }, []float64{3, 1, 5, 2, 4}, []float64{5, 4, 3, 2, 1}, []float64{0, -.5, .5, 0, 0}},
		"cap":                {func(s *Settings) { s.Top, s.MaxLeverage = 1, 0.5 }, nil, []float64{3, 1, 5, 2, 4}, []float64{0, -.25, .25, 0, 0}},
		"inverse volatility": {func(s *Settings) { s.Top, s.Sizing = 2, InverseVolatility }, nil, []float64{3, 1, 5, 2, 4}, []float64{0, -1. / 3, 5. / 16, -1. / 6, 3. / 16}},
		"sized only once":    {func(s *Settings) { s.Top, s.Sizing = 2, InverseVolatility }, []float64{3, 1, 5, 2, 4}, []float64{none, none, none, none, none}, []float64{0, -1. / 3, 5. / 16, -1. / 6, 3. / 16}},
	} {
		d := newDesk("ABCDE", Ranked, func(s *Settings) { s.Portfolio = Top; c.change(s) })
		if c.first != nil {
			d.decide(c.first...)
		}
		approx.All(t, name, d.decide(c.then...), c.want, 1e-12)
	}
}

func TestSchedulesDecideOnAPeriodsFirstBar(t *testing.T) {
	for name, want := range map[string][]int{"weekly": {0, 6, 13, 20, 27, 34}, "monthly": {0, 31}, "15": {0, 15, 30}} {
		d, last := newDesk("A", Sides, func(s *Settings) { s.Rebalance = name }), 0.0
		var changed []int
		for day := range 35 {
			if target := d.decide(float64(day+1) / 100)[0]; target != last {
				changed, last = append(changed, day), target
			}
		}
		if !slices.Equal(changed, want) {
			t.Errorf("%s decided on days %v, want %v", name, changed, want)
		}
	}
}

func TestTrailingAndATRStops(t *testing.T) {
	bar := func(open, high, low, closing, score float64) Quote {
		return Quote{Open: open, High: high, Low: low, Close: closing, Score: score}
	}
	for name, c := range map[string]struct {
		change func(*Settings)
		side   float64
		bars   [][4]float64
		exit   float64
	}{
		"trailing":       {func(s *Settings) { s.TrailingStop = .1 }, 1, [][4]float64{{100, 120, 99, 118}, {118, 140, 109, 130}, {130, 131, 120, 121}}, 126},
		"trailing short": {func(s *Settings) { s.TrailingStop = .1 }, -1, [][4]float64{{100, 101, 80, 82}, {82, 90, 81, 89}}, 88},
		"trailing gap":   {func(s *Settings) { s.TrailingStop = .1 }, 1, [][4]float64{{100, 120, 99, 118}, {101, 103, 100, 102}}, 101},
		"atr":            {func(s *Settings) { s.ATRStop = 2 }, 1, [][4]float64{{100, 130, 95, 100}, {100, 101, 90, 91}}, 92},
		"the nearest":    {func(s *Settings) { s.ATRStop, s.StopLoss = 2, new(.03) }, 1, [][4]float64{{100, 101, 90, 91}}, 97},
	} {
		d := newDesk("A", Sides, c.change)
		d.step(bar(100, 102, 98, 100, 0))
		d.step(bar(100, 102, 98, 100, c.side)) // a true range of 4
		for _, b := range c.bars {
			d.step(bar(b[0], b[1], b[2], b[3], c.side))
		}
		if len(d.Trades) != 1 || d.Trades[0].ExitBar != 1+len(c.bars) {
			t.Fatalf("%s: %+v", name, d.Trades)
		}
		approx.Equal(t, name, d.Trades[0].ExitPrice, c.exit, 1e-9)
	}
}

func TestCostsBySymbolBorrowingAndInterest(t *testing.T) {
	d := newDesk("AB", Sides, func(s *Settings) { s.CostBps, s.SymbolCostBps = 10, map[string]float64{"b": 30} })
	d.decide(1, -1)
	d.decide(1, -1)
	approx.Equal(t, "equity after fees", d.Equity, 1-.5*.001-.5*.003, 1e-12)

	d = newDesk("AB", Sides, func(s *Settings) { s.BorrowRate, s.CashRate = 0.36525, 0.036525 })
	for range 3 {
		d.decide(0.5, -1)
	}
	// A day of interest on all, then one on the 125% that is cash, less a day's fee on the 50% that is short.
	approx.Equal(t, "equity after interest", d.Equity, 1.0001*(1+1.25*.0001-.5*.001), 1e-12)
}

func TestVolatilityTargeting(t *testing.T) {
	settings := synth.Defaults()
	settings.World, settings.Symbols = "wild", 3
	f, _ := synth.Market(settings)
	s := Defaults()
	s.TargetVolatility = 0.1
	run := Backtest(f, Managed(Sides(s), s), Signals{Score: slices.Repeat([]float64{1}, f.Cells())}, s, 0, len(f.Times))
	approx.Equal(t, "volatility", stats.SD(run.Returns[30:])*math.Sqrt(252), 0.1, 0.015)
	approx.Equal(t, "timing ratio", run.TimingRatio(f, 252), 0.0, 0)
}

func TestAScheduledRebalanceRestoresDriftedWeights(t *testing.T) {
	// A doubles on bar 2, which leaves it two thirds of the account, and again on bar 5.
	f := frameOf(t, closes(10, 10, 20, 20, 20, 40), closes(10, 10, 10, 10, 10, 10))
	for schedule, last := range map[string]float64{"": 2. / 3, "1": 2. / 3, "3": 0.5, "daily": 0.5} {
		s := free
		s.Rebalance = schedule
		run := whole(f, Managed(Sides(s), s), s, ones(f.Cells())...)
		near(t, "rebalance = "+schedule, run.Returns, 0, 0.5, 0, 0, last)
	}
}

func TestARebalanceLeavesAStoppedPositionFlat(t *testing.T) {
	f, s := frameOf(t, closes(100, 100, 90, 90, 90, 120)), Settings{StopLoss: new(.05), Rebalance: "daily"}
	near(t, "returns", whole(f, Managed(Sides(s), s), s, ones(f.Cells())...).Returns, 0, -0.1, 0, 0, 0)
}

func TestAnAccountResumesOnBarsThatALaterSplitRescaled(t *testing.T) {
	s := Settings{StopLoss: new(.1)}
	before := frameOf(t, closes(100, 100, 96))
	standing := whole(before, Sides(s), s, 1).Standing(before)
	after := frameOf(t, closes(25, 25, 24, 23, 22))
	a, bar := standing.Resume(after)
	for _, want := range [][]float64{{0.92, 1}, {0.88, 0}} {
		bar++
		a.Step(after.Times[bar], Quotes(after, Signals{}, bar), Sides(s))
		near(t, "equity and target", []float64{a.Equity, a.Positions[0].Target}, want...)
	}
	if a, _ := standing.Resume(frameOf(t, closes(25, 25))); a != nil {
		t.Error("it resumed on bars that end before it does")
	}
}
