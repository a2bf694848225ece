package pipeline

import (
	"math"

	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/trade"
)

// Outcome is what a study did on the real market.
type Outcome struct {
	Horizon int // of the scores, in bars
	// Strategies holds the subject and then its baselines. After a search the
	// subject is nested: each window trades the trial that earlier ones favoured.
	Strategies []Traded
	Best       Traded  // the trial with the highest timing ratio
	Statistic  float64 // that ratio: the figure that surrogates have to match
	Trials     []Trial
	Windows    []Window
	Model      *SavedModel // of the last window; nil for a program
	Paths      []Traded    // for split.kind = "cpcv", the last window's trial on each path
	Splits     int         // the fits that those paths were made of

	picked []pick  // the subject's
	bias   float64 // see [Unit]
}

// Traded is one strategy's record.
type Traded struct {
	Name string
	*trade.Run
	// Score and Outcome have a value for each cell: what the strategy expected,
	// and what followed. They are nil where it expects nothing.
	Score   []float64
	Outcome []float32

	policy   trade.Policy
	signals  trade.Signals
	settings trade.Settings
}

// Trial is one trial's record.
type Trial struct {
	Name        string
	Returns     []float64
	TimingRatio float64
	// InSample is the mean over folds of the Sharpe ratio on the fold's own
	// training bars. It is NaN unless there is a search.
	InSample float64
}

// Window is one test period.
type Window struct {
	Train, Test split.Range
	Trial       string
	Embargo     int // the bars just before Test that split.embargo left out
}

// Replay trades the same signals afresh, from flat, over some of the tested
// bars and only in the symbols that keep accepts. The subject is its one trial.
func (o *Outcome) Replay(f *market.Frame, bars split.Range, keep func(symbol int) bool) *Outcome {
	part := &Outcome{Horizon: o.Horizon, Windows: o.Windows, Model: o.Model, picked: o.picked}
	only := func(values []float64) []float64 {
		kept := market.Missing(f.Cells())
		for s := range f.Symbols {
			if a, b := f.CellFrom(s, bars.From), f.CellFrom(s, bars.To); values != nil && keep(s) {
				copy(kept[a:b], values[a:b])
			}
		}
		return kept
	}
	for _, t := range o.Strategies {
		t.Score, t.signals.Score = only(t.Score), only(t.signals.Score)
		t.Run = trade.Backtest(f, t.policy, t.signals, t.settings, bars.From, bars.To)
		part.Strategies = append(part.Strategies, t)
	}
	part.Best = part.Strategies[0]
	part.Statistic = part.Best.TimingRatio(f, f.Calendar().BarsPerYear)
	part.Trials = []Trial{{Returns: part.Best.Returns, TimingRatio: part.Statistic, InSample: math.NaN()}}
	return part
}

// Terms returns the costs and rates under which the strategy traded.
func (t Traded) Terms() trade.Costs { return t.settings.Costs }
