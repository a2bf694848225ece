package feature

import (
	"math"

	"github.com/assay/assay/expr"
)

func ema(c *expr.Call) { smooth(c.Out, c.In[0], c.Int(0), 2/(c.Numbers[0]+1)) }

func wilder(c *expr.Call) { smooth(c.Out, c.In[0], c.Int(0), 1/c.Numbers[0]) }

// smooth is an exponential average, seeded with the mean of the first n values.
// It tracks the average's lead over the latest value, which keeps a flat series
// exact. It takes two bars a step, because each step must wait for the last.
func smooth(out, x []float64, n int, weight float64) {
	last, lead := x[n-1], 0.0
	for _, v := range x[:n] {
		lead += v - last
	}
	lead /= float64(n)
	out = out[:len(x)]
	out[n-1] = last + lead
	keep := 1 - weight
	keepTwice := keep * keep
	for i := n; i < len(x); i += 2 {
		first := x[i]
		fall := last - first
		out[i] = first + keep*(lead+fall)
		if i+1 < len(x) {
			last = x[i+1]
			lead = keepTwice*lead + (keepTwice*fall + keep*(first-last))
			out[i+1] = last + lead
		}
	}
}

func ewma(c *expr.Call) {
	x, decay := c.In[0], c.Numbers[0]
	out := c.Out[:len(x)]
	last, lead, weights := x[0], 0.0, 0.0
	for i, v := range x {
		earlier := decay * weights
		weights = earlier + 1
		lead = (lead + (last - v)) * (earlier / weights)
		out[i], last = v+lead, v
	}
}

// kama moves faster the straighter the last n steps were (Kaufman, 1995).
func kama(c *expr.Call) {
	const fastest, slowest = 2.0 / (2 + 1), 2.0 / (30 + 1)
	x, n := c.In[0], c.Int(0)
	steps := c.Scratch(len(x) - 1)
	for i, v := range x[1:] {
		steps[i] = math.Abs(v - x[i])
	}
	rollingSum(c, c.Out[1:], steps, n, 1)
	last, lead := x[n-1], 0.0
	out, old := c.Out[n:], x[:len(x)-n]
	for i, v := range x[n:][:len(out)] {
		efficiency := 1.0
		if path := out[i]; path > 0 {
			efficiency = math.Abs(v-old[i]) / path
		}
		speed := slowest + efficiency*(fastest-slowest)
		lead = (lead + (last - v)) * (1 - speed*speed)
		out[i], last = v+lead, v
	}
}

func held(c *expr.Call) {
	position := 0.0
	for i, exit := range c.In[1] {
		if exit != 0 {
			position = 0
		} else if c.In[0][i] != 0 {
			position = 1
		}
		c.Out[i] = position
	}
}
