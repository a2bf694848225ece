package label

import (
	"math"

	"github.com/assay/assay/market"
)

// path is the prices that a position meets.
type path struct{ fills, open, high, low, close []float64 }

func pathOf(f *market.Frame) path {
	column := func(name string) []float64 {
		if values := f.Column(name); values != nil {
			return values
		}
		return market.Missing(f.Cells())
	}
	return path{f.FillPrices(), column(market.Open), column(market.High), column(market.Low), f.Column(market.Close)}
}

// walk follows a position on one side from the fill of cell entry until it has
// gained target or lost stop, both fractions, or until the fill of cell timeout.
// It returns its gain, the cell on which it ended, and 1, -1 or 0 for which of
// the three ended it. If the symbol's cells end first, the gain is NaN. As in
// trading, a gap fills at the open and the stop wins a tie.
func (p path) walk(side, target, stop float64, entry, timeout, end int) (gain float64, exit, touched int) {
	at := func(price float64) float64 { return side * (price/p.fills[entry] - 1) }
	for c := entry; c < end; c++ {
		if c == timeout {
			return at(p.fills[c]), c, 0
		}
		if c == entry && !(p.open[c] > 0) {
			continue // it was entered at this bar's close
		}
		worst, best := at(p.low[c]), at(p.high[c])
		if side < 0 {
			worst, best = best, worst
		}
		switch open, last := at(p.open[c]), at(p.close[c]); {
		case open <= -stop:
			return open, c, -1
		case open >= target:
			return open, c, 1
		case worst <= -stop:
			return -stop, c, -1
		case best >= target:
			return target, c, 1
		case last <= -stop:
			return last, c, -1
		case last >= target:
			return last, c, 1
		}
	}
	return math.NaN(), end, 0
}

// barriers labels one symbol's cells by the first of three barriers. With sides,
// only cells that have one are labelled, by whether it won.
func (l *Labels) barriers(f *market.Frame, symbol int, p path, sides []float64, s Settings) {
	first, end := f.Span(symbol)
	exits := make([]int, end-first) // 0 for no label
	for c := first; c < end; c++ {
		side := 1.0
		if sides != nil {
			side = sides[c]
		}
		if side == 0 || math.IsNaN(side+l.Unit[c]) {
			continue
		}
		gain, exit, touched := p.walk(math.Copysign(1, side), s.Target*l.Unit[c], s.Stop*l.Unit[c], c+1, c+1+s.Horizon, end)
		if exits[c-first] = exit - first; math.IsNaN(gain) {
			continue
		}
		l.set(c, gain, f.Bars[exit])
		if l.Class[c] = uint8(Hold + touched); sides != nil {
			l.Class[c], _ = Settings{Kind: UpDown}.classify(gain)
		}
	}
	uniqueness(l.Weight[first:end], exits)
}

// uniqueness weighs each label by the mean, over its bars, of one over the count
// of labels that share the bar. Label i spans bars i+1 to exits[i]. One that is
// still open counts too, so a weight is final once its own label has ended.
func uniqueness(weights []float32, exits []int) {
	n := len(exits)
	change, sums := make([]int, n+2), make([]float64, n+2)
	for i, exit := range exits {
		if exit > 0 {
			change[i+1]++
			change[exit+1]--
		}
	}
	open := 0
	for bar := range n + 1 {
		open += change[bar]
		sums[bar+1] = sums[bar] + 1/float64(max(open, 1))
	}
	for i, exit := range exits {
		if exit > 0 {
			weights[i] = float32((sums[exit+1] - sums[i+1]) / float64(exit-i))
		}
	}
}
