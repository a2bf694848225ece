package measure

import (
	"math"

	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

// crossSection is the number of symbols from which an IC is measured across
// them on each date, and no longer through time.
const crossSection = 10

// pairs are scores beside what followed, for the cells that have both.
type pairs struct{ scores, outcomes []float64 }

func (p *pairs) add(score, outcome float64) {
	if !math.IsNaN(score + outcome) {
		p.scores, p.outcomes = append(p.scores, score), append(p.outcomes, outcome)
	}
}

func pairsByBar[T float32 | float64](f *market.Frame, scores []float64, outcomes []T) []pairs {
	byBar := make([]pairs, len(f.Times))
	for c, score := range scores {
		byBar[f.Bars[c]].add(score, float64(outcomes[c]))
	}
	return byBar
}

// Forecast measures how well scores, one a cell, foretold outcomes.
func (y Yardstick) Forecast(f *market.Frame, scores []float64, outcomes []float32) *result.Forecast {
	byBar := pairsByBar(f, scores, outcomes)
	daily := throughTime
	if len(f.Symbols) >= crossSection {
		daily = acrossSymbols
	}
	plain, ranked := daily(byBar, func(x []float64) []float64 { return x }), daily(byBar, stats.Ranks)
	lags := stats.NeweyWestLags(len(plain), max(y.Horizon, 1))
	return &result.Forecast{
		IC: result.Number(stats.Mean(plain)), ICT: result.Number(stats.NeweyWestT(plain, lags)),
		RankIC: result.Number(stats.Mean(ranked)), RankICT: result.Number(stats.NeweyWestT(ranked, lags)),
		ICIR: result.Number(stats.Sharpe(plain, 1)), RankICIR: result.Number(stats.Sharpe(ranked, 1)), Across: len(f.Symbols) >= crossSection,
		Scored: result.Number(stats.EffectiveSampleSize(ranked, lags)),
	}
}

// acrossSymbols returns each date's correlation.
func acrossSymbols(byBar []pairs, transform func([]float64) []float64) (ics []float64) {
	for _, p := range byBar {
		if len(p.scores) < 3 {
			continue
		}
		if ic := stats.Correlation(transform(p.scores), transform(p.outcomes)); !math.IsNaN(ic) {
			ics = append(ics, ic)
		}
	}
	return ics
}

// throughTime returns each date's mean product of standard scores. For one
// symbol, their mean is the correlation.
func throughTime(byBar []pairs, transform func([]float64) []float64) (ics []float64) {
	var all pairs
	for _, p := range byBar {
		all.scores, all.outcomes = append(all.scores, p.scores...), append(all.outcomes, p.outcomes...)
	}
	x, y := transform(all.scores), transform(all.outcomes)
	n, meanX, meanY := float64(len(x)), stats.Mean(x), stats.Mean(y)
	scale := stats.SD(x) * stats.SD(y) * (n - 1) / n
	for _, p := range byBar {
		if k := len(p.scores); k > 0 {
			sum := 0.0
			for i := range k {
				sum += (x[i] - meanX) * (y[i] - meanY)
			}
			ics, x, y = append(ics, sum/scale/float64(k)), x[k:], y[k:]
		}
	}
	return ics
}
