package report

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// Paper writes a paper account beside its backtest.
func Paper(w io.Writer, p *result.Paper, style Style) error {
	s := screen{Style: style}
	s.hang(bold, p.Account+":", columns(p.Account)+2, paperExtent(p))
	for _, n := range paperNotes(p) {
		s.note(faint, n.Label, n.Text)
	}
	for _, g := range paperGrids(p, dozen) {
		table := Table{Columns: []Column{{Title: g.Grid.Name}}}
		for _, h := range g.Grid.Heads {
			table.Columns = append(table.Columns, Column{Title: h.Title, Right: h.Title != sentences})
		}
		for _, row := range g.Grid.Rows {
			cells := []string{row.Name}
			for _, c := range row.Cells {
				cells = append(cells, c.Text)
			}
			table.Rows = append(table.Rows, cells)
		}
		s.gap()
		if s.text.WriteString(table.text(style)); g.Note != "" {
			s.footnote(g.Note)
		}
	}
	s.gap()
	answer := paperSummary(p)
	if s.headline(answer.Mood, answer.Headline, answer.Sentence); p.Out != "" {
		s.path("Page", p.Out)
	}
	return s.finish(w, p.Warnings)
}

// PaperHTML writes the same as one web page that needs no other file and no network.
func PaperHTML(w io.Writer, p *result.Paper) error {
	var entries []entry
	for i, values := range [][]float64{p.Curve, p.Middle, p.High, p.Low} {
		if name := [...]string{p.Account, "expected", "top of the band", "bottom of the band"}[i]; len(values) > 0 {
			entries = append(entries, entry{Strategy: result.Strategy{
				Name: name, Equity: values, TotalReturn: result.Number(values[len(values)-1] - 1),
			}})
		}
	}
	answer := paperSummary(p)
	answer.Warnings = p.Warnings
	return render(w, "paper", struct {
		frame
		Curves *curves
		Topics []paperGrid
		Notes  []note
	}{frame{"paper", p.Account, paperExtent(p), answer}, timeCurves(&result.Result{Times: p.Times}, entries), paperGrids(p, math.MaxInt), paperNotes(p)})
}

func paperExtent(p *result.Paper) string {
	return fmt.Sprintf("%s and %s from %s to %s, on paper", phrase.Plural(p.Bars, "bar"), phrase.Plural(p.Orders, "order"), p.From, p.To)
}

func paperNotes(p *result.Paper) []note {
	model := fitted(p.Model)
	if p.NextRefit > 0 {
		model += " It is refitted in " + phrase.Plural(p.NextRefit, "bar") + "."
	}
	return []note{{"Model", model}, {"Bars", p.Source}, {"Broker", p.Broker + "; no real money is traded."}}
}

func paperSummary(p *result.Paper) summary {
	band := fmt.Sprintf("%s to %s", gain(p.Expected.Low-1), gain(p.Expected.High-1))
	s := summary{Headline: "Trading", Mood: good, Sentence: fmt.Sprintf("It has made %s, inside the %s that its backtest led one to expect.", gain(p.Equity-1), band)}
	switch {
	case p.Halt != nil:
		s = summary{Headline: "Halted", Mood: bad, Sentence: haltSentence(p.Account, p.Halt)}
	case p.Bars == 0:
		s.Mood, s.Sentence = neutral, fmt.Sprintf("The limits are fixed, and the first decision is made. `assay paper step %s` trades each new bar.", p.Account)
	case p.Equity < p.Expected.Low || p.Equity > p.Expected.High:
		s.Mood, s.Sentence = unsure, fmt.Sprintf("It has made %s, outside the %s that its backtest led one to expect.", gain(p.Equity-1), band)
	}
	if failed := slices.DeleteFunc(slices.Clone(p.Checklist), func(c result.Check) bool { return c.Passed }); len(failed) > 0 && p.Halt == nil {
		s.Mood, s.Sentence = unsure, fmt.Sprintf("%s The study failed %d of its %d checks.", s.Sentence, len(failed), len(p.Checklist))
	}
	s.Reasons = []reason{
		{"Return", gain(p.Equity - 1), "95% of runs like the backtest's would have made " + band + "."},
		{"Drawdown", percent(p.Live.MaxDrawdown), "The worst fall so far. The backtest's was " + percent(p.Backtest.MaxDrawdown) + "."},
		{"Bars to detect decay", fixed(p.DelayBars, 0), p.Outlook},
	}
	return s
}

func haltSentence(account string, h *result.Halt) string {
	return fmt.Sprintf("On %s: %s It goes flat, and stays so unless `assay paper retrain %s` finds an edge again.", h.Bar, h.Reason, account)
}

// sentences heads a last column that holds words and not figures.
const sentences = "Detail"

// A paperGrid is one table of the status, on the terminal and the page alike.
type paperGrid struct {
	Grid        grid
	Title, Note string
}

func (g *paperGrid) add(name string, cells ...cell) {
	g.Grid.Rows = append(g.Grid.Rows, gridRow{Name: name, Cells: cells})
}

func newPaperGrid(title, note, name string, heads ...string) *paperGrid {
	g := &paperGrid{grid{Name: name}, title, note}
	for _, title := range heads {
		g.Grid.Heads = append(g.Grid.Heads, head{Title: title})
	}
	if heads[len(heads)-1] == sentences {
		g.Grid.Look = "worded"
	}
	return g
}

// paperGrids returns the tables that have rows, with at most so many positions.
func paperGrids(p *result.Paper, most int) (grids []paperGrid) {
	checks := newPaperGrid("The checklist when it opened", "", "Check", "State", sentences)
	for _, c := range p.Checklist {
		checks.add(capital(c.Name), map[bool]cell{true: {Text: "passed", Mood: good}, false: {Text: "failed", Mood: bad}}[c.Passed], cell{Text: c.Text})
	}
	limits := newPaperGrid("The kill-switch", p.Outlook, "Limit", "Used", sentences)
	for _, g := range p.Limits {
		used := figure(result.Number(g.Used), percent)
		if g.Off {
			used = cell{Text: "off"}
		} else if g.Tripped {
			used = cell{Text: "tripped", Mood: bad}
		}
		limits.add(g.Name, used, cell{Text: g.Text})
	}
	positions := newPaperGrid("Positions", "", "Symbol", "Held", "Target")
	for _, h := range highest(p.Positions, most, func(h result.Holding) result.Number { return max(h.Target, -h.Target) }) {
		positions.add(h.Symbol, figure(h.Held, percent), figure(h.Target, percent))
	}
	if hidden := len(p.Positions) - len(positions.Grid.Rows); hidden > 0 {
		positions.Note = fmt.Sprintf("And %s smaller.", phrase.Count(hidden))
	}
	drift := newPaperGrid("Feature drift", "The latest bars against the training ones: how far the mean has moved, in standard deviations, "+
		"and the share outside the range that held 98%. Drift trips nothing.", "Feature", "Shift", "Outside")
	for _, d := range p.Drift[:min(len(p.Drift), max(most/4, 1))] {
		drift.add(d.Name, figure(result.Number(d.Shift), Ratio), figure(result.Number(d.Outside), percent))
	}
	events := newPaperGrid("What happened", "", "Bar", sentences)
	for _, e := range p.Events[max(len(p.Events)-most/2, 0):] {
		events.add(e.Bar, cell{Text: e.Text})
	}
	all := []*paperGrid{checks, againstBacktest(p), limits, positions, drift, events}
	if p.Bars == 0 { // nothing has happened yet to compare with the backtest
		all = []*paperGrid{checks, limits, positions}
	}
	for _, g := range all {
		if len(g.Grid.Rows) > 0 {
			grids = append(grids, *g)
		}
	}
	return grids
}

func againstBacktest(p *result.Paper) *paperGrid {
	g := newPaperGrid("Live against backtest", "The backtest's slippage is its whole cost of trading; only a broker's fills have any of their own.", "Figure", "Live", "Backtest")
	add := func(name string, live, backtest result.Number, format func(result.Number) string) {
		g.add(name, figure(live, format), figure(backtest, format))
	}
	if p.Bars > 0 {
		g.add("Return", figure(p.Equity-1, gain), cell{Text: gain(p.Expected.Low-1) + " to " + gain(p.Expected.High-1)})
	}
	add("Sharpe", p.Live.Sharpe, p.Backtest.Sharpe, Ratio)
	add("Drawdown", p.Live.MaxDrawdown, p.Backtest.MaxDrawdown, percent)
	add("IC", p.Live.IC, p.Backtest.IC, func(n result.Number) string { return fixed(n, 3) })
	add("Slippage, bp", p.Live.SlippageBps, p.Backtest.SlippageBps, func(n result.Number) string { return fixed(n, 1) })
	return g
}
