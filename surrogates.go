package assay

import (
	"context"

	"github.com/assay/assay/ledger"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/verdict"
)

// An Errand is a surrogate test that is about to begin.
type Errand struct {
	Plan      *pipeline.Plan
	Unit      pipeline.Unit // of every surrogate that the test may ask for
	Test      verdict.Test
	Statistic float64         // on the real market
	Finished  map[int]float64 // the draws that the ledger has, which will not be asked for
}

func (o Options) surrogates(ctx context.Context, e Errand) (draw verdict.Draw, atOnce int) {
	if o.Surrogates != nil {
		return o.Surrogates(e), 1
	}
	return e.Unit.Share(ctx, e.Plan, o.Threads)
}

// test reruns the study on surrogates, but for those that the ledger has from an earlier attempt.
func (j *job) test(ctx context.Context, p *pipeline.Plan, out *pipeline.Outcome, entry ledger.Entry) (_ *result.Judgement, err error) {
	test := verdict.Design(j.study.Verdict.Surrogates, p.Work(), entry.Runs)
	e := Errand{Plan: p, Unit: p.Unit(out, 0, test.Draws), Test: test, Statistic: out.Statistic}
	if j.ledger != nil {
		if e.Finished, err = j.ledger.Draws(ctx, entry); err != nil {
			return nil, err
		}
	}
	fresh, atOnce := j.surrogates(ctx, e)
	draw := func(ctx context.Context, index int) (float64, error) {
		if statistic, ok := e.Finished[index]; ok {
			return statistic, nil
		}
		statistic, err := fresh(ctx, index)
		if err == nil && j.ledger != nil {
			err = j.ledger.SaveDraw(context.WithoutCancel(ctx), entry, index, statistic)
		}
		return statistic, err
	}
	evidence, err := test.Run(ctx, out.Statistic, draw, atOnce, func(done int) { j.progress("Surrogates", done, test.Draws) })
	if err != nil {
		return nil, err
	}
	return verdict.Case{Evidence: evidence, Years: p.Years(), Runs: entry.Runs, Ruined: out.Strategies[0].RuinedAt >= 0}.Judge(), nil
}
