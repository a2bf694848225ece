package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// runsPage is runs from the ledger, side by side.
type runsPage struct {
	frame
	Timing      *barChart
	Runs        grid
	Differences *grid
}

// ComparisonHTML writes runs as one web page. reports holds, by a run's ID, the
// path of its own page from this one, with slashes.
func ComparisonHTML(w io.Writer, c *result.Comparison, reports map[int64]string) error {
	runs := slices.SortedFunc(slices.Values(c.Runs), func(a, b result.Record) int { return cmp.Compare(a.ID, b.ID) })
	p := runsPage{frame: frame{Command: "trials", Title: "The ledger", Summary: summariseRuns(runs)}, Runs: runGrid(runs, reports)}
	if len(runs) > 0 {
		p.Extent = started(runs[0].Run) + " to " + started(runs[len(runs)-1].Run)
	}
	const mostLabels = 7
	bars := make([]bar, len(runs))
	for i, r := range runs {
		if bars[i] = (bar{Value: r.TimingRatio, Name: runName(r) + ", " + r.Label}); i%(1+(len(runs)-1)/mostLabels) == 0 {
			bars[i].Label = runName(r)
		}
	}
	p.Timing = drawBars(caption{Alt: "The timing ratio of each run. The table below has the figures."}, ratios, bars)
	if len(c.Differences) > 0 {
		p.Differences = &grid{Name: "Run", Look: "settings", Heads: each(c.Differences, func(d result.Difference) head { return head{Title: d.Key} })}
		for i, r := range c.Runs {
			cells := each(c.Differences, func(d result.Difference) cell { return cell{Text: cmp.Or(d.Values[i], undefined)} })
			p.Differences.Rows = append(p.Differences.Rows, gridRow{Name: runName(r), Link: link(reports[r.ID]), Cells: cells})
		}
	}
	return render(w, "runs", p)
}

func runName(r result.Record) string { return fmt.Sprint("Run ", r.ID) }

// link makes a relative path a URL that no name within it can turn into another kind.
func link(path string) string {
	if path == "" {
		return ""
	}
	return (&url.URL{Path: "./" + path}).String()
}

func summariseRuns(runs []result.Record) summary {
	s := summary{Headline: phrase.Plural(len(runs), "run"), Sentence: "Nothing has been tried yet: `assay run` makes the first entry."}
	if len(runs) == 0 {
		return s
	}
	s.Sentence = "Every try on a market raises the bar for the next, so the best of these flatters."
	passed := slices.DeleteFunc(slices.Clone(runs), func(r result.Record) bool { return r.Verdict != string(result.Edge) })
	best := highest(runs, 1, func(r result.Record) result.Number { return r.TimingRatio })[0]
	s.Reasons = []reason{
		{"Found an edge", phrase.Count(len(passed)) + " of " + phrase.Count(len(runs)), "Each verdict allows for the tries up to its run, not for later ones."},
		{"Best timing", Ratio(best.TimingRatio), fmt.Sprintf("%s, %s: picked with hindsight.", runName(best), best.Label)},
		{"Its ledger p", Probability(best.LedgerPValue), fmt.Sprintf("As it stood then: later tries on that market raise it. A pass is %v or less.", result.PassMark)},
	}
	return s
}

func runGrid(runs []result.Record, reports map[int64]string) grid {
	g := grid{Name: "Run", Heads: []head{
		{Title: "What"}, {Title: "Verdict"}, {Title: "p"}, {Title: "Ledger p"}, {Title: "Trials"},
		{Title: "Sharpe", Key: "sharpe"}, {Title: "Timing"}, {Title: "A year"}, {Title: "Worst fall"}, {Title: "Started"},
	}}
	none := result.Undefined()
	subjects := each(runs, func(r result.Record) result.Strategy {
		if r.Result == nil || len(r.Result.Strategies) == 0 {
			return result.Strategy{Sharpe: r.Sharpe, SharpeLow: none, SharpeHigh: none, CAGR: none, MaxDrawdown: none}
		}
		return r.Result.Strategies[0]
	})
	sharpes := estimates(each(subjects, func(s result.Strategy) result.Estimate {
		return result.Estimate{Value: s.Sharpe, Low: s.SharpeLow, High: s.SharpeHigh}
	}), Ratio)
	for i, r := range runs {
		row := gridRow{Name: runName(r), Link: link(reports[r.ID]), Cells: []cell{
			{Text: r.Label}, {Text: spoken(r.Verdict), Mood: moods[r.Verdict]}, figure(r.PValue, Probability), figure(r.LedgerPValue, Probability),
			figure(result.Number(r.Trials), whole), sharpes[i], figure(r.TimingRatio, Ratio),
			figure(subjects[i].CAGR, gain), figure(subjects[i].MaxDrawdown, percent), {Text: started(r.Run)},
		}}
		if r.Command != "run" {
			row.Tag = r.Command
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}
