package load

import (
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
)

// A part is a frame that is not yet checked. It owns its values, but may share its times and bars.
type part struct{ market.Frame }

func (p *part) column(role Role) []float64 { return p.Column(string(role)) }

func (p *part) time(cell int) market.Time { return p.Times[p.Bars[cell]] }

// part returns the cells of o, with no columns.
func (o *order) part() part {
	p := part{market.Frame{Stamp: o.stamp, Symbols: o.symbols, Starts: o.starts, Bars: make([]int32, len(o.times))}}
	lists := make([][]market.Time, len(o.symbols))
	for s := range lists {
		lists[s] = o.times[o.starts[s]:o.starts[s+1]]
	}
	if p.Times = union(lists); len(lists) > 1 {
		p.Times = slices.Clone(p.Times) // or it would keep the time of every cell alive
	}
	parallel.Each(len(lists), func(s int) { p.locate(p.Bars[o.starts[s]:], lists[s]) })
	return p
}

// locate finds the bars of some of p's times, which ascend.
func (p *part) locate(bars []int32, times []market.Time) {
	bar := 0
	for i, t := range times {
		if p.Times[bar] != t {
			bar = p.BarFrom(t)
		}
		bars[i], bar = int32(bar), bar+1
	}
}

// union merges ascending lists. It may return one of them.
func union(lists [][]market.Time) []market.Time {
	switch len(lists) {
	case 0:
		return nil
	case 1:
		return lists[0]
	}
	a, b := union(lists[:len(lists)/2]), union(lists[len(lists)/2:])
	if slices.Equal(a, b) {
		return a
	}
	merged := make([]market.Time, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		t := min(a[0], b[0])
		if merged = append(merged, t); a[0] == t {
			a = a[1:]
		}
		if b[0] == t {
			b = b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// keep drops the bars whose close it rejects, and then the symbols left with none. The times stay.
func (p *part) keep(wanted func(closing float64) bool) {
	closes := p.column(RoleClose)
	if !slices.ContainsFunc(closes, func(v float64) bool { return !wanted(v) }) {
		return
	}
	cells := make([]int32, 0, len(closes))
	p.Symbols, p.Starts = keepCells(p.Symbols, p.Starts, func(_, cell int) bool {
		if wanted(closes[cell]) {
			cells = append(cells, int32(cell))
			return true
		}
		return false
	})
	for i, c := range p.Columns {
		pick(c.Values, c.Values, cells)
		p.Columns[i].Values = slices.Clip(c.Values[:len(cells)])
	}
	pick(cells, p.Bars, cells)
	p.Bars = cells
}

// keepCells asks about each cell in turn, and returns the symbols and starts of those that are kept.
func keepCells(symbols []string, starts []int, keeps func(symbol, cell int) bool) (left []string, leftStarts []int) {
	leftStarts, kept := []int{0}, 0
	for s, name := range symbols {
		for cell := starts[s]; cell < starts[s+1]; cell++ {
			if keeps(s, cell) {
				kept++
			}
		}
		if kept > leftStarts[len(left)] {
			left, leftStarts = append(left, name), append(leftStarts, kept)
		}
	}
	return left, leftStarts
}

// dropIdleTimes drops the times at which no symbol has a bar.
func (p *part) dropIdleTimes() {
	for s := range p.Symbols {
		if p.Starts[s+1]-p.Starts[s] == len(p.Times) {
			return
		}
	}
	renumbered := make([]int32, len(p.Times))
	for _, bar := range p.Bars {
		renumbered[bar] = 1
	}
	var times []market.Time
	for bar, used := range renumbered {
		if renumbered[bar] = int32(len(times)); used > 0 {
			times = append(times, p.Times[bar])
		}
	}
	if len(times) < len(p.Times) {
		p.Times = times
		pick(p.Bars, renumbered, p.Bars)
	}
}
