package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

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

func (s *screen) signals(signals []result.Signal) {
	table := Table{Columns: []Column{{Title: "Symbol"}, {Title: "Decided on", Right: true}, {Title: "Score", Right: true}, {Title: "Weight", Right: true}}}
	for _, signal := range signals {
		table.Rows = append(table.Rows, []string{signal.Symbol, signal.Time, Fixed(signal.Score, 4), Percent(signal.Weight)})
	}
	s.text.WriteString(table.text(s.Style))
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
