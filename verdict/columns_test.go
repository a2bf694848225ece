package verdict_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/verdict"
)

func generated(t testing.TB, change func(*synth.Settings)) *market.Frame {
	t.Helper()
	s := synth.Defaults()
	s.Years = 5
	change(&s)
	f, err := synth.Market(s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func realBars(t testing.TB, name string) *market.Frame {
	t.Helper()
	data, err := load.Bars(t.Context(), load.Settings{Files: []string{realdata.Path(t, name)}, AcceptGaps: true})
	if err != nil {
		t.Fatal(err)
	}
	return data.Frame
}

// A view is the market as seen from one cell, future included.
type view struct {
	f            *market.Frame
	symbol, cell int
	sd           float64 // of the symbol's returns
	random       *rand.Rand
}

func (v view) at(column string, ahead int) float64 {
	if first, end := v.f.Span(v.symbol); v.f.Column(column) == nil || v.cell+ahead < first || v.cell+ahead >= end {
		return math.NaN()
	}
	return v.f.Column(column)[v.cell+ahead]
}

func (v view) close(ahead int) float64 { return v.at(market.Close, ahead) }
func (v view) gain(bars int) float64   { return v.close(bars)/v.close(0) - 1 }
func (v view) noise() float64          { return v.sd * v.random.NormFloat64() }

func (v view) mean(from, to int) (mean float64) {
	for k := from; k <= to; k++ {
		mean += v.close(k) / float64(to-from+1)
	}
	return mean
}

// raw undoes an adjustment: a 4-for-1 split halfway, and a dividend each quarter.
func (v view) raw(ahead int) float64 {
	first, end := v.f.Span(v.symbol)
	left := end - v.cell - ahead
	return v.close(ahead) * math.Pow(1.005, float64(left/63)) * float64(1+3*(2*left/(end-first+1)))
}

func flag(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func columnOf(f *market.Frame, value func(view) float64) []float64 {
	values, closes, random := make([]float64, f.Cells()), f.Column(market.Close), rand.New(rand.NewPCG(1, uint64(f.Cells())^math.Float64bits(f.Column(market.Close)[9])))
	for s := range f.Symbols {
		first, end := f.Span(s)
		var returns []float64
		for c := first + 1; c < end; c++ {
			returns = append(returns, closes[c]/closes[c-1]-1)
		}
		for c, sd := first, stats.SD(returns); c < end; c++ {
			values[c] = value(view{f, s, c, sd, random})
		}
	}
	return values
}

var leaks = map[string]func(view) float64{
	"close 1":          func(v view) float64 { return v.close(1) },
	"close 5":          func(v view) float64 { return v.close(5) },
	"close 20":         func(v view) float64 { return v.close(20) },
	"close 252":        func(v view) float64 { return v.close(252) },
	"high":             func(v view) float64 { return v.at(market.High, 1) },
	"low":              func(v view) float64 { return v.at(market.Low, 1) },
	"open":             func(v view) float64 { return v.at(market.Open, 1) },
	"open 2":           func(v view) float64 { return v.at(market.Open, 2) },
	"log close":        func(v view) float64 { return math.Log(v.close(1)) },
	"rescaled":         func(v view) float64 { return 7 - 1e-6*v.close(1) },
	"unadjusted":       func(v view) float64 { return v.raw(1) },
	"unadjusted noisy": func(v view) float64 { return v.raw(1) * (1 + v.noise()) },
	"noisy close":      func(v view) float64 { return v.close(1) * (1 + 2*v.noise()) },
	"noisy close 5":    func(v view) float64 { return v.close(5) * (1 + v.noise()) },
	"return":           func(v view) float64 { return v.gain(1) },
	"noisy return":     func(v view) float64 { return v.gain(1) + 2*v.noise() },
	"return 20":        func(v view) float64 { return v.gain(20) },
	"noisy return 5":   func(v view) float64 { return v.gain(5) + math.Sqrt(5)*v.noise() },
	"sign":             func(v view) float64 { return flag(v.gain(1) > 0) },
	"sign 70% right":   func(v view) float64 { return flag(v.gain(1) > 0 == (v.random.Float64() < 0.7)) },
	"sign 5":           func(v view) float64 { return flag(v.gain(5) > 0) },
	"sign 20":          func(v view) float64 { return flag(v.gain(20) > 0) },
	"three classes":    func(v view) float64 { return flag(v.gain(3) > v.sd) - flag(v.gain(3) < -v.sd) },
	"centred 3":        func(v view) float64 { return v.mean(-1, 1) },
	"centred 21":       func(v view) float64 { return v.mean(-10, 10) },
	"centred 101":      func(v view) float64 { return v.mean(-50, 50) },
	"noisy centred 11": func(v view) float64 { return v.mean(-5, 5) * (1 + v.noise()/2) },
	"shifted average":  func(v view) float64 { return v.mean(-48, 1) },
	"sparse":           func(v view) float64 { return v.gain(1) + map[bool]float64{true: math.NaN()}[v.cell%8 > 0] },
}

// honestColumns returns indicators as a charting tool would export them, and weak true signals.
func honestColumns(t testing.TB, f *market.Frame) map[string][]float64 {
	t.Helper()
	set, err := feature.Compile([]string{"compact", "classic", "sma(3)", "sma(20)", "sma(200)", "ema(12)", "rsi(2)", "rsi(14)", "lag(close, 1)"}, f)
	if err != nil {
		t.Fatal(err)
	}
	columns := map[string][]float64{}
	for i, values := range set.Values(f) {
		zeroed := slices.Clone(values)
		for c, v := range values {
			if math.IsNaN(v) {
				zeroed[c] = 0
			}
		}
		columns[set.Names()[i]], columns[set.Names()[i]+" from 0"] = values, zeroed
	}
	for name, value := range map[string]func(view) float64{
		"vwap":       func(v view) float64 { return (v.at(market.High, 0) + v.at(market.Low, 0) + v.close(0)) / 3 },
		"copy":       func(v view) float64 { return v.close(0) },
		"unadjusted": func(v view) float64 { return v.raw(0) },
		"row":        func(v view) float64 { return float64(v.cell) },
		"weekday":    func(v view) float64 { return float64(v.cell % 5) },
		"constant":   func(view) float64 { return 3 },
		"empty":      func(view) float64 { return math.NaN() },
		"huge":       func(v view) float64 { return 1e308 * (2*v.random.Float64() - 1) / flag(v.cell%99 > 0) },
		"noise":      view.noise,
		"weak":       func(v view) float64 { return v.gain(1) + 10*v.noise() }, // a correlation of 0.1
		"weak slow":  func(v view) float64 { return v.gain(20) + 5*math.Sqrt(20)*v.noise() },
	} {
		columns[name] = columnOf(f, value)
	}
	return columns
}

// refused audits the columns under innocent names, and returns the findings by their own.
func refused(t testing.TB, f *market.Frame, columns map[string][]float64) map[string]string {
	t.Helper()
	own, names := slices.Sorted(maps.Keys(columns)), []string{}
	for i, name := range own {
		names = append(names, fmt.Sprint("x", i))
		f = f.With(market.Column{Name: names[i], Values: columns[name]})
	}
	found, err := verdict.AuditColumns(t.Context(), f, names, 0)
	if err != nil {
		t.Fatal(err)
	}
	findings := map[string]string{}
	for i, c := range found {
		if c.Leaks {
			findings[own[i]] = c.Finding
		}
	}
	return findings
}

func checkBothWays(t *testing.T, f *market.Frame) {
	t.Helper()
	columns := map[string][]float64{}
	for name, value := range leaks {
		columns[name] = columnOf(f, value)
	}
	if f.Column(market.Open) == nil || f.Calendar().NeverCloses { // where the next open is this close
		delete(columns, "open")
	}
	caught := refused(t, f, columns)
	for name, values := range columns {
		if caught[name] == "" && slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }) {
			t.Errorf("the leak %q passed", name)
		}
	}
	for name, finding := range refused(t, f, honestColumns(t, f)) {
		t.Errorf("the honest column %q was refused: %s", name, finding)
	}
}

func TestColumnsOnGeneratedMarkets(t *testing.T) {
	markets := map[string]func(*synth.Settings){
		"strong edge": func(s *synth.Settings) { s.Edge, s.Sharpe = "ar", 6 },
		"panel":       func(s *synth.Settings) { s.Symbols, s.Ragged = 5, true },
		"hourly":      func(s *synth.Settings) { s.Interval, s.Bars = time.Hour, 6000 },
	}
	for _, world := range synth.Worlds() {
		markets[world] = func(s *synth.Settings) { s.World, s.Years = world, 8 }
	}
	for name, change := range markets {
		t.Run(name, func(t *testing.T) { checkBothWays(t, generated(t, change)) })
	}
}

func TestColumnsOnRealFiles(t *testing.T) {
	for _, name := range []string{
		"daily/META.csv", "daily/SPY.csv", "daily/TLT.csv", "daily/EFA.csv", "daily/AGG.csv", "daily/AAPL.csv", "daily/JBLU.csv",
		"daily/BTC-USD.csv", "daily/ETH-USD.csv", "daily/MSFT_unadjusted.csv", "intraday/SPY_1h_utc.csv", "intraday/SPY_5min.csv.gz",
		"intraday/BTC-USD_1h.csv.gz", "panel/factor_etf_closes.csv.gz",
		"panel/sp500_20_closes_1990_2022.csv.gz", "panel/us_stocks_2014_2024.csv.gz",
	} {
		t.Run(name, func(t *testing.T) { checkBothWays(t, realBars(t, name)) })
	}
}

func TestVIXPassesBesideSPYUnlessItIsTomorrows(t *testing.T) {
	spy, vix := realBars(t, "daily/SPY.csv"), realBars(t, "daily/VIX.csv")
	columns := map[string][]float64{}
	for name, ahead := range map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1} {
		for _, time := range spy.Times {
			columns[name] = append(columns[name], vix.Column(market.Close)[vix.BarFrom(time)+ahead])
		}
	}
	if found := refused(t, spy, columns); len(found) != 1 || found["tomorrow"] == "" {
		t.Errorf("refused %v", found)
	}
}

func TestALeakInOneSymbolOrOnePeriodIsPlaced(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.Symbols, s.Years = 6, 30 })
	only := func(where func(view) bool) []float64 {
		return columnOf(f, func(v view) float64 { return map[bool]float64{true: v.gain(1), false: v.noise()}[where(v)] })
	}
	found := refused(t, f, map[string][]float64{
		"symbol": only(func(v view) bool { return v.symbol == 4 }),
		"period": only(func(v view) bool { return f.Bars[v.cell] >= 1024 && f.Bars[v.cell] < 1536 }),
	})
	if !strings.Contains(found["symbol"], "the next bar's return ("+f.Symbols[4]) || !strings.Contains(found["period"], f.When(1024)+" to "+f.When(1535)) {
		t.Errorf("found %q", found)
	}
}

func TestANameIsEnough(t *testing.T) {
	f := generated(t, func(*synth.Settings) {})
	f = f.With(market.Column{Name: "buy_or_sell", Values: make([]float64, f.Cells())})
	if found, err := verdict.AuditColumns(t.Context(), f, []string{"buy_or_sell"}, 1); err != nil || !found[0].Leaks {
		t.Errorf("got %v, %v", found, err)
	}
}

// TestHowFaintALeakIsCaught logs the table of the docs, and holds its two ends.
func TestHowFaintALeakIsCaught(t *testing.T) {
	const markets = 20
	forms := map[string]func(v view, noise float64) float64{
		"return":    func(v view, noise float64) float64 { return v.gain(1) + noise*v.noise() },
		"close":     func(v view, noise float64) float64 { return v.close(1) * (1 + noise*v.noise()) },
		"close 20":  func(v view, noise float64) float64 { return v.close(20) * (1 + noise*v.noise()) },
		"return 20": func(v view, noise float64) float64 { return v.gain(20) + noise*math.Sqrt(20)*v.noise() },
	}
	noises, caught := []float64{1, 2, 3, 4, 6, 10}, map[string]int{}
	for seed := range markets {
		f := generated(t, func(s *synth.Settings) {
			s.Years, s.Seed, s.World = 10, uint64(seed), synth.Worlds()[seed%len(synth.Worlds())]
		})
		columns := map[string][]float64{}
		for name, form := range forms {
			for _, noise := range noises {
				columns[fmt.Sprint(name, noise)] = columnOf(f, func(v view) float64 { return form(v, noise) })
			}
		}
		for name := range refused(t, f, columns) {
			caught[name]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(forms)) {
		var row []int
		for _, noise := range noises {
			row = append(row, caught[fmt.Sprint(name, noise)])
		}
		if t.Logf("%-9s with noise of %v: caught in %v of %d", name, noises, row, markets); row[0] < markets || row[len(row)-1] > 0 {
			t.Fail()
		}
	}
}

func BenchmarkColumns(b *testing.B) {
	for _, size := range []struct{ bars, columns int }{{300_000, 20}, {3000, 768}} {
		b.Run(fmt.Sprint(size.bars, "x", size.columns), func(b *testing.B) {
			f := generated(b, func(s *synth.Settings) { s.Bars, s.Interval = size.bars, time.Minute })
			f = f.With(market.Column{Name: "x", Values: columnOf(f, view.noise)})
			for b.Loop() {
				if _, err := verdict.AuditColumns(b.Context(), f, slices.Repeat([]string{"x"}, size.columns), 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
