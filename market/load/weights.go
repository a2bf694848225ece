package load

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// Weights reads target weights for the bars of f: one value a cell, NaN where
// there is no row. The table is time,symbol,weight, or has a column for each
// symbol; with one symbol, none need be named. Other columns are ignored, and
// 50% is 0.5.
func Weights(ctx context.Context, name string, r io.Reader, f *market.Frame) (weights []float64, warnings []string, err error) {
	return perCell(ctx, name, r, f, roleWeight)
}

// Scores is [Weights] for a model's scores: time,symbol,score.
func Scores(ctx context.Context, name string, r io.Reader, f *market.Frame) (scores []float64, warnings []string, err error) {
	return perCell(ctx, name, r, f, roleScore)
}

func perCell(ctx context.Context, name string, r io.Reader, f *market.Frame, role Role) (weights []float64, warnings []string, err error) {
	s := Defaults()
	t, err := only(table.Read(ctx, name, r, s.tableOptions()))
	if err != nil {
		return nil, nil, err
	}
	sh := newSheet(t, s)
	k, err := sh.findKeys()
	if err != nil {
		return nil, nil, err
	}
	columns, err := sh.weightColumns(f, role, k.symbols != nil)
	if err != nil {
		return nil, nil, err
	}
	o := sh.orderLike(k, f)
	values := make([][]float64, len(columns))
	for i, m := range columns {
		if values[i], err = sh.weightsIn(m.column, role, len(columns) == 1); err != nil {
			return nil, nil, err
		}
	}
	if r := o.dropRepeats(values); r.differing.count > 0 {
		return nil, nil, sh.fault("%s and %s give different weights for %s; keep one", sh.Where(r.rows[0]), sh.Where(r.rows[1]), r.differing.first)
	}
	weights = market.Missing(f.Cells())
	for i, m := range columns {
		for s, symbol := range o.symbols {
			if k.symbols == nil {
				symbol = m.name
			}
			if err := sh.placeWeights(weights, f, symbol, o.times[o.starts[s]:o.starts[s+1]], o.rows[o.starts[s]:], values[i]); err != nil {
				return nil, nil, err
			}
		}
	}
	return weights, sh.fileWarnings(), nil
}

// weightColumns returns the columns of weights, each named by its symbol unless
// the table has a symbol column.
func (sh *sheet) weightColumns(f *market.Frame, role Role, long bool) ([]member, error) {
	numeric := sh.numeric()
	if !long && slices.ContainsFunc(numeric, func(i int) bool { return symbolIndex(f, sh.name(i)) >= 0 }) {
		columns := make([]member, len(numeric))
		for i, column := range numeric {
			columns[i] = member{column, sh.name(column)}
		}
		return columns, nil
	}
	candidates := sh.ranked(role)
	if len(numeric) == 1 && !isBarName(sh.name(numeric[0])) && len(sh.ranked(roleScore))+len(sh.ranked(roleWeight)) == 0 {
		candidates = append(candidates, numeric[0])
	}
	switch {
	case len(candidates) == 0:
		return nil, sh.fault("there is no %s column among %s; the header should be time,symbol,%[1]s", role, table.Listed(sh.names()))
	case !long && len(f.Symbols) > 1:
		return nil, sh.fault("the bars have %d symbols, so the %ss need a symbol column, or a column for each symbol", len(f.Symbols), role)
	}
	return []member{{candidates[0], f.Symbols[0]}}, nil
}

// symbolIndex finds a symbol as written or, failing that, in any letter case.
func symbolIndex(f *market.Frame, symbol string) int {
	if at, ok := slices.BinarySearch(f.Symbols, symbol); ok { // loaded frames are sorted
		return at
	} else if at = slices.Index(f.Symbols, symbol); at >= 0 {
		return at
	}
	return slices.IndexFunc(f.Symbols, func(s string) bool { return strings.EqualFold(s, symbol) })
}

// orderLike sorts the rows and stamps them as the frame's bars are.
func (sh *sheet) orderLike(k keys, f *market.Frame) *order {
	switch zoned := k.times.Zoned; {
	case f.Stamp == market.WallClock && zoned:
		sh.warnings.add("the bars' times have no zone, so the weights' zones were ignored")
		k.times.Offsets = nil
	case f.Stamp == market.Instants && !zoned:
		sh.warnings.add("the times have no zone and were taken as UTC")
	}
	o := k.order()
	if o.stamp = f.Stamp; f.Stamp == market.Dates {
		k.toDates(o)
	}
	return o
}

// weightsIn returns a column's values as fractions.
func (sh *sheet) weightsIn(column int, role Role, alone bool) ([]float64, error) {
	c := sh.Columns[column]
	if err := sh.trusted(column); err != nil {
		return nil, err
	}
	bad := c.Unknown
	if row := slices.IndexFunc(c.Numbers, func(v float64) bool { return math.IsInf(v, 0) }); row >= 0 {
		bad = table.Cells{Count: 1, Row: row, Text: fmt.Sprint(c.Numbers[row])}
	}
	switch {
	case role == roleWeight && bad.Count > 0 && bad.Row < sh.end: // a model may well have no score
		return nil, sh.fault("%s: the weight %q is not a finite number; write 0 to be flat, or leave the row out to keep the position", sh.Where(bad.Row), bad.Text)
	case c.Kind == table.Empty:
		return nil, sh.fault("column %s has no %ss", sh.label(column), role)
	}
	var empty tally
	for row, v := range c.Numbers[:sh.end] {
		if c.Percent {
			c.Numbers[row] /= 100
		}
		if alone && role == roleWeight && math.IsNaN(v) {
			empty.add(func() string { return sh.Where(row) })
		}
	}
	empty.report(&sh.warnings, "rows with an empty weight keep the position")
	return c.Numbers, nil
}

func (sh *sheet) placeWeights(into []float64, f *market.Frame, name string, times []market.Time, rows []int32, values []float64) error {
	symbol := symbolIndex(f, name)
	if symbol < 0 {
		return sh.fault("the bars have no symbol %q; did you mean %q?", table.Excerpt(name), setting.Nearest(name, f.Symbols))
	}
	first, end := f.Span(symbol)
	for i, t := range times {
		weight, row := values[rows[i]], int(rows[i])
		if math.IsNaN(weight) {
			continue
		}
		cell := f.CellFrom(symbol, f.BarFrom(t))
		switch {
		case cell == end || f.Times[f.Bars[cell]] != t:
			return sh.fault("%s: %s has no bar at %s (the nearest is %s); a weight's time is that of the bar at whose close it is decided",
				sh.Where(row), name, f.Stamp.Format(t), f.When(int(f.Bars[max(cell-1, first)])))
		case !math.IsNaN(into[cell]) && into[cell] != weight:
			return sh.fault("%s gives a second, different weight for %s; keep one", sh.Where(row), placeOf(name, f.Stamp, t))
		}
		into[cell] = weight
	}
	return nil
}
