package pipeline_test

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

func generated(t testing.TB, change func(*synth.Settings)) *market.Frame {
	t.Helper()
	s := synth.Defaults()
	s.Years, s.Edge, s.Sharpe = 5, "ar", 4
	if change != nil {
		change(&s)
	}
	f, err := synth.Market(s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func planned(f *market.Frame, keys ...string) (*pipeline.Plan, error) {
	s := study.Default()
	for _, key := range keys {
		if err := s.Set(key); err != nil {
			return nil, err
		}
	}
	return pipeline.New(s, f, nil)
}

func run(t testing.TB, f *market.Frame, threads int, keys ...string) (*pipeline.Plan, *pipeline.Outcome) {
	t.Helper()
	p, err := planned(f, keys...)
	if err != nil {
		t.Fatal(err)
	}
	out, err := p.Run(t.Context(), threads, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p, out
}

// studies are one of each way through the pipeline.
var studies = map[string][]string{
	"default":  nil,
	"classes":  {"label.kind=direction", "model.hidden=[4]", "split.kind=rolling", "features.use=classic", "model.seeds=1"},
	"logistic": {"model.kind=logistic", "features.scale=rank", "label.horizon=3", "split.embargo=5"},
	"sequence": {"model.kind=gru", "model.hidden=[4]", "model.epochs=2", "model.seeds=1", "model.symbol_embedding=2", "model.bootstrap=10"},
	"rule":     {"model.kind=rsi", "trade.short=false"},
	"meta":     {"model.kind=gbm", "label.kind=meta", "label.horizon=10", "trade.trailing_stop=0.02", "trade.atr_stop=2"},
	"barrier":  {"model.kind=logistic", "label.kind=barrier", "label.horizon=5", "trade.cash_rate=0.03", "trade.borrow_rate=0.01"},
	"search":   {"model.kind=ridge", "search.label.horizon=[5,1]", "search.trade.stop_loss=[0,0.01]", "search.split.train=[300,504]"},
}

func TestLaterBarsChangeNoEarlierPredictionOrOrder(t *testing.T) {
	for name, keys := range studies {
		for _, symbols := range []int{1, 3} {
			f := generated(t, func(s *synth.Settings) { s.Symbols, s.Ragged = symbols, true })
			if symbols > 1 && name == "logistic" {
				keys = append(keys, "label.relative=date", "trade.portfolio=top", "trade.rebalance=weekly", "trade.sizing=inverse-volatility", "trade.target_volatility=0.1")
			}
			short := f.Head(1111)
			_, whole := run(t, f, 2, keys...)
			_, part := run(t, short, 1, keys...)
			for i, got := range part.Strategies {
				want := whole.Strategies[i]
				near.All(t, name+" returns of "+got.Name, got.Returns, want.Returns[:len(got.Returns)], 0)
				for s := range short.Symbols {
					a, b := short.Span(s)
					near.All(t, name+" weights of "+got.Name, got.Target[a:b], want.Target[f.Starts[s]:][:b-a], 0)
					if got.Score != nil {
						near.All(t, name+" scores of "+got.Name, got.Score[a:b], want.Score[f.Starts[s]:][:b-a], 0)
					}
				}
			}
		}
	}
}

func TestEveryLearnerFindsAPlainEdgeThatItsSurrogatesLack(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.Sharpe = 6 })
	for _, keys := range [][]string{nil, {"model.kind=ridge"}, {"model.kind=logistic"}, {"label.kind=direction"}, {"label.kind=updown"}} {
		p, out := run(t, f, 0, keys...)
		null, err := p.Unit(out, 0, 3).Run(t.Context(), p, 1)
		if err != nil || out.Statistic < 2 || slices.Max(null) > 2 {
			t.Errorf("%v: %v against %v; %v", keys, out.Statistic, null, err)
		}
		if last, _ := p.Unit(out, 2, 3).Run(t.Context(), p, 1); last[0] != null[2] {
			t.Errorf("%v: a surrogate gave %v alone and %v among others", keys, last[0], null[2])
		}
	}
}

func TestBaselinesShareTheDatesAndLeaveOutTheSubject(t *testing.T) {
	f := generated(t, nil)
	for kind, want := range map[string][]string{
		"mlp":   {"mlp", "ridge", "gbm", "rsi", "buy-and-hold"},
		"ridge": {"ridge", "gbm", "rsi", "buy-and-hold"},
		"gbm":   {"gbm", "ridge", "rsi", "buy-and-hold"},
	} {
		p, out := run(t, f, 0, "model.kind="+kind, "trade.cost_bps=0")
		var names []string
		for _, s := range out.Strategies {
			names = append(names, s.Name)
		}
		if !slices.Equal(names, want) || p.Tested.From != 63+504 || len(out.Windows) != 3 || out.Windows[0].Train.To != p.Tested.From-1 {
			t.Errorf("%v, from bar %d, in windows %v", names, p.Tested.From, out.Windows)
		}
		held := out.Strategies[len(names)-1].Trades[0].Profit
		near.Equal(t, "buy and hold", held, f.Column(market.Close)[f.Cells()-1]/f.Column(market.Open)[p.Tested.From+1]-1, 1e-9)
	}
}

func TestASearchIsTestedAtItsBestAndQuotedNested(t *testing.T) {
	f := generated(t, nil)
	base := []string{"model.kind=ridge", "trade.cost_bps=1"}
	p, out := run(t, f, 0, append(base, "search.features.use=[['lag(ret(1), 63)'], ['compact']]")...)
	if first, last := out.Windows[0].Trial, out.Windows[2].Trial; !strings.Contains(first, "lag") || !strings.Contains(last, "compact") {
		t.Errorf("windows chose %q, then %q", first, last)
	}
	nested := out.Strategies[0].TimingRatio(f, 252)
	if out.Statistic != out.Trials[1].TimingRatio || nested >= out.Statistic || !(out.Trials[1].InSample > 2) {
		t.Errorf("nested %v, tested %v, in sample %v", nested, out.Statistic, out.Trials[1].InSample)
	}
	null, _ := p.Unit(out, 0, 1).Run(t.Context(), p, 1)
	if _, onSurrogate := run(t, f.Surrogate(0), 0, append(base, "search.features.use=[['lag(ret(1), 63)'], ['compact']]")...); onSurrogate.Statistic != null[0] {
		t.Errorf("a unit gave %v, and the whole search on its surrogate %v", null[0], onSurrogate.Statistic)
	}
}

func TestANestedWindowUsesItsOwnTrialsStops(t *testing.T) {
	_, out := run(t, generated(t, nil), 0, "model.kind=ridge", "search.trade.stop_loss=[0.0005, 0]")
	stopped := map[bool]int{}
	for _, trip := range out.Strategies[0].Trades {
		if trip.Reason == trade.StopLoss {
			stopped[trip.ExitBar <= out.Windows[1].Test.From]++
		}
	}
	if out.Windows[1].Trial != "trade.stop_loss=0" || stopped[true] == 0 || stopped[false] > 0 {
		t.Errorf("windows %v, stops %v", out.Windows, stopped)
	}
}

func TestCopiedOpensCannotTurnAnOvernightMoveIntoAnEdge(t *testing.T) {
	f := generated(t, nil)
	closes := f.Column(market.Close)
	copied := f.With(market.Column{Name: market.Open, Values: append([]float64{100}, closes[:len(closes)-1]...)})
	p, out := run(t, copied, 0, "model.kind=ridge", "trade.cost_bps=0")
	_, tradable := run(t, f, 0, "model.kind=ridge", "trade.cost_bps=0")
	if out.Statistic > 1.2 || tradable.Statistic < 2 || len(p.Warnings) != 1 {
		t.Errorf("%v with copied opens and %v with real ones; warnings %q", out.Statistic, tradable.Statistic, p.Warnings)
	}
}

func TestCombinatorialPaths(t *testing.T) {
	f := generated(t, nil)
	_, out := run(t, f, 0, "model.kind=ridge", "split.kind=cpcv", "trade.cost_bps=0")
	if out.Splits != 15 || len(out.Paths) != 5 || reflect.DeepEqual(out.Paths[0].Returns, out.Paths[1].Returns) {
		t.Fatalf("%d splits, %d paths", out.Splits, len(out.Paths))
	}
	for _, path := range out.Paths {
		if ratio := path.TimingRatio(f, 252); ratio < 2 || slices.ContainsFunc(path.Score[63:], math.IsNaN) {
			t.Errorf("a path has gaps, or a timing ratio of only %v", ratio)
		}
	}
}

func TestTheCountOfBarsNeededIsExact(t *testing.T) {
	f := generated(t, nil)
	for _, have := range []int{2, 40, 300} {
		_, err := planned(f.Head(have))
		short, ok := errors.AsType[*pipeline.TooFewBars](err)
		if !ok || short.Need() != 588 {
			t.Fatalf("%d bars: %v", have, err)
		}
	}
	if _, err := planned(f.Head(587)); err == nil {
		t.Error("one bar fewer was accepted")
	}
	run(t, f.Head(588), 0)
}

func TestBadStudiesEndWithTheirCause(t *testing.T) {
	f := generated(t, nil)
	for want, keys := range map[string][]string{
		"model.kind":             {"model.kind=forest"},
		"undefined on every bar": {"features.use=log(-close)"},
		"split.train":            {"label.horizon=400"},
		"model.learning_rate":    {"model.optimizer=sgd", "model.learning_rate=1e4"},
	} {
		p, err := planned(f, keys...)
		if err == nil {
			_, err = p.Run(t.Context(), 0, nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v, want %q", keys, err, want)
		}
	}
}

func TestASavedModelReadsBack(t *testing.T) {
	for name, keys := range studies {
		_, out := run(t, generated(t, nil), 0, keys...)
		saved, _ := json.Marshal(out.Model)
		var read pipeline.SavedModel
		if err := json.Unmarshal(saved, &read); err != nil || !reflect.DeepEqual(&read, out.Model) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := json.Unmarshal([]byte(`{"format": 99, "kind": "mlp"}`), new(pipeline.SavedModel)); err == nil {
		t.Error("a newer format was read")
	}
}

func BenchmarkSurrogate(b *testing.B) {
	p, _ := run(b, generated(b, func(s *synth.Settings) { s.Years, s.Edge = 12, "none" }), 0)
	for i := 0; b.Loop(); i++ {
		if _, err := p.Unit(new(pipeline.Outcome), i, i+1).Run(b.Context(), p, 1); err != nil {
			b.Fatal(err)
		}
	}
}
