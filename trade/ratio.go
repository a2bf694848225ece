package trade

import (
	"math"

	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
)

// TimingRatio returns the Sharpe ratio of [Run.Timing], or 0 where that is undefined.
func (r *Run) TimingRatio(f *market.Frame, perYear float64) float64 {
	return ratioOf(r.Timing(f), perYear)
}

// FairTimingRatio is [Run.TimingRatio] with w̄ the mean position so far, and R less
// the mean of the returns from it on. The whole run's w̄ knows where the price
// went, which flatters any position that leans against the price's level. This
// form earns nothing on average in a market without an edge, whatever the
// position follows, at the price of some power against slow edges.
func (r *Run) FairTimingRatio(f *market.Frame, perYear float64) float64 {
	return ratioOf(r.timing(f, true), perYear)
}

func ratioOf(u []float64, perYear float64) float64 {
	if ratio := stats.Sharpe(u, perYear); !math.IsNaN(ratio) {
		return ratio
	}
	return 0
}
