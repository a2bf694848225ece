package market

import "math"

// largestFlip is the size from which a move keeps its sign, so that prices stay positive.
const largestFlip = 0.5

// Surrogate returns the index-th copy of the market in which no edge can exist:
// each bar's move about the mean is mirrored, or not, at random. Drift, fat
// tails, volatility clustering and co-movement survive, as do volume and the
// user's columns. A sign depends on the index and the bar's time alone, so all
// symbols share it and no seed can roll it again.
func (f *Frame) Surrogate(index int) *Frame {
	signs := make([]float64, len(f.Times))
	for bar, t := range f.Times {
		signs[bar] = float64(mix(mix(uint64(index)+1)^uint64(t))>>63)*2 - 1
	}
	return f.flipped(signs)
}

// mix is the SplitMix64 hash.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// prices are one symbol's price columns, with NaN for those that it lacks.
type prices struct{ open, high, low, close []float64 }

func (f *Frame) flipped(signs []float64) *Frame {
	var from, to [4][]float64
	var replaced []Column
	for i, name := range []string{Open, High, Low, Close} {
		to[i] = make([]float64, f.Cells())
		if from[i] = f.Column(name); from[i] == nil {
			from[i] = Missing(f.Cells())
		} else {
			replaced = append(replaced, Column{name, to[i]})
		}
	}
	for s := range f.Symbols {
		a, b := f.Span(s)
		cut := func(p [4][]float64) prices { return prices{p[0][a:b], p[1][a:b], p[2][a:b], p[3][a:b]} }
		flip(cut(to), cut(from), f.Bars[a:b], signs)
	}
	return f.With(replaced...)
}

func flip(to, from prices, bars []int32, barSigns []float64) {
	n := len(bars)
	returns, gaps, signs := make([]float64, n), make([]float64, n), make([]float64, n)
	returns[0], gaps[0] = math.NaN(), math.NaN()
	for i := 1; i < n; i++ {
		returns[i], gaps[i] = from.close[i]/from.close[i-1]-1, from.open[i]/from.close[i-1]-1
	}
	meanReturn, meanGap := meanOfDefined(returns), meanOfDefined(gaps)
	for i, bar := range bars {
		signs[i] = barSigns[bar]
		if math.Abs(returns[i]-meanReturn) >= largestFlip || math.Abs(gaps[i]-meanGap) >= largestFlip {
			signs[i] = 1
		}
	}
	mirror(returns, signs, meanReturn)
	mirror(gaps, signs, meanGap)

	to.open[0], to.high[0], to.low[0], to.close[0] = from.open[0], from.high[0], from.low[0], from.close[0]
	for i := 1; i < n; i++ {
		to.open[i], to.close[i] = to.close[i-1]*(1+gaps[i]), to.close[i-1]*(1+returns[i])
		bottom, top := from.body(i)
		upper, lower := max(from.high[i]/top, 1), max(bottom/from.low[i], 1)
		if signs[i] < 0 && !math.IsNaN(upper+lower) {
			upper, lower = lower, upper
		}
		bottom, top = to.body(i)
		to.high[i], to.low[i] = top*upper, bottom/lower
	}
}

// body returns the lower and the higher of a bar's open and close. The previous
// close stands in for a missing open.
func (p prices) body(i int) (bottom, top float64) {
	open := p.open[i]
	if math.IsNaN(open) {
		open = p.close[i-1]
	}
	return min(open, p.close[i]), max(open, p.close[i])
}

// mirror reflects simple returns about their mean, and keeps that mean exactly.
// Mirroring log returns instead would change the drift of a volatile market.
func mirror(returns, signs []float64, mean float64) {
	for i, r := range returns {
		returns[i] = signs[i] * (r - mean)
	}
	shift := mean - meanOfDefined(returns)
	for i, r := range returns {
		returns[i] = max(r+shift, -0.9999)
	}
}

func meanOfDefined(values []float64) float64 {
	var sum, n float64
	for _, v := range values {
		if !math.IsNaN(v) {
			sum, n = sum+v, n+1
		}
	}
	return sum / n
}
