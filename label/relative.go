package label

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/market"
)

// lessPeers takes from each forward return the mean over its peers: the symbols
// on the same bar, or those in the same sector. A peer whose return ends on a
// later bar, having missed more, does not count: it is unknown when the label ends.
func lessPeers(f *market.Frame, returns []float64, s Settings) {
	type group struct {
		bar    int32
		sector uint64
	}
	type total struct {
		end        int32 // the bar on which these returns end
		sum, count float64
	}
	sectors := f.Column(market.Sector)
	groupOf := func(c int) group {
		if s.Relative == Sector {
			return group{f.Bars[c], math.Float64bits(sectors[c])}
		}
		return group{bar: f.Bars[c]}
	}
	totals := make(map[group][]total, len(f.Times))
	for c, r := range returns {
		if math.IsNaN(r) {
			continue
		}
		list, end := totals[groupOf(c)], f.Bars[c+1+s.Horizon]
		// In order of their ends, so that later bars cannot change how a sum is rounded.
		if at, found := slices.BinarySearchFunc(list, end, func(t total, end int32) int { return cmp.Compare(t.end, end) }); found {
			list[at] = total{end, list[at].sum + r, list[at].count + 1}
		} else {
			totals[groupOf(c)] = slices.Insert(list, at, total{end, r, 1})
		}
	}
	for c, r := range returns {
		if math.IsNaN(r) {
			continue
		}
		var sum, count float64
		for _, t := range totals[groupOf(c)] {
			if t.end <= f.Bars[c+1+s.Horizon] {
				sum, count = sum+t.sum, count+t.count
			}
		}
		if returns[c] -= sum / count; count < 2 {
			returns[c] = math.NaN()
		}
	}
}
