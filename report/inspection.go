package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/result"
)

// Inspection writes how some files were understood, and what is wrong with them.
func Inspection(w io.Writer, in *check.Inspection, style Style) error {
	s := screen{Style: style}
	data := result.Data{Symbols: in.Symbols, Interval: in.Interval, Bars: in.Bars, From: in.From, To: in.To}
	for _, file := range in.Files {
		data.Files = append(data.Files, file.Path)
	}
	name := Printable(title(data)) + ":"
	s.hang(bold, name, columns(name)+1, extent(data))
	s.note(faint, "Symbols", phrase.First(in.Symbols, dozen))
	s.note(faint, "Calendar", fmt.Sprintf("%s; %s bars a year", in.Calendar, whole(result.Number(in.BarsPerYear))))
	s.note(faint, "Adjusted", in.Adjustment)
	if in.Resampled != "" {
		s.note(faint, "Merged", in.Resampled)
	}
	s.layouts(in.Files)
	for _, j := range in.Joined {
		s.gap()
		whom := "for every symbol"
		if j.BySymbol {
			whom = "for its own symbol"
		}
		s.note(faint, "Joined", fmt.Sprintf("%s: %s, %s, %s. A value counts %s %s.",
			filepath.Base(j.Path), j.Format, phrase.Plural(j.Rows, "row"), j.Order, whom, j.Known))
		s.roles(j.Columns, j.Names)
	}
	s.faults(in)
	_, err := io.WriteString(w, s.text.String())
	return err
}

// layouts shows the columns of each file, once for all that have the same.
func (s *screen) layouts(files []load.Source) {
	const shown = 5
	var alike [][]load.Source
	index := map[string]int{}
	for _, file := range files {
		key := fmt.Sprint(file.Format, file.Order, file.Columns)
		if _, seen := index[key]; !seen {
			index[key], alike = len(alike), append(alike, nil)
		}
		alike[index[key]] = append(alike[index[key]], file)
	}
	for _, group := range alike[:min(len(alike), shown)] {
		var names []string
		rows := 0
		for _, file := range group {
			names, rows = append(names, filepath.Base(file.Path)), rows+file.Rows
		}
		s.gap()
		s.note(faint, "Read", fmt.Sprintf("%s: %s, %s, %s.", phrase.First(names, 3), group[0].Format, phrase.Plural(rows, "row"), group[0].Order))
		s.roles(group[0].Columns, nil)
	}
	if len(alike) > shown {
		s.footnote(fmt.Sprintf("And %s; --json has them all.", phrase.Plural(len(alike)-shown, "more layout")))
	}
}

// roles tabulates a file's columns. names, if any, are what its own columns are now called.
func (s *screen) roles(all []load.SourceColumn, names []string) {
	const shown = 40
	table := Table{Columns: []Column{{Title: "Column"}, {Title: "Taken as"}, {Title: "Written as"}}}
	for _, c := range all[:min(len(all), shown)] {
		role := string(c.Role)
		if c.Role == load.RoleOwn && len(names) > 0 {
			role, names = names[0], names[1:]
		}
		table.Rows = append(table.Rows, []string{c.Name, role, c.Form})
	}
	s.text.WriteString(table.text(s.Style))
	if len(all) > shown {
		s.footnote(fmt.Sprintf("And %s; --json has them all.", phrase.Plural(len(all)-shown, "more column")))
	}
	if names == nil && slices.ContainsFunc(all, func(c load.SourceColumn) bool { return c.Role == load.RoleOwn }) {
		s.footnote("An own column is used only where an expression names it.")
	}
}

func (s *screen) faults(in *check.Inspection) {
	s.gap()
	if len(in.Warnings)+len(in.Suspects)+len(in.Findings) == 0 {
		s.text.WriteString(s.paint(green, "Nothing wrong was found.") + "\n")
	}
	for _, warning := range in.Warnings {
		s.note(yellow, "Warning", warning)
	}
	var declarations []string
	for _, suspect := range in.Suspects {
		s.note(red, "Split?", suspect.String()+".")
		declarations = append(declarations, fmt.Sprintf("%q", suspect.Symbol+" "+suspect.Date+" "+suspect.Ratio))
	}
	if declarations != nil {
		s.note(plain, "", "A study stops at these. Declare them with data.splits = ["+strings.Join(declarations, ", ")+"], or set data.accept_gaps = true.")
	}
	for _, found := range in.Findings {
		if found.Minor {
			s.note(faint, "Minor", found.Text)
		} else {
			s.note(yellow, "Warning", found.Text)
		}
	}
}
