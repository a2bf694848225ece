package feature

import "math"

//go:generate go run -C ../internal/kernel/_generate ./distance -out ../../../feature/distance_amd64.s

// sumDistances sets out[i] to the sum of the distances of x[i:i+n] from centres[i].
// Every path adds them in the same order, and so gives the same bits.
func sumDistances(out, x, centres []float64, n int) {
	done := sumDistancesFast(out, x, centres, n)
	sumDistancesGo(out[done:], x[done:], centres[done:], n)
}

func sumDistancesGo(out, x, centres []float64, n int) {
	for i := range out {
		centre, total := centres[i], 0.0
		for _, v := range x[i : i+n] {
			total += math.Abs(centre - v)
		}
		out[i] = total
	}
}
