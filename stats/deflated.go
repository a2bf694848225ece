package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// PSR returns the probabilistic Sharpe ratio of Bailey and López de Prado
// (2012): the confidence that the true per-bar Sharpe ratio exceeds the
// benchmark, given the length, skew and kurtosis of r.
func PSR(r []float64, benchmarkPerBar float64) float64 {
	return recordOf(r).confidence(benchmarkPerBar)
}

// DSR returns the deflated Sharpe ratio of Bailey and López de Prado (2014):
// the [PSR] against the [ExpectedMax] of that many trials without skill.
func DSR(r []float64, sdOfTrialSharpesPerBar, trials float64) float64 {
	return PSR(r, ExpectedMax(sdOfTrialSharpesPerBar, trials))
}

// ExpectedMax approximates the expected largest of that many independent normal
// draws with mean 0. It is 0 for fewer than two.
func ExpectedMax(sd, trials float64) float64 {
	const euler = 0.5772156649015329
	if trials < 2 {
		return 0
	}
	return sd * ((1-euler)*normalAbove(1/trials) + euler*normalAbove(1/(trials*math.E)))
}

// MinTrackRecord returns how many bars like those of r it takes for the [PSR]
// to reach 0.95. It is infinite unless the Sharpe ratio exceeds the benchmark.
func MinTrackRecord(r []float64, benchmarkPerBar float64) float64 {
	return recordOf(r).barsNeeded(benchmarkPerBar)
}

// EffectiveTrials returns ρ + (1-ρ)N, a rule of thumb for how many independent
// trials N correlated ones amount to. ρ is their mean pairwise correlation, held
// to [0, 1]; a constant trial counts as uncorrelated with the others.
func EffectiveTrials(trials [][]float64) float64 {
	n := float64(len(trials))
	if n < 2 {
		return n
	}
	if !aligned(len(trials[0]), trials...) {
		return math.NaN()
	}
	// The squared length of a sum of unit vectors holds all their pairwise products.
	sum, varying := make([]float64, len(trials[0])), 0.0
	for _, trial := range trials {
		if z := standardised(trial); z != nil {
			floats.Add(sum, z)
			varying++
		}
	}
	rho := max(0, min(1, (floats.Dot(sum, sum)-varying)/(n*(n-1))))
	return rho + (1-rho)*n
}

// record is what the uncertainty of a per-bar Sharpe ratio depends on.
type record struct{ bars, sharpe, skew, kurtosis float64 }

func recordOf(r []float64) record {
	skew, kurtosis := shape(r)
	return record{float64(len(r)), Sharpe(r, 1), skew, kurtosis}
}

// variance returns the variance of the estimated Sharpe ratio, times bars-1.
func (r record) variance() float64 {
	return 1 - r.skew*r.sharpe + (r.kurtosis-1)*r.sharpe*r.sharpe/4
}

func (r record) confidence(benchmark float64) float64 {
	z := (r.sharpe - benchmark) * math.Sqrt((r.bars-1)/r.variance())
	return NormalCDF(z)
}

func (r record) barsNeeded(benchmark float64) float64 {
	if r.sharpe <= benchmark {
		return math.Inf(1)
	}
	z := normalAbove(0.05) / (r.sharpe - benchmark)
	return 1 + r.variance()*z*z
}
