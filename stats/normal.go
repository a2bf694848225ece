package stats

import "math"

// NormalCDF returns the probability that a standard normal is at most x.
func NormalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// normalAbove returns the value that a standard normal exceeds with probability p.
func normalAbove(p float64) float64 { return math.Sqrt2 * math.Erfcinv(2*p) }
