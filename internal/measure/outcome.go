package measure

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/trade"
)

// Outcome fills in r from what was traded on the tested bars of f. The first
// strategy is the subject, and the last is buying and holding.
func (y Yardstick) Outcome(r *result.Result, f *market.Frame, tested split.Range, out *pipeline.Outcome, factors []Series, pool *parallel.Pool) (err error) {
	subject, held := out.Strategies[0], out.Strategies[len(out.Strategies)-1]
	y.Horizon, y.Cash = out.Horizon, subject.Terms().CashReturns(f, tested.From, tested.To)
	var trials [][]float64
	for _, t := range out.Trials {
		trials = append(trials, y.excess(t.Returns))
	}
	r.PBO, r.Diagnostics = PBO(trials, pool.Threads()), y.Diagnostics(subject.Returns, trials)
	r.Strategies = make([]result.Strategy, len(out.Strategies))
	pool.Do(
		func() {
			if subject.Outcome != nil {
				r.Diagnostics.Forecast = withSample(y.Forecast(f, subject.Score, subject.Outcome), out.Model)
			}
		},
		func() { r.Panel = y.panel(f, subject) },
		func() { r.Windows, r.Paths = windows(f, tested, out), y.paths(f, out) },
		func() {
			if len(out.Trials) > 1 {
				r.BestTrial, r.Search = new(y.scored(f, out.Best)), y.trials(out.Trials)
			}
		},
		func() { r.Diagnostics.Costs = y.costLevels(f, tested, out, pool) },
		func() {
			pool.Each(len(out.Strategies), func(i int) {
				t := out.Strategies[i]
				if r.Strategies[i] = y.scored(f, t); i > 0 && t.Name == pipeline.Ridge {
					r.Margin = new(y.Margin(subject.Returns, t.Returns))
				}
			})
		},
	)
	for _, t := range out.Strategies[1:] {
		if t.Name == pipeline.WithoutText {
			y.text(r, f, tested, out, t)
		}
	}
	r.Warnings = slices.Concat(r.Warnings, subject.Warnings, y.doubts(subject.Run, held.Returns))
	r.Diagnostics.BreakEvenBPS = BreakEven(subject.Run)
	y.trading(r, f, tested, out)
	// A market that never moves explains nothing, which is no reason to fail.
	r.Diagnostics.Market, _ = y.Exposure(y.excess(subject.Returns), Series{Name: "market", Returns: y.excess(held.Returns)})
	r.Warnings = append(r.Warnings, tilt(f, subject.Run, r.Diagnostics.Market)...)
	r.Diagnostics.Factors, err = y.Factors(Series{Times: f.Times[tested.From+1 : tested.To], Returns: subject.Returns}, factors)
	return err
}

func (y Yardstick) scored(f *market.Frame, t pipeline.Traded) result.Strategy {
	s := y.Traded(t.Name, f, t.Run)
	if t.Outcome != nil {
		ics, _ := ICs(f, t.Score, t.Outcome)
		s.IC = result.Number(stats.Mean(ics))
	}
	return s
}

func withSample(f *result.Forecast, m *pipeline.SavedModel) *result.Forecast {
	if m != nil {
		f.Params, f.Rows = m.Model.Params()+m.Text.Params(), m.Rows
		f.ByLabel, f.ByWindow = m.Rows/m.Horizon, m.Rows/max(m.Window, m.Horizon)
	}
	return f
}

func (y Yardstick) trials(trials []pipeline.Trial) (list []result.Trial) {
	for _, t := range trials {
		sharpe := stats.Sharpe(y.excess(t.Returns), y.PerYear)
		list = append(list, result.Trial{
			Name: t.Name, InSampleSharpe: result.Number(t.InSample), Sharpe: result.Number(sharpe),
			Tax: result.Number(t.InSample - sharpe), TimingRatio: result.Number(t.TimingRatio),
		})
	}
	return list
}

// windows credits each window with the bars that follow its decisions.
func windows(f *market.Frame, tested split.Range, out *pipeline.Outcome) (list []result.Window) {
	for _, w := range out.Windows {
		first, last := max(w.Test.From, tested.From), min(w.Test.To, tested.To-1)
		if first >= last {
			continue
		}
		window := result.Window{From: f.When(first + 1), To: f.When(last), Trial: w.Trial}
		if w.Train.To > w.Train.From {
			window.TrainFrom, window.TrainTo = f.When(w.Train.From), f.When(w.Train.To-1)
		}
		for _, t := range out.Strategies {
			window.Returns = append(window.Returns, result.Number(stats.TotalReturn(t.Returns[first-tested.From:last-tested.From])))
		}
		list = append(list, window)
	}
	return list
}

func (y Yardstick) paths(f *market.Frame, out *pipeline.Outcome) *result.Paths {
	if out.Paths == nil {
		return nil
	}
	paths := &result.Paths{Splits: out.Splits}
	for _, path := range out.Paths {
		paths.Sharpes = append(paths.Sharpes, result.Number(stats.Sharpe(path.Returns, y.PerYear)))
		paths.TimingRatios = append(paths.TimingRatios, result.Number(path.TimingRatio(f, y.PerYear)))
	}
	return paths
}

// tilt explains a panel's profit that the timing test will not credit.
func tilt(f *market.Frame, run *trade.Run, against *result.Exposure) []string {
	const timedShare = 0.25
	earned := stats.Mean(run.Returns)
	if len(f.Symbols) < 2 || against == nil || !(earned > 0) || stats.Mean(run.Timing(f)) > timedShare*earned {
		return nil
	}
	return []string{fmt.Sprintf("Most of the return came from a static tilt: the positions held on average, not changes in them. "+
		"The timing test gives that no credit, since survivors make tilts look good. Alpha over holding all symbols was %+.1f%% a year (t = %.1f).",
		100*against.Alpha, against.AlphaT)}
}
