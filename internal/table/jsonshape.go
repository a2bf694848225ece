package table

import (
	"encoding/json"
	"slices"
	"strings"
)

// A jsonField is a member of an object, or without a name an element of an array.
type jsonField struct {
	name  string
	value string
}

// fieldsOf takes apart valid JSON, keeping its order. A scalar has no fields.
func fieldsOf(raw string) []jsonField { return appendFields(nil, raw) }

func appendFields(fields []jsonField, raw string) []jsonField {
	if !isNested(raw) {
		return fields
	}
	name, start, depth := "", 1, 0
	for i := 1; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			for i++; raw[i] != '"'; i++ {
				if raw[i] == '\\' {
					i++
				}
			}
		case c == '[' || c == '{':
			depth++
		case depth > 0 && (c == ']' || c == '}'):
			depth--
		case depth > 0:
		case c == ':':
			name, start = cellOf(strings.TrimSpace(raw[start:i])), i+1
		case c == ',' || i == len(raw)-1:
			if value := strings.TrimSpace(raw[start:i]); len(value) > 0 {
				fields = append(fields, jsonField{name, value})
			}
			start = i + 1
		}
	}
	return fields
}

func isNested(raw string) bool { return raw[0] == '[' || raw[0] == '{' }

// cellOf returns a scalar as text; null and anything nested are empty.
func cellOf(raw string) string {
	switch {
	case raw[0] == '"' && strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	case raw[0] == '"':
		var text string
		_ = json.Unmarshal([]byte(raw), &text) // it is valid
		return text
	case raw[0] == 'n' || isNested(raw):
		return ""
	}
	return raw
}

func textField(name, text string) *jsonField {
	quoted, _ := json.Marshal(text)
	return &jsonField{name, string(quoted)}
}

// findRows finds the table in a document, however it is wrapped. It returns
// names if the rows are arrays whose columns are named elsewhere.
func findRows(raw string, depth int) (rows []jsonRow, names []string) {
	const deepest = 6
	fields := slices.DeleteFunc(fieldsOf(raw), func(f jsonField) bool { return !isNested(f.value) })
	if len(fields) == 0 || depth > deepest {
		return nil, nil
	}
	if raw[0] == '[' && (len(fields) > 1 || isFlat(fields[0].value)) {
		return listed(fields, nil), nil
	}
	for _, shape := range []func([]jsonField) ([]jsonRow, []string){splitRows, keyedRows, rowsBySymbol, columnArrays} {
		if rows, names := shape(fields); rows != nil {
			return rows, names
		}
	}
	largest := slices.MaxFunc(fields, func(a, b jsonField) int { return len(a.value) - len(b.value) })
	return findRows(largest.value, depth+1)
}

func isFlat(raw string) bool {
	fields := fieldsOf(raw)
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(f jsonField) bool { return isNested(f.value) })
}

func listed(fields []jsonField, key *jsonField) []jsonRow {
	rows := make([]jsonRow, len(fields))
	for i, f := range fields {
		rows[i] = jsonRow{key, f.value}
	}
	return rows
}

func fieldNamed(fields []jsonField, names ...string) []jsonField {
	if at := slices.IndexFunc(fields, func(f jsonField) bool { return slices.Contains(names, f.name) }); at >= 0 {
		return fieldsOf(fields[at].value)
	}
	return nil
}

// splitRows reads {"columns": [...], "index": [...], "data": [[...], ...]}.
func splitRows(fields []jsonField) (rows []jsonRow, names []string) {
	columns, data, index := fieldNamed(fields, "columns", "column_names", "fields"), fieldNamed(fields, "data", "items"), fieldNamed(fields, "index")
	if len(columns) == 0 || len(data) == 0 || data[0].value[0] != '[' {
		return nil, nil
	}
	if rows = listed(data, nil); len(index) == len(rows) {
		names = []string{""}
		for i := range rows {
			rows[i].key = &index[i]
		}
	}
	for _, column := range columns {
		names = append(names, cellOf(column.value))
	}
	return rows, names
}

// keyedRows reads {"2024-01-02": {"close": 1}, ...} and {"close": {"2024-01-02": 1, ...}, ...}.
func keyedRows(fields []jsonField) (rows []jsonRow, names []string) {
	if slices.ContainsFunc(fields, func(f jsonField) bool { return f.value[0] != '{' || !isFlat(f.value) }) {
		return nil, nil
	}
	if kindOf(fields[0].name).isValue() {
		for _, f := range fields {
			rows = append(rows, jsonRow{textField("", f.name), f.value})
		}
		return rows, nil
	}
	index := fieldsOf(fields[0].value)
	columns, names := [][]jsonField{make([]jsonField, len(index))}, []string{""}
	for i, f := range index {
		columns[0][i] = *textField("", f.name)
	}
	for _, f := range fields {
		column := fieldsOf(f.value)
		if !slices.EqualFunc(column, index, func(a, b jsonField) bool { return a.name == b.name }) || !kindOf(index[0].name).isValue() {
			return nil, nil
		}
		columns, names = append(columns, column), append(names, f.name)
	}
	return transposed(columns), names
}

// rowsBySymbol reads {"AAPL": [{...}, ...], "MSFT": [{...}, ...]}.
func rowsBySymbol(fields []jsonField) (rows []jsonRow, names []string) {
	for _, f := range fields {
		list := fieldsOf(f.value)
		if f.value[0] != '[' || len(list) == 0 || list[0].value[0] != '{' || f.name == "" || f.name != strings.ToUpper(f.name) {
			return nil, nil
		}
		rows = append(rows, listed(list, textField("symbol", f.name))...)
	}
	return rows, nil
}

// columnArrays reads {"time": [...], "close": [...]}, with further arrays of
// that length nested anywhere beside them.
func columnArrays(fields []jsonField) (rows []jsonRow, names []string) {
	length := 0
	for _, f := range fields {
		if f.value[0] == '[' && isFlat(f.value) {
			length = max(length, len(fieldsOf(f.value)))
		}
	}
	var columns [][]jsonField
	var gather func(fields []jsonField, depth int)
	gather = func(fields []jsonField, depth int) {
		for _, f := range fields {
			if inner := fieldsOf(f.value); f.name != "" && f.value[0] == '[' && len(inner) == length && isFlat(f.value) {
				columns, names = append(columns, inner), append(names, f.name)
			} else if depth > 0 {
				gather(inner, depth-1)
			}
		}
	}
	if length > 0 {
		gather(fields, 3)
	}
	if len(columns) < 2 {
		return nil, nil
	}
	return transposed(columns), names
}

func transposed(columns [][]jsonField) []jsonRow {
	rows := make([]jsonRow, len(columns[0]))
	for i := range rows {
		row := []byte{'['}
		for _, column := range columns {
			row = append(append(row, column[i].value...), ',')
		}
		row[len(row)-1] = ']'
		rows[i].value = string(row)
	}
	return rows
}
