package assay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// Backtest prices target weights, a table of time, symbol and weight, beside
// buying and holding. Each time is the bar at whose close the weight was decided.
// Only the study's data and trade settings apply. It gives no verdict, since it
// cannot know how the weights were found, and the ledger does not count it. It stops
// before any dates that are locked, unless a holdout of 0 spends them.
func Backtest(ctx context.Context, s study.Study, name string, positions io.Reader, o Options) (*result.Result, error) {
	return withLedger(ctx, s, o, func(j *job, ctx context.Context) (*result.Result, error) {
		return j.backtest(ctx, name, positions, load.Weights, pipeline.PriceWeights)
	})
}

// BacktestScores is [Backtest] for an outside model's scores. It builds the study's
// portfolio from them, and measures them against returns over its label's horizon.
func BacktestScores(ctx context.Context, s study.Study, name string, scores io.Reader, o Options) (*result.Result, error) {
	return withLedger(ctx, s, o, func(j *job, ctx context.Context) (*result.Result, error) {
		return j.backtest(ctx, name, scores, load.Scores, pipeline.PriceScores)
	})
}

func (j *job) backtest(ctx context.Context, name string, table io.Reader,
	read func(context.Context, string, io.Reader, *market.Frame) ([]float64, []string, error),
	price func(*market.Frame, []float64, study.Study, split.Range) (*pipeline.Outcome, error),
) (*result.Result, error) {
	f, copied := pipeline.Tradable(j.data.Frame)
	values, warnings, err := read(ctx, name, table, f)
	if err != nil {
		return nil, err
	}
	tested := split.Range{From: firstBar(f, values), To: len(f.Times)}
	if tested.From >= tested.To-1 {
		return nil, errors.New(name + ": nothing is decided before the last bar, so nothing could be traded")
	}
	cut, err := j.standingCut(ctx)
	if err != nil {
		return nil, err
	}
	spends := cut.Locked && j.study.Split.Holdout == 0
	if cut.Locked && !spends {
		if tested.To = j.data.BarsBefore(cut.At); tested.From >= tested.To-1 {
			return nil, gate.Errorf("%s trades only in the holdout of %s, locked from %s; open it first with `assay holdout`, or give it up with --set split.holdout=0",
				name, cut.Symbol, j.data.Whole.Stamp.Format(cut.At))
		}
		f, values = f.Head(tested.To), valuesBefore(f, values, tested.To)
	}
	out, err := price(f, values, j.study, tested)
	if err == nil && spends {
		err = j.market.Spend(ctx, "a backtest priced its dates")
	}
	if err != nil {
		return nil, err
	}
	calendar := f.Calendar()
	r := j.blank("backtest", f, calendar, tested)
	if cut.Locked {
		j.noteLock(r, f, cut)
	}
	if r.Data.LockedBars > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The bars from %s are the holdout, and were not priced. With --set split.holdout=0 they are, which spends it.", r.Data.LockedFrom))
	}
	r.Warnings = append(r.Warnings, slices.Concat(copied, warnings, check.Warnings(f, nil))...)
	y := measure.Yardstick{PerYear: calendar.BarsPerYear, Years: r.Data.ScoredYears, Trials: 1 + j.study.Verdict.Declared}
	if err := y.Outcome(r, f, tested, out, j.factors, parallel.NewPool(j.Threads)); err != nil {
		return nil, err
	}
	r.Repeat = j.repeat(r.Command, "--"+r.Strategies[0].Name, j.fromOut(name)) // the subject is named after its flag
	return r, j.fill(&r.Out, writersOfRun(r, f, out))
}

// standingCut returns the earliest lock that a study has put on any of the job's
// bars. A backtest is no try, so it locks nothing itself.
func (j *job) standingCut(ctx context.Context) (cut ledger.Cut, err error) {
	if j.ledger == nil {
		return cut, nil
	}
	locks, err := j.ledger.Locks(ctx, j.market)
	for _, lock := range locks {
		if lock.Spent == nil && j.data.BarsBefore(lock.Cut) < len(j.data.Frame.Times) && (!cut.Locked || lock.Cut < cut.At) {
			cut = ledger.Cut{Locked: true, At: lock.Cut, Symbol: lock.Symbol}
		}
	}
	return cut, err
}

// valuesBefore returns the values of the cells of f that lie before a bar.
func valuesBefore(f *market.Frame, values []float64, bar int) (kept []float64) {
	for cell, v := range values {
		if int(f.Bars[cell]) < bar {
			kept = append(kept, v)
		}
	}
	return kept
}

// firstBar returns the first bar on which any cell has a value.
func firstBar(f *market.Frame, values []float64) int {
	first := len(f.Times)
	for cell, v := range values {
		if !math.IsNaN(v) {
			first = min(first, int(f.Bars[cell]))
		}
	}
	return first
}
