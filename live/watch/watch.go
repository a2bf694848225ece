package watch

import (
	"math"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/stats"
)

// Watch is the whole state of a kill-switch.
type Watch struct {
	Baseline Baseline
	Limits   Limits

	Equity, Peak float64

	Dates int     // that had an IC
	ICSum float64 // over those
	Alarm float64 // the CUSUM: S = max(0, S + (reference - IC)/ICNoise)

	Slips []float64 // the slippage of the latest bars that had fills, in basis points
}

// New returns the watch over an account whose equity is now as given.
func New(b Baseline, l Limits, equity float64) Watch {
	return Watch{Baseline: b, Limits: l, Equity: equity, Peak: equity}
}

// Mark notes the equity at a bar's close. One that is undefined counts as lost.
func (w *Watch) Mark(equity float64) {
	w.Equity = orZero(equity)
	w.Peak = max(w.Peak, w.Equity)
}

// Score notes one past date's scores, one a symbol, once the outcomes that they
// foretold are known. Either may be NaN for a symbol. Give each date once, in
// order. It returns the date's IC, or NaN if it has none.
func (w *Watch) Score(scores, outcomes []float64) float64 {
	ic := measure.IC(w.Baseline.Meter, scores, outcomes)
	w.addIC(ic)
	return ic
}

func (w *Watch) addIC(ic float64) {
	if !finite(ic) {
		return
	}
	w.Dates++
	w.ICSum += ic
	if b := &w.Baseline; b.watchesIC() {
		w.Alarm = max(0, w.Alarm+(b.reference()-ic)/b.ICNoise)
	}
}

// MeanIC returns the live IC, or NaN before the first.
func (w *Watch) MeanIC() float64 { return w.ICSum / float64(w.Dates) }

// Threshold returns H, the height at which Alarm trips, or NaN if the IC is not watched.
func (w *Watch) Threshold() float64 {
	if !w.Baseline.watchesIC() {
		return math.NaN()
	}
	return height(w.Baseline.margin(), w.Limits.ICYears*w.Baseline.PerYear)
}

// Delay returns the bars that the alarm takes to notice an IC that has fallen to
// 45% of the backtest's: in half of all cases, and in nine of ten. Both are NaN
// if the IC is not watched.
func (w *Watch) Delay() (median, slow float64) {
	h := w.Threshold()
	if math.IsNaN(h) {
		return h, h
	}
	return stepsUntil(0.5, w.Baseline.margin(), h), stepsUntil(0.9, w.Baseline.margin(), h)
}

// Fill is a trade at a broker.
type Fill struct {
	Shares   float64 // negative for a sale
	Price    float64 // what the broker gave
	Expected float64 // the price at which the backtest would have filled, before costs
}

// slipWindow is how many bars' slippage is kept.
const slipWindow = 60

// Fill notes all the fills of one bar. They count as one observation, weighted
// by value, since a late start moves all their prices together.
func (w *Watch) Fill(fills []Fill) {
	var lost, traded float64
	for _, f := range fills {
		if f.Price > 0 && f.Expected > 0 {
			lost += f.Shares * (f.Price - f.Expected)
			traded += math.Abs(f.Shares) * f.Expected
		}
	}
	if bps := 1e4 * lost / traded; finite(bps) {
		w.Slips = append(w.Slips[max(len(w.Slips)+1-slipWindow, 0):], bps)
	}
}

// MeanSlippage returns the recent slippage in basis points, or NaN before the first fill.
func (w *Watch) MeanSlippage() float64 { return stats.Mean(w.Slips) }
