package feature

import (
	"math"

	"github.com/assay/assay/expr"
)

// The kernels here share one scheme (van Herk, 1992). Cut the series into
// blocks of n. Every window that ends in a block holds the block's first value,
// its anchor, and so is a tail of the values before the anchor plus a head of
// the block. One pass backwards gives all the tails, and one forwards the heads.
//
// Nothing is ever taken back out of a total, so errors cannot build up and an
// outlier leaves no trace. Totals are of distances from the anchor, so a high
// price level costs no precision and a flat window is exact.

// block returns the n-1 values before the anchor at, and the block that it starts.
func block(x []float64, at, n int) (before, from []float64) {
	return x[at-n+1 : at], x[at:min(at+n, len(x))]
}

func sum(c *expr.Call) { rollingSum(c, c.Out, c.In[0], c.Int(0), 1) }

func sma(c *expr.Call) { rollingSum(c, c.Out, c.In[0], c.Int(0), c.Numbers[0]) }

// rollingSum sets out[i] to the sum of the n values up to x[i], over divisor.
func rollingSum(c *expr.Call, out, x []float64, n int, divisor float64) {
	tails := c.Scratch(n)
	tails[n-1] = 0
	anchors, scale := float64(n)/divisor, 1/divisor
	for at := n - 1; at < len(x); at += n {
		before, from := block(x, at, n)
		anchor, total := from[0], 0.0
		for k, tails := len(before)-1, tails[:len(before)]; k >= 0; k-- {
			total += before[k] - anchor
			tails[k] = total
		}
		out, tails := out[at:][:len(from)], tails[:len(from)]
		base, total := anchor*anchors, 0.0
		for k, v := range from {
			total += v - anchor
			out[k] = base + (tails[k]+total)*scale
		}
	}
}

func variance(c *expr.Call) {
	x, n := c.In[0], c.Int(0)
	tails, tailSquares := c.Scratch(n), c.Scratch(n)
	tails[n-1], tailSquares[n-1] = 0, 0
	scale := 1 / float64(n)
	for at := n - 1; at < len(x); at += n {
		before, from := block(x, at, n)
		anchor, total, squares := from[0], 0.0, 0.0
		for k, tails, tailSquares := len(before)-1, tails[:len(before)], tailSquares[:len(before)]; k >= 0; k-- {
			d := before[k] - anchor
			total, squares = total+d, squares+d*d
			tails[k], tailSquares[k] = total, squares
		}
		out, tails, tailSquares := c.Out[at:][:len(from)], tails[:len(from)], tailSquares[:len(from)]
		total, squares = 0, 0
		for k, v := range from {
			d := v - anchor
			total, squares = total+d, squares+d*d
			// The anchor is in the window, so at least 1/n of the first term survives.
			mean := (tails[k] + total) * scale
			out[k] = (tailSquares[k]+squares)*scale - mean*mean
		}
	}
}

func wma(c *expr.Call) {
	n := c.Numbers[0]
	rollingRamp(c, n, n*(n+1)/2, 1)
}

func slope(c *expr.Call) {
	n := c.Numbers[0]
	rollingRamp(c, (n-1)/2, n*(n*n-1)/12, 0)
}

// rollingRamp sums each window with weights that fall by 1 a bar from newest,
// over divisor. The weights, so divided, add up to anchors.
func rollingRamp(c *expr.Call, newest, divisor, anchors float64) {
	x, n := c.In[0], c.Int(0)
	tails := c.Scratch(n)
	tails[n-1] = 0
	// Each sum of running totals is a sum with weights that change by 1 a bar.
	belowOldest, aboveNewest, scale := newest-float64(n), newest+1, 1/divisor
	for at := n - 1; at < len(x); at += n {
		before, from := block(x, at, n)
		anchor, total, totals := from[0], 0.0, 0.0
		for k, tails := len(before)-1, tails[:len(before)]; k >= 0; k-- {
			total += before[k] - anchor
			totals += total
			tails[k] = belowOldest*total + totals
		}
		out, tails := c.Out[at:][:len(from)], tails[:len(from)]
		base, total, totals := anchor*anchors, 0.0, 0.0
		for k, v := range from {
			total += v - anchor
			totals += total
			out[k] = base + (tails[k]+aboveNewest*total-totals)*scale
		}
	}
}

// direction is the factor that makes the wanted extreme a minimum.
type direction float64

const (
	upward   direction = -1
	downward direction = 1
)

// extreme finds the furthest value of each window in a direction. It uses min
// because that takes no branch, and on prices a branch is often guessed wrong.
func extreme(c *expr.Call, d direction) {
	x, n, sign := c.In[0], c.Int(0), float64(d)
	tails := c.Scratch(n)
	tails[n-1] = math.MaxFloat64
	for at := n - 1; at < len(x); at += n {
		before, from := block(x, at, n)
		best := math.MaxFloat64
		for k, tails := len(before)-1, tails[:len(before)]; k >= 0; k-- {
			best = min(best, sign*before[k])
			tails[k] = best
		}
		out, tails := c.Out[at:][:len(from)], tails[:len(from)]
		best = math.MaxFloat64
		for k, v := range from {
			best = min(best, sign*v)
			out[k] = sign * min(best, tails[k])
		}
	}
}

// aroon finds the place of the latest extreme among n+1 values, in percent.
func aroon(c *expr.Call, d direction) {
	x, n, sign := c.In[0], c.Int(0)+1, float64(d)
	tails, tailPlaces := c.Scratch(n), c.Scratch(n)
	tails[n-1] = math.MaxFloat64
	span := c.Numbers[0]
	for at := n - 1; at < len(x); at += n {
		before, from := block(x, at, n)
		best, place := math.MaxFloat64, 0
		for k, tails, tailPlaces := len(before)-1, tails[:len(before)], tailPlaces[:len(before)]; k >= 0; k-- {
			v := sign * before[k]
			if v < best {
				place = k
			}
			best = min(best, v)
			tails[k], tailPlaces[k] = best, float64(place)
		}
		out, tails, tailPlaces := c.Out[at:][:len(from)], tails[:len(from)], tailPlaces[:len(from)]
		best = math.MaxFloat64
		for k, v := range from {
			if v *= sign; v <= best {
				place = k
			}
			best = min(best, v)
			winner, older := place+n-1, int(tailPlaces[k])
			if tails[k] < best {
				winner = older
			}
			out[k] = 100 * float64(winner-k) / span
		}
	}
}
