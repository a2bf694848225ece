package stats

import "math"

// Sharpe returns mean(r)/sd(r) * sqrt(perYear). r holds excess returns.
func Sharpe(r []float64, perYear float64) float64 {
	mean, squares := spread(r)
	return mean * math.Sqrt(perYear*float64(len(r)-1)/squares)
}

// Sortino returns mean(r)/sqrt(mean(min(r,0)²)) * sqrt(perYear), where both
// means count every bar. It is undefined if no bar lost.
func Sortino(r []float64, perYear float64) float64 {
	downside := 0.0
	for _, v := range r {
		downside += min(v, 0) * min(v, 0)
	}
	if downside == 0 {
		return math.NaN()
	}
	return Mean(r) * math.Sqrt(perYear*float64(len(r))/downside)
}

// growth returns what a return multiplies equity by. Nothing is left of an
// account that lost everything, however much more it lost.
func growth(r float64) float64 {
	if r < -1 {
		return 0
	}
	return 1 + r
}

// Equity returns the value after each return of an account that starts at 1.
func Equity(r []float64) []float64 {
	curve, equity := make([]float64, len(r)), 1.0
	for i, v := range r {
		equity *= growth(v)
		curve[i] = equity
	}
	return curve
}

// TotalReturn returns the compounded return.
func TotalReturn(r []float64) float64 {
	equity := 1.0
	for _, v := range r {
		equity *= growth(v)
	}
	return equity - 1
}

// CAGR returns the yearly rate that compounds to the total return in that many years.
func CAGR(r []float64, years float64) float64 {
	if len(r) == 0 || !(years > 0) {
		return math.NaN()
	}
	return math.Pow(1+TotalReturn(r), 1/years) - 1
}

// MaxDrawdown returns the largest fall of equity from an earlier peak, as a
// positive fraction. The opening equity is a peak.
func MaxDrawdown(r []float64) float64 {
	ofPeak, lowest := 1.0, 1.0
	for _, v := range r {
		if ofPeak *= growth(v); ofPeak > 1 {
			ofPeak = 1
		} else if ofPeak < lowest {
			lowest = ofPeak
		}
	}
	return 1 - min(lowest, ofPeak) // min passes on a NaN, which the comparisons skipped
}
