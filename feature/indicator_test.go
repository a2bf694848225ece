package feature

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/assay/assay/market"
)

var nan = math.NaN()

func TestIndicatorsAgreeWithTALib(t *testing.T) {
	f := readBars(t, "testdata/talib.csv")
	checked := 0
	for _, want := range f.Columns {
		if !strings.Contains(want.Name, "(") {
			continue
		}
		s := compile(t, f, want.Name)
		near(t, want.Name, s.Values(f)[0], want.Values, 1e-9)
		if first := slices.IndexFunc(want.Values, func(x float64) bool { return !math.IsNaN(x) }); s.Window() != first {
			t.Errorf("%s has a window of %d, want %d", want.Name, s.Window(), first)
		}
		checked++
	}
	if checked < 60 {
		t.Errorf("only %d expressions in the fixture", checked)
	}
}

func TestWorkedExamples(t *testing.T) {
	for _, c := range []struct {
		text         string
		closes, want []float64
	}{
		{"rsi(3)", []float64{20, 20, 20, 20, 20}, []float64{nan, nan, nan, 50, 50}},
		{"rsi(3)", []float64{20, 22, 21, 24, 23}, []float64{nan, nan, nan, 250.0 / 3, 200.0 / 3}},
		{"rsi(3)", []float64{20e-9, 22e-9, 21e-9, 24e-9, 23e-9}, []float64{nan, nan, nan, 250.0 / 3, 200.0 / 3}},
		{"ema(3)", []float64{10, 11, 15, 14, 18}, []float64{nan, nan, 12, 13, 15.5}},
		{"sma(9)", []float64{1, 2, 3}, []float64{nan, nan, nan}},
		{"log(volume - 1)", []float64{2, 1}, []float64{0, nan}},
		{"ewma(0.5)", []float64{3, 6, 12}, []float64{3, 5, 9}},
		{"zscore(3)", []float64{10, 12, 14}, []float64{nan, nan, math.Sqrt(1.5)}},
		{"log_ret(2)", []float64{1, 5, 2}, []float64{nan, nan, math.Ln2}},
		{"volatility(2)", []float64{1, 2, 1}, []float64{nan, nan, math.Ln2}},
		{"lag(2)", []float64{1, 2, 3}, []float64{nan, nan, 1}},
		{"lag(close, 0)", []float64{1, 2}, []float64{1, 2}},
		{"sma(1) + ema(1) + wma(1) + highest(1) + stddev(1)", []float64{1, 2}, []float64{4, 8}},
		{"macd(3, 1, 1)", []float64{10, 11, 15, 14}, []float64{nan, nan, -3, -1}},
		// Windows pass over a gap, and lags count it.
		{"sum(close / (close != 9), 2)", []float64{1, 2, 9, 3, 4}, []float64{nan, 3, nan, 5, 7}},
		{"ema(close / (close != 9), 3)", []float64{9, 10, 11, 9, 15, 14, 9, 18}, []float64{nan, nan, nan, nan, 12, 13, nan, 15.5}},
		{"lag(close / (close != 9), 1)", []float64{1, 9, 3, 4}, []float64{nan, 1, nan, 3}},
	} {
		near(t, c.text, valuesOf(t, flatBars(c.closes...), c.text), c.want, 1e-12)
	}
}

func TestFlatStretchesAreExact(t *testing.T) {
	const level = 0.1 // not exact in binary
	flat := slices.Repeat([]float64{level}, 100)
	check := func(f *market.Frame, wants map[string]float64) {
		for text, want := range wants {
			values := valuesOf(t, f, text)
			near(t, text, values[len(values)-40:], slices.Repeat([]float64{want}, 40), 0)
		}
	}
	check(flatBars(flat...), map[string]float64{
		"ema()": level, "kama()": level, "ewma()": level, "rsi()": 50, "adx()": 0, "atr()": 0, "macd_hist()": 0, "trix()": 0, "sigma()": 0,
	})
	// A window forgets whatever came before it, however large.
	check(flatBars(append([]float64{3, 1e15, 7.7, 1e-7}, flat...)...), map[string]float64{
		"sma()": level, "wma()": level, "bb_upper()": level, "typical()": level, "stddev()": 0, "slope()": 0, "zscore()": 0,
		"cci()": 0, "mfi()": 50, "stoch_k()": 50, "stoch_d()": 50, "willr()": -50, "volatility()": 0,
	})
}

func TestLongSeriesAtAHighLevelKeepTheirPrecision(t *testing.T) {
	const level, n = 1e9, 20
	random := rand.New(rand.NewPCG(1, 2))
	closes := make([]float64, 90_000)
	for i := range closes {
		closes[i] = level + random.NormFloat64()
	}
	got := compile(t, flatBars(1), "sma(20) - 1e9", "wma(20) - 1e9", "stddev(20)", "slope(20)").Values(flatBars(closes...))
	ramp := floats.Span(make([]float64, n), 1, n)
	for end := len(closes) - 2*n; end < len(closes); end++ {
		small := slices.Clone(closes[end-n+1 : end+1])
		floats.AddConst(-level, small)
		_, slope := stat.LinearRegression(ramp, small, nil, false)
		near(t, "means", []float64{got[0][end], got[1][end]}, []float64{stat.Mean(small, nil), stat.Mean(small, ramp)}, 1e-7)
		near(t, "spreads", []float64{got[2][end], got[3][end]}, []float64{stat.PopStdDev(small, nil), slope}, 1e-13)
	}
}

// spoilt returns a panel with values missing here and there.
func spoilt(seed uint64) *market.Frame {
	f, random := onTicks(walk(seed, 260, 240, 3, 1)), rand.New(rand.NewPCG(seed, 1))
	for range 4 * (seed % 3) {
		f.Column([]string{"open", "high", "low", "volume"}[random.IntN(4)])[random.IntN(f.Cells())] = nan
	}
	return f
}

func TestLaterBarsChangeNoEarlierValue(t *testing.T) {
	for seed := range uint64(3) {
		f := spoilt(seed)
		s := compile(t, f, append(everyFunction(), "compact", "classic", "broad", "cross_zscore(ret(1), rank(close) > 0.5)", "rank(sma(rank(ret(2)), 3))", "kama(1)", "cci(1)", "adx(2)")...)
		names, whole := s.Names(), s.Values(f)
		for bars := 1 + int(seed); bars < len(f.Times); bars += 3 {
			head := f.Head(bars)
			for i, got := range s.Values(head) {
				for symbol := range head.Symbols {
					first, end := head.Span(symbol)
					near(t, names[i], got[first:end], whole[i][f.Starts[symbol]:][:end-first], 0)
				}
			}
		}
	}
}

func TestWindowsNeverCrossSymbols(t *testing.T) {
	f := spoilt(2)
	s := compile(t, f, everyFunction()...)
	together := s.Values(f)
	for symbol := range f.Symbols {
		first, end := f.Span(symbol)
		for i, alone := range s.Values(f.Filter(func(other, _ int) bool { return other == symbol })) {
			near(t, s.Names()[i], alone, together[i][first:end], 0)
		}
	}
}

func TestEveryFunctionStartsAtItsWindow(t *testing.T) {
	f := walk(5, 100)
	for _, text := range everyFunction() {
		s := compile(t, f, text)
		for i, x := range s.Values(f)[0] {
			if math.IsNaN(x) != (i < s.Window()) {
				t.Fatalf("%s, with a window of %d, is %v at bar %d", text, s.Window(), x, i)
			}
		}
	}
}

func TestCalendarTerms(t *testing.T) {
	f := frame(market.Series{
		Symbol: "A", Columns: []market.Column{{Name: market.Close, Values: []float64{1, 1}}},
		Times: []market.Time{
			market.TimeOf(time.Date(1969, 12, 28, 23, 59, 59, 5e8, time.UTC)),
			market.TimeOf(time.Date(2024, 4, 1, 14, 30, 0, 0, time.UTC)),
		},
	})
	s := compile(t, f, "year()", "quarter()", "month()", "day()", "day_of_year()", "weekday()", "hour()", "minute()")
	if got, want := fmt.Sprint(s.Matrix(f)), "[1969 4 12 28 362 7 23 59 2024 2 4 1 92 1 14 30]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSumDistancesMatchesPlainGo(t *testing.T) {
	x := walk(6, 100).Column(market.Close)
	for count := range 50 {
		for _, n := range []int{1, 2, 20} {
			got, want := market.Missing(count+32), market.Missing(count+32)
			sumDistances(got[16:16+count], x[:count+n-1], x[50:50+count], n)
			sumDistancesGo(want[16:16+count], x[:count+n-1], x[50:50+count], n)
			near(t, "distances", got, want, 0)
		}
	}
}
