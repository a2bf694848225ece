package report

import (
	"fmt"
	"io"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// Audit writes what a search for leaks found.
func Audit(w io.Writer, a *result.Audit, style Style) error {
	s, data := screen{Style: style}, a.Data
	data.ScoredFrom = "" // nothing was
	s.data(&result.Result{Data: data})
	s.stages(a)
	s.ownColumns(a.Columns)
	s.gap()
	tone, headline, sentence := auditAnswer(a)
	s.hang(tone, headline, columns(headline)+gutter, sentence)
	s.advice(&result.Result{Warnings: a.Warnings}, nil)
	_, err := io.WriteString(w, s.text.String())
	return err
}

func (s *screen) stages(a *result.Audit) {
	if len(a.Stages) == 0 {
		return
	}
	table := Table{Columns: []Column{{Title: "Stage"}, {Title: "Series", Right: true}, {Title: "When later bars change"}}}
	finding := "nothing moves"
	for _, stage := range a.Stages {
		row := []string{stage.Name, phrase.Count(stage.Series), finding}
		if a.Leak != nil && a.Leak.Stage == stage.Name {
			row[2], finding = a.Leak.Name+" moves", undefined
		}
		table.Rows = append(table.Rows, row)
	}
	s.gap()
	s.text.WriteString(table.text(s.Style))
}

// ownColumns lists every column that leaks, and the others if they are few.
func (s *screen) ownColumns(list []result.Column) {
	table := Table{Columns: []Column{{Title: "Your column"}, {Title: "Used"}, {Title: "Finding"}}}
	for _, c := range list {
		used := map[bool]string{true: "yes", false: "no"}[c.Used]
		if c.Leaks {
			table.Rows = append(table.Rows, []string{c.Name, used, "gives away the future: " + c.Finding})
		} else if len(list) <= dozen {
			table.Rows = append(table.Rows, []string{c.Name, used, "no sign of the future"})
		}
	}
	if len(list) > 0 {
		s.gap()
	}
	if len(table.Rows) > 0 {
		s.text.WriteString(table.text(s.Style))
	}
	if hidden := len(list) - len(table.Rows); hidden > 0 {
		s.footnote(fmt.Sprintf("No sign of the future in %s of your %s.", phrase.Count(hidden), phrase.Plural(len(list), "column")))
	}
}

func auditAnswer(a *result.Audit) (t tone, headline, sentence string) {
	leaking := map[bool][]string{}
	for _, c := range a.Columns {
		if c.Leaks {
			leaking[c.Used] = append(leaking[c.Used], c.Name)
		}
	}
	switch {
	case len(leaking[true]) > 0:
		return red, "LEAK", "The study reads the future from " + phrase.First(leaking[true], 5) + "."
	case a.Leak != nil:
		return red, "LEAK", capital(a.Leak.Sentence) + "."
	case !a.Passed:
		return yellow, "NOT AUDITED", "The program ignores its input."
	}
	sentence = fmt.Sprintf("Nothing earlier moved at any of %s.", phrase.Plural(len(a.Cuts), "cut"))
	if len(leaking[false]) > 0 {
		sentence += " Keep " + phrase.First(leaking[false], 5) + " out of your features."
	}
	return green, "NO LEAK FOUND", sentence
}

// Repeat says how to make the result of an outside program again.
func Repeat(r *result.Result) string {
	return fmt.Sprintf("To repeat it, give its study.toml and the command: `assay %s --study study.toml --command %s --trained-until %s`",
		r.Command, Quote(r.Program.Command), r.Program.TrainedUntil)
}
