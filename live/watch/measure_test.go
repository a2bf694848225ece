package watch

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/stats"
)

var runs = flag.Int("runs", 0, "measure the kill-switch on this many accounts a row, and print the tables of docs/paper.md")

const year = 252

// panel draws dates on which scores and outcomes are normal, and independent between symbols.
type panel struct {
	*rand.Rand
	scores, outcomes []float64
}

func newPanel(symbols int, seed uint64) panel {
	return panel{rand.New(rand.NewPCG(seed, uint64(symbols))), make([]float64, symbols), make([]float64, symbols)}
}

func (p panel) date(ic float64) (scores, outcomes []float64) {
	rest := math.Sqrt(1 - ic*ic)
	for i := range p.scores {
		p.scores[i] = p.NormFloat64()
		p.outcomes[i] = ic*p.scores[i] + rest*p.NormFloat64()
	}
	return p.scores, p.outcomes
}

// known returns the watch that is given the panel's true IC and noise.
func (p panel) known() Watch {
	w := promising(1 / math.Sqrt(float64(len(p.scores))))
	w.Baseline.Meter = stats.ICMeter{Across: len(p.scores) > 1, Scale: 1}
	return w
}

// estimated returns the watch that learns them from a backtest of ten years.
func (p panel) estimated(t *testing.T) Watch {
	test := Backtest{Returns: make([]float64, 20), Times: []market.Time{0, market.Day}, PerYear: year, Meter: p.known().Baseline.Meter}
	for range 10 * year {
		test.ICs = append(test.ICs, test.Meter.IC(p.date(0.04)))
	}
	b, err := NewBaseline(test)
	if err != nil {
		t.Fatal(err)
	}
	return New(b, b.Limits(), 1)
}

// alarm returns the date on which the watch trips, or most+1.
func (p panel) alarm(w Watch, ic float64, most int) int {
	h := w.Threshold()
	for date := 1; date <= most; date++ {
		if w.Score(p.date(ic)); w.Alarm > h {
			return date
		}
	}
	return most + 1
}

// sample returns n results, sorted.
func sample(n int, draw func() int) []int {
	results := make([]int, n)
	for i := range results {
		results[i] = draw()
	}
	slices.Sort(results)
	return results
}

func percentWithin(sorted []int, bars int) float64 {
	i, _ := slices.BinarySearch(sorted, bars+1)
	return 100 * float64(i) / float64(len(sorted))
}

func TestAlarmsOnAPanel(t *testing.T) {
	p := newPanel(100, 1)
	delays := sample(200, func() int { return p.alarm(p.known(), 0.018, 20*year) })
	near.Equal(t, "median delay", float64(delays[100]), 136.0, 25)
	if early := percentWithin(sample(100, func() int { return p.alarm(p.known(), 0.04, year) }), year); early > 10 {
		t.Errorf("%v%% of healthy accounts were stopped in a year", early)
	}
}

func TestMeasureAlarms(t *testing.T) {
	if *runs == 0 {
		t.Skip("needs -runs")
	}
	for _, symbols := range []int{1, 25, 100, 400} {
		p := newPanel(symbols, 2)
		w := p.known()
		median, slow := w.Delay()
		delays := sample(*runs, func() int { return p.alarm(w, 0.018, 100*year) })
		known := sample(*runs, func() int { return p.alarm(w, 0.04, 5*year) })
		estimated := sample(*runs, func() int { return p.alarm(p.estimated(t), 0.04, 5*year) })
		fmt.Printf("| %d | %.2f | %.0f, %.0f | %d, %d | %.1f%% | %.1f%%, %.1f%% | %.1f%%, %.1f%% |\n",
			symbols, w.Threshold(), median, slow, delays[*runs/2], delays[*runs*9/10], percentWithin(delays, 40),
			percentWithin(known, year), percentWithin(known, 5*year), percentWithin(estimated, year), percentWithin(estimated, 5*year))
	}
}

// drawdownStop returns the bar on which the default limit stops a strategy, or
// one past five years. Its returns have a generated market's shape, and the
// given Sharpe ratios in the backtest and after.
func drawdownStop(t *testing.T, world string, years int, before, after float64, seed uint64) int {
	s := synth.Defaults()
	s.World, s.Bars, s.Seed = world, (years+5)*year+1, seed
	f, err := synth.Market(s)
	if err != nil {
		t.Fatal(err)
	}
	closes := f.Column(market.Close)
	returns, random := make([]float64, s.Bars-1), rand.New(rand.NewPCG(seed, 3))
	for i := range returns {
		sharpe := after
		if i < years*year {
			sharpe = before
		}
		// A side chosen at random keeps the market's tails and clusters, and none of its drift.
		returns[i] = (closes[i+1]/closes[i]-1)*float64(2*random.IntN(2)-1) + sharpe*0.16/year
	}
	b, err := NewBaseline(Backtest{Returns: returns[:years*year], Times: f.Times, PerYear: year})
	if err != nil {
		t.Fatal(err)
	}
	w := New(b, b.Limits(), 1)
	for i, r := range returns[years*year:] {
		if w.Mark(w.Equity * (1 + r)); 1-w.Equity/w.Peak > w.Limits.Drawdown {
			return i + 1
		}
	}
	return 5*year + 1
}

func drawdownStops(t *testing.T, n int, world string, years int, before, after float64) []int {
	seed := uint64(0)
	return sample(n, func() int { seed++; return drawdownStop(t, world, years, before, after, seed) })
}

func TestTheDrawdownLimitTellsHealthFromLoss(t *testing.T) {
	world := synth.Defaults().World
	healthy, losing := drawdownStops(t, 150, world, 10, 1, 1), drawdownStops(t, 150, world, 10, 1, -1)
	if h, l := percentWithin(healthy, 5*year), percentWithin(losing, 5*year); h > 12 || l < 85 {
		t.Errorf("five years stopped %v%% of healthy accounts and %v%% of losing ones", h, l)
	}
}

func TestMeasureDrawdowns(t *testing.T) {
	if *runs == 0 {
		t.Skip("needs -runs")
	}
	for _, c := range []struct {
		years         int
		before, after float64
	}{{10, 0.5, 0.5}, {10, 1, 1}, {10, 2, 2}, {3, 1, 1}, {10, 1, 0}, {10, 1, -1}} {
		fmt.Printf("| %d | %v | %v |", c.years, c.before, c.after)
		for _, world := range []string{"iid", "garch", "regimes"} {
			stops := drawdownStops(t, *runs, world, c.years, c.before, c.after)
			fmt.Printf(" %.1f%%, %.1f%% |", percentWithin(stops, year), percentWithin(stops, 5*year))
		}
		fmt.Println()
	}
}
