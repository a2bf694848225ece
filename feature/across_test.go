package feature

import (
	"math"
	"slices"
	"testing"

	"github.com/assay/assay/market"
)

func TestFunctionsAcrossSymbols(t *testing.T) {
	f := walk(1, 1, 1, 1, 1, 1, 1).With(
		market.Column{Name: "x", Values: []float64{1, 3, 8, nan, 4, 100}},
		market.Column{Name: "g", Values: []float64{nan, 1, 1, 1, 2, 3}},
		market.Column{Name: market.Sector, Values: []float64{7, 7, 2, 2, 2, 7}},
		market.Column{Name: market.InUniverse, Values: []float64{1, 1, 1, 1, 1, 0}},
	)
	sd := math.Sqrt(6.5) // of 1, 3, 8 and 4, whose mean is 4
	want := map[string][]float64{
		"rank(x)":                 {0, 1.0 / 3, 1, nan, 2.0 / 3, 1},
		"rank(x % 95)":            {0, 1.0 / 3, 1, nan, 2.0 / 3, 2.5 / 3},
		"rank(x, sector)":         {0, 1, 1, nan, 0, 1},
		"rank(x, g)":              {nan, 0, 1, nan, 0.5, nan},
		"demean(x)":               {-3, -1, 4, nan, 0, 96},
		"demean(x, sector)":       {-1, 1, 2, nan, -2, 98},
		"cross_zscore(x)":         {-3 / sd, -1 / sd, 4 / sd, nan, 0, 96 / sd},
		"cross_zscore(x, sector)": {-1, 1, 1, nan, -1, 98},
		"cross_zscore(0*x + 0.1)": {0, 0, 0, nan, 0, 0},
		"demean(x, rank(x) > .5)": {-1, 1, 2, nan, -2, 94},
	}
	var texts []string
	for text := range want {
		texts = append(texts, text)
	}
	for i, got := range compile(t, f, texts...).Values(f) {
		near(t, texts[i], got, want[texts[i]], 1e-12)
	}
}

func TestASectorIsACategoryOrLeftOut(t *testing.T) {
	f := walk(1, 5, 5).With(market.Column{Name: market.Sector, Values: make([]float64, 10)})
	use := []string{"ret(1)", "Sector", `2 * col("sector")`, "rank(close, sector)"}
	if got := compile(t, f, use...).Categorical(); !slices.Equal(got, []bool{false, true, true, false}) {
		t.Errorf("got %v", got)
	}
	if s, err := CompileNumbers(use, f); err != nil || s.Categorical() != nil || !slices.Equal(s.Names(), []string{use[0], use[3]}) {
		t.Errorf("got %v, %v", s, err)
	}
}
