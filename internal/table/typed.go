package table

import (
	"fmt"
	"strconv"
)

// addTyped takes one row from a source that has types of its own.
func (b *builder) addTyped(cells []any) error {
	for i, cell := range cells {
		b.columns[i].addTyped(cell)
	}
	b.rows, b.copied = b.rows+1, b.copied+len(cells)
	return b.checkRows(b.rows)
}

func (c *collector) addTyped(cell any) {
	if v, ok := cell.(float64); ok && c.Kind == Number {
		c.addNumber(v)
	} else if v, ok := cell.(int64); ok && c.Kind == Number {
		c.addNumber(float64(v))
	} else {
		c.add(textOf(cell))
	}
}

// textOf writes a typed cell as a text file would have it.
func textOf(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case string:
		return v
	case []byte:
		return string(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(cell)
}

// namedLayout is the layout of a format that names its columns itself.
func namedLayout(names []string, kinds []Kind, o Options) *layout {
	l := &layout{names: names, unit: "row", native: true, ragged: true}
	l.setKinds(kinds)
	l.complete(o)
	return l
}

// readRecords builds a table from rows of text. layoutOf gets the first of
// them, and next returns nil after the last.
func readRecords(next func() (*record, error), o Options, layoutOf func(top []record) (*layout, error)) (*builder, error) {
	mostCells := 1 << 18
	if o.peek != nil {
		mostCells = 1 << 13
	}
	var top []record
	for cells := 0; cells < mostCells || len(top) < sampleRows/4; {
		r, err := next()
		if err != nil {
			return nil, err
		}
		if r == nil {
			break
		}
		top, cells = append(top, *r), cells+len(r.fields)+1
	}
	l, err := layoutOf(top)
	if err != nil {
		return nil, err
	}
	l.unit, l.native, l.ragged = "row", true, true
	b := newBuilder(l)
	for top = top[l.first:]; err == nil; err = b.checkRows(b.rows) {
		var r *record
		if len(top) > 0 {
			r, top = &top[0], top[1:]
		} else if r, err = next(); r == nil {
			break
		}
		if b.rows == b.room {
			b.grow(16 + b.rows + b.rows/4)
		}
		if err = b.add(r.fields, r.line); err != nil {
			break
		}
	}
	return b, err
}

// survive turns a library's panic on a damaged file into an error.
func survive(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the %s file is damaged: %v", format, cause)
	}
}
