package load

import (
	"context"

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
	o, err := sh.arrange(k, columns)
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
