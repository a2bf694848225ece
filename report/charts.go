package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/result"
)

// The charts here are drawn as SVG, so they need no script. Every place and size
// is a share of the chart, counted from its lower left corner.

// box is a rectangle on a chart.
type box struct {
	Left, Top, Width, Height float64
	Mood                     mood
}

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
	Bars    []windowBar
	Ticks   []tick
	Crowded bool // the bars are too narrow to carry their figures
	Grid    grid
}

type windowBar struct {
	box
	Middle, Tip  float64
	Period, Gain string
	Label        string // on the axis; most are empty
}

func drawWindows(r *result.Result) *windowChart {
	if len(r.Windows) == 0 || len(r.Strategies) == 0 {
		return nil
	}
	const mostLabels, mostFigures = 6, 20
	ends := []result.Number{0}
	for _, w := range r.Windows {
		ends = append(ends, windowReturn(w, 0))
	}
	scale, n := spanOf(ends...).padded(0.12), len(r.Windows)
	c := &windowChart{Ticks: scale.ticks(6, 100, "%"), Crowded: n > mostFigures, Grid: windowGrid(r)}
	slot, zero := 1/float64(n), scale.at(0)
	width, every := min(0.68*slot, 0.1), (n+mostLabels-1)/mostLabels
	for i, w := range r.Windows {
		change := windowReturn(w, 0)
		bar := windowBar{Middle: (float64(i) + 0.5) * slot, Tip: zero, Period: w.From + " to " + w.To, Gain: gain(change)}
		if change.Defined() {
			bar.Tip = scale.at(change)
		}
		bar.box = box{bar.Middle - width/2, max(bar.Tip, zero), width, math.Abs(bar.Tip - zero), moodOf(change)}
		if i%every == 0 {
			bar.Label = w.From[:min(len(w.From), len("2006-01"))]
		}
		c.Bars = append(c.Bars, bar)
	}
	return c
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
			c := figure(windowReturn(w, i), gain)
			c.Mood = moodOf(windowReturn(w, i))
			row.Cells = append(row.Cells, c)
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
	c := &trialChart{Ticks: scale.ticks(7, 1, ""), Grid: grid{Name: "Trial", Heads: []head{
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
