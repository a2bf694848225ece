package load

import (
	"math"
	"slices"

	"github.com/assay/assay/market"
)

// A part is bars in a frame's order, not yet checked.
type part struct {
	stamp   market.Stamp
	symbols []string
	starts  []int
	times   []market.Time
	columns []market.Column
}

func (p *part) column(role Role) []float64 {
	return (&market.Frame{Columns: p.columns}).Column(string(role))
}

// take removes a column and returns its values, which are missing if there is none.
func (p *part) take(name string) []float64 {
	at := slices.IndexFunc(p.columns, func(c market.Column) bool { return c.Name == name })
	if at < 0 {
		return market.Missing(len(p.times))
	}
	values := p.columns[at].Values
	p.columns[at].Values = nil
	return values
}

// keep drops the bars whose close it rejects.
func (p *part) keep(wanted func(closing float64) bool) {
	closes := p.column(RoleClose)
	if !slices.ContainsFunc(closes, func(v float64) bool { return !wanted(v) }) {
		return
	}
	o := &order{symbols: p.symbols, starts: p.starts, times: slices.Clone(p.times), rows: make([]int32, len(p.times))}
	for i := range o.rows {
		o.rows[i] = int32(i)
	}
	o.keep(func(_, cell, _ int) bool { return wanted(closes[cell]) })
	for i, c := range p.columns {
		pick(c.Values, c.Values, o.rows)
		p.columns[i].Values = slices.Clip(c.Values[:len(o.rows)])
	}
	p.symbols, p.starts, p.times = o.symbols, o.starts, o.times
}

// dropUnlisted drops the rows of a wide table in which this symbol has no price.
func (p *part) dropUnlisted() { p.keep(func(closing float64) bool { return !math.IsNaN(closing) }) }

func (p *part) frame() *market.Frame {
	f := &market.Frame{Stamp: p.stamp, Symbols: p.symbols, Starts: p.starts, Columns: p.columns}
	f.Times, f.Bars = slices.Clone(p.union(0, len(p.symbols))), make([]int32, len(p.times))
	for s := range p.symbols {
		bar := 0
		for cell := p.starts[s]; cell < p.starts[s+1]; cell, bar = cell+1, bar+1 {
			if f.Times[bar] != p.times[cell] {
				bar = f.BarFrom(p.times[cell])
			}
			f.Bars[cell] = int32(bar)
		}
	}
	return f
}

// union returns the times at which any of a range of symbols has a bar.
func (p *part) union(first, end int) []market.Time {
	if end-first == 1 {
		return p.times[p.starts[first]:p.starts[end]]
	}
	a, b := p.union(first, (first+end)/2), p.union((first+end)/2, end)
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
