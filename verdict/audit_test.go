package verdict_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/study"
	"github.com/assay/assay/verdict"
)

func planned(t *testing.T, f *market.Frame, program *pipeline.Program, keys ...string) *pipeline.Plan {
	t.Helper()
	s := study.Default()
	for _, key := range keys {
		if err := s.Set(key); err != nil {
			t.Fatal(err)
		}
	}
	p, err := pipeline.New(s, f, program)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func withOwnColumn(f *market.Frame) *market.Frame {
	return f.With(market.Column{Name: "own", Values: columnOf(f, func(v view) float64 { return flag(v.noise() > 0) })})
}

func TestThePipelineDoesNotLeak(t *testing.T) {
	for name, keys := range map[string][]string{
		"network": {"model.seeds=1", "model.epochs=5", "label.horizon=5", `features.use=["compact", "own"]`},
		"classes": {"model.kind=logistic", "label.kind=direction", "split.kind=rolling", "features.scale=rank"},
		"search":  {"model.kind=ridge", "search.label.horizon=[5,1]", "search.trade.stop_loss=[0,0.01]"},
		"folds":   {"model.kind=ridge", "split.folds=3"},
		"single":  {"model.kind=ridge", "split.kind=single"},
		"cpcv":    {"model.kind=ridge", "split.kind=cpcv"},
	} {
		for _, symbols := range []int{1, 3} {
			f := withOwnColumn(generated(t, func(s *synth.Settings) { s.Years, s.Symbols, s.Ragged, s.Edge, s.Sharpe = 3.5, symbols, true, "ar", 3 }))
			p := planned(t, f, nil, keys...)
			trace := func(ctx context.Context, f *market.Frame, visit func(pipeline.Step)) error {
				return p.Trace(ctx, f, 0, visit)
			}
			stages, leak, err := verdict.Audit(t.Context(), f, trace, verdict.Cuts(p.Windows()), nil)
			if err != nil || leak != nil || len(stages) != 3 {
				t.Errorf("%s on %d symbols: %v, %+v, %v", name, symbols, stages, leak, err)
			}
		}
	}
}

func TestALeakIsNamedAtItsFirstStage(t *testing.T) {
	f := withOwnColumn(generated(t, func(s *synth.Settings) { s.Years = 3.5 }))
	p := planned(t, f, nil, "model.kind=ridge")
	ahead := func(column string, bars int) func(*market.Frame, int) float64 {
		return func(f *market.Frame, cell int) float64 { return f.Column(column)[min(cell+bars, f.Cells()-1)] }
	}
	for name, c := range map[string]struct {
		stage, change string
		taint         func(f *market.Frame, cell int) float64
	}{
		"the next close":    {pipeline.Features, "changed", ahead(market.Close, 1)},
		"the next volume":   {pipeline.Features, "changed", ahead(market.Volume, 1)},
		"the user's column": {pipeline.Features, "changed", ahead("own", 1)},
		"the next open":     {pipeline.Orders, "changed", ahead(market.Open, 1)},
		"the count of bars": {pipeline.Orders, "removed", func(f *market.Frame, _ int) float64 { return float64(f.Cells()) }},
		"a scaler fitted on the test window": {pipeline.Predictions, "changed", func(f *market.Frame, cell int) float64 {
			if w := p.Windows()[0]; w.From <= cell && cell < w.To {
				return stats.Mean(f.Column(market.Close)[w.From:min(w.To, f.Cells())])
			}
			return 0
		}},
		"a label that was not purged": {pipeline.Predictions, "changed", func(f *market.Frame, cell int) float64 {
			if w := p.Windows()[0]; w.From <= cell && cell < w.To {
				return ahead(market.Open, 1)(f, w.From)
			}
			return 0
		}},
	} {
		// The taint enters at the stage's second series, and flows on from there.
		entered := ""
		trace := func(ctx context.Context, f *market.Frame, visit func(pipeline.Step)) error {
			seen := 0
			return p.Trace(ctx, f, 1, func(s pipeline.Step) {
				if s.Stage == c.stage {
					if seen++; seen == 2 {
						entered = s.Name
					}
				}
				if seen >= 2 {
					s.Values = slices.Clone(s.Values)
					for cell := range s.Values {
						s.Values[cell] += c.taint(f, cell)
					}
				}
				visit(s)
			})
		}
		_, leak, err := verdict.Audit(t.Context(), f, trace, verdict.Cuts(p.Windows()), nil)
		if err != nil || leak == nil || leak.Stage != c.stage || leak.Name != entered || leak.Change != c.change || leak.Time > leak.Cut {
			t.Errorf("%s, entering at %s: got %+v, %v", name, entered, leak, err)
		}
	}
}

// refereed runs a program whose weight at each cell is decide's.
func refereed(t *testing.T, f *market.Frame, decide func(view) float64) (*verdict.Referee, error) {
	t.Helper()
	program := &pipeline.Program{TrainedUntil: pipeline.Never, Weights: func(_ context.Context, f *market.Frame) ([]float64, error) {
		return columnOf(f, decide), nil
	}}
	p := planned(t, f, program)
	out, err := p.Run(t.Context(), 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	return verdict.NewReferee(t.Context(), program, p, out.Best)
}

func TestAProgramThatPeeksIsCaught(t *testing.T) {
	trend := func(v view) float64 { return flag(v.close(0) > v.close(-20)) }
	peeksOn := func(every int) func(view) float64 {
		return func(v view) float64 {
			if gain := v.gain(1); v.cell%every == 7 && !math.IsNaN(gain) {
				return math.Copysign(1, gain)
			}
			return trend(v)
		}
	}
	programs := map[string]func(view) float64{
		"one bar":          func(v view) float64 { return flag(v.gain(1) > 0) },
		"in tiny size":     func(v view) float64 { return 1e-12 * flag(v.gain(1) > 0) },
		"dropping its end": func(v view) float64 { return math.Copysign(1, v.gain(1)) + 0*v.gain(1) },
		"one bar in ten":   peeksOn(10),
		"one bar in forty": peeksOn(40),
		"only at crashes":  func(v view) float64 { return 1 - flag(v.gain(1) < -0.025) },
		"the whole mean":   func(v view) float64 { return flag(v.close(0) < stats.Mean(v.f.Column(market.Close))) },
		"the whole spread": func(v view) float64 { return v.gain(-1) / v.sd },
	}
	for seed := range uint64(3) {
		f := generated(t, func(s *synth.Settings) { s.Seed = seed })
		for name, decide := range programs {
			r, err := refereed(t, f, decide)
			if err != nil {
				t.Fatal(err)
			}
			if leak, err := r.Search(t.Context(), 0, nil); leak == nil || err != nil {
				t.Errorf("%s passed on market %d: %v", name, seed, err)
			}
		}
	}
	r, err := refereed(t, generated(t, func(s *synth.Settings) { s.Symbols, s.Ragged = 4, true }), trend)
	if err != nil {
		t.Fatal(err)
	}
	if leak, err := r.Search(t.Context(), 0, nil); leak != nil || err != nil || r.Deaf || len(r.Cuts()) < 50 {
		t.Errorf("an honest program gave %+v, %v after %d cuts", leak, err, len(r.Cuts()))
	}
}

func TestDoubt(t *testing.T) {
	f := generated(t, func(*synth.Settings) {})
	for _, c := range []struct {
		decide    func(view) float64
		statistic result.Number
		want      result.Verdict
	}{
		{func(v view) float64 { return v.gain(-1) }, 3.9, result.Edge},
		{func(v view) float64 { return v.gain(-1) }, 4.1, result.Unconfirmed},
		{func(v view) float64 { return flag(v.at(market.Volume, 0) > v.at(market.Volume, -1)) }, 2, result.Edge},
		{func(v view) float64 { return float64(v.cell % 3) }, 2, result.Untested},
	} {
		r, err := refereed(t, f, c.decide)
		if err != nil {
			t.Fatal(err)
		}
		j := &result.Judgement{Verdict: result.Edge, Statistic: c.statistic}
		if r.Doubt(j, 252); j.Verdict != c.want {
			t.Errorf("got %s, want %s", j.Verdict, c.want)
		}
	}
	if got := verdict.Ceiling(generated(t, func(s *synth.Settings) { s.Symbols = 4 }), 4*252); got != 8 {
		t.Errorf("16 times the bets give a ceiling of %v, want 8", got)
	}
}
