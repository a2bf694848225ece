package trade

import (
	"math"

	"github.com/assay/assay/market"
)

const (
	riskDecay    = 0.97
	riskWarmUp   = 20  // bars with a position before the first estimate
	largestScale = 3   // a quiet spell is no reason to borrow without limit
	scaleBand    = 0.1 // smaller corrections are not worth their fees
)

// Risk follows the volatility that an account would have had without scaling.
type Risk struct {
	Equity         float64 // at the last bar
	Time           market.Time
	InForce        float64 // the scale of the last orders; 0 while flat
	Squares, Years float64 // decaying sums of squared unscaled returns, and of the time that they took
	Bars           int
	Scale          float64 // the last one asked for; 0 before the first estimate
}

func (r *Risk) observe(now market.Time, equity float64) {
	if r.InForce > 0 && r.Equity > 0 {
		move := (equity/r.Equity - 1) / r.InForce
		r.Squares, r.Years = riskDecay*r.Squares+move*move, riskDecay*r.Years+(now-r.Time).Years()
		r.Bars++
	}
	r.Equity, r.Time = equity, now
}

// scaleFor returns the scale that aims at an annual volatility.
func (r *Risk) scaleFor(target float64) float64 {
	if r.Bars < riskWarmUp {
		return 1
	}
	if scale := min(target/math.Sqrt(r.Squares/r.Years), largestScale); math.Abs(scale-r.Scale) > scaleBand*r.Scale {
		r.Scale = scale
	}
	return r.Scale
}
