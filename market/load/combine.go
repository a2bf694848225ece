package load

import (
	"cmp"
	"errors"
	"fmt"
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
func combine(files []*file, s Settings) (*rawBars, error) {
	b := &rawBars{symbols: make([][]string, len(files))}
	b.Warnings = mergedWarnings(files)
	var parts []*part
	var offered []string
	b.Origins = origins(files)
	for i, f := range files {
		b.Sources = append(b.Sources, f.source)
		for _, p := range f.parts {
			b.symbols[i] = append(b.symbols[i], p.Symbols...)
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
	p, err := join(parts, w)
	if err != nil {
		return nil, err
	}
	if err := p.repair(w); err != nil {
		return nil, fmt.Errorf("%s: %w", describe(b.Sources), err)
	}
	p.dropIdleTimes()
	b.Frame = &p.Frame
	return b, nil
}

// origins finds the file of each symbol's last bar. Of two that have it, the later wins, as in [join].
func origins(files []*file) map[string]string {
	paths, lasts := map[string]string{}, map[string]market.Time{}
	for _, f := range files {
		for _, p := range f.parts {
			for s, symbol := range p.Symbols {
				if last, seen := lasts[symbol]; !seen || p.time(p.Starts[s+1]-1) >= last {
					paths[symbol], lasts[symbol] = f.source.Path, p.time(p.Starts[s+1]-1)
				}
			}
		}
	}
	return paths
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
		if first = cmp.Or(first, f); p.Stamp != first.parts[0].Stamp {
			return fmt.Errorf("%s has %s, but %s has %s; read them separately",
				first.source.Path, kinds[first.parts[0].Stamp], f.source.Path, kinds[p.Stamp])
		}
		if p.Starts[1] < telling || len(files) == 1 {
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
func (p *part) recent() []market.Time {
	bars := p.Bars[max(p.Starts[1]-500, 0):p.Starts[1]]
	times := make([]market.Time, len(bars))
	pick(times, p.Times, bars)
	return times
}

// shortStep returns the size of a bar, even if a thinly traded symbol skips most.
func shortStep(times []market.Time) market.Time {
	steps := make([]market.Time, len(times)-1)
	for i := range steps {
		steps[i] = times[i+1] - times[i]
	}
	slices.Sort(steps)
	return steps[len(steps)/10]
}
