package table

import (
	"fmt"
	"slices"
	"strings"
)

// A builder turns rows into a [Table]. Several can fill parts of one at once.
type builder struct {
	layout   *layout
	columns  []collector
	rows     int
	room     int // the rows that the columns have grown to hold
	mostRows int // that there is memory for
	copied   int // cells that were copied on their way in, since garbage was last collected
	jumps    []jump
	remarks  []remark
	short    Cells // rows with too few fields
	unended  bool  // the text stops within a line
}

// A remark is a line among the rows that holds no data.
type remark struct {
	row, line int
	text      string
	repeats   bool // it repeats a title or header line
}

func newBuilder(l *layout) *builder {
	b := &builder{layout: l, columns: make([]collector, len(l.kinds)), mostRows: rowsThatFit(l)}
	for i, kind := range l.kinds {
		b.columns[i].Kind = kind
	}
	for _, i := range l.skipped {
		b.columns[i].skipped = true
	}
	return b
}

// add takes one line's fields, which it does not keep.
func (b *builder) add(fields []string, line int) error {
	if !b.layout.holdsData(fields) {
		b.addRemark(fields, line)
		return nil
	}
	width := len(b.columns)
	if len(fields) != width {
		if err := b.checkWidth(fields, line); err != nil {
			return err
		}
		for i := len(fields); i < width; i++ {
			b.columns[i].addMissing()
		}
	}
	for i, field := range upTo(fields, width) {
		if c := &b.columns[i]; !c.skipped {
			c.add(field)
		}
	}
	b.copied += len(fields)
	b.endRows(1, line)
	return nil
}

func (b *builder) checkWidth(fields []string, line int) error {
	const mostOmitted = 1000 // padding is free to write, but not to hold
	width, ragged := len(b.columns), b.layout.ragged
	if len(fields) > width && filled(fields[width:]) > 0 || !ragged && len(fields) < width-mostOmitted {
		return fmt.Errorf("%s %d has %d fields, but the table has %d columns; put quotes round values that hold the separator",
			b.layout.unit, line, len(fields), width)
	}
	if !ragged && len(fields) < b.layout.leastFields {
		b.short.note(b.rows, "")
	}
	return nil
}

func (b *builder) addRemark(fields []string, line int) {
	if text := joined(fields); text != "" {
		repeats := b.layout.above[text]
		// Of a run of like remarks, the first says enough.
		if n := len(b.remarks); n == 0 || b.remarks[n-1].row != b.rows || b.remarks[n-1].repeats != repeats {
			b.remarks = append(b.remarks, remark{b.rows, line, Excerpt(text), repeats})
		}
	}
}

// endRows counts rows that came from one line after another.
func (b *builder) endRows(count, line int) {
	if n := len(b.jumps); n == 0 || b.jumps[n-1].line+b.rows-b.jumps[n-1].row != line {
		b.jumps = append(b.jumps, jump{b.rows, line})
	}
	b.rows += count
}

// finish settles the form of each column and returns the table.
func (b *builder) finish(format string, o Options) (*Table, error) {
	t := &Table{Format: format, Headed: b.layout.names != nil, layout: b.layout, jumps: b.jumps}
	b.reviewRemarks(t)
	if b.unended && !o.AllText && b.short.Count == 1 && b.short.Row == b.rows-1 { // its last number may have lost digits
		t.warn("the last row, on %s, is incomplete and was skipped", t.Where(b.short.Row))
		b.truncate(b.short.Row)
	} else if b.short.Count > 0 && b.short.Row < b.rows {
		t.warn("rows with too few fields, the first on %s, count as missing their last columns", t.Where(b.short.Row))
	}
	if t.Rows = b.rows; t.Rows == 0 {
		return nil, errNoRows
	}
	b.settleNumbers(t, o)
	for i := range b.columns {
		c := &b.columns[i]
		c.settle(o)
		column := c.Column // a copy, so that the collector's working state can be freed
		if c.skipped {
			column = Column{}
		}
		column.Name, column.Labels, column.serialShift = b.layout.name(i), b.layout.labels(i), b.layout.serialShift
		t.Columns = append(t.Columns, &column)
	}
	return t, nil
}

// reviewRemarks warns of text among the rows, and ends the table where new
// text and the header again begin another.
func (b *builder) reviewRemarks(t *Table) {
	for i, r := range b.remarks {
		if i > 0 && r.repeats && r.row < b.rows && b.remarks[i-1].row == r.row && !b.remarks[i-1].repeats {
			t.warn("only the first table was read; another starts on %s %d (%q)", t.layout.unit, b.remarks[i-1].line, b.remarks[i-1].text)
			b.truncate(r.row)
			break
		}
	}
	among := slices.DeleteFunc(b.remarks, func(r remark) bool { return r.repeats || r.row >= b.rows })
	if len(among) > 0 {
		t.warn("text among the rows was skipped, first on %s %d (%q)", t.layout.unit, among[0].line, among[0].text)
	}
}

func (b *builder) truncate(rows int) {
	b.rows = rows
	for i := range b.columns {
		b.columns[i].truncate(rows)
	}
}

func (t *Table) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

// filled counts the fields that are not blank.
func filled(fields []string) int {
	count := 0
	for _, field := range fields {
		if strings.TrimSpace(field) != "" {
			count++
		}
	}
	return count
}

// joined returns the words of a line, whatever separated them.
func joined(fields []string) string {
	return strings.Join(strings.Fields(strings.Join(fields, " ")), " ")
}
