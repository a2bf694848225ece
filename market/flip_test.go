package market

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/internal/property"
)

func returnsOf(closes []float64) (r []float64) {
	for i := 1; i < len(closes); i++ {
		r = append(r, closes[i]/closes[i-1]-1)
	}
	return r
}

func compound(returns ...float64) []float64 {
	closes := []float64{100}
	for i, r := range returns {
		closes = append(closes, closes[i]*(1+r))
	}
	return closes
}

func TestFlipMirrorsReturnsAboutTheirMean(t *testing.T) {
	f := build(t, Series{"A", firstDays(5), []Column{{Close, compound(.01, -.02, .015, .005)}}})
	got := f.flipped([]float64{1, 1, -1, -1, 1})
	near.All(t, "returns", returnsOf(got.Column(Close)), []float64{.005, .02, -.015, 0}, 1e-12)
	if got.Column(Open) != nil {
		t.Error("a close-only market gained opens")
	}
}

func TestFlipSwapsWicksAndMirrorsGaps(t *testing.T) {
	f := build(t, Series{"A", firstDays(3), []Column{
		{Open, []float64{100, 101, 99}}, {Close, []float64{100, 100, 100}},
		{High, []float64{100, 101 * 1.04, 100}}, {Low, []float64{100, 100 / 1.02, 99}},
	}})
	got := f.flipped([]float64{1, -1, -1})
	near.All(t, "opens", got.Column(Open), []float64{100, 99, 101}, 1e-9)
	near.All(t, "highs", got.Column(High), []float64{100, 102, 101}, 1e-9)
	near.All(t, "lows", got.Column(Low), []float64{100, 99 / 1.04, 100}, 1e-9)
}

func TestSurrogatesKeepTheMeanAndShareTheirSigns(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		returns := rapid.SliceOfN(rapid.Float64Range(-0.6, 0.9), 2, 60).Draw(r, "returns")
		one := Series{"A", firstDays(len(returns) + 1), []Column{{Close, compound(returns...)}}}
		twin := Series{"B", one.Times, one.Columns}
		closes := build(t, one, twin).Surrogate(rapid.IntRange(0, 500).Draw(r, "index")).Column(Close)
		a, b := closes[:len(one.Times)], closes[len(one.Times):]
		if !slices.Equal(a, b) || !(slices.Min(a) > 0) {
			r.Fatalf("closes %v and %v", a, b)
		}
		flipped := returnsOf(a)
		if slices.Min(flipped) > -0.999 && math.Abs(meanOfDefined(flipped)-meanOfDefined(returns)) > 1e-9 {
			r.Fatalf("the mean moved: %v", flipped)
		}
	})
}

func TestSignsAreFairAndUnrelated(t *testing.T) {
	const n = 4000
	f := build(t, Series{"A", firstDays(n + 1), []Column{{Close, compound(slices.Repeat([]float64{.01, -.01}, n/2)...)}}})
	a, b := returnsOf(f.Surrogate(0).Column(Close)), returnsOf(f.Surrogate(1).Column(Close))
	var across, along float64
	for i := 1; i < n; i++ {
		across, along = across+a[i]*b[i]/1e-4/n, along+a[i]*a[i-1]/1e-4/n
	}
	near.Equal(t, "correlation between surrogates", across, 0.0, 4/math.Sqrt(n))
	near.Equal(t, "autocorrelation", along, 0.0, 4/math.Sqrt(n))
}
