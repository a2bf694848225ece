package market

import (
	"math"
	"slices"
)

// FillPrices returns the price at which an order waiting for each cell fills:
// its open or, where it has none, its close.
func (f *Frame) FillPrices() []float64 {
	opens, closes := f.Column(Open), f.Column(Close)
	if opens == nil {
		return closes
	}
	fills := slices.Clone(opens)
	for c, open := range opens {
		if !(open > 0) {
			fills[c] = closes[c]
		}
	}
	return fills
}

const (
	copiedRun       = 20   // this many opens in a row at the previous close are no coincidence
	copiedTolerance = 1e-6 // vendors round adjusted prices to single precision
)

// WithoutCopiedOpens returns f with the opens that a vendor copied from the
// previous close marked missing, and their count. Nobody could have traded at
// them, and they would turn an overnight move into profit. Markets that never
// close are left alone. Each cell's fate depends only on the cells up to it.
func (f *Frame) WithoutCopiedOpens(calendar Calendar) (*Frame, int) {
	opens, closes := f.Column(Open), f.Column(Close)
	if opens == nil || calendar.NeverCloses {
		return f, 0
	}
	cleaned, count := slices.Clone(opens), 0
	for s := range f.Symbols {
		first, end := f.Span(s)
		run, differing := 0, 0
		for c := first + 1; c < end; c++ {
			if math.Abs(opens[c]/closes[c-1]-1) <= copiedTolerance {
				run, differing = run+1, 0
			} else if differing++; run < copiedRun || differing > 1 {
				// A lone difference does not end a run: adjusting for a
				// dividend moves one copied open off the previous close.
				run = 0
			}
			if run >= copiedRun {
				cleaned[c] = math.NaN()
				count++
			}
		}
	}
	if count == 0 {
		return f, 0
	}
	return f.With(Column{Open, cleaned}), count
}
