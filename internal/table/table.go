// Package table reads tables as people really save them, and writes plain ones.
//
// It takes delimited text, JSON, xlsx, Parquet and SQLite, also gzipped or
// zipped, tells them apart by content, finds the header among titles and
// footers, and returns typed columns. How numbers and dates are written is
// decided for each column from all of its cells. What cannot be decided or read
// is recorded on the column and not returned as an error, because only the
// caller knows which columns matter.
package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/assay/assay/internal/phrase"
)

// Options settle what a file leaves open. The zero value decides all from the file.
type Options struct {
	Table     string // which sheet, database table or archive member to read
	DateOrder string // "dmy", "mdy" or "ymd", for dates such as 03/04/05
	Decimal   string // "." or ",", for numbers such as 1,234

	// Known reports whether the caller expects a column of that name. It tells
	// the row of names from other header rows, and the wanted table from others.
	Known func(name string) bool
	// IsText reports whether a column holds text even if it looks like numbers.
	IsText func(name string) bool
	// AllText keeps every cell as it was typed, for [Table.Numbers] to read.
	// A short last row is kept too, even if the file may have been cut there.
	AllText bool
	// Lists keeps a list of scalars in a JSON or Parquet file, as text such as [0.1, -0.4].
	Lists bool
	// Skip reports whether the caller has no use for a column, counted from 0.
	// Such a column comes back Empty, which in a text or Parquet file saves its time and memory.
	Skip func(column int, name string) bool
	// Expect is told early how many rows a large text or Parquet file seems to
	// have, and how many of its columns are kept. An error stops the reading.
	// The caller then answers for the memory of what it makes of the table.
	Expect func(rows, columns int) error

	peek func(*layout) // is shown the layout before the rows are read
}

func (o Options) countKnown(names []string) int {
	count := 0
	for _, name := range names {
		if o.Known != nil && o.Known(name) {
			count++
		}
	}
	return count
}

// Table is the typed contents of one file, sheet or database table.
type Table struct {
	Name     string // the file, then the archive member if there is one
	Format   string // "CSV (semicolons), gzipped"
	Headed   bool   // whether the columns have names
	Rows     int
	Columns  []*Column
	Warnings []string

	jumps  []jump
	layout *layout
}

// A jump says that a row came from a line, and those after it from the next lines.
type jump struct{ row, line int }

// Where names the place in the source that a row came from: "line 12".
func (t *Table) Where(row int) string {
	at := t.jumps[sort.Search(len(t.jumps), func(i int) bool { return t.jumps[i].row > row })-1]
	return fmt.Sprintf("%s %d", t.layout.unit, at.line+row-at.row)
}

// Kind is what a column holds.
type Kind uint8

// The kinds of column.
const (
	Empty  Kind = iota // no values at all
	Number             // in Numbers, NaN where missing
	Time               // dates, perhaps with a time of day, in Times
	Clock              // times of day, in Times
	Text               // in Codes and Words
)

// NoTime marks a missing time.
const NoTime = math.MinInt64

// Column is one column of a [Table]. Only the slices of its Kind are set.
type Column struct {
	Name   string   // empty if the header gives none
	Labels []string // its cell in each header row, if there are several
	Kind   Kind
	Form   string // how the values were written, in words

	Numbers []float64
	Percent bool // the numbers carry a % sign; 1.5% is held as 1.5

	Times   []int64 // clock readings as written, in nanoseconds since 1970 or since midnight
	Zoned   bool    // the times fix an instant
	Offsets []int16 // minutes east of UTC; nil if all are zero

	Codes []int32 // indices into Words
	Words []string

	Unread  Cells // cells that are not of the column's kind; they count as missing
	Unknown Cells // cells that say that they have no value: NaN, n/a, #DIV/0!
	Doubt   error // set if the cells can be read in two ways, or contradict each other

	serialShift float64 // days to add to a spreadsheet's serial dates
}

// HasClock reports whether any time is not a midnight.
func (c *Column) HasClock() bool {
	return slices.ContainsFunc(c.Times, func(t int64) bool { return t%day != 0 && t != NoTime })
}

// Cells counts cells of some sort and remembers the first.
type Cells struct {
	Count int
	Row   int
	Text  string
}

func (c *Cells) note(row int, text string) {
	if c.Count++; c.Count == 1 {
		c.Row, c.Text = row, Excerpt(text)
	}
}

func (c *Cells) include(later Cells, firstRow int) {
	if c.Count == 0 {
		c.Row, c.Text = firstRow+later.Row, later.Text
	}
	c.Count += later.Count
}

// Excerpt returns a copy of text that is short enough for a message.
func Excerpt(text string) string {
	const longest = 60
	if len(text) > longest {
		return fmt.Sprintf("%.*s...", longest, text)
	}
	return string([]byte(text))
}

// Listed joins the first few of some names for a message.
func Listed(names []string) string { return phrase.First(names, 12) }

// Ambiguity is the error for a file that can be read in several ways.
type Ambiguity struct {
	Why     string
	Option  string // what would settle it: "table", "date_order" or "decimal"
	Choices []string
}

func (a *Ambiguity) Error() string { return a.Why }

// Advise adds to an [Ambiguity] the key of a study that settles it. Other errors pass through.
func Advise(err error) error {
	if a, ok := errors.AsType[*Ambiguity](err); ok {
		choices := make([]string, len(a.Choices))
		for i, choice := range a.Choices {
			choices[i] = strconv.Quote(choice)
		}
		return fmt.Errorf("%w; set data.%s to one of %s", err, a.Option, Listed(choices))
	}
	return err
}
