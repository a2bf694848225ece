package load

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// Table is numeric columns by time: returns, an equity curve, factors, or
// values to join to bars. Rows are ordered by symbol and then oldest first, and
// no two share both.
type Table struct {
	Stamp    market.Stamp
	Times    []market.Time // one for each row
	Symbols  []string      // sorted; nil if the file has no symbol column
	Starts   []int         // symbol s owns rows Starts[s] up to Starts[s+1]; without symbols, {0, rows}
	Columns  []Column
	Source   Source
	Warnings []string
}

// Column is one numeric column of a [Table]. NaN marks a missing value.
type Column struct {
	Name    string
	Values  []float64
	Percent bool // the values were written with a % sign; 1.5% is held as 1.5
}

// Timed reads any table that has a time column and numeric columns. Of the
// settings it ignores those about files and prices.
func Timed(ctx context.Context, path string, s Settings) (*Table, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	t, err := only(table.Open(ctx, path, s.tableOptions()))
	if err != nil {
		return nil, err
	}
	sh := newSheet(t, s)
	k, err := sh.findKeys()
	if err != nil {
		return nil, err
	}
	columns := sh.numeric()
	if len(columns) == 0 {
		return nil, sh.fault("there is no column of numbers among %s", table.Listed(sh.names()))
	}
	for _, i := range columns {
		if err := sh.trusted(i); err != nil {
			return nil, err
		}
		sh.assign(i, RoleOwn)
	}
	o, err := sh.arrange(ctx, k, columns)
	if err != nil {
		return nil, err
	}
	if len(o.times) == 0 {
		return nil, sh.fault("no row is within data.from, data.to and data.symbols")
	}
	timed := &Table{Stamp: o.stamp, Times: o.times, Starts: o.starts, Source: sh.source, Warnings: sh.fileWarnings()}
	if k.symbols != nil {
		timed.Symbols = o.symbols
	}
	taken := nameSet{}
	for _, i := range columns {
		timed.Columns = append(timed.Columns, Column{taken.claim(sh.name(i)), t.Columns[i].Numbers, t.Columns[i].Percent})
	}
	return timed, nil
}

// arrange puts the wanted rows of the given columns in a frame's order, in place.
func (sh *sheet) arrange(ctx context.Context, k keys, columns []int) (*order, error) {
	o := k.order()
	if sh.source.Order = o.String(); k.isDaily(o) && k.toDates(o) {
		sh.source.Columns[k.column].Form += ", at the local midnight that starts the next day"
	}
	from, end, _ := sh.settings.Period()
	if s := sh.settings; s.From != "" || s.To != "" || len(s.Symbols) > 0 {
		wanted := make([]bool, len(o.symbols))
		for i, symbol := range o.symbols {
			wanted[i] = k.symbols == nil || s.wants(symbol)
		}
		o.keep(func(symbol, cell int) bool { return wanted[symbol] && from <= o.times[cell] && o.times[cell] < end })
	}
	values := make([][]float64, len(columns))
	for i, column := range columns {
		values[i] = sh.Columns[column].Numbers
	}
	r := o.dropRepeats(values)
	if r.areSystematic(o) {
		return nil, sh.fault("%d rows repeat an earlier time with other values, such as %s and %s (%s); "+
			"if a column tells them apart, name it with data.columns.symbol or data.columns.clock",
			r.differing.count, sh.Where(r.rows[0]), sh.Where(r.rows[1]), r.differing.first)
	}
	r.all.report(&sh.warnings, "where a time is repeated, the later row is kept")
	if k.times.Times = nil; k.symbols != nil {
		k.symbols.Codes = nil
	}
	if sh.Rows > 1<<20 {
		runtime.GC() // so that gathering reuses the room that the keys took
	}
	if err := o.gather(ctx, values); err != nil {
		return nil, err
	}
	for i, column := range columns {
		sh.Columns[column].Numbers = values[i]
	}
	return o, nil
}

func (s Settings) wants(symbol string) bool {
	return len(s.Symbols) == 0 || slices.ContainsFunc(s.Symbols, func(w string) bool { return strings.EqualFold(w, symbol) })
}
