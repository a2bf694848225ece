package trade

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/market"
)

var (
	nan  = math.NaN()
	free = Settings{Short: true, Gain: 5}
)

// bar is an open, high, low and close. The zero bar is one that a symbol lacks.
type bar [4]float64

func flat(price float64) bar { return bar{price, price, price, price} }

// closes returns bars that have only a close, and none where that is 0.
func closes(prices ...float64) []bar {
	bars := make([]bar, len(prices))
	for i, price := range prices {
		if price > 0 {
			bars[i] = bar{nan, nan, nan, price}
		}
	}
	return bars
}

// frameOf returns daily bars for symbols A, B and so on.
func frameOf(tb testing.TB, symbols ...[]bar) *market.Frame {
	tb.Helper()
	var all []market.Series
	for i, bars := range symbols {
		s := market.Series{Symbol: string(rune('A' + i))}
		for _, name := range market.Standard()[:4] {
			s.Columns = append(s.Columns, market.Column{Name: name})
		}
		for day, b := range bars {
			if b == (bar{}) {
				continue
			}
			s.Times = append(s.Times, market.Date(2020, 1, 1+day))
			for c, price := range b {
				s.Columns[c].Values = append(s.Columns[c].Values, price)
			}
		}
		all = append(all, s)
	}
	f, err := market.New(market.Dates, all...)
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// whole runs a policy over all of f. Cells past the last score have no opinion.
func whole(f *market.Frame, p Policy, s Settings, scores ...float64) *Run {
	return Backtest(f, p, Signals{Score: slices.Concat(scores, market.Missing(f.Cells()-len(scores)))}, s, 0, len(f.Times))
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func alike(tolerance float64) func(a, b float64) bool {
	return func(a, b float64) bool {
		return math.Abs(a-b) <= tolerance*max(1, math.Abs(b)) || math.IsNaN(a) && math.IsNaN(b)
	}
}

func near(t *testing.T, name string, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, alike(1e-9)) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

// scenario is a random market with gaps in every sense, and random signals and settings.
type scenario struct {
	frame    *market.Frame
	signals  Signals
	settings Settings
	policy   Policy
	from, to int
}

func (s scenario) run() *Run { return Backtest(s.frame, s.policy, s.signals, s.settings, s.from, s.to) }

func randomBars(random *rand.Rand, days int) []bar {
	bars, price := make([]bar, days), 100.0
	first, end := random.IntN(2)*random.IntN(days/2), days-random.IntN(2)*random.IntN(days/2)
	halt, layout := random.IntN(2*days), random.IntN(4)
	for day := first; day < end; day++ {
		open := price * math.Exp(0.03*random.NormFloat64())
		price = open * math.Exp(0.05*random.NormFloat64())
		if day > first && (random.IntN(12) == 0 || day > halt && day < halt+45) {
			continue
		}
		b := bar{open, max(open, price) * (1 + 0.03*random.Float64()), min(open, price) * (1 - 0.03*random.Float64()), price}
		if layout == 0 || layout == 1 && random.IntN(3) == 0 {
			b[0] = nan
		}
		if layout <= 1 && random.IntN(2) == 0 {
			b[1], b[2] = nan, nan
		}
		bars[day] = b
	}
	return bars
}

func forScenarios(t *testing.T, check func(s scenario)) {
	t.Helper()
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		symbols := make([][]bar, 1+random.IntN(4))
		for i := range symbols {
			symbols[i] = randomBars(random, 120)
		}
		f, maybe := frameOf(t, symbols...), func(v float64) float64 { return v * float64(random.IntN(2)) }
		s := scenario{frame: f, from: random.IntN(1 + len(f.Times)/4), to: len(f.Times) - random.IntN(1+len(f.Times)/4)}
		s.settings = Settings{Costs: Costs{CostBps: maybe(20)}, Short: random.IntN(4) > 0, StopLoss: new(maybe(0.06)), TakeProfit: maybe(0.09), Gain: 1}
		s.policy = []Policy{CostAware(s.settings), Sides(s.settings), Weights()}[seed%3]
		size := 0.5 + maybe(3)
		for range f.Cells() {
			score := []float64{nan, nan, 0, 1, size * random.NormFloat64(), size * random.NormFloat64()}[random.IntN(6)]
			s.signals = Signals{append(s.signals.Score, score), append(s.signals.Volatility, 0.01+0.05*random.Float64())}
		}
		if check(s); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}
