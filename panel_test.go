package assay_test

import (
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func rankedStudy(t *testing.T) study.Study {
	t.Helper()
	s := study.Default()
	for _, key := range []string{"model.kind=ridge", "label.relative=date", "trade.portfolio=quantile", "trade.buffer=0.5", "trade.cost_bps=1", "verdict.surrogates=19"} {
		if err := s.Set(key); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestACrossSectionalICIsFoundAndItsAbsenceIsNot(t *testing.T) {
	for _, edge := range []string{"trend", "none"} {
		settings := synth.Defaults()
		settings.Symbols, settings.Years, settings.Edge, settings.IC = 60, 7, edge, 0.03
		bars, _ := synth.Market(settings)
		r, err := assay.Run(t.Context(), rankedStudy(t), assay.Options{Frame: bars, NoLedger: true})
		if err != nil {
			t.Fatal(err)
		}
		if planted, ic := edge != "none", r.Strategies[0].IC; (r.Verdict == result.Edge) != planted || (ic > 0.015) != planted {
			t.Errorf("%s: %s, with p = %v and an IC of %v", edge, r.Verdict, r.PValue, ic)
		}
	}
}

func TestAnotherUniverseIsAnotherRun(t *testing.T) {
	settings := synth.Defaults()
	settings.Symbols, settings.Years = 4, 3
	bars, _ := synth.Market(settings)
	s, home := rankedStudy(t), t.TempDir()
	for runs := 1; runs <= 2; runs++ {
		members := market.Missing(bars.Cells())
		clear(members[:runs*100])
		r, err := assay.Run(t.Context(), s, assay.Options{Frame: bars.With(market.Column{Name: market.InUniverse, Values: members}), Home: home})
		if err != nil || r.Runs != runs {
			t.Fatalf("got %+v, %v", r, err)
		}
	}
}
