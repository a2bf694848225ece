package load

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
)

// join merges parts, which may hold different symbols or stretches of the same. It takes their storage.
func join(parts []*part, w *warnings) (*part, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	joined, places := layOut(parts)
	names, rows, cells := columnNames(parts), joined.Starts[len(joined.Symbols)], 0
	for _, p := range parts {
		cells += p.Cells() * len(p.Columns)
	}
	if rows*len(names) > max(10*cells, 1<<26) {
		return nil, fmt.Errorf("the files have %d different columns between them, mostly unshared; give them the same columns", len(names))
	}
	joined.Bars = concatenate(parts, places, rows, func(p *part) []int32 {
		bars := p.Bars
		if p.Bars = nil; len(p.Times) < len(joined.Times) {
			moved, own := make([]int32, len(p.Times)), bars
			joined.locate(moved, p.Times)
			bars = make([]int32, len(own))
			pick(bars, moved, own)
		}
		p.Times = nil
		return bars
	})
	for _, name := range names {
		values := concatenate(parts, places, rows, func(p *part) (values []float64) {
			at := slices.IndexFunc(p.Columns, func(c market.Column) bool { return c.Name == name })
			if at < 0 {
				return market.Missing(p.Starts[len(p.Symbols)])
			}
			values, p.Columns[at].Values = p.Columns[at].Values, nil
			return values
		})
		joined.Columns = append(joined.Columns, market.Column{Name: name, Values: values})
	}
	for i, p := range parts {
		for s, symbol := range p.Symbols {
			if at := places[i][s]; at > 0 && joined.Bars[at] <= joined.Bars[at-1] {
				if first, _ := slices.BinarySearch(joined.Symbols, symbol); joined.Starts[first] < at {
					return joined.interleave(w)
				}
			}
		}
	}
	return joined, nil
}

// layOut returns a part with the times and symbols of all, and the cell at which
// each symbol of each part will start. An earlier part's stretch comes first.
func layOut(parts []*part) (joined *part, places [][]int) {
	type stretch struct{ part, symbol int }
	var stretches []stretch
	var times [][]market.Time
	for i, p := range parts {
		for s := range p.Symbols {
			stretches = append(stretches, stretch{i, s})
		}
		times, places = append(times, p.Times), append(places, make([]int, len(p.Symbols)))
	}
	name := func(s stretch) string { return parts[s.part].Symbols[s.symbol] }
	slices.SortStableFunc(stretches, func(a, b stretch) int { return strings.Compare(name(a), name(b)) })
	joined, cells := &part{market.Frame{Stamp: parts[0].Stamp, Times: union(times)}}, 0
	for i, s := range stretches {
		if i == 0 || name(s) != name(stretches[i-1]) {
			joined.Symbols, joined.Starts = append(joined.Symbols, name(s)), append(joined.Starts, cells)
		}
		first, end := parts[s.part].Span(s.symbol)
		places[s.part][s.symbol], cells = cells, cells+end-first
	}
	joined.Starts = append(joined.Starts, cells)
	return joined, places
}

// concatenate copies what it takes from each part to that part's places.
func concatenate[T any](parts []*part, places [][]int, cells int, take func(*part) []T) []T {
	all := make([]T, cells)
	const rounds = 2
	for some := range rounds {
		first, end := some*len(parts)/rounds, (some+1)*len(parts)/rounds
		parallel.Each(end-first, func(i int) {
			p := parts[first+i]
			values := take(p)
			for s, at := range places[first+i] {
				copy(all[at:], values[p.Starts[s]:p.Starts[s+1]])
			}
		})
		if cells > 1<<21 { // the parts' many small arrays are no use for one large one, so they go back to the system
			debug.FreeOSMemory()
		}
	}
	return all
}

// interleave puts in order a joined part in which the stretches of a symbol overlap, or came newest first.
func (p *part) interleave(w *warnings) (*part, error) {
	o := &order{stamp: p.Stamp, symbols: p.Symbols, starts: p.Starts, times: make([]market.Time, p.Cells()), rows: p.Bars}
	for cell := range o.rows {
		o.times[cell], o.rows[cell] = p.time(cell), int32(cell)
	}
	o.sortTimes()
	values := make([][]float64, len(p.Columns))
	for i := range values {
		values[i], p.Columns[i].Values = p.Columns[i].Values, nil
	}
	r := o.dropRepeats(values)
	if r.areSystematic(o) {
		return nil, fmt.Errorf("the files give %d bars twice with different values, such as %s; "+
			"if they hold different symbols, name each file after its symbol", r.differing.count, r.differing.first)
	}
	r.differing.report(w, "where files disagree on a bar, the later file's is kept")
	o.gather(values)
	sorted := o.part()
	for i, c := range p.Columns {
		sorted.Columns = append(sorted.Columns, market.Column{Name: c.Name, Values: values[i]})
	}
	return &sorted, nil
}

// columnNames returns the names that any of the parts has, the standard ones first.
func columnNames(parts []*part) []string {
	var standard, own []string
	seen := map[string]bool{}
	for _, p := range parts {
		for _, c := range p.Columns {
			if !seen[c.Name] && !slices.Contains(barRoles, Role(c.Name)) {
				own = append(own, c.Name)
			}
			seen[c.Name] = true
		}
	}
	for _, role := range barRoles {
		if seen[string(role)] {
			standard = append(standard, string(role))
		}
	}
	return append(standard, own...)
}
