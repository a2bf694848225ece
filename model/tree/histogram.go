package tree

// A pair holds a gradient in its high half and a hessian, never negative, in
// its low half, so that one addition sums both.
type pair = int64

func pairOf(gradient, hessian int32) pair { return pair(gradient)<<32 + pair(hessian) }
func gradientOf(p pair) int32             { return int32(p >> 32) }
func hessianOf(p pair) int32              { return int32(p) }

// Features are handled in groups of this many: one cache line of pairs.
const groupSize = 8

// A histogram has the bins of the first group of features, then of the next.
// Spare capacity lets any group be seen as an array that every byte can index.
type histogram [][groupSize]pair

func (t *table) newHistogram() histogram {
	return make(histogram, t.groups*t.bins, (t.groups-1)*t.bins+256)
}

func (h histogram) group(t *table, g int) *[256][groupSize]pair {
	return (*[256][groupSize]pair)(h[g*t.bins:][:256])
}

// assembly holds faster forms of the methods of the same names, whose loops in
// plain Go are their reference. prefetch, which changes no result, has none.
type assembly struct {
	usable        bool
	add, subtract func(dst, src *pair, bins int)
	screen        func(best *float32, first *pair, bins int, gradient, hessian uint32, l2, thin float32)
	prefetch      func(rows *int32, count int, first, last *uint64, stride int, pairs *pair)
}

func (h histogram) add(other histogram) {
	if simd.usable {
		simd.add(&h[0][0], &other[0][0], len(h))
		return
	}
	for bin := range h {
		for f, p := range &other[bin] {
			h[bin][f] += p
		}
	}
}

func (h histogram) subtract(other histogram) {
	if simd.usable {
		simd.subtract(&h[0][0], &other[0][0], len(h))
		return
	}
	for bin := range h {
		for f, p := range &other[bin] {
			h[bin][f] -= p
		}
	}
}

// screen finds, for each feature of a group, the greatest worth of sending
// some first few of these bins left.
func (h histogram) screen(best *[groupSize]float32, total pair, c criterion) {
	if simd.usable {
		simd.screen(&best[0], &h[0][0], len(h), uint32(gradientOf(total)), uint32(hessianOf(total)), c.l2, c.thin)
		return
	}
	for f := range best {
		left, most := pair(0), float32(0)
		for bin := range h {
			left += h[bin][f]
			if worth := c.worth(left, total-left); worth > most {
				most = worth
			}
		}
		best[f] = most
	}
}
