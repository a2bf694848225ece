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
	type total struct {
		end        int32 // the bar on which these returns end
		sum, count float64
	}
	sectors, bySector := f.Column(market.Sector), map[uint64][][]total{}
	var sector uint64
	var byBar [][]total // of that sector, which neighbouring cells nearly always share
	totalsOf := func(c int) *[]total {
		own := sector
		if s.Relative == Sector {
			own = math.Float64bits(sectors[c])
		}
		if own != sector || byBar == nil {
			if bySector[own] == nil {
				bySector[own] = make([][]total, len(f.Times))
			}
			sector, byBar = own, bySector[own]
		}
		return &byBar[f.Bars[c]]
	}
	for c, r := range returns {
		if math.IsNaN(r) {
			continue
		}
		totals := totalsOf(c)
		list, end := *totals, f.Bars[c+1+s.Horizon]
		// In order of their ends, so that later bars cannot change how a sum is rounded.
		if at, found := slices.BinarySearchFunc(list, end, func(t total, end int32) int { return cmp.Compare(t.end, end) }); found {
			list[at] = total{end, list[at].sum + r, list[at].count + 1}
		} else {
			*totals = slices.Insert(list, at, total{end, r, 1})
		}
	}
	for c, r := range returns {
		if math.IsNaN(r) {
			continue
		}
		var sum, count float64
		for _, t := range *totalsOf(c) {
			if t.end <= f.Bars[c+1+s.Horizon] {
				sum, count = sum+t.sum, count+t.count
			}
		}
		if returns[c] -= sum / count; count < 2 {
			returns[c] = math.NaN()
		}
	}
}
