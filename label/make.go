package label

import (
	"math"
	"slices"

	"github.com/assay/assay/market"
)

// clip keeps one crash from steering a whole fit.
const clip = 4

// Labels holds one entry for each cell of a frame.
type Labels struct {
	Unit    []float64 // σ√h: the size of a usual move over the horizon, known at the cell's close
	Outcome []float32 // the forward return over Unit, clipped to ±4; NaN while it is unknown
	Known   []int32   // the bar on which the label ended
	Class   []uint8   // nil for a regression
	Weight  []float32 // nil for equal weights
	Usable  []bool    // whether there is a label to train on
}

// Make labels every cell, given each one's one-bar volatility. sides is the
// primary rule's position for a [Meta] label, and otherwise nil.
func Make(f *market.Frame, volatility, sides []float64, s Settings) Labels {
	n, root := f.Cells(), math.Sqrt(float64(s.Horizon))
	l := Labels{
		Unit: make([]float64, n), Usable: make([]bool, n),
		Outcome: slices.Repeat([]float32{float32(math.NaN())}, n), Known: slices.Repeat([]int32{math.MaxInt32}, n),
	}
	for c, sigma := range volatility {
		l.Unit[c] = sigma * root
	}
	if s.Classes() > 0 {
		l.Class = make([]uint8, n)
	}
	if s.Kind == Barrier || s.Kind == Meta {
		l.Weight = make([]float32, n)
		p := pathOf(f)
		for symbol := range f.Symbols {
			l.barriers(f, symbol, p, sides, s)
		}
		return l
	}
	returns := Forward(f, s.Horizon)
	if s.isRelative() {
		lessPeers(f, returns, s)
	}
	for c, r := range returns {
		if math.IsNaN(r + l.Unit[c]) {
			continue
		}
		if l.set(c, r, f.Bars[c+1+s.Horizon]); l.Class != nil {
			l.Class[c], l.Usable[c] = s.classify(r / l.Unit[c])
		}
	}
	return l
}

// Forward returns each cell's return from the next fill to the fill horizon bars
// after that, or NaN where the symbol's bars end first or it is outside the universe.
func Forward(f *market.Frame, horizon int) []float64 {
	fills, returns, universe := f.FillPrices(), market.Missing(f.Cells()), f.Universe()
	for symbol := range f.Symbols {
		for c, end := f.Span(symbol); c+1+horizon < end; c++ {
			if !universe.Excludes(c) {
				returns[c] = fills[c+1+horizon]/fills[c+1] - 1
			}
		}
	}
	return returns
}

func (l *Labels) set(cell int, gain float64, known int32) {
	l.Outcome[cell], l.Known[cell], l.Usable[cell] = float32(min(max(gain/l.Unit[cell], -clip), clip)), known, true
}

func (s Settings) classify(move float64) (class uint8, usable bool) {
	small := math.Abs(move) < s.DeadBand
	switch {
	case s.Kind == UpDown && move > 0:
		return Up, !small
	case s.Kind == UpDown:
		return Down, !small
	case small || move == 0:
		return Hold, true
	case move > 0:
		return Buy, true
	default:
		return Sell, true
	}
}
