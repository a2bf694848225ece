package load

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
)

// Source is an account of how one file was read.
type Source struct {
	Path       string         `json:"path"`
	Format     string         `json:"format"`
	Rows       int            `json:"rows"`
	Order      string         `json:"order"` // "oldest first", "newest first" or "unsorted"
	Columns    []SourceColumn `json:"columns"`
	Adjustment string         `json:"adjustment,omitempty"`
}

// SourceColumn says how one column was understood.
type SourceColumn struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	Form string `json:"form"`
}

// A sheet is one table on its way to being understood.
type sheet struct {
	*table.Table
	settings Settings
	source   Source
	warnings warnings
	end      int    // rows from here on are footers
	lent     []bool // the columns whose values belong to some part
}

func newSheet(t *table.Table, s Settings) *sheet {
	sh := &sheet{Table: t, settings: s, warnings: t.Warnings, end: t.Rows, lent: make([]bool, len(t.Columns))}
	sh.source = Source{Path: t.Name, Format: t.Format, Rows: t.Rows}
	for i, c := range t.Columns {
		name := c.Name
		if name == "" {
			name = fmt.Sprintf("column %d", i+1)
		}
		sh.source.Columns = append(sh.source.Columns, SourceColumn{name, RoleIgnored, c.Form})
	}
	if at := slices.IndexFunc(t.Columns, func(c *table.Column) bool { return strings.ContainsRune(c.Name, '\uFFFD') }); at >= 0 {
		sh.warnings.add("a column whose name is not in UTF-8 cannot be recognised: %s; save the file as UTF-8", sh.label(at))
	}
	return sh
}

func (sh *sheet) name(column int) string { return sh.source.Columns[column].Name }

// label is what follows the word "column" in a message.
func (sh *sheet) label(column int) string {
	return table.Excerpt(cmp.Or(sh.Columns[column].Name, strconv.Itoa(column+1)))
}

func (sh *sheet) assign(column int, role Role) { sh.source.Columns[column].Role = role }

func (sh *sheet) isFree(column int) bool { return sh.source.Columns[column].Role == RoleIgnored }

func (sh *sheet) names() []string {
	names := make([]string, len(sh.Columns))
	for i := range names {
		names[i] = table.Excerpt(sh.name(i))
	}
	return names
}

// fault returns an error about the file.
func (sh *sheet) fault(format string, args ...any) error {
	return fmt.Errorf("%s: %w", sh.Name, fmt.Errorf(format, args...))
}

// missing is the error for a role that no column fills.
func (sh *sheet) missing(role Role) error {
	columns := table.Listed(sh.names())
	if strings.ContainsRune(columns, '\uFFFD') {
		return sh.fault("the column names are not in UTF-8 (%s); save the file as UTF-8, or give the columns' numbers in data.columns", columns)
	}
	cause, advice := sh.fault("there is no %s column among %s", role, columns), "name it with data.columns."+string(role)
	if role == RoleTime {
		return &UndatedError{cause, advice}
	}
	return fmt.Errorf("%w; %s", cause, advice)
}

// fileWarnings returns the warnings, each headed by the file's name.
func (sh *sheet) fileWarnings() []string {
	named := make([]string, len(sh.warnings))
	for i, warning := range sh.warnings {
		named[i] = sh.Name + ": " + warning
	}
	return named
}

// asked returns the column that the settings give a role, or -1 for none, and
// whether they say anything.
func (sh *sheet) asked(role Role) (column int, set bool, err error) {
	name, set := sh.settings.Columns[string(role)]
	if name == "" {
		return -1, set, nil
	}
	for _, matches := range []func(a, b string) bool{
		func(a, b string) bool { return a == b },
		strings.EqualFold,
	} {
		if column = slices.IndexFunc(sh.source.Columns, func(c SourceColumn) bool { return matches(c.Name, name) }); column >= 0 {
			return column, true, nil
		}
	}
	if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(sh.Columns) {
		return number - 1, true, nil
	}
	return -1, true, setting.Errorf("data.columns."+string(role), "%s has no column %q; did you mean %q?",
		sh.Name, name, setting.Nearest(name, sh.names()))
}

// ranked returns the free columns that are named like a role, the best first.
func (sh *sheet) ranked(role Role) []int {
	var columns []int
	places := make([]int, len(sh.Columns))
	for i, c := range sh.Columns {
		if places[i] = rank(role, c.Name); places[i] > 0 && sh.isFree(i) {
			columns = append(columns, i)
		}
	}
	slices.SortStableFunc(columns, func(a, b int) int { return places[a] - places[b] })
	return columns
}

// numeric returns the free columns that hold numbers, other than row numbers
// and further copies of the time.
func (sh *sheet) numeric() []int {
	var columns []int
	for i, c := range sh.Columns {
		if !sh.isFree(i) || c.Kind != table.Number || i == 0 && countsRows(c) {
			continue
		}
		if isTimeName(c.Name) {
			if times := c.AsTime(); times != nil && times.Form != "YYYY" && (times.Zoned || len(c.Name) > 3) {
				continue
			}
		}
		columns = append(columns, i)
	}
	return columns
}

// countsRows reports whether c is the row index that data-frame libraries write.
func countsRows(c *table.Column) bool {
	return slices.Contains([]string{"", "unnamed0", "index", "indexlevel0", "id", "no"}, fold(c.Name)) &&
		!slices.ContainsFunc(c.Numbers, func(v float64) bool { return v != float64(int32(v)) })
}

// trusted returns an error unless every cell of a column that matters was understood.
func (sh *sheet) trusted(column int) error {
	c := sh.Columns[column]
	switch {
	case c.Doubt != nil:
		return sh.fault("column %s: %w", sh.label(column), table.Advise(c.Doubt))
	case c.Unread.Count > 0 && c.Unread.Row < sh.end:
		return sh.fault("%s: %q in column %s is not a number; correct it or leave the cell empty",
			sh.Where(c.Unread.Row), c.Unread.Text, sh.label(column))
	case c.Kind == table.Text:
		return sh.fault("column %s holds text such as %q, not numbers", sh.label(column), table.Excerpt(slices.Max(c.Words)))
	case c.Kind != table.Number && c.Kind != table.Empty:
		return sh.fault("column %s holds %s, not numbers", sh.label(column), c.Form)
	}
	return nil
}

// usable reports whether a column that may never be used can be kept, and
// warns of what is wrong with it.
func (sh *sheet) usable(column int) bool {
	c := sh.Columns[column]
	if c.Doubt != nil {
		sh.warnings.add("column %s is left out: %v", sh.label(column), table.Advise(c.Doubt))
	} else if c.Unread.Count > 0 && c.Unread.Row < sh.end {
		tally{c.Unread.Count, fmt.Sprintf("%q on %s", c.Unread.Text, sh.Where(c.Unread.Row))}.
			report(&sh.warnings, "cells of column "+sh.label(column)+" that are not numbers count as missing")
	}
	return c.Doubt == nil
}

// A nameSet hands out column names that differ from each other.
type nameSet map[string]int

func (taken nameSet) claim(name string) string {
	free := name
	for taken[free] > 0 {
		taken[name]++
		free = fmt.Sprintf("%s_%d", name, taken[name])
	}
	taken[free] = 1
	return free
}
