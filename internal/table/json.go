package table

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// startsJSON tells JSON from a header such as [Date],[Close].
func startsJSON(start []byte) bool {
	if len(start) == 0 || start[0] != '[' && start[0] != '{' {
		return false
	}
	rest := bytes.TrimSpace(start[1:])
	return len(rest) == 0 || strings.IndexByte(`[]{}"`, rest[0]) >= 0
}

// readJSON reads a list of rows, one row a line, or an object that holds rows or columns.
func readJSON(ctx context.Context, text io.Reader, isList bool, o Options) (*Table, error) {
	b, err := buildJSON(ctx, text, isList, o)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if message := err.Error(); strings.Contains(message, "'N'") || strings.Contains(message, "'I'") {
			err = errors.New("JSON has no NaN or Infinity; write null for them")
		}
		return nil, fmt.Errorf("the JSON is not valid near byte %d: %w", syntax.Offset, err)
	} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return nil, errors.New("the JSON is cut short")
	} else if err != nil {
		return nil, err
	}
	return b.finish("JSON", o)
}

func buildJSON(ctx context.Context, text io.Reader, isList bool, o Options) (*builder, error) {
	limited := &valueLimit{Reader: text}
	stream := json.NewDecoder(limited)
	var raw json.RawMessage
	next := func() (string, error) {
		if limited.read = 0; stream.More() {
			err := stream.Decode(&raw)
			return string(raw), err
		}
		if isList { // it must be closed
			_, err := stream.Token()
			isList = false
			return "", err
		}
		if _, err := stream.Token(); !errors.Is(err, io.EOF) {
			return "", errors.Join(err, errors.New("something follows the JSON"))
		}
		return "", nil
	}
	if isList {
		if _, err := stream.Token(); err != nil {
			return nil, err
		}
	}
	wrapped := !isList
	first, err := next()
	if err != nil {
		return nil, err
	}
	rows := &jsonRows{ctx: ctx, pending: []jsonRow{{value: first}}, more: next}
	if first == "" {
		return nil, errNoRows
	} else if wrapped && !stream.More() {
		if rows.pending, rows.names = findRows(first, 0); rows.pending == nil {
			return nil, fmt.Errorf("the JSON holds no table: %s", Excerpt(strings.Join(strings.Fields(first[:min(len(first), 1000)]), " ")))
		}
	}
	return rows.build(o)
}

// A valueLimit stops a decoder that would hold too much to finish one value.
type valueLimit struct {
	io.Reader
	read int
}

func (v *valueLimit) Read(p []byte) (int, error) {
	if v.read > maxValue {
		return 0, fmt.Errorf("one JSON value is larger than the limit of %d MB; save it as a list of rows, or as CSV", maxValue>>20)
	}
	n, err := v.Reader.Read(p)
	v.read += n
	return n, err
}

// A jsonRow is an array or object of cells. key, if set, is a cell that stood outside it.
type jsonRow struct {
	key   *jsonField
	value string
}

// jsonRows turns JSON rows into records.
type jsonRows struct {
	ctx     context.Context
	pending []jsonRow
	more    func() (string, error) // returns "" after the last

	names   []string
	placeOf map[string]int
	closed  bool // the columns are decided
	lists   bool // see [Options]
	count   int
	fields  []jsonField // of the last row
}

func (j *jsonRows) build(o Options) (*builder, error) {
	j.lists = o.Lists
	return readRecords(j.next, o, func(top []record) (*layout, error) {
		if j.closed = true; j.names == nil {
			return findLayout(top, o)
		}
		return namedLayout(j.names, commonKinds(top, len(j.names)), o), nil
	})
}

func (j *jsonRows) next() (*record, error) {
	var row jsonRow
	var err error
	if len(j.pending) > 0 {
		row, j.pending = j.pending[0], j.pending[1:]
	} else if row.value, err = j.more(); row.value == "" || err != nil {
		return nil, err
	}
	j.count++
	fields := j.fields[:0]
	if row.key != nil {
		fields = append(fields, *row.key)
	}
	fields = appendFields(fields, row.value)
	j.fields = fields
	r := &record{make([]string, 0, len(fields)), j.count}
	if err := checkSize(0, max(len(fields), len(j.names))); err != nil {
		return nil, err
	}
	for i, f := range fields {
		if row.value[0] == '{' && (i >= len(j.names) || j.names[i] != f.name) {
			if i, err = j.place(f.name); err != nil {
				return nil, err
			}
		}
		r.fields = padded(r.fields, max(len(r.fields), i+1))
		if r.fields[i] = cellOf(f.value); j.lists && f.value[0] == '[' && isFlat(f.value) {
			r.fields[i] = f.value
		}
	}
	return r, j.ctx.Err()
}

func (j *jsonRows) place(name string) (int, error) {
	at, ok := j.placeOf[name]
	if ok {
		return at, nil
	}
	if j.closed {
		return 0, fmt.Errorf("row %d has the key %q, which none of the first rows has; give all rows the same keys", j.count, Excerpt(name))
	}
	if j.placeOf == nil {
		j.placeOf = map[string]int{}
	}
	j.placeOf[name], j.names = len(j.names), append(j.names, name)
	return len(j.names) - 1, nil
}
