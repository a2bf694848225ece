package report

import (
	"fmt"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// textReason says what a study's text added. It is the zero reason if there was none, or too few trades to tell.
func textReason(t *result.Text) reason {
	const trifle = 0.2
	if t == nil || !t.Margin.Low.Defined() || !t.Margin.High.Defined() {
		return reason{}
	}
	m, meaning := t.Margin, "inside the noise"
	switch {
	case max(m.High, -m.Low) < trifle: // a few changed trades can make even that look certain
		meaning = "next to nothing"
	case m.Low > 0:
		meaning = "clearly better"
	case m.High < 0:
		meaning = "clearly worse"
	}
	return reason{"Text adds", signed(Ratio(m.Value)),
		fmt.Sprintf("Its Sharpe minus that of the same study without the text: %s (95%%: %s).", meaning, interval(m.Low, m.High))}
}

// textNotes say how much text there was, and which words the study went by.
func textNotes(t *result.Text) []note {
	const mostTerms = 6
	if t == nil {
		return nil
	}
	text := fmt.Sprintf("%s, on %s of the tested bars.", phrase.Plural(t.Items, "item"), percent(t.Covered))
	var terms []string
	for _, term := range t.Terms {
		terms = append(terms, fmt.Sprintf("%q %s", term.Text, signed(Ratio(term.Score))))
	}
	if terms != nil {
		text += " The last fit leaned on " + phrase.First(terms, mostTerms) + "; some will be luck."
	} else if t.Words {
		text += " No word stood out from chance in the last fit."
	}
	return []note{{"Text", text}}
}
