package assay

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/live"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/study"
)

// Paper says how a paper account is to trade.
type Paper struct {
	Name    string
	Source  string       // a service to fetch new bars from; empty for the study's files
	Alpaca  bool         // copy the positions at Alpaca's paper service
	Capital float64      // the money to use there; 0 for all that it has
	Limits  watch.Limits // each that is 0 is derived from the backtest
	Env     live.Env     // its Home and Threads are those of the Options
}

func (o Options) env(e live.Env) live.Env {
	e.Home, e.Threads = o.Home, o.Threads
	return e
}

// StartPaper opens a paper account, which decides first on the last finished
// bar, and returns its status. The checklist comes from the ledger; a study that
// the ledger has not judged is run first. Package live steps the account.
func StartPaper(ctx context.Context, s study.Study, p Paper, o Options) (*result.Paper, error) {
	p.Env = o.env(p.Env)
	if err := cmp.Or(live.Vacant(ctx, p.Env, p.Name), p.prepare(ctx, s)); err != nil {
		return nil, err
	}
	return withLedger(ctx, s, o, func(j *job, ctx context.Context) (status *result.Paper, err error) {
		f, warnings, err := j.finishedBars(p.Env.Now())
		if err != nil {
			return nil, err
		}
		opening, err := j.opening(ctx, f, true)
		if err != nil {
			return nil, err
		}
		opening.Source, opening.Capital, opening.Limits = p.Source, p.Capital, p.limitsOr(opening.Limits)
		a, err := live.Start(ctx, p.Env, p.Name, opening)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, a.Close()) }()
		if status, err = a.Status(context.WithoutCancel(ctx)); err == nil { // it is open now, so say so
			status.Warnings = append(status.Warnings, warnings...)
		}
		return status, err
	})
}

func (p *Paper) limitsOr(d watch.Limits) watch.Limits {
	l := p.Limits
	return watch.Limits{
		Drawdown: cmp.Or(l.Drawdown, d.Drawdown), ICYears: cmp.Or(l.ICYears, d.ICYears),
		SlippageBps: cmp.Or(l.SlippageBps, d.SlippageBps), Stale: cmp.Or(l.Stale, d.Stale),
	}
}

// prepare finds the mistakes that need no work to find, and asks the broker for its capital.
func (p *Paper) prepare(ctx context.Context, s study.Study) error {
	if err := p.limitsOr(watch.Baseline{}.Limits()).Validate(); err != nil {
		return err
	}
	if p.Source != "" {
		if err := p.Env.CheckSource(p.Source, s.Data); err != nil {
			return err
		}
	}
	if !p.Alpaca && p.Capital != 0 {
		return setting.Errorf("--capital", "the simulated broker counts in shares of the account; the flag is for --broker alpaca")
	} else if !p.Alpaca {
		return nil
	}
	broker, err := p.Env.Alpaca()
	if err != nil {
		return err
	}
	equity, err := broker.Equity(ctx)
	if err != nil {
		return err
	}
	p.Capital = cmp.Or(p.Capital, equity)
	return setting.Between("--capital", p.Capital, 1, equity)
}

// opening returns the terms of an account on f. If it is to be watched, they
// include what the backtest promised, and so the study counts as a try.
func (j *job) opening(ctx context.Context, f *market.Frame, watched bool) (o live.Opening, err error) {
	if j.Program != nil {
		return o, errors.New("a paper account trades a study's own model, not an outside program")
	}
	p, err := j.plan(ctx, live.Sorted(f))
	if err != nil {
		return o, err
	}
	o.Study, o.Verdict, o.Bars, o.Refits, o.Limits = j.study.TOML(), result.Untested, f, p.Refits(), o.Baseline.Limits()
	o.Columns = slices.DeleteFunc(slices.Concat(market.Standard(), market.Descriptive()), func(name string) bool { return f.Column(name) == nil })
	if o.Columns = slices.Compact(slices.Sorted(slices.Values(append(o.Columns, p.Columns()...)))); !watched {
		return o, nil
	}
	return o, j.promise(ctx, &o)
}

// promise fills in what the ledger and the backtest say of the study. Neither uses a locked date.
func (j *job) promise(ctx context.Context, o *live.Opening) error {
	run, later, err := j.recorded(ctx)
	if err == nil && run == nil {
		run, err = new(*j).run(ctx)
	}
	if err != nil {
		return err
	}
	p, cut, err := j.unlocked(ctx)
	if err != nil {
		return err
	}
	if cut.Locked {
		o.Locked = &cut.At
	}
	out, err := j.fit(ctx, p.WithoutBaselines())
	if err != nil {
		return err
	}
	subject := out.Strategies[0]
	t := watch.Backtest{Returns: subject.Returns, Times: p.Frame.Times, PerYear: p.Calendar.BarsPerYear, Horizon: out.Horizon, CostBps: j.study.Trade.CostBps}
	if subject.Turnover > 0 {
		t.CostBps = 1e4 * subject.Costs / subject.Turnover
	}
	t.ICs, t.Meter = measure.ICs(p.Frame, subject.Score, subject.Outcome)
	if o.Baseline, err = watch.NewBaseline(t); err != nil {
		return err
	}
	excess := subject.Terms().CashReturns(p.Frame, p.Tested.From, p.Tested.To)
	for i, cash := range excess {
		excess[i] = subject.Returns[i] - cash
	}
	o.Limits, o.Verdict, o.Sharpe = o.Baseline.Limits(), run.Verdict, result.Number(stats.Sharpe(excess, t.PerYear))
	o.Checklist = []result.Check{beats(run, pipeline.Ridge, "ridge"), beats(run, "gbm", "trees"), verdictCheck(run, later), j.holdoutCheck(ctx, cut)}
	return ctx.Err()
}
