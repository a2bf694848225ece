package stats

import "math"

// noise is the size, relative to the mean, below which a spread is only rounding.
const noise = 1e-9

// Mean returns the arithmetic mean.
func Mean(x []float64) float64 {
	n := float64(len(x))
	var a, b, c, d float64 // separate sums do not wait for each other
	for ; len(x) >= 4; x = x[4:] {
		a, b, c, d = a+x[0], b+x[1], c+x[2], d+x[3]
	}
	for _, v := range x {
		a += v
	}
	return (a + b + c + d) / n
}

// SD returns the sample standard deviation, with n-1 in the denominator.
func SD(x []float64) float64 {
	if len(x) < 2 {
		return math.NaN()
	}
	return math.Sqrt(squaresAbout(x, Mean(x)) / float64(len(x)-1))
}

func squaresAbout(x []float64, mean float64) float64 {
	var a, b, c, d float64
	for ; len(x) >= 4; x = x[4:] {
		p, q, r, s := x[0]-mean, x[1]-mean, x[2]-mean, x[3]-mean
		a, b, c, d = a+p*p, b+q*q, c+r*r, d+s*s
	}
	for _, v := range x {
		a += (v - mean) * (v - mean)
	}
	return a + b + c + d
}

// spread returns the mean and the sum of squares about it. The sum is NaN for a
// constant series, so that every ratio built on it is undefined.
func spread(x []float64) (mean, squares float64) {
	mean = Mean(x)
	squares = squaresAbout(x, mean)
	if len(x) < 2 || math.Sqrt(squares/float64(len(x))) <= noise*math.Abs(mean) {
		return mean, math.NaN()
	}
	return mean, squares
}

// shape returns the skew and the kurtosis.
func shape(x []float64) (skew, kurtosis float64) {
	n := float64(len(x))
	mean, squares := spread(x)
	scale := math.Sqrt(n / squares)
	for _, v := range x {
		z := (v - mean) * scale
		skew += z * z * z
		kurtosis += z * z * z * z
	}
	return skew / n, kurtosis / n
}

// standardised returns x less its mean, scaled to length 1, or nil if x is constant.
func standardised(x []float64) []float64 {
	mean, squares := spread(x)
	if math.IsNaN(squares) {
		return nil
	}
	z, scale := make([]float64, len(x)), 1/math.Sqrt(squares)
	for i, v := range x {
		z[i] = (v - mean) * scale
	}
	return z
}

// aligned reports whether every series holds n finite values.
func aligned(n int, series ...[]float64) bool {
	for _, x := range series {
		if mean := Mean(x); len(x) != n || math.IsNaN(mean) || math.IsInf(mean, 0) {
			return false
		}
	}
	return true
}
