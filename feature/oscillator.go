package feature

import (
	"math"

	"github.com/assay/assay/expr"
)

const (
	// rounding is the relative difference below which two computed prices are
	// equal. Ties are common on a tick grid, and must not hang on the last bit.
	rounding = 1e-14
	// faded is where a decaying average counts as 0, before underflow garbles it.
	faded = 1e-290
)

// balance returns the share of rises in the gross movement, in percent.
func balance(net, gross float64) float64 {
	if gross > faded {
		return 50 + 50*(net/gross)
	}
	return 50
}

// onlyIf returns x or 0, without a branch.
func onlyIf(holds bool, x float64) float64 {
	bits := math.Float64bits(x)
	if !holds {
		bits = 0
	}
	return math.Float64frombits(bits)
}

func rsi(c *expr.Call) {
	x, n := c.In[0], c.Int(0)
	net, gross := 0.0, 0.0 // n times Wilder's averages of the changes and of their sizes
	for i, v := range x[1 : n+1] {
		net, gross = net+(v-x[i]), gross+math.Abs(v-x[i])
	}
	c.Out[n] = balance(net, gross)
	keep, last, out := 1-1/float64(n), x[n], c.Out[n+1:]
	for i, v := range x[n+1:][:len(out)] {
		net, gross = keep*net+(v-last), keep*gross+math.Abs(v-last)
		out[i], last = balance(net, gross), v
	}
}

func percentOfRange(high, low, x float64) float64 {
	if high == low {
		return 50 + 0*x // undefined if x is
	}
	return 100 * ((x - low) / (high - low))
}

func trueRange(c *expr.Call) {
	out := c.Out[1:]
	high, low, previous := c.In[0][1:][:len(out)], c.In[1][1:][:len(out)], c.In[2][:len(out)]
	for i := range out {
		out[i] = max(high[i], previous[i]) - min(low[i], previous[i])
	}
}

// adx follows Wilder (1978). The true range divides both directional
// indicators, so it drops out of their ratio.
func adx(c *expr.Call) {
	out, n := c.Out, c.Int(0)
	high, low := c.In[0][:len(out)], c.In[1][:len(out)]
	weight := 1 / float64(n)
	keep := 1.0 // the first n-1 moves are simply added up
	net, gross, index := 0.0, 0.0, 0.0
	for i := 1; i < len(out); i++ {
		if i == n {
			keep = 1 - weight
		}
		up, down := high[i]-high[i-1], low[i-1]-low[i]
		tie := rounding * math.Abs(high[i])
		plus, minus := onlyIf(up > 0, onlyIf(up-down > tie, up)), onlyIf(down > 0, onlyIf(down-up > tie, down))
		net, gross = keep*net+(plus-minus), keep*gross+(plus+minus)
		if i >= n && gross > faded {
			if i >= 2*n {
				index *= keep
			}
			index += 100 * weight * math.Abs(net) / gross
		}
		out[i] = index
	}
}

// channelIndex is the distance from the mean of n values, over 1.5% of their
// mean distance from it.
func channelIndex(c *expr.Call) {
	x, n := c.In[0], c.Int(0)
	rollingSum(c, c.Out, x, n, float64(n))
	means := c.Out[n-1:]
	distances := c.Scratch(len(means))
	sumDistances(distances, x, means, n)
	scale := float64(n) / 0.015
	for i, v := range x[n-1:][:len(means)] {
		if mean := means[i]; distances[i] > rounding*math.Abs(mean) {
			means[i] = scale * (v - mean) / distances[i]
		} else {
			means[i] = 0
		}
	}
}

// signOf returns 1 or -1 for a change beyond tie, and otherwise 0.
func signOf(change, tie float64) float64 {
	rise, fall := 0, 0
	if change > tie {
		rise = 1
	}
	if change < -tie {
		fall = 1
	}
	return float64(rise - fall)
}

func obv(c *expr.Call) {
	out := c.Out
	price, volume := c.In[0][:len(out)], c.In[1][:len(out)]
	total := volume[0]
	out[0] = total
	for i := 1; i < len(out); i++ {
		total += signOf(price[i]-price[i-1], 0) * volume[i]
		out[i] = total
	}
}

// flowIndex is the share of the money traded in n bars that went with a rise.
func flowIndex(c *expr.Call) {
	out, n := c.Out[1:], c.Int(0)
	previous, price, volume := c.In[0][:len(out)], c.In[0][1:][:len(out)], c.In[1][1:][:len(out)]
	flows, sizes, gross := c.Scratch(len(out)), c.Scratch(len(out)), c.Scratch(len(out))
	for i, p := range price {
		sign := signOf(p-previous[i], rounding*math.Abs(p))
		flow := sign * p * volume[i]
		flows[i], sizes[i] = flow, sign*flow
	}
	rollingSum(c, out, flows, n, 1)
	rollingSum(c, gross, sizes, n, 1)
	for i := n - 1; i < len(out); i++ {
		out[i] = balance(out[i], gross[i])
	}
}
