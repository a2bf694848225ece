package hedge

import (
	"math"

	"github.com/assay/assay/hedge/pricing"
)

// A book is one option sold, in today's money and in units of the spot.
type book struct {
	put             bool
	strike, premium float64
	cost            float64 // of trading one unit of value
}

// settle returns the profit from holding those shares over each step of a
// path, premium and costs included, and the costs alone. The seller starts with
// no shares; those held at expiry count at their price.
func (b book) settle(p path, held []float32) (profit, cost float64) {
	var before float32
	for t, shares := range held {
		profit += float64(shares) * float64(p.prices[t+1]-p.prices[t])
		cost += math.Abs(float64(shares-before)) * float64(p.prices[t])
		before = shares
	}
	payoff := float64(p.prices[len(held)]) - b.strike
	if b.put {
		payoff = -payoff
	}
	cost *= b.cost
	return b.premium + profit - cost - max(payoff, 0), cost
}

// slope returns the derivative of the profit by the shares held over step t.
func (b book) slope(p path, held []float32, t int) float64 {
	fee := func(t int, before float32) float64 {
		if held[t] == before {
			return 0
		}
		return math.Copysign(b.cost*float64(p.prices[t]), float64(held[t]-before))
	}
	slope, before := float64(p.prices[t+1]-p.prices[t]), float32(0)
	if t > 0 {
		before = held[t-1]
	}
	if t+1 < len(held) {
		slope += fee(t+1, held[t])
	}
	return slope - fee(t, before)
}

// moneyness is the strike as package pricing takes it.
func (b book) moneyness(price float32) float64 {
	return math.Log(b.strike / float64(max(price, 1e-30)))
}

// A guide is what Black-Scholes advises at one step.
type guide struct {
	delta float32
	width float32 // of Whalley and Wilmott's band on each side, at a risk aversion of 1
}

func (b book) guide(price, sd float32) guide {
	delta, gamma := pricing.Greeks(b.moneyness(price), float64(sd))
	if b.put {
		delta--
	}
	return guide{float32(delta), float32(math.Cbrt(1.5 * b.cost * gamma * gamma / float64(max(price, 1e-30))))}
}

// guides returns those of each step of each path in turn.
func (b book) guides(paths []path) []guide {
	guides := make([]guide, 0, len(paths)*len(paths[0].sds))
	for _, p := range paths {
		for t, sd := range p.sds {
			guides = append(guides, b.guide(p.prices[t], sd))
		}
	}
	return guides
}

// settleAll is settle for each path, whose holdings come in turn.
func (b book) settleAll(paths []path, held []float32) (profits, costs []float64) {
	profits, costs = make([]float64, len(paths)), make([]float64, len(paths))
	for i, p := range paths {
		profits[i], costs[i] = b.settle(p, held[i*len(p.sds):][:len(p.sds)])
	}
	return profits, costs
}
