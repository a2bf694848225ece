package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/result"
)

// histogram is the real statistic among the surrogates'.
type histogram struct {
	Bricks []box
	Piled  bool    // there are too many to draw a brick for each
	Real   float64 // where the real statistic lies
	Ticks  []tick
	Range  string // of the surrogates
}

func surrogateHistogram(j *result.Judgement) *histogram {
	if j == nil || !j.Statistic.Defined() || !spanOf(j.Null...).low.Defined() {
		return nil
	}
	const fewestLevels, mostLevels = 8, 45
	null := spanOf(j.Null...)
	scale := spanOf(null.low, null.high, j.Statistic, 0).padded(0.07)
	bins := min(max(float64(len(j.Null)), 30), 48)
	h := &histogram{Real: scale.at(j.Statistic), Ticks: scale.ticks(9, 1, ""), Range: null.text()}

	// Bin 0 starts at the real statistic, so that no bin mixes better and worse.
	counts := make([]int, 2*int(bins)+1)
	for _, v := range j.Null {
		if v.Defined() {
			counts[int(math.Floor((scale.at(v)-h.Real)*bins)+bins)]++
		}
	}
	levels := float64(max(slices.Max(counts), fewestLevels))
	h.Piled = levels > mostLevels
	for i, count := range counts {
		brick := box{Left: h.Real + float64(i)/bins - 1, Width: 1 / bins, Height: 1 / levels, Mood: neutral}
		if i >= int(bins) {
			brick.Mood = unsure
		}
		if h.Piled && count > 0 {
			brick.Height, count = float64(count)/levels, 1
		}
		for range count {
			brick.Top += brick.Height
			h.Bricks = append(h.Bricks, brick)
		}
	}
	return h
}

// windowChart is the subject's return in each test window, and a table of every strategy's.
type windowChart struct {
	Chart *barChart
	Grid  grid
}

func drawWindows(r *result.Result) *windowChart {
	if len(r.Windows) == 0 || len(r.Strategies) == 0 {
		return nil
	}
	const mostLabels = 5
	bars := make([]bar, len(r.Windows))
	for i, w := range r.Windows {
		if bars[i] = (bar{Value: windowReturn(w, 0), Name: w.From + " to " + w.To}); i%(1+(len(bars)-1)/mostLabels) == 0 {
			bars[i].Label = month(w.From)
		}
	}
	name := r.Strategies[0].Name
	return &windowChart{Grid: windowGrid(r), Chart: drawBars(caption{
		Title: "Window by window", Lede: "What " + name + " made in each test period. A real edge shows in most of them, not just in one or two.",
		Alt: "The return of " + name + " in each window. The table below has the figures.",
	}, gains, bars)}
}

func windowReturn(w result.Window, strategy int) result.Number {
	if strategy >= len(w.Returns) {
		return result.Undefined()
	}
	return w.Returns[strategy]
}

func windowGrid(r *result.Result) grid {
	g := grid{Name: "Window"}
	for _, s := range r.Strategies {
		g.Heads = append(g.Heads, head{Title: s.Name})
	}
	trained := slices.ContainsFunc(r.Windows, func(w result.Window) bool { return w.TrainFrom != "" })
	if trained {
		g.Heads = append(g.Heads, head{Title: "Trained on"})
	}
	searched := slices.ContainsFunc(r.Windows, func(w result.Window) bool { return w.Trial != "" })
	if searched {
		g.Heads = append(g.Heads, head{Title: "Trial picked"})
	}
	for _, w := range r.Windows {
		row := gridRow{Name: w.From + " to " + w.To}
		for i := range r.Strategies {
			row.Cells = append(row.Cells, change(windowReturn(w, i), gain))
		}
		if trained {
			row.Cells = append(row.Cells, cell{Text: w.TrainFrom + " to " + w.TrainTo})
		}
		if searched {
			row.Cells = append(row.Cells, cell{Text: cmp.Or(w.Trial, undefined)})
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// trialChart sets each trial's Sharpe ratio in sample against that out of sample, on one scale.
type trialChart struct {
	PBO   result.Number
	Dots  []trialDot
	Ticks []tick
	Grid  grid
}

type trialDot struct {
	result.Trial
	X, Y float64
	Best bool
}

func drawTrials(r *result.Result) *trialChart {
	if len(r.Search) == 0 {
		return nil
	}
	ends := []result.Number{0}
	for _, t := range r.Search {
		ends = append(ends, t.InSampleSharpe, t.Sharpe)
	}
	scale := spanOf(ends...).padded(0.08)
	c := &trialChart{PBO: r.PBO, Ticks: scale.ticks(7, 1, ""), Grid: grid{Name: "Trial", Heads: []head{
		{Title: "In sample"}, {Title: "Out of sample"}, {Title: "Tax"}, {Title: "Timing"},
	}}}
	for _, t := range r.Search {
		row := gridRow{Name: t.Name, Lead: isBest(r, t), Cells: []cell{
			figure(t.InSampleSharpe, Ratio), figure(t.Sharpe, Ratio), figure(t.Tax, Ratio), figure(t.TimingRatio, Ratio),
		}}
		if row.Lead {
			row.Tag = "best"
		}
		c.Grid.Rows = append(c.Grid.Rows, row)
		if t.InSampleSharpe.Defined() && t.Sharpe.Defined() {
			c.Dots = append(c.Dots, trialDot{t, scale.at(t.InSampleSharpe), scale.at(t.Sharpe), row.Lead})
		}
	}
	return c
}
