//go:build !amd64 || noasm

package feature

func sumDistancesFast(_, _, _ []float64, _ int) int { return 0 }
