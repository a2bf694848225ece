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

// direction orders values by integer keys, whose maximum takes no branch. On
// prices, a branch would be guessed wrong at nearly every turn.
type direction int64

const (
	upward   direction = 0
	downward direction = -1
)

// key returns an integer that is larger the further x lies in the direction.
func (d direction) key(x float64) int64 { return ordered(int64(math.Float64bits(x))) ^ int64(d) }

func (d direction) value(key int64) float64 {
	return math.Float64frombits(uint64(ordered(key ^ int64(d))))
}

// ordered turns sign and magnitude into two's complement order, and back.
func ordered(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

// extreme finds the furthest value of each window in a direction.
func extreme(c *expr.Call, d direction) {
	x, n := c.In[0], c.Int(0)
	tails := c.Integers(n)
	tails[n-1] = math.MinInt64
	for at := n - 1; at < len(x); at += n {
		before, from := block(x, at, n)
		best := int64(math.MinInt64)
		for k, tails := len(before)-1, tails[:len(before)]; k >= 0; k-- {
			best = max(best, d.key(before[k]))
			tails[k] = best
		}
		out, tails := c.Out[at:][:len(from)], tails[:len(from)]
		best = math.MinInt64
		for k, v := range from {
			best = max(best, d.key(v))
			out[k] = d.value(max(best, tails[k]))
		}
	}
}

// aroon finds the place of the latest extreme among n+1 values, in percent.
func aroon(c *expr.Call, d direction) {
	x, n := c.In[0], c.Int(0)+1
	tails := c.Integers(2 * n)
	tails, tailPlaces := tails[:n], tails[n:]
	tails[n-1] = math.MinInt64
	for at := n - 1; at < len(x); at += n {
		before, from := block(x, at, n)
		best, place := int64(math.MinInt64), 0
		for k, tails, tailPlaces := len(before)-1, tails[:len(before)], tailPlaces[:len(before)]; k >= 0; k-- {
			if key := d.key(before[k]); key > best {
				best, place = key, k
			}
			tails[k], tailPlaces[k] = best, int64(place)
		}
		out, tails, tailPlaces := c.Out[at:][:len(from)], tails[:len(from)], tailPlaces[:len(from)]
		best = math.MinInt64
		for k, v := range from {
			if key := d.key(v); key >= best {
				best, place = key, k
			}
			winner, older := place+n-1, int(tailPlaces[k])
			if tails[k] > best {
				winner = older
			}
			out[k] = float64(winner-k) * 100 / float64(n-1)
		}
	}
}
