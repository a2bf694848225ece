package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"unicode"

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
	b.Warnings = mergedWarnings(files)
	var parts []*part
	var offered []string
	b.Origins = origins(files)
	for i, f := range files {
		b.Sources = append(b.Sources, f.source)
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

// origins finds the file of each symbol's last bar. Of two that have it, the later wins, as in [join].
func origins(files []*file) map[string]string {
	paths, lasts := map[string]string{}, map[string]market.Time{}
	for _, f := range files {
		for _, p := range f.parts {
			for s, symbol := range p.symbols {
				if last, seen := lasts[symbol]; !seen || p.times[p.starts[s+1]-1] >= last {
					paths[symbol], lasts[symbol] = f.source.Path, p.times[p.starts[s+1]-1]
				}
			}
		}
	}
	return paths
}

// mergedWarnings gives each kind of warning for the first file that has it, and counts the others.
func mergedWarnings(files []*file) (merged []string) {
	type kind struct {
		at, more    int
		first, last *file
	}
	kinds := map[string]*kind{}
	for _, f := range files {
		for _, warning := range f.warnings {
			// What tells one file's warning from another's is numbers, and all from a colon or a quote on.
			wording := strings.TrimPrefix(warning, f.source.Path+": ") + ":"
			wording = strings.Join(strings.FieldsFunc(wording[:strings.IndexAny(wording, `:"`)], unicode.IsDigit), "")
			switch k := kinds[wording]; {
			case k == nil:
				kinds[wording] = &kind{at: len(merged), first: f, last: f}
				fallthrough
			case k.first == f:
				merged = append(merged, warning)
			case k.last != f:
				k.more, k.last = k.more+1, f
			}
		}
	}
	for _, k := range kinds {
		if k.more > 0 {
			merged[k.at] += fmt.Sprintf(" (likewise in %d more of the files)", k.more)
		}
	}
	return merged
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
		if sized == nil {
			sized = f
		}
		a, b := sized.parts[0].recent(), p.recent()
		if x, y := shortStep(a), shortStep(b); max(x, y) > 4*min(x, y) {
			return fmt.Errorf("%s has %s bars, but %s has %s ones; read them separately",
				sized.source.Path, market.CalendarOf(a), f.source.Path, market.CalendarOf(b))
		}
	}
	return nil
}

// recent returns the last times of the first symbol.
func (p *part) recent() []market.Time { return p.times[max(p.starts[1]-500, 0):p.starts[1]] }

// shortStep returns the size of a bar, even if a thinly traded symbol skips most.
func shortStep(times []market.Time) market.Time {
	steps := make([]market.Time, len(times)-1)
	for i := range steps {
		steps[i] = times[i+1] - times[i]
	}
	slices.Sort(steps)
	return steps[len(steps)/10]
}

// columnNames returns the names that any of the parts has, the standard ones first.
func columnNames(parts []*part) []string {
	var standard, own []string
	seen := map[string]bool{}
	for _, p := range parts {
		for _, c := range p.columns {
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

// join merges parts, which may hold different symbols or stretches of the same.
func join(ctx context.Context, parts []*part, w *warnings) (*part, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	names, rows, cells := columnNames(parts), 0, 0
	for _, p := range parts {
		rows, cells = rows+len(p.times), cells+len(p.times)*len(p.columns)
	}
	if rows*len(names) > max(10*cells, 1<<26) {
		return nil, fmt.Errorf("the files have %d different columns between them, mostly unshared; give them the same columns", len(names))
	}
	// The parts' many small arrays are no use for one large one, so they go back to the system.
	release := func() {
		if rows > 1<<19 {
			debug.FreeOSMemory()
		}
	}
	values := make([][]float64, len(names))
	for i, name := range names {
		values[i] = make([]float64, 0, rows)
		for _, p := range parts {
			values[i] = append(values[i], p.take(name)...)
		}
		release()
	}
	var symbols []string
	times, codes := make([]market.Time, 0, rows), make([]int32, 0, rows)
	for _, p := range parts {
		for s, symbol := range p.symbols {
			for range p.starts[s+1] - p.starts[s] {
				codes = append(codes, int32(len(symbols)))
			}
			symbols = append(symbols, symbol)
		}
		times, p.times = append(times, p.times...), nil
	}
	release()
	o := newOrder(times, codes, symbols)
	o.stamp = parts[0].stamp
	release()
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
