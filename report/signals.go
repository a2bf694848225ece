package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

var verdictAdvice = map[result.Verdict]string{
	result.Edge:          "The study beat luck in its backtest.",
	result.Unconfirmed:   "The study passed alone, but earlier tries or its costs explain that away.",
	result.NoEdge:        "The study found no edge, so take these signals for noise.",
	result.TooLittleData: "The study's backtest could not be told from luck.",
	result.Untested:      "Nothing says that this study is more than luck; `assay run` tests it.",
}

// Prediction writes the signals for the next bar.
func Prediction(w io.Writer, p *result.Prediction, style Style) error {
	s := screen{Style: style}
	s.note(faint, "Model", fitted(p.Model))
	s.gap()
	s.signals(p.Signals)
	s.footnote("Weight: the share of the account to hold from the next open; negative is short.")
	s.earned(p.Verdict)
	return s.finish(w, p.Warnings)
}

func fitted(m result.Fitted) string {
	return fmt.Sprintf("%s, trained on %s to %s.", m.Kind, m.TrainedFrom, m.TrainedTo)
}

// signals lists a few symbols in full. Of many it lists the portfolio, from the longest position to the shortest.
func (s *screen) signals(all []result.Signal) {
	signals := all
	if len(all) > dozen {
		signals = slices.DeleteFunc(slices.Clone(all), func(signal result.Signal) bool { return signal.Weight == 0 })
		slices.SortStableFunc(signals, func(a, b result.Signal) int { return cmp.Compare(b.Weight, a.Weight) })
	}
	table := Table{Columns: []Column{{Title: "Symbol"}, {Title: "Decided on", Right: true}, {Title: "Score", Right: true}, {Title: "Weight", Right: true}}}
	for _, signal := range signals {
		table.Rows = append(table.Rows, []string{signal.Symbol, signal.Time, fixed(signal.Score, 4), percent(signal.Weight)})
	}
	s.text.WriteString(table.text(s.Style))
	if flat := len(all) - len(signals); flat > 0 {
		s.footnote(fmt.Sprintf("And %s with a weight of 0; --json has them all.", phrase.Plural(flat, "symbol")))
	}
}

func (s *screen) earned(v result.Verdict) {
	s.gap()
	s.headline(cmp.Or(moods[string(v)], neutral), strings.ReplaceAll(string(v), "-", " "), verdictAdvice[v])
}

func (s *screen) headline(m mood, headline, sentence string) {
	s.hang(moodTones[m], strings.ToUpper(headline), columns(headline)+gutter, sentence)
}

// finish adds the warnings, and writes the screen.
func (s *screen) finish(w io.Writer, warnings []string) error {
	s.advice(&result.Result{Warnings: warnings}, nil)
	_, err := io.WriteString(w, s.text.String())
	return err
}
