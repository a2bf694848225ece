package hedge

import (
	"math"
	"slices"
)

// Idle is the size of trade, in shares for each option, that counts as none.
// A network's output is never exactly 0.
const Idle = 0.01

// slices shows the hedges early and late in the option's life.
func (c *contest) slices() ([]Slice, error) {
	var all []Slice
	for _, t := range slices.Compact([]int{c.world.Steps / 3, c.world.Steps * 4 / 5}) {
		s, err := c.slice(t)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// slice covers the prices that most paths have by step t, at the usual volatility.
func (c *contest) slice(t int) (Slice, error) {
	const points, deviations = 61, 2.2
	w := c.world
	done := float64(t) / float64(w.Steps)
	sd, reach := float32(w.usualSD()*math.Sqrt(1-done)), deviations*w.usualSD()*math.Sqrt(max(done, 0.1))
	s := Slice{DaysLeft: 365 * w.Years * (1 - done)}
	network, err := c.policy.trader()
	if err != nil {
		return s, err
	}
	for i := range points {
		price := float32(math.Exp(reach * (2*float64(i)/(points-1) - 1)))
		g := c.book.guide(price, sd)
		s.Prices, s.Delta = append(s.Prices, float64(price)*c.spot()*math.Exp(c.Rate*w.Years*done)), append(s.Delta, float64(g.delta))
		s.Band.add(g.edges(c.band.scale()))

		holdings := make([]float32, 401)
		for k := range holdings {
			holdings[k] = g.delta - 1 + 0.005*float32(k)
		}
		s.Network.add(idleRange(holdings, c.policy.trade(network, t, holdings, func(int) (_, _ float32) { return price, sd })))
	}
	return s, nil
}

func (e *Edges) add(low, high float32) {
	e.Low, e.High = append(e.Low, float64(low)), append(e.High, float64(high))
}

// idleRange returns the unbroken range of holdings, round that with the least trade, that are all but left alone.
func idleRange(holdings, after []float32) (low, high float32) {
	size := func(k int) float32 { return max(after[k]-holdings[k], holdings[k]-after[k]) }
	first := 0
	for k := range after {
		if size(k) < size(first) {
			first = k
		}
	}
	last := first
	for first > 0 && size(first-1) < Idle {
		first--
	}
	for last+1 < len(after) && size(last+1) < Idle {
		last++
	}
	return holdings[first], holdings[last]
}
