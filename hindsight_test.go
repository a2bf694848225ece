package assay_test

import (
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func TestAColumnThatFollowsThePriceGivesNoiseNoEdge(t *testing.T) {
	const markets = 40
	s := study.Default()
	s.Features.Use, s.Split.Train, s.Trade.CostBps, s.Verdict.Surrogates = []string{"ret(1)"}, 20, 0, new(19)
	s.Model.Kind, s.Model.Entry, s.Model.ShortEntry = "rule", "zscore(market_cap, 250) < 0", "zscore(market_cap, 250) > 0"
	passed := 0
	for seed := range uint64(markets) {
		settings := synth.Defaults()
		settings.Seed, settings.Symbols, settings.Bars = seed, 10, 600
		f, _ := synth.Market(settings)
		f = f.With(market.Column{Name: "market_cap", Values: f.Column(market.Close)})
		r, err := assay.Run(t.Context(), s, assay.Options{Frame: f, NoLedger: true})
		if err != nil {
			t.Fatal(err)
		}
		if r.Verdict == result.Edge {
			passed++
		}
	}
	if passed > markets/8 {
		t.Errorf("%d of %d markets with no edge passed", passed, markets)
	}
}
