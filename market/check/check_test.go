package check_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/market/load"
)

// sound returns symbols with nothing wrong, on the weekdays from Monday 6 January 2020.
func sound(symbols, days int) *market.Frame {
	random := rand.New(rand.NewPCG(1, 2))
	var all []market.Series
	for s := range symbols {
		series, price := market.Series{Symbol: fmt.Sprint("S", s)}, 100.0
		for _, name := range append(market.Standard(), "sma", "ema") {
			series.Columns = append(series.Columns, market.Column{Name: name})
		}
		for day := range days {
			open := price * math.Exp(0.003*random.NormFloat64())
			price = open * math.Exp(0.01*random.NormFloat64())
			series.Times = append(series.Times, market.Date(2020, time.January, 6+day/5*7+day%5))
			for i, v := range []float64{open, max(open, price) * 1.004, min(open, price) * 0.996, price, 1e6 * math.Exp(0.4*random.NormFloat64()), price + 1, price + 2} {
				series.Columns[i].Values = append(series.Columns[i].Values, v)
			}
		}
		all = append(all, series)
	}
	f, err := market.New(market.Dates, all...)
	if err != nil {
		panic(err)
	}
	return f
}

// set changes some columns from one cell up to another.
func set(columns string, from, end int, value func(f *market.Frame, column []float64, cell int) float64) func(*market.Frame) *market.Frame {
	return func(f *market.Frame) *market.Frame {
		for name := range strings.FieldsSeq(columns) {
			for cell := from; cell < end; cell++ {
				f.Column(name)[cell] = value(f, f.Column(name), cell)
			}
		}
		return f
	}
}

func times(factor float64) func(*market.Frame, []float64, int) float64 {
	return func(_ *market.Frame, column []float64, cell int) float64 { return factor * column[cell] }
}

func copyOf(name string, lag int) func(*market.Frame, []float64, int) float64 {
	return func(f *market.Frame, _ []float64, cell int) float64 { return f.Column(name)[cell-lag] }
}

func without(drop func(cell int) bool) func(*market.Frame) *market.Frame {
	return func(f *market.Frame) *market.Frame { return f.Filter(func(_, cell int) bool { return !drop(cell) }) }
}

func kinds(f *market.Frame) string {
	var all []string
	for _, found := range check.Bars(f) {
		all = append(all, found.Kind)
	}
	return strings.Join(slices.Compact(all), " ")
}

func TestEachFaultIsFoundAndNothingElse(t *testing.T) {
	const prices = "open high low close"
	// Cell 100 is 25 May 2020.
	for name, c := range map[string]struct {
		spoil       func(*market.Frame) *market.Frame
		kinds, text string
	}{
		"sound":         {without(func(int) bool { return false }), "", ""},
		"a holiday":     {without(func(c int) bool { return 100 <= c && c < 105 }), "", ""},
		"a crash":       {set(prices, 100, 500, times(0.5)), "", ""},
		"a busy month":  {set("volume", 100, 125, times(50)), "", ""},
		"a lost month":  {without(func(c int) bool { return 100 <= c && c < 125 }), "gaps", "from 2020-05-22 to 2020-06-29"},
		"odd days lost": {without(func(c int) bool { return c%4 == 1 }), "sparse", "only 197 bars a year"},
		"stale":         {set(prices, 101, 110, func(f *market.Frame, _ []float64, _ int) float64 { return f.Column("close")[100] }), "stale", "lasts 10 from 2020-05-25"},
		"repeated":      {set(prices+" volume", 100, 101, func(_ *market.Frame, v []float64, c int) float64 { return v[c-1] }), "repeats", "2020-05-25"},
		"copied opens":  {set("open", 81, 130, copyOf("close", 1)), "copied-opens", "the first on 2020-05-25"},
		"no range":      {set("high low", 100, 120, copyOf("close", 0)), "no-range", "20 bars"},
		"a bad tick":    {set(prices, 100, 101, times(1.3)), "spikes", "2020-05-25"},
		"a bad low":     {set("low", 100, 101, times(0.1)), "spikes", "The low"},
		"no volume":     {set("volume", 100, 120, times(0)), "no-volume", "20 bars"},
		"lots":          {set("volume", 103, 500, times(0.01)), "volume-shift", "1 place, most on 2020-05-28"},
		"constant":      {set("sma", 0, 500, times(0)), "constant-columns", "sma"},
		"duplicate":     {set("ema", 0, 500, copyOf("sma", 0)), "duplicate-columns", "ema equals sma"},
		"warm-up":       {set("sma", 0, 49, times(0)), "zero-warm-up", "sma"},
		"future":        {func(f *market.Frame) *market.Frame { f.Columns[5].Name = "next_frame_price"; return f }, "future-columns", "next_frame_price"},
	} {
		f := c.spoil(sound(1, 500))
		if got := kinds(f); got != c.kinds || got != "" && !strings.Contains(check.Bars(f)[0].Text, c.text) {
			t.Errorf("%s: got %+v, want %s with %q", name, check.Bars(f), c.kinds, c.text)
		}
	}
}

func TestSurvivors(t *testing.T) {
	if got := kinds(sound(20, 1300)); got != "survivors" {
		t.Errorf("20 symbols for five years: %q", got)
	}
	for name, f := range map[string]*market.Frame{
		"few": sound(5, 5000), "brief": sound(20, 250), "one delists": without(func(c int) bool { return 1000 <= c && c < 1300 })(sound(20, 1300)),
	} {
		if got := kinds(f); got != "" {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAStudyHearsOnlyOfWhatItReads(t *testing.T) {
	f := set("volume", 100, 500, times(0.01))(set("sma", 0, 49, times(0))(sound(1, 500)))
	for used, want := range map[string]int{"": 0, "close ema": 0, "volume": 1, "sma volume": 2} {
		if got := check.Warnings(f, strings.Fields(used)); len(got) != want {
			t.Errorf("reading %q: %q", used, got)
		}
	}
}

func TestTinyFrames(t *testing.T) {
	for days := 1; days < 6; days++ {
		if got := kinds(sound(2, days)); got != "" {
			t.Errorf("%d days: %q", days, got)
		}
	}
}

func TestRealFiles(t *testing.T) {
	for name, want := range map[string]string{
		"daily/META.csv": "", "daily/SPY.csv": "", "daily/AAPL.csv": "", "daily/JBLU.csv": "", "daily/MSFT_unadjusted.csv": "",
		"daily/BTC-USD.csv": "gaps", "intraday/SPY_1h_utc.csv": "", "intraday/SPY_5min.csv.gz": "outside-hours",
		"intraday/BTC-USD_1h.csv.gz": "volume-shift", "panel/us_stocks_2014_2024.csv.gz": "survivors",
	} {
		d, err := load.Bars(t.Context(), load.Settings{Files: []string{realdata.Path(t, name)}})
		if err != nil {
			t.Fatal(err)
		}
		if got := kinds(d.Frame); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func BenchmarkBars(b *testing.B) {
	for _, symbols := range []int{40, 400} {
		f := sound(symbols, 2500)
		b.Run(fmt.Sprint(f.Cells()), func(b *testing.B) {
			for b.Loop() {
				check.Bars(f)
			}
		})
	}
}
