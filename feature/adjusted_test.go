package feature_test

import (
	"math"
	"testing"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/market"
)

func TestAgainstAdjusted(t *testing.T) {
	var all []market.Series
	for i, symbol := range []string{"A", "B", "C"} {
		s := market.Series{Symbol: symbol, Columns: []market.Column{{Name: market.Close}, {Name: market.Volume}, {Name: market.RawClose}, {Name: "eps"}, {Name: "vwap"}}}
		for day := range 30 {
			price := 50 + 5*math.Sin(float64(day+i))
			s.Times = append(s.Times, market.Date(2020, 1, 1+day))
			for c, v := range []float64{price, 1000, 1.1 * price, 2 + float64(day%3)/10, price + 1} {
				s.Columns[c].Values = append(s.Columns[c].Values, v)
			}
		}
		all = append(all, s)
	}
	f, err := market.New(market.Dates, all...)
	if err != nil {
		t.Fatal(err)
	}
	for text, unsafe := range map[string]bool{
		"eps / close": true, "rank(eps / sma(5))": true, "close / raw_close": true,
		"eps / raw_close": false, "close / vwap * eps": false, "ret(eps / close, 3)": false, "close > sma(5) && eps > 2": false,
		"close * volume / eps": false, "close": false, "compact": false,
	} {
		if got := feature.AgainstAdjusted(feature.Settings{Use: []string{text}}, f); (got == text) != unsafe {
			t.Errorf("%s: got %q", text, got)
		}
	}
	unadjusted := f.With(market.Column{Name: market.RawClose, Values: f.Column(market.Close)})
	if got := feature.AgainstAdjusted(feature.Settings{Use: []string{"eps / close"}}, unadjusted); got != "" {
		t.Errorf("with nothing adjusted: got %q", got)
	}
}
