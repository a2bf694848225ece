package pipeline

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/market"
)

// warmUp returns the first bar on which every source has a row to learn from.
// No feature looks ahead, so the opening bars usually tell, and the rest need not be computed.
func (p *Plan) warmUp(sources []*learned) (longest int, err error) {
	const spare = 100 // bars, for gaps and late starts
	bars := 0
	for _, l := range sources {
		bars = max(bars, leastWarmUp(l.features, l.window())+spare)
	}
	bare := *p.Frame
	bare.Text = nil
	opening, whole := lone(bare.Head(bars)), (*stage)(nil)
	for _, l := range sources {
		first, found := opening.firstRow(l.features, l.window())
		if !found {
			if whole == nil {
				whole = p.stage(p.Frame, 1)
			}
			if first, err = whole.warmUp(l.features, l.window()); err != nil {
				return 0, err
			}
		}
		longest = max(longest, first)
	}
	return longest, nil
}

// lone returns a stage for a market that no plan is laid out on.
func lone(f *market.Frame) *stage { return (&Plan{layout: layoutOf(f)}).stage(f, 1) }

// leastWarmUp returns the warm-up of a market without gaps.
func leastWarmUp(set *feature.Set, window int) int {
	return max(set.Window()+window-1, feature.VolatilityWindow())
}

// firstRow returns the first bar with a row to learn from.
func (s *stage) firstRow(set *feature.Set, window int) (bar int, found bool) {
	d := s.rows(set)
	for _, row := range d.Windowed(window).Rows {
		if !math.IsNaN(s.volatility[row]) {
			return int(d.Bar[row]), true
		}
	}
	return 0, false
}

// warmUp is firstRow, but says why there is none.
func (s *stage) warmUp(set *feature.Set, window int) (int, error) {
	if bar, found := s.firstRow(set, window); found {
		return bar, nil
	}
	d := s.rows(set)
	if need := leastWarmUp(set, window); len(s.frame.Times) <= need {
		return need, nil // the caller says how many bars are missing
	}
	if d.Len() > 0 && d.Windowed(window).Len() == 0 {
		return 0, fmt.Errorf("no symbol has its features defined on %d bars in a row; shorten model.window", window)
	}
	if d.Len() > 0 || !slices.ContainsFunc(s.volatility, func(v float64) bool { return v > 0 }) {
		return 0, fmt.Errorf("the prices never move, or no symbol has more than %d bars, so there is nothing to learn", feature.VolatilityWindow())
	}
	for j, name := range d.Features {
		if !slices.ContainsFunc(s.layout.byTime, func(row int32) bool { return !isNaN(d.Row(row)[j]) }) {
			return 0, fmt.Errorf("feature %s is undefined on every bar; see its values with `assay features`", name)
		}
	}
	return 0, fmt.Errorf("there is no bar on which all %d features are defined; see their values with `assay features`", len(d.Features))
}
