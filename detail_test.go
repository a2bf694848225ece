package assay_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/study"
)

// planted runs a study, untested, on a market in which each return leans on the last.
func planted(t *testing.T, symbols, threads int, keys ...string) *result.Result {
	t.Helper()
	settings := synth.Defaults()
	settings.Years, settings.Edge, settings.Sharpe, settings.Symbols = 6, "ar", 5, symbols
	bars, _ := synth.Market(settings)
	s := study.Default()
	for _, key := range append(keys, "verdict.surrogates=0", "model.seeds=1") {
		if err := s.Set(key); err != nil {
			t.Fatal(err)
		}
	}
	r, err := assay.Run(t.Context(), s, assay.Options{Frame: bars, Home: t.TempDir(), Threads: threads})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestImportanceFindsThePlantedFeature(t *testing.T) {
	const features = `features.use=["rsi(50)", "ret(1)", "volume"]`
	for name, keys := range map[string][]string{
		"network":  {features},
		"sequence": {features, "model.kind=tcn", "model.window=3", "model.hidden=[4]"},
		"classes":  {features, "model.kind=logistic"},
		"search":   {"model.kind=ridge", `search."features.use"=[["rsi(50)", "volume"], ["ret(1)", "volume"]]`},
	} {
		m := planted(t, 1, 2, keys...).Model
		if len(m.Importance) != 3 || m.Importance[0].Feature != "ret(1)" || m.Importance[0].ICLost.Low <= 0 || m.Importance[2].Sway > 0.2 {
			t.Errorf("%s: %+v", name, m.Importance)
		}
		if again := planted(t, 1, 1, keys...).Model; !reflect.DeepEqual(m.Importance, again.Importance) {
			t.Errorf("%s depends on the threads", name)
		}
		if (m.Classes != nil) != (name == "classes") || (m.Network != nil) != (name == "network") {
			t.Errorf("%s has classes %v and network %v", name, m.Classes, m.Network)
		}
	}
	if r := planted(t, 1, 1, "model.kind=rsi"); r.Model != nil || r.Timeline != nil {
		t.Error("a rule learns nothing")
	}
}

func TestTheDetailAgreesWithTheTotals(t *testing.T) {
	keys := []string{"model.kind=ridge", "label.horizon=3", "split.embargo=7", "trade.portfolio=quantile"} // ranks heed no costs
	r := planted(t, 10, 0, keys...)
	subject, growth, profit := r.Strategies[0], result.Number(1), result.Number(0)
	for _, year := range r.Course.Years {
		growth *= 1 + year.Total
	}
	for _, trade := range r.Trades {
		profit += trade.Profit
	}
	near.All(t, "return", []result.Number{growth - 1, profit}, []result.Number{subject.TotalReturn, subject.TotalReturn}, 1e-9)

	var ics []float64
	for _, ic := range r.Course.DailyIC {
		if !math.IsNaN(ic) {
			ics = append(ics, ic)
		}
	}
	near.Equal(t, "IC", stats.Mean(ics), r.Diagnostics.Forecast.IC, 1e-9)
	near.Equal(t, "rolling IC", r.Course.IC[r.Course.Window-1], stats.Mean(r.Course.DailyIC[:r.Course.Window]), 1e-9)

	dearer := r.Diagnostics.Costs[3]
	near.Equal(t, "at 10 bp", dearer.Sharpe, planted(t, 10, 0, append(keys, "trade.cost_bps=10")...).Strategies[0].Sharpe, 1e-9)

	for _, f := range r.Timeline.Folds {
		if f.Purge.Bars != 3 || f.Embargo.Bars != 7 || f.Train.Start+f.Train.Bars+10 != f.Test.Start {
			t.Errorf("fold %+v", f)
		}
	}
	if locked := r.Timeline.Holdout; locked.From != r.Data.LockedFrom || 10*locked.Bars != r.Data.LockedBars {
		t.Errorf("holdout %+v", locked)
	}
}
