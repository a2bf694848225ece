package load

import (
	"io"
	"slices"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// WriteCSV writes standard bars, oldest first: time, symbol, open, high, low,
// close, volume, and then the frame's own columns. An absent column is empty.
func WriteCSV(w io.Writer, f *market.Frame) error {
	columns, header := standardColumns(f), []string{string(RoleTime), string(RoleSymbol)}
	for _, c := range columns {
		header = append(header, c.Name)
	}
	out := table.NewWriter(w, header...)
	cells, symbols := cellsByTime(f)
	bar, when := int32(-1), ""
	for i, cell := range cells {
		if f.Bars[cell] != bar {
			bar = f.Bars[cell]
			when = f.When(int(bar))
		}
		out.Text(when, f.Symbols[symbols[i]])
		for _, c := range columns {
			out.Number(c.Values[cell])
		}
		out.End()
	}
	return out.Flush()
}

// WriteParquet writes the rows and columns of [WriteCSV] as Parquet. Times are
// dates or timestamps, and missing values are null.
func WriteParquet(w io.Writer, f *market.Frame) error {
	cells, symbols := cellsByTime(f)
	times := &table.Column{Name: string(RoleTime), Kind: table.Time, Zoned: f.Stamp == market.Instants, Times: make([]int64, len(cells))}
	for i, cell := range cells {
		times.Times[i] = int64(f.Times[f.Bars[cell]])
	}
	columns := []*table.Column{times, {Name: string(RoleSymbol), Kind: table.Text, Codes: symbols, Words: f.Symbols}}
	for _, c := range standardColumns(f) {
		values := make([]float64, len(cells))
		pick(values, c.Values, cells)
		columns = append(columns, &table.Column{Name: c.Name, Kind: table.Number, Numbers: values})
	}
	return table.WriteParquet(w, len(cells), columns)
}

func standardColumns(f *market.Frame) []market.Column {
	var columns []market.Column
	for _, name := range market.Standard() {
		values := f.Column(name)
		if values == nil {
			values = market.Missing(f.Cells())
		}
		columns = append(columns, market.Column{Name: name, Values: values})
	}
	for _, c := range f.Columns {
		if !slices.Contains(market.Standard(), c.Name) {
			columns = append(columns, c)
		}
	}
	return columns
}

// cellsByTime returns the cells in order of time and then symbol, and the symbol of each.
func cellsByTime(f *market.Frame) (cells, symbols []int32) {
	next := make([]int, len(f.Times)+1)
	for _, bar := range f.Bars {
		next[bar+1]++
	}
	for bar := range f.Times {
		next[bar+1] += next[bar]
	}
	cells, symbols = make([]int32, f.Cells()), make([]int32, f.Cells())
	for s := range f.Symbols {
		for cell, end := f.Span(s); cell < end; cell++ {
			at := &next[f.Bars[cell]]
			cells[*at], symbols[*at] = int32(cell), int32(s)
			*at++
		}
	}
	return cells, symbols
}
