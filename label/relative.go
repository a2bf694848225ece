package label

import (
	"math"

	"github.com/assay/assay/market"
)

// lessPeers takes from each forward return the mean over its peers: the symbols
// on the same bar, or those in the same sector. Only peers that miss no bar over
// the horizon count, as the others' returns are not yet known when the label ends.
func lessPeers(f *market.Frame, returns []float64, s Settings) {
	type group struct {
		bar    int32
		sector uint64
	}
	type total struct{ sum, count float64 }
	sectors := f.Column(market.Sector)
	groupOf := func(c int) group {
		if s.Relative == Sector {
			return group{f.Bars[c], math.Float64bits(sectors[c])}
		}
		return group{bar: f.Bars[c]}
	}
	totals := make(map[group]total, len(f.Times))
	for c, r := range returns {
		if !math.IsNaN(r) && int(f.Bars[c+1+s.Horizon]-f.Bars[c]) == 1+s.Horizon {
			t := totals[groupOf(c)]
			totals[groupOf(c)] = total{t.sum + r, t.count + 1}
		}
	}
	for c := range returns {
		if t := totals[groupOf(c)]; t.count > 1 {
			returns[c] -= t.sum / t.count
		} else {
			returns[c] = math.NaN()
		}
	}
}
