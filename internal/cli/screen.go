package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/report"
	"github.com/assay/assay/screen"
	"github.com/assay/assay/study"
)

func (a *app) screen() *cobra.Command {
	command := &cobra.Command{
		Use: "screen TABLE...", Short: "Pick stocks from a table by weighted criteria, and explain each choice",
		Example: "  assay init screen\n  assay screen stocks.csv --study study.toml\n  assay screen financials.csv esg.csv --study study.toml --json",
		Args: func(command *cobra.Command, files []string) error {
			if command.Flags().Changed("study") {
				return nil // it may name the tables
			}
			return cobra.MinimumNArgs(1)(command, files)
		},
	}
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		r, err := screen.Run(command.Context(), screen.Source{
			Files: slices.Concat(s.Data.Files, s.Data.Join), Symbol: s.Data.Columns["symbol"], Table: s.Data.Table, Decimal: s.Data.Decimal,
		}, s.Screen)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(r)
		}
		a.warn(r.Warnings)
		return a.printScreen(r)
	})
}

// printScreen ends with the summary, which a long table would push off the screen.
func (a *app) printScreen(r *screen.Result) error {
	summary := report.Table{Columns: []report.Column{{}}}
	for _, line := range slices.Concat(trainingNotes(r), []string{buysNote(r)}) {
		summary.Rows = append(summary.Rows, []string{line})
	}
	for i, t := range []report.Table{stocksTable(r), criteriaTable(r), summary} {
		if i > 0 {
			fmt.Fprintln(a.stdout)
		}
		if err := t.Write(a.stdout, a.style()); err != nil {
			return err
		}
	}
	return nil
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func buyOrNo(buy bool) string {
	if buy {
		return "buy"
	}
	return "no"
}

// stocksTable has the highest scores first.
func stocksTable(r *screen.Result) report.Table {
	t := report.Table{Columns: []report.Column{{Title: "Symbol"}, {Title: "Score", Right: true}, {Title: "Decision"}}}
	if r.Training != nil {
		t.Columns = append(t.Columns, report.Column{Title: "Label"})
	}
	for _, c := range r.Criteria {
		t.Columns = append(t.Columns, report.Column{Title: c.Name})
	}
	for _, stock := range slices.SortedStableFunc(slices.Values(r.Stocks), func(a, b screen.Stock) int { return cmp.Compare(b.Score, a.Score) }) {
		row := []string{stock.Symbol, decimal(stock.Score), buyOrNo(stock.Buy)}
		if stock.Label != nil {
			row = append(row, buyOrNo(*stock.Label))
		} else if r.Training != nil {
			row = append(row, "")
		}
		for i, check := range stock.Checks {
			row = append(row, checkNote(check, r.Criteria[i].Weight))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func checkNote(check screen.Check, weight float64) string {
	cells := " (" + strings.Join(check.Cells, ", ") + ")"
	switch {
	case check.Missing:
		return "missing"
	case !check.Met:
		return "0" + cells
	case weight < 0:
		return decimal(weight) + cells
	}
	return "+" + decimal(weight) + cells
}

func criteriaTable(r *screen.Result) report.Table {
	t := report.Table{Columns: []report.Column{
		{Title: "Criterion"}, {Title: "When", Spare: 1}, {Title: "Weight", Right: true}, {Title: "Met", Right: true}, {Title: "Missing", Right: true},
	}}
	for _, c := range r.Criteria {
		weight := decimal(c.Weight)
		if c.Weight != c.Given {
			weight = decimal(c.Given) + " -> " + weight
		}
		t.Rows = append(t.Rows, []string{c.Name, c.When, weight, report.Count(c.Met), report.Count(c.Missing)})
	}
	return t
}

func trainingNotes(r *screen.Result) []string {
	t := r.Training
	if t == nil {
		return nil
	}
	labels := report.Plural(t.Labelled, "label")
	wrong := fmt.Sprintf("The given weights got %s of %s wrong.", report.Count(t.Wrong), labels)
	switch t.Outcome {
	case screen.Kept:
		return []string{"The given weights already fit the " + labels + ", and are unchanged."}
	case screen.Trained:
		return []string{wrong + " The perceptron rule fitted them all in " + report.Plural(t.Updates, "update") + "."}
	case screen.Solved:
		return []string{wrong + " The perceptron rule was too slow, so a linear program fitted them all."}
	}
	conflict := "No weights can fit the labels: those of " + strings.Join(t.Conflict, ", ") + " conflict."
	if len(t.Conflict) == 1 {
		conflict = "No weights can fit the labels: " + t.Conflict[0] + " is labelled buy, but meets no criterion."
	}
	return []string{conflict, "Correct a label, or add a criterion that sets the buys apart.", wrong + " They were used untrained."}
}

func buysNote(r *screen.Result) string {
	const shown = 30
	var buys []string
	judged, noun := 0, "stock"
	for _, stock := range r.Stocks {
		if stock.Label != nil {
			noun = "unlabelled stock"
		} else if judged++; stock.Buy {
			buys = append(buys, stock.Symbol)
		}
	}
	note := fmt.Sprintf("Buy at a score of %s or more: %s of %s", decimal(r.Threshold), report.Count(len(buys)), report.Plural(judged, noun))
	if len(buys) == 0 || len(buys) > shown {
		return note + "."
	}
	return note + " (" + strings.Join(buys, ", ") + ")."
}
