package assay

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// Run trains the study's model walk-forward, trades it after costs beside its
// baselines, and judges whether its edge is real. The run is in the ledger
// before its result is returned; if it is interrupted, running it again goes on
// from the surrogates that were finished.
func Run(ctx context.Context, s study.Study, o Options) (*result.Result, error) {
	return withLedger(ctx, s, o, (*job).run)
}

func (j *job) run(ctx context.Context) (*result.Result, error) {
	p, cut, err := j.unlocked(ctx)
	if err != nil {
		return nil, err
	}
	out, err := j.fit(ctx, p)
	if err != nil {
		return nil, err
	}
	referee, err := j.referee(ctx, p, out)
	if err != nil {
		return nil, err
	}
	try := onDevice(ctx, j.try("run", p, out))
	entry := alone(try)
	if j.ledger != nil {
		if entry, err = j.market.Record(ctx, cut, try); err != nil {
			return nil, err
		}
	}
	r, err := j.findings(ctx, "run", p, out, entry, len(p.Frame.Times))
	if err != nil {
		return nil, err
	}
	j.noteLock(r, p.Frame, cut)
	// Surrogates need the room that the locked bars and the baselines take.
	j.data, j.market, out.Strategies, out.Paths = nil, nil, []pipeline.Traded{out.Strategies[0]}, nil
	if r.Judgement, err = j.judgement(ctx, p, out, entry, referee); err != nil {
		return nil, err
	}
	return r, j.deliver(ctx, entry, r, p.Frame, out, ledger.Summary{Verdict: string(r.Verdict), P: float64(r.PValue), LedgerP: float64(r.LedgerPValue)})
}

func (j *job) fit(ctx context.Context, p *pipeline.Plan) (_ *pipeline.Outcome, err error) {
	if j.Fits != nil {
		if p, err = j.Fits(ctx, p, func(done, of int) { j.progress("Trials on the workers", done, of) }); err != nil {
			return nil, err
		}
	}
	j.progress("Fitting", 0, 0)
	defer j.progress("Measuring", 0, 0)
	return p.Run(ctx, j.Threads, func(done, of int) { j.progress("Fitting", done, of) })
}

// deliver writes a result's files. The ledger gets the result even if they cannot be written.
func (j *job) deliver(ctx context.Context, entry ledger.Entry, r *result.Result, f *market.Frame, out *pipeline.Outcome, s ledger.Summary) error {
	unwritten := j.fill(&r.Out, writersOfRun(r, f, out))
	if unwritten != nil {
		r.Out = ""
	}
	return errors.Join(unwritten, j.finish(ctx, entry, r, s))
}

// finish tells the ledger how the run ended.
func (j *job) finish(ctx context.Context, entry ledger.Entry, r *result.Result, s ledger.Summary) (err error) {
	if j.ledger == nil {
		return nil
	}
	s.Sharpe, s.TimingRatio, s.Folder = float64(r.Strategies[0].Sharpe), float64(r.Strategies[0].TimingRatio), r.Out
	if s.Result, err = json.Marshal(r); err != nil {
		return err
	}
	return j.ledger.Finish(context.WithoutCancel(ctx), entry, s)
}
