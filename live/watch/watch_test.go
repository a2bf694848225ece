package watch

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/model"
	"github.com/assay/assay/stats"
)

// promising returns the watch over a daily strategy whose IC was 0.040.
func promising(noise float64) Watch {
	b := Baseline{
		Bars: 2520, PerYear: 252, Growth: 0.16 / 252, Risk: 0.16 / math.Sqrt(252), IC: 0.04, ICNoise: noise,
		Meter: stats.ICMeter{Across: true}, CostBps: 5, UsualGap: day, WidestGap: 4 * day,
	}
	return New(b, b.Limits(), 1)
}

// The delays come from 40,000 walks a row, simulated with NumPy.
func TestThresholdsAndDelays(t *testing.T) {
	for _, row := range []struct{ noise, h, median, slow float64 }{
		{1, 55.27, 1720, 4329}, {0.2, 31.17, 358, 774}, {0.1, 20.88, 138, 278}, {0.05, 12.94, 47, 91},
	} {
		w := promising(row.noise)
		median, slow := w.Delay()
		near.Equal(t, "H", w.Threshold(), row.h, 0.005)
		near.Equal(t, "median delay", median, row.median, 0.015*row.median)
		near.Equal(t, "slow delay", slow, row.slow, 0.015*row.slow)
	}
}

// With the same evidence a year, bars of any size take the same years to notice a decay.
func TestAnyBarSize(t *testing.T) {
	daily := promising(0.1)
	want, _ := daily.Delay()
	for _, perDay := range []float64{0.2, 7, 390, 23_400} {
		w := promising(0.1 * math.Sqrt(perDay))
		w.Baseline.PerYear *= perDay
		median, _ := w.Delay()
		near.Equal(t, "days", median/perDay, want, 0.5)
	}
}

func TestEachLimitTrips(t *testing.T) {
	for _, c := range []struct {
		name, reason string
		steps        int // the first on which it trips
		step         func(w *Watch) time.Duration
	}{
		{Drawdown, "Equity is 34.4% below its peak, beyond the limit of 34%.", 4, func(w *Watch) time.Duration { w.Mark(w.Equity * 0.9); return 0 }},
		{IC, "is 21.9, beyond the limit of 20.9", 17, func(w *Watch) time.Duration { w.addIC(-0.1); return 0 }}, // 1.29 a step
		{Slippage, "averaged 25.0 bp", 10, func(w *Watch) time.Duration {
			w.Fill([]Fill{{30, 10.02, 10}, {-5, 19.92, 20}}) // 0.6 and 0.4 lost on 400
			return 0
		}},
		{Stale, "The newest bar is 8 days old, beyond the limit of 7 days.", 1, func(*Watch) time.Duration { return 8 * day }},
	} {
		w := promising(0.1)
		for i := 1; i <= c.steps; i++ {
			s := w.Check(c.step(&w))
			if i < c.steps && s.Tripped != "" || i == c.steps && (s.Tripped != c.name || !strings.Contains(s.Reason, c.reason)) {
				t.Errorf("%s, step %d: %q: %s", c.name, i, s.Tripped, s.Reason)
			}
		}
	}
}

func TestDistances(t *testing.T) {
	w := promising(0.1)
	w.Mark(2)
	w.Mark(1.864)
	for _, ic := range []float64{0.5, -0.071, math.NaN(), 0.079} { // S goes 0, 1, 1, 0.5
		w.addIC(ic)
	}
	var used []float64
	for _, g := range w.Check(42 * time.Hour).Gauges {
		used = append(used, g.Used)
	}
	near.All(t, "used", used, []float64{0.2, 0.5 / 20.88, 0, 0.25}, 1e-4)
	near.Equal(t, "mean IC", w.MeanIC(), 0.508/3, 1e-12)
}

func TestNoisyFillsAreNotSlippage(t *testing.T) {
	w, random := promising(0.1), rand.New(rand.NewPCG(1, 2))
	for range 2520 {
		w.Fill([]Fill{{1, 100.05 + 0.5*random.NormFloat64(), 100}})
		if s := w.Check(0); s.Tripped != "" || len(w.Slips) > slipWindow {
			t.Fatal(s.Reason)
		}
	}
}

func TestAnICThatPromisedNothingIsNotWatched(t *testing.T) {
	w := promising(0.1)
	w.Baseline.IC = -0.01
	for range 1000 {
		w.addIC(-1)
	}
	if s := w.Check(0); s.Tripped != "" || !s.Gauges[1].Off || !strings.Contains(s.Gauges[1].Text, "not positive") {
		t.Errorf("%+v", s)
	}
	for _, c := range []struct {
		w     Watch
		blunt bool
	}{{w, true}, {promising(1), true}, {promising(0.05), false}} {
		if text := c.w.Outlook(); strings.Contains(text, "drawdown limit") != c.blunt {
			t.Error(text)
		}
	}
}

func TestDefaultAndImpossibleLimits(t *testing.T) {
	fixed := promising(0.1).Limits
	if want := (Limits{0.34, 20, 10, 7 * day}); fixed != want {
		t.Errorf("the defaults are %+v, want %+v", fixed, want)
	}
	for name, l := range map[string]Limits{
		Drawdown: {1, 20, 10, day}, IC: {0.1, 0, 10, day}, Slippage: {0.1, 20, math.NaN(), day}, Stale: {0.1, 5, 1, -day},
	} {
		if err := l.Validate(); err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := fixed.Validate(); err != nil {
		t.Error(err)
	}
}

func TestStaleLimits(t *testing.T) {
	for _, c := range [][3]time.Duration{
		{day, 3 * day, 7 * day}, {day, day, 4 * day}, {day, 90 * day, 17 * day}, {30 * day, 33 * day, 123 * day},
		{time.Hour, 18 * time.Hour, 99 * time.Hour}, {time.Minute, time.Minute, time.Hour},
	} {
		if got := (Baseline{UsualGap: c[0], WidestGap: c[1]}).Limits().Stale; got != c[2] {
			t.Errorf("gaps of %v and %v give %v, want %v", c[0], c[1], got, c[2])
		}
	}
}

func TestBand(t *testing.T) {
	low, middle, high := promising(0.1).Baseline.Band(252) // 0.16 ± 1.96·0.16·√1.1
	near.All(t, "log band", []float64{math.Log(low), math.Log(middle), math.Log(high)}, []float64{-0.16890, 0.16, 0.48890}, 1e-5)
}

func TestLiveICsAreTheBacktests(t *testing.T) {
	for _, symbols := range []int{1, 3, 12} {
		s := synth.Defaults()
		s.Symbols, s.Bars, s.Ragged = symbols, 300, symbols > 1
		f, err := synth.Market(s)
		if err != nil {
			t.Fatal(err)
		}
		random := rand.New(rand.NewPCG(3, 4))
		scores, outcomes := make([]float64, len(f.Bars)), make([]float32, len(f.Bars))
		byBar := make([][2][]float64, len(f.Times))
		for c, bar := range f.Bars {
			scores[c] = 5 + 3*random.NormFloat64()
			if outcomes[c] = float32(scores[c]/10 + random.NormFloat64()); c%17 == 0 {
				scores[c] = math.NaN()
			}
			byBar[bar] = [2][]float64{append(byBar[bar][0], scores[c]), append(byBar[bar][1], float64(outcomes[c]))}
		}
		ics, meter := measure.ICs(f, scores, outcomes)
		b, err := NewBaseline(Backtest{Returns: make([]float64, 50), Times: f.Times, PerYear: 252, ICs: ics, Meter: meter})
		if err != nil {
			t.Fatal(err)
		}
		w := New(b, b.Limits(), 1)
		for _, date := range byBar {
			w.Score(date[0], date[1])
			w = restored(t, w)
		}
		near.Equal(t, "live IC", w.MeanIC(), measure.Yardstick{}.Forecast(f, scores, outcomes).IC, 1e-12)
	}
}

func restored[T any](t *testing.T, value T) (back T) {
	t.Helper()
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &back)
	}
	if err != nil || !reflect.DeepEqual(value, back) {
		t.Fatalf("%+v came back as %+v, %v", value, back, err)
	}
	return back
}

func TestOddBacktests(t *testing.T) {
	times := []market.Time{0, market.Day}
	for _, returns := range [][]float64{nil, append(make([]float64, 30), -1), append(make([]float64, 30), math.NaN())} {
		if _, err := NewBaseline(Backtest{Returns: returns, Times: times, PerYear: 252}); err == nil {
			t.Errorf("%v was accepted", returns)
		}
	}
	b, err := NewBaseline(Backtest{Returns: make([]float64, 30), Times: times, PerYear: 252, CostBps: math.NaN()})
	w := restored(t, New(b, b.Limits(), 1))
	if s := restored(t, w.Check(0)); err != nil || w.Limits.Validate() != nil || s.Tripped != "" {
		t.Errorf("a backtest that never traded gave %+v, %v", s, err)
	}
	if w.Mark(math.NaN()); w.Check(0).Tripped != Drawdown {
		t.Error("an undefined equity passed")
	}
}

func TestLongRunNoise(t *testing.T) {
	ics := []float64{.05, .08, .06, -.02, -.04, .01, .07, .09, .03, -.01} // whose Newey-West t is 2.157963
	near.Equal(t, "noise", longRunSD(ics, 1), 0.032*math.Sqrt(10)/2.157963, 1e-7)
}

func TestDrift(t *testing.T) {
	rows := func(n int, row func(i float32) []float32) model.Dataset {
		d := model.Dataset{Features: []string{"same", "moved", "gone"}}
		for i := range n {
			d.Rows, d.Matrix = append(d.Rows, int32(i)), append(d.Matrix, row(float32(i%100))...)
		}
		return d
	}
	p := restored(t, NewProfile(rows(40_000, func(i float32) []float32 { return []float32{i, i, 1} })))
	got := restored(t, p.Drift(rows(100, func(i float32) []float32 { return []float32{i, i + 50, float32(math.NaN())} })))
	for i, want := range []Drift{{"gone", 0, 1}, {"moved", 50 / 28.866, 0.5}, {"same", 0, 0}} {
		near.All(t, want.Name, []float64{got[i].Shift, got[i].Outside}, []float64{want.Shift, want.Outside}, 0.021)
	}
}
