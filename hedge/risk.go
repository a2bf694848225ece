package hedge

import (
	"math"
	"slices"

	"github.com/assay/assay/stats"
)

// The risks that a hedge can minimise.
const (
	CVaR     = "cvar"
	Entropic = "entropic"
	Variance = "variance"
)

// A risk sums up profits as an amount of money, of which less is better. If
// slopes is not nil, it is set to the derivative by each profit.
type risk func(profits, slopes []float64) float64

// risk takes profits in units of the spot.
func (s Settings) risk() risk {
	switch s.Risk {
	case Entropic:
		return entropic(100 * s.Aversion)
	case Variance:
		return deviation
	default:
		return shortfall(s.Level)
	}
}

// shortfall is CVaR: the mean of the worst 1-level of the losses, in which the last may count in part.
func shortfall(level float64) risk {
	return func(profits, slopes []float64) float64 {
		sorted, tail := slices.Clone(profits), (1-level)*float64(len(profits))
		slices.Sort(sorted)
		edge := sorted[int(tail)]
		worse, _ := slices.BinarySearch(sorted, edge)
		total, rest := 0.0, tail-float64(worse)
		for i, profit := range profits {
			share := 0.0
			if profit < edge {
				share = 1
			} else if profit == edge {
				share = min(rest, 1)
				rest -= share
			}
			if total -= share * profit; slopes != nil {
				slopes[i] = -share / tail
			}
		}
		return total / tail
	}
}

// entropic is log(mean(exp(-aversion·profit)))/aversion: the sure loss that would feel as bad.
func entropic(aversion float64) risk {
	return func(profits, slopes []float64) float64 {
		worst, total := slices.Min(profits), 0.0
		for _, profit := range profits {
			total += math.Exp(aversion * (worst - profit))
		}
		for i := range slopes {
			slopes[i] = -math.Exp(aversion*(worst-profits[i])) / total
		}
		return math.Log(total/float64(len(profits)))/aversion - worst
	}
}

// deviation has the same minimum as the variance, and a gradient that does not fade on the way there.
func deviation(profits, slopes []float64) float64 {
	mean, sd := stats.Mean(profits), stats.SD(profits)
	if clear(slopes); !(sd > 0) {
		return 0
	}
	for i := range slopes {
		slopes[i] = (profits[i] - mean) / (sd * float64(len(profits)-1))
	}
	return sd
}
