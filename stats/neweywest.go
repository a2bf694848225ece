package stats

import "math"

// NeweyWestLags returns max(2*horizon, floor(4*(n/100)^(2/9))): the usual rule,
// lengthened to cover labels that overlap for horizon bars.
func NeweyWestLags(n, horizon int) int {
	return max(2*horizon, int(4*math.Pow(float64(max(n, 0))/100, 2.0/9)))
}

// NeweyWestT returns the t statistic of the mean of x, mean/sqrt(Ω/n), where Ω
// is the long-run variance of Newey and West (1987).
func NeweyWestT(x []float64, lags int) float64 {
	mean, squares := spread(x)
	if math.IsNaN(squares) {
		return math.NaN()
	}
	return mean * float64(len(x)) / math.Sqrt(varianceOfSum(x, mean, lags))
}

// EffectiveSampleSize returns how many independent values would pin down the
// mean as well as x does: n*variance/Ω, and at most n.
func EffectiveSampleSize(x []float64, lags int) float64 {
	mean, squares := spread(x)
	return float64(len(x)) * min(1, squares/varianceOfSum(x, mean, lags))
}

// LongRunSD returns sqrt(Ω): the standard deviation that independent values
// would need for their sum to vary as that of x does.
func LongRunSD(x []float64, lags int) float64 {
	mean, squares := spread(x)
	if math.IsNaN(squares) {
		return math.NaN()
	}
	return math.Sqrt(varianceOfSum(x, mean, lags) / float64(len(x)))
}

// varianceOfSum returns nΩ, where Ω = c₀ + 2Σ(1-k/(lags+1))cₖ and cₖ are the 1/n
// autocovariances. Two values k apart share lags+1-k windows of lags+1 values,
// so the squared sums of a sliding window give those weights in one pass.
func varianceOfSum(x []float64, mean float64, lags int) float64 {
	width := max(lags, 0) + 1
	var window, squares float64
	for i := range len(x) + width - 1 {
		if i < len(x) {
			window += x[i] - mean
		}
		if i >= width {
			window -= x[i-width] - mean
		}
		squares += window * window
	}
	return squares / float64(width)
}
