package assay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/study"
)

// A job is a study with its bars, and with what the ledger knows of them.
type job struct {
	Options
	study   study.Study
	data    *prepare.Data
	factors []measure.Series
	ledger  *ledger.Ledger // nil if there is none
	market  *ledger.Market
}

// notBars is the error for input that could not be read as bars.
type notBars struct{ error }

func (e notBars) Unwrap() error { return e.error }

// newJob checks a study and its folder of results. It reads no data.
func newJob(s study.Study, o Options) (*job, error) {
	here, err := os.Getwd()
	if err = cmp.Or(err, s.Validate()); err != nil {
		return nil, err
	}
	return &job{Options: o, study: s.Rooted(here)}, checkOut(o.Out)
}

// start checks and reads all that a job needs, so that mistakes show before the work.
func start(ctx context.Context, s study.Study, o Options) (*job, error) {
	j, err := newJob(s, o)
	if err != nil {
		return nil, err
	}
	if o.Frame != nil {
		j.data, err = prepare.Of(ctx, o.Frame, s.Data)
	} else {
		j.data, err = prepare.Bars(ctx, s.Data)
	}
	if err != nil {
		return nil, notBars{err}
	}
	o.progress("Preparing", 0, 0)
	j.factors, err = readFactors(ctx, o.Factors)
	return j, err
}

// withLedger does the job's work with the ledger open, if it has one.
func withLedger[T any](ctx context.Context, s study.Study, o Options, work func(*job, context.Context) (T, error)) (found T, err error) {
	j, err := start(ctx, s, o)
	if err != nil {
		return found, err
	}
	if o.NoLedger {
		return work(j, ctx)
	}
	if err := j.open(ctx); err != nil {
		return found, err
	}
	defer j.close(&err)
	// Another process may lock or spend these dates meanwhile; then the work is stale.
	for range 3 {
		if j.market, err = j.ledger.Identify(ctx, j.data.Whole); err != nil {
			break
		}
		if found, err = work(j, ctx); !errors.Is(err, ledger.ErrChanged) {
			break
		}
	}
	return found, err
}

// open opens the job's ledger, if it is to have one.
func (j *job) open(ctx context.Context) (err error) {
	if !j.NoLedger {
		j.ledger, err = openLedger(ctx, j.Home)
	}
	return err
}

// close undoes open, and adds any failure to *err.
func (j *job) close(err *error) {
	if j.ledger != nil {
		*err = errors.Join(*err, j.ledger.Close())
	}
}

func openLedger(ctx context.Context, home string) (l *ledger.Ledger, err error) {
	if home == "" {
		if home, err = ledger.Home(); err != nil {
			return nil, err
		}
	}
	return ledger.Open(ctx, home)
}

// beforeHoldout returns the bars that are not locked, which may be none.
func (j *job) beforeHoldout(ctx context.Context) (_ *market.Frame, cut ledger.Cut, err error) {
	if j.ledger != nil {
		if cut, err = j.market.Cut(ctx, j.study.Split.Holdout); err != nil {
			return nil, cut, err
		}
	}
	if cut.Locked {
		return j.data.Before(cut.At), cut, nil
	}
	return j.data.Frame, cut, nil
}

// unlocked lays the study out on the bars before the holdout. The rest are
// dropped before anything is computed.
func (j *job) unlocked(ctx context.Context) (*pipeline.Plan, ledger.Cut, error) {
	return j.unlockedBy(ctx, j.plan)
}

func (j *job) unlockedBy(ctx context.Context, plan func(context.Context, *market.Frame) (*pipeline.Plan, error)) (*pipeline.Plan, ledger.Cut, error) {
	f, cut, err := j.beforeHoldout(ctx)
	if err != nil {
		return nil, cut, err
	}
	locked := len(j.data.Frame.Times) - len(f.Times)
	if len(f.Times) == 0 {
		return nil, cut, fmt.Errorf("all %d bars lie in the holdout of %s, locked from %s; give earlier bars, or open it with `assay holdout`",
			locked, cut.Symbol, j.data.Whole.Stamp.Format(cut.At))
	}
	p, err := plan(ctx, f)
	if short, ok := errors.AsType[*pipeline.TooFewBars](err); ok && locked > 0 {
		err = fmt.Errorf("%w. Another %d bars, from %s, are locked as the holdout: a file needs about %.0f in all",
			err, locked, j.data.Whole.Stamp.Format(cut.At), math.Ceil(float64(short.Need())/(1-j.study.Split.Holdout)))
	}
	if errors.Is(err, pipeline.ErrNoText) && j.data.Frame.Text != nil {
		err = fmt.Errorf("%w: it all lies in those that are locked as the holdout. To study it, which spends the holdout for good, add --set split.holdout=0 %s",
			err, pipeline.KeysForText(j.data.Frame))
	}
	return p, cut, err
}

// plan lays the study out on f, unless its columns give the future away.
func (j *job) plan(ctx context.Context, f *market.Frame) (*pipeline.Plan, error) {
	p, err := j.layOut(ctx, f)
	if err != nil {
		return nil, err
	}
	return p, j.refuseLeaks(ctx, p)
}
