package measure_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/trade"
)

var daily = measure.Yardstick{PerYear: 252, Years: 4}

func generated(t *testing.T, symbols, bars int) *market.Frame {
	t.Helper()
	s := synth.Defaults()
	s.Symbols, s.Bars = symbols, bars
	f, err := synth.Market(s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestOneSymbolsICIsItsCorrelationThroughTime(t *testing.T) {
	got := daily.Forecast(generated(t, 1, 6), []float64{1, 2, 2, 4, 5, math.NaN()}, []float32{2, 1, 4, 3, 5, 9})
	near.Equal(t, "IC", got.IC, 7/math.Sqrt(10.8*10), 1e-9)
	near.Equal(t, "rank IC", got.RankIC, 0.666886, 1e-6)
}

func TestAPanelsICIgnoresWhatAllSymbolsShare(t *testing.T) {
	f := generated(t, 10, 4)
	scores, outcomes := make([]float64, 40), make([]float32, 40)
	for c := range scores {
		symbol, bar := c/4, c%4
		scores[c], outcomes[c] = float64(100*bar+symbol), float32(100*bar-symbol)
	}
	near.Equal(t, "IC", daily.Forecast(f, scores, outcomes).IC, -1.0, 1e-9)
}

func TestDeclaredTrialsRaiseTheHurdle(t *testing.T) {
	y := daily
	y.Trials, y.Sharpes = 200, []float64{1}
	near.Equal(t, "expected best", y.Diagnostics(nil, nil).ExpectedBest, 2.765524/2, 1e-6)
}

func TestBreakEvenCost(t *testing.T) {
	run := &trade.Run{Returns: []float64{0.002, 0.001}, Turnover: 4, Costs: 0.002}
	near.Equal(t, "basis points", measure.BreakEven(run), 12.493757, 1e-6) // ln(1.002 × 1.001) + 0.002, over 4
	// Up by a half and down by two fifths: a gain on average, and a loss of a tenth.
	wild := &trade.Run{Returns: []float64{0.5, -0.4}, Turnover: 4, Costs: 0.002}
	near.Equal(t, "a wild loser", measure.BreakEven(wild), -258.401289, 1e-6)
}

func TestFactorsAreCompoundedOntoSharedDates(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	subject, factor, cash := measure.Series{}, measure.Series{Name: "Mkt"}, measure.Series{Name: "RF"}
	for _, date := range generated(t, 1, 200).Times {
		move := rng.NormFloat64() / 100
		half := math.Sqrt(1+2*move+0.0001+0.0004) - 1 // beta 2, cash and alpha, over two intraday bars
		subject.Times, subject.Returns = append(subject.Times, date+market.Day/2, date+market.Day*3/4), append(subject.Returns, half, half)
		factor.Times, factor.Returns = append(factor.Times, date), append(factor.Returns, move)
		cash.Times, cash.Returns = factor.Times, append(cash.Returns, 0.0001)
	}
	got, err := daily.Factors(subject, []measure.Series{factor, cash})
	if err != nil || len(got.Betas) != 1 {
		t.Fatal(got, err)
	}
	near.Equal(t, "beta", got.Betas[0].Value, 2.0, 1e-9)
	near.Equal(t, "alpha", got.Alpha, 0.0004*252, 1e-9)
}
