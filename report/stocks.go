package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/phrase"
	screening "github.com/assay/assay/screen"
)

// Screen writes a stock screen. It ends with the summary, which a long table would push off the screen.
func Screen(w io.Writer, r *screening.Result, style Style) error {
	summary := Table{Columns: []Column{{}}}
	for _, line := range slices.Concat(trainingNotes(r), []string{buysNote(r)}) {
		summary.Rows = append(summary.Rows, []string{line})
	}
	for i, t := range []Table{stocksTable(r), criteriaTable(r), summary} {
		if i > 0 {
			fmt.Fprintln(w)
		}
		if err := t.Write(w, style); err != nil {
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
func stocksTable(r *screening.Result) Table {
	t := Table{Columns: []Column{{Title: "Symbol"}, {Title: "Score", Right: true}, {Title: "Decision"}}}
	if r.Training != nil {
		t.Columns = append(t.Columns, Column{Title: "Label"})
	}
	for _, c := range r.Criteria {
		t.Columns = append(t.Columns, Column{Title: c.Name})
	}
	for _, stock := range slices.SortedStableFunc(slices.Values(r.Stocks), func(a, b screening.Stock) int { return cmp.Compare(b.Score, a.Score) }) {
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

func checkNote(check screening.Check, weight float64) string {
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

func criteriaTable(r *screening.Result) Table {
	t := Table{Columns: []Column{
		{Title: "Criterion"}, {Title: "When", Spare: 1}, {Title: "Weight", Right: true}, {Title: "Met", Right: true}, {Title: "Missing", Right: true},
	}}
	for _, c := range r.Criteria {
		weight := decimal(c.Weight)
		if c.Weight != c.Given {
			weight = decimal(c.Given) + " -> " + weight
		}
		t.Rows = append(t.Rows, []string{c.Name, c.When, weight, phrase.Count(c.Met), phrase.Count(c.Missing)})
	}
	return t
}

func trainingNotes(r *screening.Result) []string {
	t := r.Training
	if t == nil {
		return nil
	}
	labels := phrase.Plural(t.Labelled, "label")
	wrong := fmt.Sprintf("The given weights got %s of %s wrong.", phrase.Count(t.Wrong), labels)
	switch t.Outcome {
	case screening.Kept:
		return []string{"The given weights already fit the " + labels + ", and are unchanged."}
	case screening.Trained:
		return []string{wrong + " The perceptron rule fitted them all in " + phrase.Plural(t.Updates, "update") + "."}
	case screening.Solved:
		return []string{wrong + " The perceptron rule was too slow, so a linear program fitted them all."}
	}
	conflict := "No weights can fit the labels: those of " + strings.Join(t.Conflict, ", ") + " conflict."
	if len(t.Conflict) == 1 {
		conflict = "No weights can fit the labels: " + t.Conflict[0] + " is labelled buy, but meets no criterion."
	}
	return []string{conflict, "Correct a label, or add a criterion that sets the buys apart.", wrong + " They were used untrained."}
}

func buysNote(r *screening.Result) string {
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
	note := fmt.Sprintf("Buy at a score of %s or more: %s of %s", decimal(r.Threshold), phrase.Count(len(buys)), phrase.Plural(judged, noun))
	if len(buys) == 0 || len(buys) > shown {
		return note + "."
	}
	return note + " (" + strings.Join(buys, ", ") + ")."
}
