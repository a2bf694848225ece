package assay

import (
	"context"
	"errors"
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
	return backtest(ctx, s, name, positions, o, load.Weights, pipeline.PriceWeights)
}

// BacktestScores is [Backtest] for an outside model's scores. It builds the study's
// portfolio from them, and measures them against returns over its label's horizon.
func BacktestScores(ctx context.Context, s study.Study, name string, scores io.Reader, o Options) (*result.Result, error) {
	return backtest(ctx, s, name, scores, o, load.Scores, pipeline.PriceScores)
}

func backtest(ctx context.Context, s study.Study, name string, table io.Reader, o Options,
	read func(context.Context, string, io.Reader, *market.Frame) ([]float64, []string, error),
	price func(*market.Frame, []float64, study.Study, split.Range) (*pipeline.Outcome, error),
) (*result.Result, error) {
	j, err := start(ctx, s, o)
	if err != nil {
		return nil, err
	}
	f, copied := pipeline.Tradable(j.data.Frame)
	values, warnings, err := read(ctx, name, table, f)
	if err != nil {
		return nil, err
	}
	tested := split.Range{From: firstBar(f, values), To: len(f.Times)}
	if tested.From >= tested.To-1 {
		return nil, errors.New(name + ": nothing is decided before the last bar, so nothing could be traded")
	}
	out, err := price(f, values, s, tested)
	if err != nil {
		return nil, err
	}
	calendar := f.Calendar()
	r := j.blank("backtest", f, calendar, tested)
	r.Warnings = append(r.Warnings, slices.Concat(copied, warnings, check.Warnings(f, nil))...)
	y := measure.Yardstick{PerYear: calendar.BarsPerYear, Years: r.Data.ScoredYears, Trials: 1 + s.Verdict.Declared}
	if err := y.Outcome(r, f, tested, out, j.factors, o.Threads); err != nil {
		return nil, err
	}
	r.Repeat = j.repeat(r.Command, "--"+r.Strategies[0].Name, absolute(name)) // the subject is named after its flag
	return r, o.write(r, f, out)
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
