package feature

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/market"
)

func TestPresetsAdaptToTheColumns(t *testing.T) {
	for _, c := range []struct {
		preset        string
		columns       []string
		count, window int
	}{
		{"compact", market.Standard(), 10, 63},
		{"compact", []string{"open", "high", "low", "close"}, 9, 63},
		{" Compact", []string{"close"}, 7, 63},
		{"classic", market.Standard(), 42, 199},
		{"classic", []string{"close", "volume"}, 30, 199},
		{"classic", []string{"close"}, 27, 199},
		{"broad", market.Standard(), 150, 146},
		{"broad", []string{"close"}, 88, 146},
	} {
		f := walk(1, 300)
		f.Columns = slices.DeleteFunc(f.Columns, func(column market.Column) bool { return !slices.Contains(c.columns, column.Name) })
		s := compile(t, f, c.preset)
		if len(s.Names()) != c.count || s.Window() != c.window {
			t.Errorf("%s on %v: %d features, window %d; want %d, %d", c.preset, c.columns, len(s.Names()), s.Window(), c.count, c.window)
		}
	}
}

func TestPresetsAreDefinedAfterWarmUp(t *testing.T) {
	set := func(f *market.Frame, value float64, at func(cell int) bool, columns ...string) {
		for _, name := range columns {
			for cell := range f.Cells() {
				if at(cell) {
					f.Column(name)[cell] = value
				}
			}
		}
	}
	always := func(int) bool { return true }
	scattered := func(cell int) bool { return cell%7 == 0 || cell%11 == 3 }
	prices := []string{"open", "high", "low", "close"}
	for name, spoil := range map[string]func(f *market.Frame){
		"clean":            func(*market.Frame) {},
		"no volume traded": func(f *market.Frame) { set(f, 0, always, "volume") },
		"some zero volume": func(f *market.Frame) { set(f, 0, scattered, "volume") },
		"never moves":      func(f *market.Frame) { set(f, 0.1, always, prices...) },
		"flat start":       func(f *market.Frame) { set(f, 90, func(c int) bool { return c < 300 }, prices...) },
		"long halt":        func(f *market.Frame) { set(f, 90, func(c int) bool { return c > 600 && c < 15500 }, prices...) },
		"flat bars":        func(f *market.Frame) { set(f, 90, scattered, prices...) },
		"some opens":       func(f *market.Frame) { set(f, nan, scattered, "open") },
		"some cells":       func(f *market.Frame) { set(f, nan, scattered, "high", "low", "volume") },
		"some highs":       func(f *market.Frame) { set(f, nan, scattered, "high") },
		"one symbol": func(f *market.Frame) {
			set(f, nan, func(c int) bool { return c < 400 }, "open", "high", "low", "volume")
		},
	} {
		f := walk(2, 400, 16000)
		spoil(f)
		for preset := range presets {
			t.Run(name+"/"+preset, func(t *testing.T) { checkWarmUp(t, f, preset) })
		}
	}
}

// checkWarmUp checks that each symbol's first whole row comes at the set's window, and all later ones are whole.
func checkWarmUp(t *testing.T, f *market.Frame, preset string) {
	t.Helper()
	s := compile(t, f, preset)
	names, matrix := s.Names(), s.Matrix(f)
	for symbol := range f.Symbols {
		first, end := f.Span(symbol)
		for cell := first; cell < end; cell++ {
			bad := slices.IndexFunc(matrix[cell*len(names):][:len(names)], func(x float32) bool {
				return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0)
			})
			if warm := cell-first >= s.Window(); warm && bad >= 0 {
				t.Fatalf("%s is undefined at bar %d", names[bad], cell-first)
			} else if !warm && bad < 0 {
				t.Fatalf("bar %d is whole, inside the window of %d", cell-first, s.Window())
			}
		}
	}
}

func TestPresetsIgnoreTheUnitOfPrice(t *testing.T) {
	for seed := range uint64(5) {
		checkUnitOfPrice(t, onTicks(walk(seed, 600, 300)), 1e-8)
	}
}

func checkUnitOfPrice(t *testing.T, f *market.Frame, tolerance float64) {
	t.Helper()
	s := compile(t, f, "compact", "classic", "broad")
	want := s.Values(f)
	for _, factor := range []float64{100, 1e-9, 1e12} {
		scaled := f
		for _, c := range f.Columns {
			if c.Name != market.Volume {
				scaled = scaled.With(market.Column{Name: c.Name, Values: floats.ScaleTo(make([]float64, f.Cells()), factor, c.Values)})
			}
		}
		for i, got := range s.Values(scaled) {
			near(t, s.Names()[i], got, want[i], tolerance)
		}
	}
}

// The reference here follows the definitions term by term, with no recurrence.
func TestCompactFollowsItsDefinition(t *testing.T) {
	f := walk(3, 200)
	high, low, closes, volume := f.Column("high"), f.Column("low"), f.Column("close"), f.Column("volume")
	closes[150], high[150] = 2*closes[150], 2*high[150] // a jump, to reach the clip
	ret := func(i, k int) float64 { return math.Log(closes[i] / closes[i-k]) }
	average := func(from, to int, decay float64, value func(int) float64) float64 {
		total, weights := 0.0, 0.0
		for i := from; i <= to; i++ {
			w := math.Pow(decay, float64(to-i))
			total, weights = total+w*value(i), weights+w
		}
		return total / weights
	}
	square := func(i int) float64 { return ret(i, 1) * ret(i, 1) }
	logVolume := func(i int) float64 { return math.Log1p(volume[i]) }
	values, sigmas := compile(t, f, "compact").Values(f), Volatility(f)
	for i := 63; i < f.Cells(); i++ {
		sigma := math.Sqrt(average(1, i, 0.94, square))
		want := []float64{
			ret(i, 1) / sigma, ret(i-1, 1) / sigma,
			ret(i, 5) / sigma / math.Sqrt(5), ret(i, 21) / sigma / math.Sqrt(21), ret(i, 63) / sigma / math.Sqrt(63),
			math.Abs(ret(i, 1)) / sigma, sigma/math.Sqrt(average(1, i, 0.996, square)) - 1,
			(high[i] - low[i]) / closes[i] / sigma, (2*closes[i] - high[i] - low[i]) / (high[i] - low[i]),
			logVolume(i) - average(0, i, 0.95, logVolume),
		}
		got := make([]float64, len(values))
		for j := range want {
			want[j], got[j] = min(max(want[j], -4), 4), values[j][i]
		}
		near(t, "features", got, want, 1e-10)
		near(t, "volatility", sigmas[i:i+1], []float64{sigma}, 1e-12)
	}
}

func TestVolatilityIsUndefinedEarlyAndAtZero(t *testing.T) {
	f := walk(4, 60, 60)
	for cell := 60; cell < 100; cell++ {
		f.Column("close")[cell] = 7
	}
	for cell, sigma := range Volatility(f) {
		if defined := cell >= 20 && cell < 60 || cell >= 100; defined != (sigma > 0) || defined == math.IsNaN(sigma) {
			t.Errorf("cell %d has volatility %v", cell, sigma)
		}
	}
}

func TestPresetsOnRealFiles(t *testing.T) {
	for _, name := range []string{"AAPL", "META", "SPY", "JBLU", "VIX"} {
		t.Run(name, func(t *testing.T) {
			f := readBars(t, realdata.Path(t, "daily/"+name+".csv"))
			checkWarmUp(t, f, "compact")
			checkWarmUp(t, f, "classic")
			checkWarmUp(t, f, "broad")
			checkUnitOfPrice(t, f, 1e-8)
		})
	}
}
