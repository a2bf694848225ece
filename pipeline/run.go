package pipeline

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/stats"
)

// Run runs the subject and its baselines on the real market. progress, if not
// nil, is told about what share of the fitting is done.
func (p *Plan) Run(ctx context.Context, threads int, progress func(done, of int)) (*Outcome, error) {
	ctx = gauge.Count(ctx, p.fitWork(), progress)
	on, out := p.stage(p.Frame, threads), &Outcome{Statistic: math.Inf(-1), Strategies: make([]Traded, 1+len(p.baselines))}
	on.ready = p.ready
	// The costliest go first: the subject, and then the trees.
	order := make([]int, len(p.baselines))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p.baselines[b].fitWork(), p.baselines[a].fitWork()) })
	atOnce, _ := p.Divide(threads)
	next := on.sharedBy(atOnce, p.subject)
	err := on.pool.For(ctx, atOnce, len(out.Strategies), func(i int) error {
		if i == 0 {
			return p.runSubject(ctx, next(), out)
		}
		baseline := p.baselines[order[i-1]]
		picks, err := p.walk(ctx, next(), baseline, nil)
		if err == nil {
			out.Strategies[1+order[i-1]] = picks.traded(baseline.name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// sharedBy returns a supply of stages for contenders that run so many at once.
// Each starts from the features and labels of first, which most of them have in common.
func (s *stage) sharedBy(atOnce int, first contender) func() *stage {
	if atOnce == 1 {
		return func() *stage { return s }
	}
	if l, ok := first.trials[0].source.(*learned); ok {
		s.labelled(l)
	}
	s.threads = 1
	return func() *stage { return new(*s) }
}

// runSubject fills in all of the outcome but the baselines.
func (p *Plan) runSubject(ctx context.Context, on *stage, out *Outcome) error {
	compared := math.Inf(-1)
	picks, err := p.walk(ctx, on, p.subject, func(t *trial, fc *forecast) {
		traded := t.traded(t.name, p.Frame, fc, p.Tested)
		record := Trial{t.name, traded.Returns, p.timingRatio(p.Frame, traded.Run), math.NaN()}
		if len(p.subject.trials) > 1 {
			record.InSample = p.inSample(ctx, on, t, fc)
		}
		if out.Trials = append(out.Trials, record); record.TimingRatio > out.Statistic {
			out.Statistic, out.Best = record.TimingRatio, traded
		}
		compared = max(compared, p.compared(p.Frame, traded.Run))
	})
	if err != nil {
		return err
	}
	out.bias, out.Windows, out.picked = out.Statistic-compared, picks.windows(), picks.list
	if picks.contest {
		out.Strategies[0] = picks.traded(p.subject.name)
	} else {
		out.Strategies[0] = out.Best
		out.Strategies[0].Name = p.subject.name
	}
	last := picks.list[len(picks.list)-1]
	l, ok := last.trial.source.(*learned)
	if !ok {
		return nil
	}
	out.Horizon = l.study.Label.Horizon
	out.Model = l.save(p.Frame, last.trial, last.fit)
	out.Model.Standing = out.Strategies[0].Standing(p.Frame)
	if l.split.Kind == split.CPCV {
		out.Paths, out.Splits, err = p.paths(ctx, on, last.trial, l)
	}
	return err
}

// walk runs each of a contender's trials, shows it to visit, and picks one for each window.
func (p *Plan) walk(ctx context.Context, on *stage, c contender, visit func(*trial, *forecast)) (*picks, error) {
	picked := p.newPicks(on.frame, len(c.trials) > 1)
	for _, t := range c.trials {
		fc, err := on.forecastOf(ctx, t.source)
		if err != nil {
			return nil, err
		}
		if picked.consider(on.pool, t, fc); visit != nil {
			visit(t, fc)
		}
	}
	return picked, ctx.Err()
}

func (t *trial) traded(name string, f *market.Frame, fc *forecast, bars split.Range) Traded {
	return Traded{
		Name: name, Run: t.backtest(f, fc, bars), Score: fc.score, Outcome: fc.outcome,
		policy: t.policy, signals: t.signals(fc), settings: t.study.Trade,
	}
}

// inSample trades each fold's model on the very rows that it learned from.
func (p *Plan) inSample(ctx context.Context, on *stage, t *trial, fc *forecast) float64 {
	l := t.source.(*learned) // only learned trials can be searched
	scored, _, unit := on.labelled(l)
	sharpes, sum := make([]float64, len(fc.fits)), 0.0
	_ = on.each(ctx, len(fc.fits), func(i int) error { // walk reports an interrupt
		k, known := len(fc.fits)-1-i, l.blank(scored, unit)
		l.predict(known, fc.fits[k].model, scored, fc.fits[k].bars)
		sharpes[k] = stats.Sharpe(t.backtest(on.frame, known, fc.fits[k].bars).Returns, p.Calendar.BarsPerYear)
		return nil
	})
	for _, sharpe := range sharpes {
		if !math.IsNaN(sharpe) {
			sum += sharpe
		}
	}
	return sum / float64(len(fc.fits))
}
