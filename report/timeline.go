package report

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// timeline is a row for each fold, with what it did with each bar.
type timeline struct {
	Rows     int
	Blocks   []block
	Holdout  *block
	Ticks    []tick
	Embargo  bool
	Left     int // folds with no row
	Grid     grid
	Unlocked bool
}

type block struct {
	box
	Look, Title string
}

func drawTimeline(r *result.Result) *timeline {
	if r.Timeline == nil || len(r.Timeline.Folds) == 0 {
		return nil
	}
	const mostRows, mostTicks = 32, 5
	all, holdout := r.Timeline.Folds, r.Timeline.Holdout
	folds, last := spaced(all, mostRows), all[len(all)-1].Test
	scale := span{0, result.Number(max(last.Start+last.Bars, holdout.Start+holdout.Bars))}
	at := func(bar int) float64 { return scale.at(result.Number(bar)) }
	place := func(name string, p result.Period, top, height float64) block {
		return block{box{Left: at(p.Start), Top: top, Width: at(p.Start+p.Bars) - at(p.Start), Height: height}, name, name + ": " + period(p)}
	}
	t := &timeline{Rows: len(folds), Left: len(all) - len(folds), Unlocked: r.Holdout != nil, Grid: grid{Name: "Fold", Heads: []head{
		{Title: "Training"}, {Title: "Purge"}, {Title: "Embargo"}, {Title: "Test"},
	}}}
	row := 1 / float64(len(folds))
	for i, f := range folds {
		top := 1 - float64(i)*row
		t.Blocks = append(t.Blocks, place("training", f.Train, top-0.2*row, 0.6*row), place("test", f.Test, top-0.2*row, 0.6*row))
		if f.Embargo.Bars > 0 {
			t.Blocks, t.Embargo = append(t.Blocks, place("embargo", f.Embargo, top-0.35*row, 0.3*row)), true
		}
		if f.Purge.Bars > 0 {
			t.Blocks = append(t.Blocks, place("purge", f.Purge, top-0.1*row, 0.8*row))
		}
		t.Grid.Rows = append(t.Grid.Rows, gridRow{Name: phrase.Count(slices.Index(all, f) + 1), Cells: []cell{
			{Text: period(f.Train)}, {Text: phrase.Plural(f.Purge.Bars, "bar")}, {Text: phrase.Plural(f.Embargo.Bars, "bar")}, {Text: period(f.Test)},
		}})
	}
	if holdout.Bars > 0 {
		t.Holdout = new(place("holdout", holdout, 1, 1))
	}
	t.Ticks = []tick{{Label: month(r.Data.From)}}
	for _, f := range all {
		if x := at(f.Test.Start); x-t.Ticks[len(t.Ticks)-1].At > 0.9/mostTicks && x < 0.95 {
			t.Ticks = append(t.Ticks, tick{At: x, Label: month(f.Test.From)})
		}
	}
	return t
}

func period(p result.Period) string {
	return fmt.Sprintf("%s to %s (%s)", p.From, p.To, phrase.Plural(p.Bars, "bar"))
}

// month cuts a time down to its year and month.
func month(time string) string { return time[:min(len(time), len("2006-01"))] }

// spaced returns at most n items, evenly apart, with both ends.
func spaced[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(n-1)]
	}
	return kept
}
