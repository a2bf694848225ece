package check

import (
	"math"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market"
)

// idle finds bars in which nothing traded.
func (b *bars) idle() {
	volumes := b.Column(market.Volume)
	if volumes == nil {
		return
	}
	if t := b.where(0, func(cell int) bool { return volumes[cell] == 0 }); !b.rare(t.count) {
		b.add(Finding{Kind: "no-volume", Count: t.count, Columns: []string{market.Volume}},
			"The volume is zero in %s, the first on %s: nothing traded, or it was not recorded.", phrase.Plural(t.count, "bar"), b.place(t.cell))
	}
}

// volumeShifts finds places where volume moves at once to another level and
// stays there, as when its unit changes. Bursts of interest fade, and are passed over.
func (b *bars) volumeShifts() {
	volumes := b.Column(market.Volume)
	if volumes == nil {
		return
	}
	const side, sudden = 3, 20 // blocks that must agree on each side, and by what factor they differ
	// A block lasts at least a day, so that busy hours even out.
	block := max(20, int(b.calendar.BarsPerYear/252))
	var shifts tally
	var before, after float64
	for s := range b.Symbols {
		first, end := b.Span(s)
		starts, levels := levelsOf(volumes[first:end], block)
		for i := side; i+side < len(levels); i++ { // block i may be part old and part new
			old, young := levels[i-side:i], levels[i+1:i+1+side]
			factor := max(slices.Min(young)/slices.Max(old), slices.Min(old)/slices.Max(young))
			if factor < sudden {
				continue
			}
			cell := first + starts[i-1] + crossing(volumes[first+starts[i-1]:first+starts[i+2]], levels[i-1], levels[i+1])
			if shifts.add(cell, factor); shifts.cell == cell {
				before, after = levels[i-1], levels[i+1]
			}
			i += side
		}
	}
	b.add(Finding{Kind: "volume-shift", Count: shifts.count, Columns: []string{market.Volume}},
		"The level of volume shifts suddenly in %s, most on %s, from about %.3g a bar to %.3g. Its unit may have changed, or two columns been swapped.",
		phrase.Plural(shifts.count, "place"), b.place(shifts.cell), before, after)
}

// levelsOf returns the start and the median of each block of volumes above zero.
func levelsOf(volumes []float64, block int) (starts []int, levels []float64) {
	var held []float64
	start := 0
	for i, v := range volumes {
		if v > 0 {
			held = append(held, v)
		}
		if len(held) == block {
			slices.Sort(held)
			starts, levels = append(starts, start), append(levels, held[block/2])
			held, start = held[:0], i+1
		}
	}
	return starts, levels
}

// crossing returns the place that best parts volumes near one level from those near a later one.
func crossing(volumes []float64, before, after float64) (at int) {
	middle, lead, best := math.Sqrt(before*after), 0, 0
	for i, v := range volumes {
		if v > 0 && (v < middle) == (before < after) {
			lead++
		} else if v > 0 {
			lead--
		}
		if lead > best {
			at, best = i+1, lead
		}
	}
	return at
}
