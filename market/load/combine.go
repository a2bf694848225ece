package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// rawBars is unadjusted data whose frame nobody else has seen yet.
type rawBars struct {
	Data
	symbols [][]string // those of each source
}

// combine makes one sound frame of all files.
func combine(ctx context.Context, files []*file, s Settings) (*rawBars, error) {
	b := &rawBars{symbols: make([][]string, len(files))}
	var parts []*part
	var offered []string
	for i, f := range files {
		b.Sources, b.Warnings = append(b.Sources, f.source), append(b.Warnings, f.warnings...)
		for _, p := range f.parts {
			b.symbols[i] = append(b.symbols[i], p.symbols...)
		}
		parts, offered = append(parts, f.parts...), append(offered, f.offered...)
	}
	for _, symbol := range s.Symbols {
		if !slices.ContainsFunc(offered, func(o string) bool { return strings.EqualFold(o, symbol) }) {
			return nil, setting.Errorf("data.symbols", "the files have no symbol %q; did you mean %q?", symbol, setting.Nearest(symbol, offered))
		}
	}
	if len(parts) == 0 {
		return nil, errors.New("there are no bars, or none between data.from and data.to")
	}
	if err := checkAlike(files); err != nil {
		return nil, err
	}
	w := (*warnings)(&b.Warnings)
	p, err := join(ctx, parts, w)
	if err != nil {
		return nil, err
	}
	if err := p.repair(w); err != nil {
		return nil, fmt.Errorf("%s: %w", describe(b.Sources), err)
	}
	b.Frame = p.frame()
	return b, nil
}

func describe(sources []Source) string {
	if len(sources) == 1 {
		return sources[0].Path
	}
	return fmt.Sprintf("%s and %d more files", sources[0].Path, len(sources)-1)
}

// checkAlike refuses files whose bars cannot stand in one frame.
func checkAlike(files []*file) error {
	const telling = 20 // bars; fewer may show the wrong size
	kinds := map[market.Stamp]string{market.Dates: "dates", market.Instants: "times with a zone", market.WallClock: "times without a zone"}
	var first, sized *file
	var size market.Calendar
	for _, f := range files {
		if len(f.parts) == 0 {
			continue
		}
		p := f.parts[0]
		if first = cmp.Or(first, f); p.stamp != first.parts[0].stamp {
			return fmt.Errorf("%s has %s, but %s has %s; read them separately",
				first.source.Path, kinds[first.parts[0].stamp], f.source.Path, kinds[p.stamp])
		}
		if p.starts[1] < telling || len(files) == 1 {
			continue
		}
		// A thinly traded symbol skips bars, so only dates can be compared.
		if c := market.CalendarOf(p.times[max(p.starts[1]-10*telling, 0):p.starts[1]]); sized == nil {
			sized, size = f, c
		} else if p.stamp == market.Dates && max(c.Interval, size.Interval) > 4*min(c.Interval, size.Interval) {
			return fmt.Errorf("%s has %s bars, but %s has %s ones; read them separately", sized.source.Path, size, f.source.Path, c)
		}
	}
	return nil
}

// join merges parts, which may hold different symbols or stretches of the same.
func join(ctx context.Context, parts []*part, w *warnings) (*part, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	var symbols, names []string
	for _, role := range barRoles {
		names = append(names, string(role))
	}
	rows, cells := 0, 0
	at := map[string]int{}
	for _, p := range parts {
		rows += len(p.times)
		for _, c := range p.columns {
			if cells += len(c.Values); at[c.Name] == 0 && !slices.Contains(barRoles, Role(c.Name)) {
				names = append(names, c.Name)
			}
			at[c.Name] = 1
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return at[name] == 0 })
	if rows*len(names) > max(10*cells, 1<<26) {
		return nil, fmt.Errorf("the files have %d different columns between them, mostly unshared; give them the same columns", len(names))
	}
	values := make([][]float64, len(names))
	for i, name := range names {
		at[name], values[i] = i, market.Missing(rows)
	}
	times, codes := make([]market.Time, 0, rows), make([]int32, 0, rows)
	for _, p := range parts {
		for _, c := range p.columns {
			copy(values[at[c.Name]][len(times):], c.Values)
		}
		for s, symbol := range p.symbols {
			for range p.starts[s+1] - p.starts[s] {
				codes = append(codes, int32(len(symbols)))
			}
			symbols = append(symbols, symbol)
		}
		times, p.columns = append(times, p.times...), nil
	}
	o := newOrder(times, codes, symbols)
	o.stamp = parts[0].stamp
	r := o.dropRepeats(values)
	if r.areSystematic(o) {
		return nil, fmt.Errorf("the files give %d bars twice with different values, such as %s; "+
			"if they hold different symbols, name each file after its symbol", r.differing.count, r.differing.first)
	}
	r.differing.report(w, "where files disagree on a bar, the later file's is kept")
	joined := &part{stamp: o.stamp, symbols: o.symbols, starts: o.starts, times: o.times}
	err := o.gather(ctx, values)
	for i, name := range names {
		joined.columns = append(joined.columns, market.Column{Name: name, Values: values[i]})
	}
	return joined, err
}

func (p *part) column(role Role) []float64 {
	return (&market.Frame{Columns: p.columns}).Column(string(role))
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
