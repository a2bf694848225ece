package assay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/assay/assay/internal/measure"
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
// cannot know how the weights were found, and the ledger does not count it.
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
	out, err := price(f, values, j.study, tested)
	if err != nil {
		return nil, err
	}
	seen, err := j.lockedDatesSeen(ctx, f)
	if err != nil {
		return nil, err
	}
	calendar := f.Calendar()
	r := j.blank("backtest", f, calendar, tested)
	r.Warnings = append(r.Warnings, slices.Concat(seen, copied, warnings, check.Warnings(f, nil))...)
	y := measure.Yardstick{PerYear: calendar.BarsPerYear, Years: r.Data.ScoredYears, Trials: 1 + j.study.Verdict.Declared}
	if err := y.Outcome(r, f, tested, out, j.factors, j.Threads); err != nil {
		return nil, err
	}
	r.Repeat = j.repeat(r.Command, "--"+r.Strategies[0].Name, absolute(name)) // the subject is named after its flag
	return r, j.write(r, f, out)
}

// lockedDatesSeen warns if f reaches into a holdout. The weights are somebody
// else's, so pricing them spends nothing, but whoever reads the result has looked.
func (j *job) lockedDatesSeen(ctx context.Context, f *market.Frame) ([]string, error) {
	if j.ledger == nil {
		return nil, nil
	}
	locks, err := j.ledger.Locks(ctx, j.market)
	for _, lock := range locks {
		if lock.Spent == nil && lock.Cut <= f.Times[len(f.Times)-1] {
			return []string{fmt.Sprintf("These figures take in the holdout of %s, locked from %s. What you learn from those dates "+
				"weakens `assay holdout`; data.to keeps a backtest off them.", lock.Symbol, lock.Stamp.Format(lock.Cut))}, nil
		}
	}
	return nil, err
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
