package trade

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
)

func same(t *testing.T, name string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, alike(0)) {
		t.Errorf("%s = %v, want exactly %v", name, got, want)
	}
}

func TestProfitsSumToTheChangeInEquity(t *testing.T) {
	forScenarios(t, func(s scenario) {
		r, total := s.run(), 0.0
		for _, trade := range r.Trades {
			total += trade.Profit
		}
		near(t, "profits", []float64{total}, stats.TotalReturn(r.Returns))
		if u := r.Timing(s.frame); len(u) != len(r.Returns) || len(u) > 0 && math.IsNaN(stats.Mean(u)) {
			t.Errorf("timing = %v", u)
		}
	})
}

func TestTargetsRepeatTheRun(t *testing.T) {
	forScenarios(t, func(s scenario) {
		want := s.run()
		s.policy, s.signals = Weights(), Signals{Score: want.Target}
		got := s.run()
		same(t, "returns", got.Returns, want.Returns)
		same(t, "targets", got.Target, want.Target)
		if len(s.frame.Symbols) == 1 {
			same(t, "timing", got.Timing(s.frame), want.Timing(s.frame))
		}
	})
}

// Dropping the later bars also hides which symbols will list, resume or delist.
func TestLaterBarsChangeNothingEarlier(t *testing.T) {
	forScenarios(t, func(s scenario) {
		want, cut := s.run(), (s.from+s.to+1)/2
		head := s.frame.With(
			market.Column{Name: "score", Values: s.signals.Score},
			market.Column{Name: "volatility", Values: s.signals.Volatility},
			market.Column{Name: "target", Values: want.Target},
		).Head(cut)
		got := Backtest(head, s.policy, Signals{head.Column("score"), head.Column("volatility")}, s.settings, s.from, cut)
		same(t, "returns", got.Returns, want.Returns[:len(got.Returns)])
		same(t, "targets", got.Target, head.Column("target"))
	})
}

func TestAnAccountStoredBetweenStepsMatchesTheBacktest(t *testing.T) {
	forScenarios(t, func(s scenario) {
		f, want := s.frame, s.run()
		a, trades := NewAccount(f.Symbols, s.settings), []Trade(nil)
		a.Bar = s.from
		for at := s.from; at < s.to; at++ {
			var quotes []Quote
			cells := cellsAt(f, at)
			for symbol := range f.Symbols {
				if cell, ok := cells[symbol]; ok {
					b := barOf(f, cell)
					quotes = append(quotes, Quote{symbol, b[0], b[1], b[2], b[3], s.signals.Score[cell], s.signals.Volatility[cell], false})
				}
			}
			a.Step(f.Times[at], quotes, s.policy)
			for symbol, cell := range cells {
				same(t, "target", []float64{a.Positions[symbol].Target}, want.Target[cell:cell+1])
			}
			if trades, a.Trades = append(trades, a.Trades...), nil; at%5 == 0 {
				a = restored(t, a)
			}
		}
		if !slices.Equal(trades, slices.DeleteFunc(want.Trades, Trade.Open)) {
			t.Errorf("trades = %v, want %v", trades, want.Trades)
		}
	})
}

func restored(t *testing.T, a *Account) *Account {
	t.Helper()
	stored, err := json.Marshal(a)
	if err != nil {
		t.Fatal(err)
	}
	a = new(Account)
	if err := json.Unmarshal(stored, a); err != nil {
		t.Fatal(err)
	}
	return a
}

func BenchmarkBacktestAndTiming(b *testing.B) {
	for name, count := range map[string]int{"one": 1, "panel": 100} {
		b.Run(name, func(b *testing.B) {
			random, symbols := rand.New(rand.NewPCG(1, 2)), make([][]bar, count)
			for i := range symbols {
				symbols[i] = randomBars(random, 2500)
			}
			f, s := frameOf(b, symbols...), Defaults()
			signals := Signals{Volatility: slices.Repeat([]float64{0.02}, f.Cells())}
			for range f.Cells() {
				signals.Score = append(signals.Score, 0.05*random.NormFloat64())
			}
			b.ReportAllocs()
			for b.Loop() {
				Backtest(f, CostAware(s), signals, s, 0, len(f.Times)).Timing(f)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*f.Cells()), "ns/cell")
		})
	}
}
