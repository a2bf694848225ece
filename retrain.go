package assay

import (
	"context"
	"errors"

	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/live"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
)

// Retrain says what to refit on.
type Retrain struct {
	From string // the first date; empty for enough bars to test five years (intraday: five quarters)
	// Locked allows recent bars that lie in the holdout, which spends it.
	Locked bool
}

// RetrainPaper runs an account's study on its recent bars, as one more try in
// the ledger. Only if that finds an edge does the new model take over, and lift any halt.
func RetrainPaper(ctx context.Context, name string, how Retrain, o Options) (r *result.Retraining, err error) {
	a, err := live.Open(ctx, o.env(live.Env{}), name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	if o.Frame, err = a.History(ctx); err != nil {
		return nil, err
	}
	s := a.Study
	s.Data = prepare.Settings{} // the history is resampled and joined already
	if s.Data.From = how.From; how.From == "" {
		p, err := pipeline.New(s, o.Frame, nil)
		if err != nil {
			return nil, err
		}
		recent := p.Tested.From + 5*split.Defaults().On(p.Calendar).Test
		s.Data.From = market.Dates.Format(o.Frame.Times[max(len(o.Frame.Times)-recent, 0)])
	}
	return withLedger(ctx, s, o, func(j *job, ctx context.Context) (*result.Retraining, error) {
		if err := j.unlockRecent(ctx, a.Study.Data, how.Locked); err != nil {
			return nil, err
		}
		p, err := j.layOut(ctx, j.data.Frame)
		if err != nil {
			return nil, err
		}
		run, err := new(*j).run(ctx)
		if err != nil {
			return nil, err
		}
		return a.Switch(ctx, run, p.Frame.Times[0], p.Refits())
	})
}

// unlockRecent lets the job, whose bars were made by the given settings, score up to its last bar.
func (j *job) unlockRecent(ctx context.Context, made prepare.Settings, spend bool) error {
	if j.ledger == nil {
		return nil
	}
	if j.study.Data.Resample = made.Resample; made.Resample != "" { // the ledger knows them by their source
		source, err := prepare.Survey(ctx, made)
		if err != nil {
			return err
		}
		if j.market, err = j.ledger.Identify(ctx, source.Whole); err != nil {
			return err
		}
	}
	cut, err := j.market.Cut(ctx, j.study.Split.Holdout)
	if err == nil && cut.Locked && !spend {
		return gate.Errorf("the recent bars, from %s, are the holdout, and a refit is judged on them; open it first with `assay holdout`, or give it up with --spend-holdout",
			j.data.Whole.Stamp.Format(cut.At))
	}
	j.study.Split.Holdout = 0
	return err
}
