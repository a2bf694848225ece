package report

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

const (
	dozen       = 12 // the most strategies or trials that are listed; the page has them all
	sparkBlocks = 12
	labelWidth  = 9
)

var moodTones = map[mood]tone{good: green, bad: red, unsure: yellow, neutral: bold}

// Terminal writes r as about one screen of text. Diagnostics would bury the
// verdict, so where a report holds them it shows only those that were asked for.
func Terminal(w io.Writer, r *result.Result, style Style) error {
	s := screen{Style: style}
	if r.Out == "" {
		s.result(r, diagnose(r))
	} else {
		s.result(r, requested(r))
	}
	if r.Out != "" && r.Command == "run" && r.Program == nil {
		s.path("Study", filepath.Join(r.Out, "study.toml"))
		s.footnote("Give that file to holdout, predict or paper as --study, to go on with this very study.")
	}
	_, err := io.WriteString(w, s.text.String())
	return err
}

func (s *screen) result(r *result.Result, diagnostics []topic) {
	answer := summarise(r)
	s.data(r)
	s.strategies(r)
	s.trials(r)
	s.quantiles(r.Panel)
	s.verdict(answer)
	s.diagnostics(diagnostics)
	s.advice(r, answer.Next)
}

// Brief writes only the strategies and the verdict, for someone who has not seen a result before.
func Brief(w io.Writer, r *result.Result, style Style) error {
	s := screen{Style: style}
	s.data(r)
	s.strategies(r)
	s.footnote(glossary(r))
	s.verdict(summarise(r))
	s.advice(&result.Result{Out: r.Out}, nil)
	_, err := io.WriteString(w, s.text.String())
	return err
}

// screen is text being laid out. All that is written to it passes through Printable.
type screen struct {
	Style
	text strings.Builder
}

// gap starts a new block.
func (s *screen) gap() { s.text.WriteString("\n") }

// hang writes text beside a label, and indents what wraps.
func (s *screen) hang(t tone, label string, indent int, text string) {
	label = Printable(label)
	lead := s.paint(t, label) + spaces(indent-columns(label))
	if indent > s.width()/3 {
		s.text.WriteString(s.paint(t, label) + "\n")
		lead, indent = "", 0
	}
	for _, line := range wrap(Printable(text), s.width()-indent) {
		s.text.WriteString(lead + line + "\n")
		lead = spaces(indent)
	}
}

func (s *screen) note(t tone, label, text string) { s.hang(t, label, labelWidth, text) }

func (s *screen) footnote(text string) {
	for _, line := range wrap(Printable(text), s.width()) {
		s.text.WriteString(s.paint(faint, line) + "\n")
	}
}

func (s *screen) data(r *result.Result) {
	name := Printable(title(r.Data)) + ":"
	s.hang(bold, name, columns(name)+1, extent(r.Data))
	for _, n := range provenance(r) {
		s.note(faint, n.Label, n.Text)
	}
}

func (s *screen) strategies(r *result.Result) {
	all := lineUp(r)
	if len(all) == 0 {
		return
	}
	entries := leaders(all, dozen)
	table := Table{Rows: make([][]string, len(entries)), firstRow: bold}
	add := func(column Column, cell func(entry) string) {
		table.Columns = append(table.Columns, column)
		for i, e := range entries {
			table.Rows[i] = append(table.Rows[i], cell(e))
		}
	}
	add(Column{Title: "Strategy"}, func(e entry) string {
		if e.Flattering {
			return e.Name + " *"
		}
		return e.Name
	})
	key := "Sharpe: return for each unit of risk."
	for _, m := range measuresOf(entries) {
		if m.spare != pageOnly {
			add(Column{Title: m.Title, Right: true, Spare: m.spare}, func(e entry) string { return m.format(m.of(e)) })
		}
		switch m.Key {
		case "sharpe":
			add(Column{Title: "95% range", Right: true, Spare: 5}, func(e entry) string { return interval(e.SharpeLow, e.SharpeHigh) })
		case "timing_ratio":
			key += " Timing: the Sharpe of what timing added to just holding."
		}
	}
	if len(entries[0].Equity) > 0 {
		add(Column{Title: "Equity", Right: true, Spare: 2}, func(e entry) string { return sparkline(e.Equity, sparkBlocks) })
	}
	s.gap()
	s.text.WriteString(table.text(s.Style))
	if hidden := len(all) - len(entries); hidden > 0 {
		s.footnote(fmt.Sprintf("And %s more with a lower Sharpe.", phrase.Count(hidden)))
	}
	if r.BestTrial != nil {
		s.footnote("* " + hindsight(r))
	}
	s.footnote(key)
}

// sparkline draws equity in n blocks, on a log scale of its own.
func sparkline(equity []float64, n int) string {
	if len(equity) == 0 {
		return ""
	}
	levels := make([]result.Number, min(n, len(equity)))
	for i := range levels {
		levels[i] = result.Number(math.Log(equity[i*(len(equity)-1)/max(len(levels)-1, 1)]))
	}
	blocks, scale := []rune("▁▂▃▄▅▆▇"), spanOf(levels...)
	line := make([]rune, len(levels))
	for i, level := range levels {
		line[i] = blocks[0] // for an account with nothing left
		if level.Defined() {
			line[i] = blocks[int(math.Round(scale.at(level)*float64(len(blocks)-1)))]
		}
	}
	return string(line)
}

func (s *screen) trials(r *result.Result) {
	if len(r.Search) == 0 {
		return
	}
	table := Table{Columns: []Column{
		{Title: "Trial"}, {Title: "In sample", Right: true}, {Title: "Out of sample", Right: true},
		{Title: "Tax", Right: true}, {Title: "Timing", Right: true, Spare: 1},
	}}
	for _, t := range highest(r.Search, dozen, func(t result.Trial) result.Number { return t.TimingRatio }) {
		if isBest(r, t) {
			t.Name += " *"
		}
		table.Rows = append(table.Rows, []string{t.Name, Ratio(t.InSampleSharpe), Ratio(t.Sharpe), Ratio(t.Tax), Ratio(t.TimingRatio)})
	}
	s.gap()
	s.text.WriteString(table.text(s.Style))
	if hidden := len(r.Search) - len(table.Rows); hidden > 0 {
		s.footnote(fmt.Sprintf("And %s more with worse timing.", phrase.Count(hidden)))
	}
	s.footnote("Sharpe on the bars it learned from, and on later ones. The gap is the overfitting tax.")
}

func (s *screen) quantiles(p *result.Panel) {
	if p == nil || len(p.Quantiles) < 2 {
		return
	}
	table := Table{Columns: []Column{{Title: "Fifth by score"}}, Rows: [][]string{append([]string{"Return a year"}, each(p.Quantiles, gain)...)}}
	for i := range p.Quantiles {
		table.Columns = append(table.Columns, Column{Title: phrase.Count(i + 1), Right: true})
	}
	table.Columns[1].Title, table.Columns[len(p.Quantiles)].Title = "Lowest", "Highest"
	s.gap()
	s.text.WriteString(table.text(s.Style))
	s.footnote("What followed each fifth of a date's scores, before costs. Good scores rise to the right.")
}

func isBest(r *result.Result, t result.Trial) bool {
	return r.BestTrial != nil && r.BestTrial.Name == t.Name
}

func (s *screen) verdict(answer summary) {
	s.gap()
	s.hang(moodTones[answer.Mood], strings.ToUpper(answer.Headline), columns(answer.Headline)+gutter, answer.Sentence)
	table := Table{Columns: []Column{{tone: faint}, {Right: true, tone: bold}, {}}}
	for _, reason := range answer.Reasons {
		table.Rows = append(table.Rows, []string{reason.Label, reason.Figure, reason.Text})
	}
	s.text.WriteString(table.text(s.Style))
}

// diagnostics lists the facts down two columns, or one if the terminal is narrow.
func (s *screen) diagnostics(topics []topic) {
	var rows [][]string
	for _, t := range topics {
		for _, f := range t.Facts {
			if f.Beside != "" {
				f.Figure += " (" + f.Beside + ")"
			}
			rows = append(rows, []string{f.Label, f.Figure})
		}
	}
	if len(rows) == 0 {
		return
	}
	one := Table{Columns: []Column{{tone: faint}, {}}, Rows: rows}
	half := (len(rows) + 1) / 2
	two := Table{Columns: slices.Concat(one.Columns, one.Columns), Rows: slices.Clone(rows[:half])}
	for i, row := range rows[half:] {
		two.Rows[i] = slices.Concat(rows[i], row)
	}
	text := two.text(s.Style)
	if strings.Count(text, "\n") > half+2 {
		text = one.text(s.Style)
	}
	s.gap()
	s.footnote("Other views, none of which decides a verdict:")
	s.text.WriteString(text)
}

func (s *screen) advice(r *result.Result, next []string) {
	if len(r.Warnings)+len(next) > 0 || r.Out != "" {
		s.gap()
	}
	for _, warning := range r.Warnings {
		s.note(yellow, "Warning", warning)
	}
	label := "Next"
	for _, step := range next {
		s.note(bold, label, step)
		label = ""
	}
	if r.Out != "" {
		s.path("Report", filepath.Join(r.Out, "report.html"))
	}
}

// path is a note that never wraps, so that it can be copied.
func (s *screen) path(label, path string) {
	s.text.WriteString(s.paint(faint, label) + spaces(labelWidth-len(label)) + Printable(path) + "\n")
}
