package synth_test

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
)

func generate(t *testing.T, change func(*synth.Settings)) *market.Frame {
	t.Helper()
	s := synth.Defaults()
	change(&s)
	f, err := synth.Market(s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func returnsOf(prices []float64) (r []float64) {
	for i := 1; i < len(prices); i++ {
		r = append(r, prices[i]/prices[i-1]-1)
	}
	return r
}

func TestWorldsHaveTheirStatedShapeAndNoMemory(t *testing.T) {
	for _, world := range synth.Worlds() {
		f := generate(t, func(s *synth.Settings) { s.World, s.Years = world, 240 })
		r := returnsOf(f.Column(market.Close))
		volatility, sharpe, skew := 0.16, 0.5, 0.0
		switch world {
		case "wild":
			volatility, sharpe = 0.7, 1
		case "gjr":
			skew = -0.7
		}
		mean, sd := stat.MeanStdDev(r, nil)
		near.Equal(t, world+" volatility", sd*math.Sqrt(252), volatility, volatility/10)
		near.Equal(t, world+" Sharpe", mean/sd*math.Sqrt(252), sharpe, 0.25)
		near.Equal(t, world+" skew", stat.Skew(r, nil), skew, 0.5)
		near.Equal(t, world+" autocorrelation", stat.Correlation(r[1:], r[:len(r)-1], nil), 0.0, 0.025)
		for i := range r {
			r[i] = math.Abs(r[i])
		}
		if clustering := stat.Correlation(r[1:], r[:len(r)-1], nil); clustering > 0.05 == (world == "iid") {
			t.Errorf("%s: sizes of moves correlate %.2f", world, clustering)
		}
	}
}

func TestAnOracleEarnsTheStatedSharpeFromOpenToOpen(t *testing.T) {
	for _, edge := range []string{"ar", "product"} {
		f := generate(t, func(s *synth.Settings) { s.World, s.Edge, s.Sharpe, s.Years = "iid", edge, 1.5, 240 })
		closes, opens, volumes := returnsOf(f.Column(market.Close)), returnsOf(f.Column(market.Open)), f.Column(market.Volume)
		var earned []float64
		usual := math.Log(volumes[0])
		for i := 1; i+1 < len(opens); i++ {
			position := closes[i-1]
			if edge == "product" {
				position *= math.Log(volumes[i]) - usual
			}
			usual += 0.05 * (math.Log(volumes[i]) - usual)
			earned = append(earned, position*opens[i+1])
		}
		mean, sd := stat.MeanStdDev(earned, nil)
		near.Equal(t, edge, mean/sd*math.Sqrt(252), 1.5, 0.25)
	}
}

func TestCalendarsAndPanels(t *testing.T) {
	daily := generate(t, func(*synth.Settings) {})
	near.Equal(t, "years", daily.Calendar().Years(daily.Times[0], daily.Times[2519], 2520), 10.0, 0.02)
	longer := generate(t, func(s *synth.Settings) { s.Years = 11 })
	if longer.Head(2520).Hash() != daily.Hash() {
		t.Error("a longer market does not start with the shorter one")
	}
	panel := generate(t, func(s *synth.Settings) { s.Symbols, s.Ragged, s.Interval, s.Bars = 6, true, time.Hour, 900 })
	if err := panel.Validate(); err != nil || len(panel.Symbols) != 6 || panel.Cells() >= 6*900 || panel.Calendar().BarsPerYear != 8760 {
		t.Errorf("%v: %d symbols, %d cells", err, len(panel.Symbols), panel.Cells())
	}
}

func TestAbsurdMarketsAreRefused(t *testing.T) {
	for _, change := range []func(*synth.Settings){
		func(s *synth.Settings) { s.World = "mars" },
		func(s *synth.Settings) { s.Interval = 7 * time.Hour },
		func(s *synth.Settings) { s.Bars = 1_000_000 },
		func(s *synth.Settings) { s.Symbols = 100_000 },
	} {
		s := synth.Defaults()
		change(&s)
		if _, err := synth.Market(s); err == nil {
			t.Errorf("accepted %+v", s)
		}
	}
}
