package trade

import (
	"math"

	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
)

// TimingRatio returns the Sharpe ratio of [Run.Timing], or 0 where that is undefined.
func (r *Run) TimingRatio(f *market.Frame, perYear float64) float64 {
	if ratio := stats.Sharpe(r.Timing(f), perYear); !math.IsNaN(ratio) {
		return ratio
	}
	return 0
}
