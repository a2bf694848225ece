//go:build !noasm

package feature

import "golang.org/x/sys/cpu"

// sumDistancesFast does as many leading outputs of [sumDistances] as it can, and returns their count.
func sumDistancesFast(out, x, centres []float64, n int) int {
	const step = 16
	count := len(out) / step * step
	if count == 0 || !cpu.X86.HasAVX {
		return 0
	}
	sumDistancesAVX(out[:count], x[:count+n-1], centres[:count], n)
	return count
}

//go:noescape
func sumDistancesAVX(out, x, centres []float64, n int)
