package load

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// jobCells is how many cells are worth handing to another core.
const jobCells = 1 << 16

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
func newOrder(times []int64, codes []int32, words []string) *order {
	o := &order{symbols: slices.Compact(slices.Sorted(slices.Values(words))), starts: []int{0}}
	symbolOf := make([]int32, len(words))
	for code, word := range words {
		at, _ := slices.BinarySearch(o.symbols, word)
		symbolOf[code] = int32(at)
	}
	// Each share of the rows counts its symbols, and so learns where its cells will lie.
	shares := min(parallel.Threads(0), 1+len(times)/max(jobCells, len(words)))
	next := make([][]int, shares)
	visit := func(share int) {
		next, placing := next[share], o.rows != nil
		for row, end := share*len(times)/shares, (share+1)*len(times)/shares; row < end; row++ {
			if times[row] == table.NoTime {
				continue
			}
			cell := &next[0]
			if codes != nil {
				cell = &next[symbolOf[codes[row]]]
			}
			if placing {
				o.times[*cell], o.rows[*cell] = market.Time(times[row]), int32(row)
			}
			*cell++
		}
	}
	for share := range next {
		next[share] = make([]int, len(o.symbols), len(o.symbols)+16) // on cache lines of its own
	}
	parallel.Each(shares, visit)
	cells := 0
	for s := range o.symbols {
		for _, counts := range next {
			counts[s], cells = cells, cells+counts[s]
		}
		o.starts = append(o.starts, cells)
	}
	o.times, o.rows = make([]market.Time, cells), make([]int32, cells)
	parallel.Each(shares, visit)
	o.sortTimes()
	return o
}

// sortTimes sorts each symbol's cells, which are in the order of their rows.
func (o *order) sortTimes() {
	type cell struct {
		time market.Time
		row  int32
	}
	reversed, shuffled := make([]bool, len(o.symbols)), make([]bool, len(o.symbols))
	parallel.Each(len(o.symbols), func(s int) {
		times, rows := o.times[o.starts[s]:o.starts[s+1]], o.rows[o.starts[s]:o.starts[s+1]]
		if slices.IsSorted(times) {
			return
		}
		slices.Reverse(times)
		slices.Reverse(rows)
		if reversed[s] = slices.IsSorted(times); reversed[s] && !hasRepeats(times) {
			return
		}
		shuffled[s] = !reversed[s]
		cells := make([]cell, len(times))
		for i := range cells {
			cells[i] = cell{times[i], rows[i]}
		}
		slices.SortFunc(cells, func(a, b cell) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.row, b.row)) })
		for i, c := range cells {
			times[i], rows[i] = c.time, c.row
		}
	})
	o.reversed, o.shuffled = slices.Contains(reversed, true), slices.Contains(shuffled, true)
}

func hasRepeats(sorted []market.Time) bool {
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return true
		}
	}
	return false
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
func (o *order) keep(wanted func(symbol, cell int) bool) {
	kept := 0
	o.symbols, o.starts = keepCells(o.symbols, o.starts, func(symbol, cell int) bool {
		if !wanted(symbol, cell) {
			return false
		}
		o.times[kept], o.rows[kept] = o.times[cell], o.rows[cell]
		kept++
		return true
	})
	o.times, o.rows = o.times[:kept], o.rows[:kept]
}

// repeats counts the rows that a later one of the same symbol and time replaced.
type repeats struct {
	all, differing tally
	rows           [2]int // the first two that differ
}

// dropRepeats keeps the last of the rows that share a symbol and a time, and drops symbols with no row.
func (o *order) dropRepeats(columns [][]float64) (r repeats) {
	untidy := make([]bool, len(o.symbols))
	parallel.Each(len(untidy), func(s int) {
		untidy[s] = o.starts[s] == o.starts[s+1] || hasRepeats(o.times[o.starts[s]:o.starts[s+1]])
	})
	if !slices.Contains(untidy, true) {
		return r
	}
	o.keep(func(s, cell int) bool {
		if cell+1 == o.starts[s+1] || o.times[cell] != o.times[cell+1] {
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

// gather puts each column in this order. It takes over their storage, and needs room for only one more.
func (o *order) gather(columns [][]float64) {
	cells := len(o.rows)
	if len(columns) == 0 || slices.IsSorted(o.rows) { // then no row is overwritten before it has moved
		for i, from := range columns {
			if cells < len(from) {
				pick(from, from, o.rows)
			}
			columns[i] = from[:cells:cells]
		}
		return
	}
	// Reading rows in turn and writing to each symbol's cells suits the caches far better than the reverse.
	places, spare := make([]int32, len(columns[0])), make([]float64, cells)
	inShares(cells, func(first, end int) {
		for cell, row := range o.rows[first:end] {
			places[row] = int32(first + cell + 1) // 0 is for rows that were dropped
		}
	})
	for i, from := range columns {
		inShares(len(places), func(first, end int) {
			into, values := spare, from[first:end]
			for row, place := range places[first:end] {
				if place > 0 {
					into[place-1] = values[row]
				}
			}
		})
		columns[i], spare = spare[:cells:cells], from
	}
}

// inShares divides a range among the cores.
func inShares(n int, job func(first, end int)) {
	shares := min(parallel.Threads(0), 1+n/jobCells)
	parallel.Each(shares, func(i int) { job(i*n/shares, (i+1)*n/shares) })
}

func pick[T any](into, from []T, rows []int32) {
	for i, row := range rows {
		into[i] = from[row]
	}
}
