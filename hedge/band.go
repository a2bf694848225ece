package hedge

import "math"

// A band is Whalley and Wilmott's rule, for a risk aversion per unit of the
// spot: trade only as far as the nearer edge of a range around delta.
type band struct{ aversion float64 }

// deltaHedge is the band of no width.
var deltaHedge = band{math.Inf(1)}

func (b band) scale() float32 { return float32(1 / math.Cbrt(b.aversion)) }

func (g guide) edges(scale float32) (low, high float32) {
	return g.delta - scale*g.width, g.delta + scale*g.width
}

// hold returns the shares held at each step of each path in turn.
func (b band) hold(guides []guide, steps int) []float32 {
	held, scale := make([]float32, len(guides)), b.scale()
	for from := 0; from < len(held); from += steps {
		var shares float32
		for i := from; i < from+steps; i++ {
			low, high := guides[i].edges(scale)
			shares = min(max(shares, low), high)
			held[i] = shares
		}
	}
	return held
}

// tuneBand returns the band that does best on the paths by the network's own
// measure. It scans twelve powers of ten, then ever closer round the best.
func tuneBand(b book, measure risk, paths []path) band {
	guides, least := b.guides(paths), math.Inf(1)
	best, reach := 3.0, 6 // as powers of ten
	for stride := 1.0; stride > 0.01; stride, reach = stride/3, 2 {
		middle := best
		for i := -reach; i <= reach; i++ {
			power := middle + stride*float64(i)
			profits, _ := b.settleAll(paths, band{math.Pow(10, power)}.hold(guides, len(paths[0].sds)))
			if got := measure(profits, nil); got < least {
				best, least = power, got
			}
		}
	}
	return band{math.Pow(10, best)}
}
