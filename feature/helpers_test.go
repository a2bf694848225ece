package feature

import (
	"bytes"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/market"
)

// walk returns a random market with a symbol of each length, all ending together.
func walk(seed uint64, lengths ...int) *market.Frame {
	random := rand.New(rand.NewPCG(seed, 0))
	var all []market.Series
	for s, length := range lengths {
		columns, price := make([][]float64, 5), 100.0
		for range length {
			open := price * math.Exp(0.003*random.NormFloat64())
			price = open * math.Exp(0.01*random.NormFloat64())
			high, low := max(open, price)*(1+0.01*random.Float64()), min(open, price)*(1-0.01*random.Float64())
			for i, v := range []float64{open, high, low, price, math.Round(1e6 * random.ExpFloat64())} {
				columns[i] = append(columns[i], v)
			}
		}
		series := market.Series{Symbol: "S" + strconv.Itoa(s), Times: days(slices.Max(lengths)-length, length)}
		for i, name := range market.Standard() {
			series.Columns = append(series.Columns, market.Column{Name: name, Values: columns[i]})
		}
		all = append(all, series)
	}
	return frame(all...)
}

// onTicks rounds f's prices to a coarse grid, on which ties are common.
func onTicks(f *market.Frame) *market.Frame {
	for _, c := range f.Columns[:4] {
		for i, price := range c.Values {
			c.Values[i] = math.Round(price/0.3) * 3 / 10
		}
	}
	return f
}

func days(first, count int) []market.Time {
	times := make([]market.Time, count)
	for i := range times {
		times[i] = market.Date(2001, 1, 1+first+i)
	}
	return times
}

func frame(series ...market.Series) *market.Frame {
	f, err := market.New(market.Dates, series...)
	if err != nil {
		panic(err)
	}
	return f
}

// flatBars returns a market whose every bar trades at its close alone.
func flatBars(closes ...float64) *market.Frame {
	series := market.Series{Symbol: "A", Times: days(0, len(closes))}
	for _, name := range market.Standard() {
		series.Columns = append(series.Columns, market.Column{Name: name, Values: closes})
	}
	return frame(series)
}

// readBars reads a file's rows as consecutive days. What is not a number is missing.
func readBars(t *testing.T, path string) *market.Frame {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	series := market.Series{Symbol: "A", Times: days(0, len(rows)-1)}
	for j, name := range rows[0] {
		values := market.Missing(len(rows) - 1)
		for i, row := range rows[1:] {
			if v, err := strconv.ParseFloat(row[j], 64); err == nil {
				values[i] = v
			}
		}
		series.Columns = append(series.Columns, market.Column{Name: strings.ToLower(name), Values: values})
	}
	return frame(series)
}

func compile(tb testing.TB, f *market.Frame, use ...string) *Set {
	tb.Helper()
	s, err := Compile(use, f)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func valuesOf(t *testing.T, f *market.Frame, text string) []float64 {
	t.Helper()
	return compile(t, f, text).Values(f)[0]
}

// near compares within a tolerance that is relative above 1 and absolute below.
func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
	for i, w := range want {
		if math.IsNaN(got[i]) != math.IsNaN(w) || math.Abs(got[i]-w) > tolerance*max(1, math.Abs(w)) {
			t.Errorf("%s[%d] = %v, want %v", what, i, got[i], w)
			return
		}
	}
}

// everyFunction returns a call, with its defaults, of each function that needs no argument.
func everyFunction() []string {
	var calls []string
	for _, f := range language.Functions() {
		if call := f.Name + "()"; language.Check(call) == nil {
			calls = append(calls, call)
		}
	}
	return calls
}
