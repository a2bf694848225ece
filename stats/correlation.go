package stats

import (
	"math"
	"slices"
)

// Correlation returns Pearson's correlation.
func Correlation(x, y []float64) float64 {
	if len(x) != len(y) {
		return math.NaN()
	}
	meanX, squaresX := spread(x)
	meanY, squaresY := spread(y)
	products := 0.0
	for i := range x {
		products += (x[i] - meanX) * (y[i] - meanY)
	}
	return max(-1, min(1, products/math.Sqrt(squaresX)/math.Sqrt(squaresY)))
}

// Ranks returns each value's rank, 1 for the least. Equal values share the mean
// of their ranks. A NaN takes no place, and its rank is NaN.
func Ranks(x []float64) []float64 {
	type entry struct {
		value float64
		at    int
	}
	ranks, sorted := slices.Clone(x), make([]entry, 0, len(x))
	for i, v := range x {
		if !math.IsNaN(v) {
			sorted = append(sorted, entry{v, i})
		}
	}
	slices.SortFunc(sorted, func(a, b entry) int { return count(a.value > b.value) - count(a.value < b.value) })
	for first, end := 0, 0; first < len(sorted); first = end {
		for end < len(sorted) && sorted[end].value == sorted[first].value {
			end++
		}
		for _, e := range sorted[first:end] {
			ranks[e.at] = float64(first+1+end) / 2
		}
	}
	return ranks
}

// count returns 1 for true and 0 for false. It compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
