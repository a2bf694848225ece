package report

import (
	"fmt"

	"github.com/assay/assay/result"
)

// textNotes say what a study's text added, and which words it went by.
func textNotes(t *result.Text) []note {
	const mostTerms = 6
	if t == nil {
		return nil
	}
	m, added := t.Margin, "There are too few trades to compare the study with and without it."
	if m.Value.Defined() {
		meaning := "inside the noise"
		if m.Low > 0 {
			meaning = "clearly better"
		} else if m.High < 0 {
			meaning = "clearly worse"
		}
		added = fmt.Sprintf("Sharpe with it, minus without: %s, %s (95%%: %s).", signed(Ratio(m.Value)), meaning, interval(m.Low, m.High))
	}
	notes := []note{{"Text", fmt.Sprintf("%s, on %s of the tested bars. %s", Plural(t.Items, "item"), Percent(t.Covered), added)}}
	var terms []string
	for _, term := range t.Terms {
		terms = append(terms, fmt.Sprintf("%q %s", term.Text, signed(Ratio(term.Score))))
	}
	if terms != nil {
		notes = append(notes, note{"Words", "The last fit leaned on " + some(terms, mostTerms) + ". Some will be luck."})
	}
	return notes
}
