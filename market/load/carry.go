package load

import (
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/market"
)

// The words that say what unit an own column is in.
const (
	priceWords = "price px vwap vw wap twap open high low close bid ask mid avg average ma sma ema wma dma hma kama dema tema " +
		"band bands bb bbl bbm bbu bollinger upper lower pivot support resistance sar psar"
	distanceWords = "atr macd macdh macds"
	ratioWords    = "pct percent ratio rel relative norm normalized z cross flag rsi adx stoch stochastic mfi"
	volumeWords   = "volume vol adv"
	untouchWords  = "raw unadj unadjusted closeunadj "
)

// IsDistance reports whether an own column's name says that it is a distance
// between prices, as an ATR is. Those are kept on the scale of their bar.
func IsDistance(name string) bool {
	parts := nameParts(name)
	return hasAny(parts, distanceWords) && !hasAny(parts, untouchWords+ratioWords)
}

// A restatement is a standard column before and after adjusting.
type restatement struct {
	frame         *market.Frame
	before, after []float64
}

func restatementOf(f *market.Frame, name string) restatement {
	return restatement{f, slices.Clone(f.Column(name)), f.Column(name)}
}

// carryOver adjusts the own columns that are in the unit of the unadjusted close
// or volume, and returns their names. Left alone, their ratio to the bar would
// give away every later split and dividend.
func carryOver(own []market.Column, price, volume restatement) (carried []string) {
	carry := func(r restatement, c market.Column) {
		for cell, before := range r.before {
			if before > 0 {
				c.Values[cell] = c.Values[cell] / before * r.after[cell]
			}
		}
		carried = append(carried, c.Name)
	}
	// lean counts the levels that were unadjusted, less those that were not.
	var distances []market.Column
	pricesChanged, volumeChanged, lean := price.changed(), volume.changed(), 0
	for _, c := range own {
		switch parts := nameParts(c.Name); {
		case hasAny(parts, untouchWords+ratioWords):
		case hasAny(parts, distanceWords):
			if pricesChanged {
				distances = append(distances, c)
			}
		case pricesChanged && price.isNear(c.Values):
			switch before, after, follows := price.compare(c.Values); {
			case !follows && !hasAny(parts, priceWords):
			case before <= after:
				lean++
				carry(price, c)
			default:
				lean--
			}
		case volumeChanged && volume.isNear(c.Values):
			if volume.isUnadjusted(c.Values, hasAny(parts, volumeWords)) {
				carry(volume, c)
			}
		}
	}
	// A distance between prices is too noisy to show a dividend, so it goes as the file's levels do.
	for _, c := range distances {
		if before, after, _ := price.compare(c.Values); lean > 0 || lean == 0 && after > 0.9*before {
			carry(price, c)
		}
	}
	return carried
}

func (r restatement) isUnadjusted(values []float64, named bool) bool {
	before, after, follows := r.compare(values)
	return before <= after && (follows || named)
}

func (r restatement) changed() bool { return r.changedIn(0, len(r.before)) }

func (r restatement) changedIn(first, end int) bool {
	return !slices.EqualFunc(r.before[first:end], r.after[first:end], func(a, b float64) bool { return a == b || math.IsNaN(a) })
}

// isNear reports whether most values are about the size of the column, before or after.
func (r restatement) isNear(values []float64) bool {
	const most = 1.6
	near, count := 0, 0
	for cell, v := range values {
		if v != 0 && !math.IsNaN(v) { // zeros stand for an average's warm-up
			if count++; within(v/r.before[cell], 1/most, most) || within(v/r.after[cell], 1/most, most) {
				near++
			}
		}
	}
	return near*2 > count
}

// compare returns how badly values fit the column before and after adjusting,
// and whether they rise and fall with either. They may be an average of any
// length, so each is smoothed in the way that fits best.
func (r restatement) compare(values []float64) (before, after float64, follows bool) {
	const lengths, enoughCells = 9, 200_000
	var misfit [2][lengths]float64
	var moved float64
	for symbol, cells := 0, 0; symbol < len(r.frame.Symbols) && cells < enoughCells; symbol++ {
		first, end := r.frame.Span(symbol)
		if !r.changedIn(first, end) {
			continue
		}
		var gaps [2][lengths]moments
		var smooth [2][lengths]float64
		var own moments
		started := false
		for cell := first; cell < end; cell++ {
			if !isPositive(r.before[cell]) {
				continue
			}
			y := math.Log(math.Abs(values[cell]))
			usable := !math.IsNaN(y) && !math.IsInf(y, 0)
			for side, x := range [2]float64{math.Log(r.before[cell]), math.Log(r.after[cell])} {
				for k := range lengths {
					if smooth[side][k] += (x - smooth[side][k]) * 2 / float64(1+int(1)<<k); !started {
						smooth[side][k] = x
					}
					if usable {
						gaps[side][k].add(y - smooth[side][k])
					}
				}
			}
			if started = true; usable {
				own.add(y)
				cells++
			}
		}
		moved += own.scatter()
		for side := range gaps {
			for k, gap := range gaps[side] {
				// A band keeps its distance from the price, so an offset only breaks ties.
				misfit[side][k] += gap.scatter() + gap.squares/100
			}
		}
	}
	before, after = slices.Min(misfit[0][:]), slices.Min(misfit[1][:])
	return before, after, min(before, after) < moved/4
}

type moments struct{ count, sum, squares float64 }

func (m *moments) add(v float64) { m.count, m.sum, m.squares = m.count+1, m.sum+v, m.squares+v*v }

// scatter returns the sum of squares about the mean.
func (m moments) scatter() float64 { return m.squares - m.sum*m.sum/max(m.count, 1) }

func hasAny(parts []string, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return slices.Contains(parts, word) })
}
