package load

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// An order lays rows out as a frame's cells: by symbol, then by time.
type order struct {
	stamp   market.Stamp
	symbols []string
	starts  []int
	times   []market.Time
	rows    []int32 // the row that each cell comes from

	reversed, shuffled bool // some symbol's rows were newest first, or in no order
}

// newOrder sorts the rows that have a time. Equal ones stay in their order.
// codes index words, and may be nil if there is one word.
func newOrder[T ~int64](times []T, codes []int32, words []string) *order {
	o := &order{symbols: slices.Compact(slices.Sorted(slices.Values(words)))}
	symbolOf := make([]int32, len(words))
	for code, word := range words {
		at, _ := slices.BinarySearch(o.symbols, word)
		symbolOf[code] = int32(at)
	}
	symbol := func(row int) int32 {
		if codes == nil {
			return 0
		}
		return symbolOf[codes[row]]
	}
	o.starts = make([]int, len(o.symbols)+1)
	for row, t := range times {
		if t != table.NoTime {
			o.starts[symbol(row)+1]++
		}
	}
	for s := range o.symbols {
		o.starts[s+1] += o.starts[s]
	}
	cells := o.starts[len(o.symbols)]
	o.times, o.rows = make([]market.Time, cells), make([]int32, cells)
	next := slices.Clone(o.starts)
	for row, t := range times {
		if t != table.NoTime {
			cell := &next[symbol(row)]
			o.times[*cell], o.rows[*cell] = market.Time(t), int32(row)
			*cell++
		}
	}
	for s := range o.symbols {
		sorted, rows := o.times[o.starts[s]:o.starts[s+1]], o.rows[o.starts[s]:o.starts[s+1]]
		if slices.IsSorted(sorted) {
			continue
		}
		slices.Reverse(sorted)
		if slices.Reverse(rows); slices.IsSorted(sorted) {
			o.reversed = true
		} else {
			o.shuffled = true
		}
		slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(cmp.Compare(times[a], times[b]), cmp.Compare(a, b)) })
		for i, row := range rows {
			sorted[i] = market.Time(times[row])
		}
	}
	return o
}

func (o *order) String() string {
	switch {
	case o.shuffled:
		return "unsorted"
	case o.reversed:
		return "newest first"
	}
	return "oldest first"
}

// keep drops the cells that it rejects, and then the symbols left with none.
// wanted may look at its own cell and later ones.
func (o *order) keep(wanted func(symbol, cell, end int) bool) {
	symbols, starts, kept := []string(nil), []int{0}, 0
	for s, name := range o.symbols {
		for cell, end := o.starts[s], o.starts[s+1]; cell < end; cell++ {
			if wanted(s, cell, end) {
				o.times[kept], o.rows[kept] = o.times[cell], o.rows[cell]
				kept++
			}
		}
		if kept > starts[len(symbols)] {
			symbols, starts = append(symbols, name), append(starts, kept)
		}
	}
	o.symbols, o.starts, o.times, o.rows = symbols, starts, o.times[:kept], o.rows[:kept]
}

// repeats counts the rows that a later one of the same symbol and time replaced.
type repeats struct {
	all, differing tally
	rows           [2]int // the first two that differ
}

// dropRepeats keeps the last of the rows that share a symbol and a time.
func (o *order) dropRepeats(columns [][]float64) (r repeats) {
	o.keep(func(s, cell, end int) bool {
		if cell+1 == end || o.times[cell] != o.times[cell+1] {
			return true
		}
		place := func() string { return placeOf(o.symbols[s], o.stamp, o.times[cell]) }
		r.all.add(place)
		a, b := o.rows[cell], o.rows[cell+1]
		if slices.ContainsFunc(columns, func(v []float64) bool { return v[a] != v[b] && !(math.IsNaN(v[a]) && math.IsNaN(v[b])) }) {
			if r.differing.add(place); r.differing.count == 1 {
				r.rows = [2]int{int(a), int(b)}
			}
		}
		return false
	})
	return r
}

// areSystematic reports whether so many rows were lost that they cannot be mere corrections.
func (r repeats) areSystematic(o *order) bool {
	return r.differing.count > 2 && r.differing.count*4 > len(o.times)
}

func placeOf(symbol string, stamp market.Stamp, t market.Time) string {
	if symbol == "" {
		return stamp.Format(t)
	}
	return table.Excerpt(symbol) + " " + stamp.Format(t)
}

// gather puts each column in this order. It takes over their storage, and needs
// room for only one more.
func (o *order) gather(ctx context.Context, columns [][]float64) error {
	const share = 1 << 16
	cells := len(o.rows)
	inPlace := slices.IsSorted(o.rows) // then no row is overwritten before it has moved
	var spare []float64
	for i, from := range columns {
		if inPlace {
			if cells < len(from) {
				pick(from, from, o.rows)
			}
			columns[i] = from[:cells:cells]
			continue
		}
		if spare == nil {
			spare = make([]float64, cells)
		}
		err := parallel.For(ctx, 0, (cells+share-1)/share, func(job int) error {
			pick(spare[job*share:], from, o.rows[job*share:min((job+1)*share, cells)])
			return nil
		})
		if err != nil {
			return err
		}
		columns[i], spare = spare[:cells:cells], from
	}
	return nil
}

func pick(into, from []float64, rows []int32) {
	for i, row := range rows {
		into[i] = from[row]
	}
}
