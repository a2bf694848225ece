package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Jackknife returns a statistic of some blocks of data, and its 95% margin by
// leaving out one block at a time: t·sqrt((n-1)/n·Σ(θₖ-θ̄)²), with Student's t
// on n-1 degrees of freedom. without is -1 for the whole. The margin is NaN for
// fewer than two blocks.
func Jackknife(blocks int, statistic func(without int) float64) (value, margin float64) {
	if blocks < 2 {
		return statistic(-1), math.NaN()
	}
	partial, n := make([]float64, blocks), float64(blocks)
	for k := range partial {
		partial[k] = statistic(k)
	}
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
	return statistic(-1), t * SD(partial) * (n - 1) / math.Sqrt(n)
}

// BlockMean returns the mean of x and its [Jackknife] margin over up to 20 adjacent blocks.
func BlockMean(x []float64) (mean, margin float64) {
	blocks := min(len(x), 20)
	total := func(values []float64) (sum float64) {
		for _, v := range values {
			sum += v
		}
		return sum
	}
	whole := total(x)
	return Jackknife(blocks, func(without int) float64 {
		var left []float64
		if without >= 0 {
			left = x[without*len(x)/blocks : (without+1)*len(x)/blocks]
		}
		return (whole - total(left)) / float64(len(x)-len(left))
	})
}
