package verdict

import (
	"math"
	"slices"

	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
)

// viewNames name the forms in which a column is tested. The first shows returns
// and labels; the second, later prices and centred averages; the third, long
// averages that were shifted; and the last, prices under noise.
var viewNames = [...]string{"its value", "its change", "the change in its change", "its distance from the close"}

// views are one symbol's column in each form: about unit size, and 0 where
// undefined. Each value uses only the bars up to its own, since a mean or a
// slope from the whole sample would itself know the future.
type views [len(viewNames)][]float32

func (v *views) fill(values, closes []float64) {
	const slowBars, fitBars = 256, 64
	for i := range v {
		v[i] = slices.Grow(v[i][:0], len(values))[:len(values)]
		clear(v[i])
	}
	var sizes [len(viewNames)]sizer
	var n, last, lastChange, centre, meanX, meanClose, covariance, variance float64
	for i, x := range values {
		if x-x != 0 {
			continue
		}
		if n++; n == 1 {
			last, centre, meanX, meanClose = x, x, x, closes[i]
			continue
		}
		change, dx, dClose := x-last, x-meanX, closes[i]-meanClose
		distance := 0.0
		if variance > 0 {
			distance = dx - covariance/variance*dClose
		}
		for k, raw := range [...]float64{x - centre, change, change - lastChange, distance} {
			v[k][i] = float32(sizes[k].scale(raw))
		}
		rate := 1 / min(n, fitBars)
		last, lastChange, centre = x, change, centre+(x-centre)/min(n, slowBars)
		meanX, meanClose = meanX+rate*dx, meanClose+rate*dClose
		covariance, variance = covariance+rate*(dx*dClose-covariance), variance+rate*(dClose*dClose-variance)
	}
}

// A sizer divides values by their recent size, and clips them, so that neither
// a split, the end of a warm-up nor a crash outweighs the other bars.
type sizer struct{ n, size float64 }

func (s *sizer) scale(x float64) float64 {
	const bars, most = 32, 4
	size := math.Abs(x)
	if size == 0 || size-size != 0 {
		return 0
	}
	if s.n < bars {
		s.n++
	}
	if s.size > 0 && size > 2*most*s.size {
		size = 2 * most * s.size
	}
	s.size += (size - s.size) / s.n
	if x /= s.size; math.Abs(x) > most {
		return math.Copysign(most, x)
	}
	return x
}

// future is one symbol's moves into each cell, with mean 0 and variance 1, and
// then zeros for as far as any target reaches.
type future struct{ returns, gaps []float32 }

func futureOf(f *market.Frame, symbol int) future {
	a, b := f.Span(symbol)
	closes, opens := f.Column(market.Close), f.Column(market.Open)
	returns, gaps := make([]float64, b-a), make([]float64, b-a)
	var returnSize, gapSize sizer
	for c := a + 1; c < b; c++ {
		returns[c-a] = returnSize.scale(math.Log(closes[c] / closes[c-1]))
		if opens != nil {
			gaps[c-a] = gapSize.scale(math.Log(opens[c] / closes[c-1]))
		}
	}
	return future{standardised(surprises(returns)), standardised(gaps)}
}

// ahead returns, for each cell, the move of the bar so many later.
func (u future) ahead(lead int) []float32 {
	if lead == 0 {
		return u.gaps[1:]
	}
	return u.returns[lead:]
}

// surprises takes from returns what the last few foretell. Where prices bounce
// or trend, any honest indicator knows that much.
func surprises(returns []float64) []float64 {
	const lags, fewest = 5, 100
	if len(returns) < fewest {
		return returns
	}
	var earlier [][]float64
	for lag := 1; lag <= lags; lag++ {
		earlier = append(earlier, returns[lags-lag:len(returns)-lag])
	}
	fit, err := stats.Regress(returns[lags:], earlier, 0)
	if err != nil { // the prices hardly move
		return returns
	}
	left := slices.Clone(returns)
	for k, series := range earlier {
		for i, r := range series {
			left[lags+i] -= fit.Betas[k] * r
		}
	}
	return left
}

func standardised(values []float64) []float32 {
	out := make([]float32, len(values)+singles[len(singles)-1].last+1)
	if mean, sd := stats.Mean(values), stats.SD(values); sd > 0 {
		for i, v := range values {
			out[i] = float32((v - mean) / sd)
		}
	}
	return out
}
