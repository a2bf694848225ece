package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

func started(r result.Run) string { return r.Started.Local().Format("2006-01-02 15:04") }

// Ledger writes the runs and the locks.
func Ledger(w io.Writer, l *result.Ledger, style Style) error {
	s := screen{Style: style}
	runs := Table{Columns: []Column{
		{Title: "Run", Right: true}, {Title: "Started", Right: true, Spare: 2}, {Title: "What"}, {Title: "Trials", Right: true, Spare: 3},
		{Title: "Sharpe", Right: true}, {Title: "Timing", Right: true, Spare: 4}, {Title: "p", Right: true, Spare: 5},
		{Title: "Ledger p", Right: true, Spare: 1}, {Title: "Verdict"},
	}}
	for _, r := range l.Runs {
		runs.Rows = append(runs.Rows, []string{
			fmt.Sprint(r.ID), started(r), strings.TrimPrefix(r.Command+": "+r.Label, "run: "), phrase.Count(r.Trials),
			Ratio(r.Sharpe), Ratio(r.TimingRatio), Probability(r.PValue), Probability(r.LedgerPValue), r.Verdict,
		})
	}
	if len(l.Runs) == 0 {
		s.text.WriteString("No runs yet.\n")
	} else {
		s.text.WriteString(runs.text(style))
		s.footnote("Ledger p and the verdict allow for the tries up to each run, not for later ones.")
	}
	s.locks(l.Locks)
	_, err := io.WriteString(w, s.text.String())
	return err
}

// locks lists together the symbols that share a lock, as a panel's do.
func (s *screen) locks(locks []result.Lock) {
	var states []result.Lock
	symbols := map[result.Lock][]string{}
	for _, lock := range locks {
		state := result.Lock{From: lock.From, Spent: lock.Spent}
		if symbols[state] == nil {
			states = append(states, state)
		}
		symbols[state] = append(symbols[state], lock.Symbol)
	}
	table := Table{Columns: []Column{{Title: "Series"}, {Title: "Holdout from", Right: true}, {Title: "State"}}}
	for _, state := range states {
		table.Rows = append(table.Rows, []string{phrase.First(symbols[state], 5), state.From, cmp.Or(state.Spent, "locked")})
	}
	if len(states) > 0 {
		s.gap()
		s.text.WriteString(table.text(s.Style))
	}
}

// Record writes a run as it was shown when it ended, and its study.
func Record(w io.Writer, r result.Record, style Style) error {
	s := screen{Style: style}
	name := fmt.Sprint("Run ", r.ID)
	s.hang(bold, name, columns(name)+gutter, fmt.Sprintf("%s: %s, started %s; %s.", r.Command, r.Label, started(r.Run), r.Verdict))
	s.gap()
	if r.Result != nil {
		s.result(r.Result, diagnose(r.Result))
		s.gap()
	}
	if r.Training != nil {
		s.training(r.Training)
		s.gap()
	}
	for line := range strings.Lines(r.Study) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			s.text.WriteString(Printable(line) + "\n")
		}
	}
	_, err := io.WriteString(w, s.text.String())
	return err
}

// Comparison writes runs side by side: their figures, and the keys that differ.
func Comparison(w io.Writer, c *result.Comparison, style Style) error {
	s, table := screen{Style: style}, Table{Columns: []Column{{tone: faint}}}
	for _, r := range c.Runs {
		table.Columns = append(table.Columns, Column{Title: fmt.Sprint("Run ", r.ID)})
	}
	add := func(label string, cell func(result.Record) string) {
		row := []string{label}
		for _, r := range c.Runs {
			row = append(row, cell(r))
		}
		table.Rows = append(table.Rows, row)
	}
	fromResult := func(label string, cell func(*result.Result, result.Strategy) string) {
		add(label, func(r result.Record) string {
			if r.Result == nil || len(r.Result.Strategies) == 0 {
				return undefined
			}
			return cell(r.Result, r.Result.Strategies[0])
		})
	}
	add("What", func(r result.Record) string { return r.Label })
	add("Verdict", func(r result.Record) string { return r.Verdict })
	add("p-value", func(r result.Record) string { return Probability(r.PValue) })
	add("Ledger p", func(r result.Record) string { return Probability(r.LedgerPValue) })
	add("Trials", func(r result.Record) string { return phrase.Count(r.Trials) })
	add("Sharpe", func(r result.Record) string { return Ratio(r.Sharpe) })
	add("Timing", func(r result.Record) string { return Ratio(r.TimingRatio) })
	fromResult("CAGR", func(_ *result.Result, s result.Strategy) string { return gain(s.CAGR) })
	fromResult("Drawdown", func(_ *result.Result, s result.Strategy) string { return percent(s.MaxDrawdown) })
	fromResult("DSR", func(_ *result.Result, s result.Strategy) string { return Probability(s.DSR) })
	fromResult("Scored", func(r *result.Result, _ result.Strategy) string { return r.Data.ScoredFrom + " to " + r.Data.ScoredTo })
	table.Rows = append(table.Rows, nil)
	for _, d := range c.Differences {
		row := []string{d.Key}
		for _, value := range d.Values {
			row = append(row, cmp.Or(value, undefined))
		}
		table.Rows = append(table.Rows, row)
	}
	if s.text.WriteString(table.text(style)); len(c.Differences) == 0 {
		s.footnote("No key differs.")
	}
	_, err := io.WriteString(w, s.text.String())
	return err
}
