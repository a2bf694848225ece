package assay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/live"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// Replay says what to replay.
type Replay struct {
	Bars int // how many of the last bars; 0 for all that are tested
	// Keep names an account to keep the replay in, from which one that is
	// interrupted goes on. Its status shows performance, so the study counts as a try.
	Keep string
	// Locked takes in the holdout's dates too, which spends them.
	Locked bool
}

// ReplayPaper feeds history to a paper account one bar at a time, or several if there are
// very many cells, and compares its orders and returns with the backtest's.
func ReplayPaper(ctx context.Context, s study.Study, how Replay, o Options) (*result.Replay, error) {
	if err := setting.Between("--bars", how.Bars, 0, 1<<30); err != nil {
		return nil, err
	}
	return withLedger(ctx, s, o, func(j *job, ctx context.Context) (r *result.Replay, err error) {
		f, locked, err := j.replayed(ctx, how.Locked)
		if err != nil {
			return nil, err
		}
		p, err := j.plan(ctx, f)
		if err != nil {
			return nil, err
		}
		out, err := j.fit(ctx, p.WithoutBaselines())
		if err != nil {
			return nil, err
		}
		bars := p.Tested
		if how.Bars > 0 && how.Bars < bars.To-bars.From {
			bars.From = bars.To - how.Bars
			out = out.Replay(p.Frame, bars, func(int) bool { return true })
		}
		if how.Locked && j.ledger != nil {
			if err := j.market.Spend(ctx, "a paper replay took in its dates"); err != nil {
				return nil, err
			}
		}
		env := o.env(live.Env{})
		if how.Keep == "" {
			if env.Home, err = os.MkdirTemp("", "assay-replay-"); err != nil {
				return nil, err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(env.Home)) }()
		}
		a, err := j.replayAccount(ctx, env, how.Keep, f, bars)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, a.Close()) }()
		if r, err = a.Replay(ctx, f, out.Strategies[0].Run, func(done, of int) { j.progress("Replaying", done, of) }); err != nil {
			return nil, err
		}
		r.LockedFrom, r.Warnings = locked, append(r.Warnings, slices.Concat(j.data.Warnings, p.Warnings)...)
		return r, nil
	})
}

// replayed returns the bars to replay and, if that leaves any out, the first locked time.
func (j *job) replayed(ctx context.Context, withLocked bool) (f *market.Frame, locked string, err error) {
	if withLocked {
		return live.Sorted(j.data.Frame), "", nil
	}
	_, cut, err := j.unlockedBy(ctx, func(ctx context.Context, before *market.Frame) (*pipeline.Plan, error) {
		f = live.Sorted(before)
		return j.layOut(ctx, f)
	})
	if err == nil && len(f.Times) < len(j.data.Frame.Times) {
		locked = j.data.Whole.Stamp.Format(cut.At)
	}
	return f, locked, err
}

// replayAccount opens the replay's account, or starts it on the first of its bars.
func (j *job) replayAccount(ctx context.Context, env live.Env, keep string, f *market.Frame, bars split.Range) (*live.Account, error) {
	name, id := cmp.Or(keep, "replay"), hash(j.identity(), f.Hash(), bars)
	a, err := live.Open(ctx, env, name)
	switch {
	case err == nil && a.Terms.Replay != id:
		return nil, errors.Join(fmt.Errorf("paper account %s does not hold this replay; choose another name", name), a.Close())
	case !errors.Is(err, live.ErrNoAccount):
		return a, err
	}
	opening, err := j.opening(ctx, f, keep != "")
	if err != nil {
		return nil, err
	}
	opening.Replay, opening.Locked, opening.Bars = id, nil, f.Head(bars.From+1)
	return live.Start(ctx, env, name, opening)
}
