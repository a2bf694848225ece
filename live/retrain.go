package live

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/trade"
)

// History returns every bar that the account has seen, for a refit to be judged on.
func (a *Account) History(ctx context.Context) (f *market.Frame, err error) {
	if a.Terms.Replay != "" {
		return nil, errReplay
	}
	err = a.view(ctx, func(b *book) error {
		if f = b.history; b.Trader.Ruined {
			return database.Refuse(errors.New("the account has lost everything, so there is nothing to trade with; start another"))
		}
		return nil
	})
	return f, err
}

// Switch fits the study afresh, up to the last bar, and says what trading that
// model would cost. run has judged the study on the history from the time since,
// with the given calendar. Only if it found an edge does the model take over,
// from the next bar, and lift any halt. The limits stay as they were fixed.
func (a *Account) Switch(ctx context.Context, run *result.Result, since market.Time, judged pipeline.Refits) (*result.Retraining, error) {
	r := &result.Retraining{Account: a.Name, Run: run, Replaced: run.Verdict == result.Edge}
	step, err := a.update(ctx, func(b *book) error {
		refits := b.recent(b.history.BarFrom(since), judged)
		m, err := refits.Fit(ctx, b.Study, b.history, b.env.Threads)
		if err == nil {
			err = b.price(m, r)
		}
		if err != nil {
			return database.Refuse(err)
		}
		if !r.Replaced {
			return b.note(b.last(), "A refit earned the verdict %s, so nothing changed.", run.Verdict)
		}
		if b.Refits, r.Lifted = refits, b.Halt != nil; r.Lifted {
			if err := errors.Join(b.flatten(b.last()), b.note(b.last(), "A refit cleared the verdict, which lifted the halt.")); err != nil {
				return err
			}
			b.Halt, b.Unjudged, b.Watch = nil, nil, watch.New(b.Watch.Baseline, b.Watch.Limits, b.Trader.Equity)
		}
		return b.install(m.Judged(run.Judgement), b.last())
	})
	if err != nil {
		return nil, err
	}
	r.Halt = step.Halt
	return r, nil
}

// recent returns the calendar of a study that starts at a bar and is refitted
// on the last one. Scheduled refits keep their dates.
func (b *book) recent(start int, judged pipeline.Refits) pipeline.Refits {
	r := pipeline.Refits{Every: b.Refits.Every, Earliest: start + judged.WarmUp, WarmUp: b.Refits.WarmUp}
	for _, bar := range judged.Bars {
		r.Bars = append(r.Bars, start+bar)
	}
	if r.Bars = slices.Compact(append(r.Bars, b.last())); r.Every > 0 {
		r.Next = b.nextRefit()
	}
	return r
}

// price finds what a model would trade if it were to decide on the last bar.
func (b *book) price(m *pipeline.SavedModel, r *result.Retraining) error {
	scorer, err := m.Scorer()
	if err != nil {
		return err
	}
	scores, err := scorer.Score(b.history, split.Range{From: b.last(), To: b.last() + 1})
	if err != nil {
		return err
	}
	trial := *b.Trader
	trial.Positions, trial.Bar, trial.Memory.Started = slices.Clone(trial.Positions), b.last(), false
	quotes := trade.Quotes(scores.Frame, scores.Signals, b.last())
	for i := range quotes { // the bar has been traded: only its close is left
		quotes[i].Open, quotes[i].High, quotes[i].Low = math.NaN(), math.NaN(), math.NaN()
	}
	trial.Step(lastTime(b.history), quotes, scores.Policy)
	r.Turnover, r.Cost = 0, 0
	for s, held := range b.targets() {
		traded := math.Abs(trial.Positions[s].Target - held)
		r.Turnover, r.Cost = r.Turnover+result.Number(traded), r.Cost+result.Number(traded*trial.Positions[s].Cost)
	}
	return nil
}
