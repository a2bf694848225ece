package load

import (
	"io"
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// WriteCSV writes standard bars, oldest first: time, symbol, open, high, low,
// close, volume, and then the frame's own columns. An absent column is empty.
func WriteCSV(w io.Writer, f *market.Frame) error { return WriteCells(w, f, standardColumns(f), nil) }

// WriteCells writes CSV of each cell's time, symbol and values, oldest first.
// It leaves out the cells that wanted rejects, unless that is nil.
func WriteCells(w io.Writer, f *market.Frame, columns []market.Column, wanted func(cell int) bool) error {
	header := []string{string(RoleTime), string(RoleSymbol)}
	for _, c := range columns {
		header = append(header, c.Name)
	}
	cells, symbols := cellsByTime(f, wanted)
	when := f.When
	if len(f.Symbols) > 1 { // each time is needed again and again
		texts := make([]string, len(f.Times))
		parallel.Each(len(texts), func(bar int) { texts[bar] = f.When(bar) })
		when = func(bar int) string { return texts[bar] }
	}
	out := table.NewWriter(w, header...)
	out.Rows(len(cells), func(out *table.Writer, row int) {
		out.Text(when(int(f.Bars[cells[row]])), f.Symbols[symbols[row]])
		for _, c := range columns {
			out.Number(c.Values[cells[row]])
		}
		out.End()
	})
	return out.Flush()
}

// WriteParquet writes the rows and columns of [WriteCSV] as Parquet. Times are
// dates or timestamps, and missing values are null.
func WriteParquet(w io.Writer, f *market.Frame) error {
	cells, symbols := cellsByTime(f, nil)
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

// cellsByTime returns the wanted cells in order of time and then symbol, and the symbol of each.
func cellsByTime(f *market.Frame, wanted func(cell int) bool) (cells, symbols []int32) {
	cells, symbols = make([]int32, 0, f.Cells()), make([]int32, 0, f.Cells())
	for symbol, cell := range f.ByTime() {
		if wanted == nil || wanted(cell) {
			cells, symbols = append(cells, int32(cell)), append(symbols, int32(symbol))
		}
	}
	return cells, symbols
}
