package live_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/live"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/study"
)

func TestReplayEqualsTheBacktest(t *testing.T) {
	one, panel := generated(290, 1, strongEdge), generated(290, 12, ragged, strongEdge)
	members := make([]float64, panel.Cells())
	for cell, bar := range panel.Bars {
		members[cell] = float64(min((cell/400+int(bar)/45)%4, 1))
	}
	holes := slices.Clone(panel.Column(market.Volume))
	for cell := 0; cell < len(holes); cell += 17 {
		holes[cell] = market.Missing(1)[0]
	}
	gru := []string{"model.kind=gru", "model.window=5"}
	cases := map[string]struct {
		f    *market.Frame
		sets []string
	}{
		"mlp": {one, nil}, "gru": {one, gru}, "mlp panel": {panel, nil}, "gru panel": {panel, append(gru, "model.symbol_embedding=2")},
		"search":   {one, []string{"search.model.l2=[0.001, 0.1]", "search.trade.stop_loss=[0, 0.01]"}},
		"ranked":   {panel, []string{"model.kind=ridge", "trade.portfolio=quantile", "trade.rebalance=weekly", "trade.target_volatility=0.1", "trade.borrow_rate=0.02"}},
		"rolling":  {panel, []string{"model.kind=ridge", "split.kind=rolling", "split.embargo=3", "label.horizon=5", "trade.atr_stop=2", "trade.rebalance=3"}},
		"classes":  {one, []string{"model.kind=logistic", "label.kind=direction", "split.test=0", "split.folds=3"}},
		"universe": {panel.With(market.Column{Name: market.InUniverse, Values: members}), []string{"model.kind=ridge"}},
		"gaps":     {panel.With(market.Column{Name: market.Volume, Values: holes}), []string{"model.kind=gbm"}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, err := assay.ReplayPaper(t.Context(), small(c.sets...), assay.Replay{}, assay.Options{Frame: c.f, NoLedger: true})
			if err != nil || r.Mismatches != 0 || r.Orders < 10 || r.Refits < 2 || r.Steps != r.Bars {
				t.Errorf("replay = %+v, err = %v", r, err)
			}
		})
	}
}

func TestALargeReplayTakesALimitedNumberOfSteps(t *testing.T) {
	s := small("model.kind=momentum", "model.lookback=20", "model.skip=1", "features.use=ret(1)", "split.test=1000")
	r, err := assay.ReplayPaper(t.Context(), s, assay.Replay{}, assay.Options{Frame: generated(3000, 10, ragged), NoLedger: true})
	if err != nil || r.Mismatches != 0 || r.Orders < 100 || r.Refits < 2 || r.Steps > r.Bars/2 {
		t.Errorf("replay = %+v, err = %v", r, err)
	}
}

func TestReplayOfARealFile(t *testing.T) {
	s := study.Default(realdata.Path(t, "daily/META.csv"))
	r, err := assay.ReplayPaper(t.Context(), s, assay.Replay{Bars: 400}, assay.Options{Home: t.TempDir()})
	if err != nil || r.Mismatches != 0 || r.Orders == 0 || r.Refits == 0 || r.Bars != 400 || r.To >= r.LockedFrom {
		t.Errorf("replay = %+v, err = %v", r, err)
	}
}

func TestReplayNoticesAnotherBacktest(t *testing.T) {
	f, o := generated(220, 1, strongEdge), assay.Options{Home: t.TempDir(), NoLedger: true}
	o.Frame = f
	must(assay.ReplayPaper(t.Context(), small(), assay.Replay{Keep: "kept"}, o))
	a := must(live.Open(t.Context(), live.Env{Home: o.Home}, "kept"))
	defer func() { check(t, a.Close()) }()
	other := must(must(pipeline.New(small("trade.cost_bps=6"), f, nil)).Run(t.Context(), 1, nil))
	if r := must(a.Replay(t.Context(), f, other.Best.Run, nil)); r.Mismatches == 0 || !strings.Contains(r.First, "in the backtest") {
		t.Errorf("replay = %+v", r)
	}
	if _, err := a.Step(t.Context()); err == nil {
		t.Error("a replay's account was stepped")
	}
	if _, err := assay.ReplayPaper(t.Context(), small("seed=2"), assay.Replay{Keep: "kept"}, o); err == nil {
		t.Error("another study's replay took the account over")
	}
}
