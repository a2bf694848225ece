// Package labelled reads a ready-made table of features with a label column.
package labelled

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/pipeline"
)

// Columns say what a table's columns are for. Names match in any letter case.
type Columns struct {
	Label   string
	LabelAs string   // "classes" or "numbers"; empty to go by the values
	Ignore  []string // columns to leave out
	Keep    []string // columns to use although they seem to give the label away
}

// Table is the rows of one file, or of a training file and a validation file.
type Table struct {
	pipeline.Table
	Notes, Warnings []string
	// Prices holds the closes of a table that has dates and a close column, by
	// which the ledger knows the series. Otherwise it is nil.
	Prices *market.Frame

	times []market.Time // of each bar; nil without dates
	keep  []string
}

// A sheet is one file's columns, by what they are for.
type sheet struct {
	*table.Table
	features            []*table.Column
	label, time, symbol *table.Column // the last two may be nil
	closes              *table.Column // nil if there are none; they need not be a feature
	rows                []int         // those with a label
	notes               []string
}

// Read reads the files that the settings name.
func Read(ctx context.Context, s load.Settings, c Columns) (*Table, error) {
	switch {
	case len(s.Files) != 1 && len(s.Files) != 2:
		return nil, setting.Errorf("--label", "give one table, or one to train on and one to validate on; there are %d files", len(s.Files))
	case len(s.Files) == 2 && s.Files[0] == s.Files[1]:
		return nil, setting.Errorf("--label", "%s cannot validate itself; name it once to have it split", s.Files[0])
	case s.From != "" || s.To != "" || len(s.Symbols) > 0:
		return nil, setting.Errorf("--label", "a table is used whole, so data.from, data.to and data.symbols do not apply")
	case c.LabelAs != "":
		if err := setting.OneOf("--label-as", c.LabelAs, "classes", "numbers"); err != nil {
			return nil, err
		}
	}
	var sheets []*sheet
	for _, path := range s.Files {
		one, err := open(ctx, path, s, c)
		if err == nil && len(sheets) > 0 {
			err = one.match(sheets[0])
		}
		if err != nil {
			return nil, table.Advise(err)
		}
		sheets = append(sheets, one)
	}
	return assemble(sheets, c)
}

func same(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

func among(name string, names ...string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return same(name, other) })
}

func open(ctx context.Context, path string, s load.Settings, c Columns) (*sheet, error) {
	tables, err := table.Open(ctx, path, table.Options{
		Table: s.Table, DateOrder: s.DateOrder, Decimal: s.Decimal,
		Known:  func(name string) bool { return same(name, c.Label) },
		IsText: func(name string) bool { return isSymbol(name) && !same(name, c.Label) },
	})
	if err != nil {
		return nil, err
	}
	if len(tables) != 1 {
		return nil, fmt.Errorf("%s holds %d tables; name one with data.table", path, len(tables))
	}
	one := &sheet{Table: tables[0]}
	if err := one.sort(c); err != nil {
		return nil, fmt.Errorf("%s: %w", one.Name, err)
	}
	return one, nil
}

func isSymbol(name string) bool { return among(name, "symbol", "ticker", "stock_symbol") }

func isClose(name string) bool {
	return among(name, market.Close, "close_price", "adj close", "adj_close")
}

// checkNames makes sure that each name that the user gave means one column.
func (s *sheet) checkNames(c Columns) error {
	var names []string
	for i, column := range s.Columns {
		if !s.Headed {
			column.Name = fmt.Sprint(i + 1)
		}
		if column.Name != "" && among(column.Name, names...) {
			return fmt.Errorf("two columns are named %q; rename one", column.Name)
		}
		names = append(names, column.Name)
	}
	for flag, given := range map[string][]string{"--label": {c.Label}, "--ignore": c.Ignore, "--keep": c.Keep} {
		for _, name := range given {
			if !among(name, names...) {
				return setting.Errorf(flag, "there is no column %q; did you mean %q?", name, setting.Nearest(name, names))
			}
		}
	}
	return nil
}

// sort finds what each column is for, and checks the cells that will be used.
func (s *sheet) sort(c Columns) error {
	if err := s.checkNames(c); err != nil {
		return err
	}
	var unused []string
	for i, column := range s.Columns {
		// Closes and symbols tell which series this is, and so which dates are locked, even if they are ignored.
		if s.closes == nil && column.Kind == table.Number && isClose(column.Name) {
			s.closes = column
		}
		switch name := column.Name; {
		case same(name, c.Label):
			s.label = column
		case s.symbol == nil && isSymbol(name) && column.Kind == table.Text:
			s.symbol = column
		case among(name, c.Ignore...), column.Kind == table.Empty && name == "":
		case s.time == nil && timeOf(column) != nil:
			s.time = timeOf(column)
		case column.Kind != table.Number && column.Kind != table.Empty || isRowNumber(column) && !among(name, c.Keep...):
			unused = append(unused, nameOf(column, i))
		default:
			column.Name, s.features = nameOf(column, i), append(s.features, column)
		}
	}
	if unused != nil {
		s.notes = append(s.notes, fmt.Sprintf("Left out, as text, dates or row numbers: %s.", strings.Join(unused, ", ")))
	}
	if len(s.features) == 0 {
		return fmt.Errorf("no column but %s holds numbers to learn from", s.label.Name)
	}
	return s.check()
}

func nameOf(c *table.Column, i int) string {
	if c.Name == "" {
		return fmt.Sprintf("column %d", i+1)
	}
	return c.Name
}

// timeOf returns the column's times, if it has any. Numbers are times only under a name that says so.
func timeOf(c *table.Column) *table.Column {
	if c.Kind == table.Time || among(c.Name, "date", "time", "timestamp", "datetime") {
		return c.AsTime()
	}
	return nil
}

// isRowNumber reports whether the column is a data frame's index, or counts the rows.
func isRowNumber(c *table.Column) bool {
	if c.Name == "" || among(c.Name, "index", "id") || strings.HasPrefix(c.Name, "Unnamed:") {
		return !slices.ContainsFunc(c.Numbers, func(x float64) bool { return x != math.Trunc(x) })
	}
	for i, x := range c.Numbers {
		if x != c.Numbers[0]+float64(i) {
			return false
		}
	}
	return len(c.Numbers) > 1
}

// check stops at a column that was not understood.
func (s *sheet) check() error {
	if s.label.Kind == table.Empty {
		return fmt.Errorf("the label, %s, is empty on every row", s.label.Name)
	} else if s.label.Kind != table.Number && s.label.Kind != table.Text {
		return fmt.Errorf("the label, %s, holds neither numbers nor names of classes", s.label.Name)
	}
	for _, c := range append([]*table.Column{s.label, s.time}, s.features...) {
		switch {
		case c == nil:
		case c.Doubt != nil:
			return fmt.Errorf("column %s: %w", c.Name, c.Doubt)
		case c.Kind == table.Empty:
			return fmt.Errorf("column %s has no values; leave it out with --ignore", c.Name)
		case c.Unread.Count > 0:
			return fmt.Errorf("%s: column %s holds %q, unlike its other cells; correct it", s.Where(c.Unread.Row), c.Name, c.Unread.Text)
		}
	}
	return s.keepLabelled()
}

// keepLabelled keeps the rows that have a label, and stops at any of their cells that cannot be used.
func (s *sheet) keepLabelled() error {
	s.rows = make([]int, 0, s.Rows)
	for row := range s.Rows {
		if s.label.Kind == table.Text && s.word(s.label, row) != "" || s.label.Kind == table.Number && !math.IsNaN(s.label.Numbers[row]) {
			s.rows = append(s.rows, row)
		}
	}
	if missing := s.Rows - len(s.rows); missing > 0 {
		s.notes = append(s.notes, fmt.Sprintf("Rows with no label, left out: %d.", missing))
	}
	for _, c := range append([]*table.Column{s.label}, s.features...) {
		for _, row := range s.rows {
			if c.Kind == table.Number && !(math.Abs(c.Numbers[row]) <= math.MaxFloat32) {
				return fmt.Errorf("%s: column %s is missing or not finite; fill it in, remove the row, or leave the column out with --ignore", s.Where(row), c.Name)
			}
		}
	}
	for _, row := range s.rows {
		if s.time != nil && s.time.Times[row] == table.NoTime {
			return fmt.Errorf("%s: column %s has no date; fill it in, or split in row order with --ignore", s.Where(row), s.time.Name)
		}
	}
	return nil
}

// word returns a cell of text, which is empty if it is missing or there is no such column.
func (s *sheet) word(c *table.Column, row int) string {
	if c == nil || c.Codes[row] < 0 {
		return ""
	}
	return strings.TrimSpace(c.Words[c.Codes[row]])
}

// match puts the features in the order of the first sheet's.
func (s *sheet) match(first *sheet) error {
	var ordered []*table.Column
	for _, wanted := range first.features {
		i := slices.IndexFunc(s.features, func(c *table.Column) bool { return same(c.Name, wanted.Name) })
		if i < 0 {
			return fmt.Errorf("%s has no numbers for %s, which %s has; both need the same features", s.Name, wanted.Name, first.Name)
		}
		ordered = append(ordered, s.features[i])
	}
	if s.label.Kind != first.label.Kind || (s.time == nil) != (first.time == nil) {
		return fmt.Errorf("%s and %s differ in how they give the label or the dates; save them alike", first.Name, s.Name)
	}
	s.features = ordered
	return nil
}
