// Package pricing values European options exactly, under Black-Scholes and Heston.
//
// Everything is in units of the forward, undiscounted. A strike K is given as
// k = log(K/forward). A call and a put then share one time value, which is the
// price of whichever is out of the money; the other adds its intrinsic value.
// sd is a volatility times the square root of the years left.
package pricing

import (
	"math"

	"github.com/assay/assay/stats"
)

func density(x float64) float64 { return math.Exp(-x*x/2) / math.Sqrt(2*math.Pi) }

// Intrinsic returns what a call or put would pay if the forward stayed where it is.
func Intrinsic(k float64, put bool) float64 {
	if put {
		return max(math.Expm1(k), 0)
	}
	return max(-math.Expm1(k), 0)
}

// Black returns the time value under Black-Scholes.
func Black(k, sd float64) float64 {
	side, d := math.Copysign(1, k), sd/2-k/sd
	return side * (stats.NormalCDF(side*d) - math.Exp(k)*stats.NormalCDF(side*(d-sd)))
}

// Greeks returns a call's delta, and its gamma times the forward. A put's delta is 1 less.
func Greeks(k, sd float64) (delta, gamma float64) {
	d := sd/2 - k/sd
	return stats.NormalCDF(d), density(d) / sd
}

// Implied returns the sd at which [Black] gives that time value, or NaN if there is none.
func Implied(k, value float64) float64 {
	if !(value > 0 && value < min(1, math.Exp(k))) {
		return math.NaN()
	}
	// Newton's method on the logarithm, which stays well scaled far from the money, within a bracket.
	low, high := 0.0, 64.0
	sd := 2.5*value + math.Abs(k)/math.Sqrt(max(-2*math.Log(value), 1))
	for range 100 {
		got := Black(k, sd)
		if got > value {
			high = sd
		} else {
			low = sd
		}
		next := sd - math.Log(got/value)*got/density(sd/2-k/sd)
		if math.Abs(next-sd) <= 1e-10*sd {
			return next
		}
		if sd = next; !(low < sd && sd < high) {
			sd = (low + high) / 2
		}
	}
	return sd
}
