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
	byBar, counts, total := make([]pairs, len(f.Times)), make([]int, len(f.Times)), 0
	for c, score := range scores {
		if !math.IsNaN(score) {
			counts[f.Bars[c]]++
			total++
		}
	}
	room := make([]float64, 2*total)
	for bar, n := range counts {
		byBar[bar], room = pairs{room[:0:n], room[n : n : 2*n]}, room[2*n:]
	}
	for c, score := range scores {
		byBar[f.Bars[c]].add(score, float64(outcomes[c]))
	}
	return byBar
}

// Forecast measures how well scores, one a cell, foretold outcomes.
func (y Yardstick) Forecast(f *market.Frame, scores []float64, outcomes []float32) *result.Forecast {
	byBar := pairsByBar(f, scores, outcomes)
	plain, meter := dailyICs(f, byBar, unchanged)
	ranked, _ := dailyICs(f, byBar, stats.Ranks)
	lags := stats.NeweyWestLags(len(plain), max(y.Horizon, 1))
	return &result.Forecast{
		IC: result.Number(stats.Mean(plain)), ICT: result.Number(stats.NeweyWestT(plain, lags)),
		RankIC: result.Number(stats.Mean(ranked)), RankICT: result.Number(stats.NeweyWestT(ranked, lags)),
		ICIR: result.Number(stats.Sharpe(plain, 1)), RankICIR: result.Number(stats.Sharpe(ranked, 1)), Across: meter.Across,
		Scored: result.Number(stats.EffectiveSampleSize(ranked, lags)),
	}
}

// ICs returns the ICs, one for each date that has one, whose mean is the IC of
// [Yardstick.Forecast], and the meter that measures later dates in the same way.
func ICs(f *market.Frame, scores []float64, outcomes []float32) ([]float64, stats.ICMeter) {
	return dailyICs(f, pairsByBar(f, scores, outcomes), unchanged)
}

// IC measures one later date, leaving out the symbols that lack a score or an outcome.
func IC(meter stats.ICMeter, scores, outcomes []float64) float64 {
	var p pairs
	for i, score := range scores {
		p.add(score, outcomes[i])
	}
	return meter.IC(p.scores, p.outcomes)
}

func unchanged(x []float64) []float64 { return x }

// dailyICs transforms the values that are compared with each other: those of
// one date in a cross-section, and otherwise all.
func dailyICs(f *market.Frame, byBar []pairs, transform func([]float64) []float64) (ics []float64, meter stats.ICMeter) {
	meter.Across = len(f.Symbols) >= crossSection
	var all pairs
	if !meter.Across {
		for _, p := range byBar {
			all.scores, all.outcomes = append(all.scores, p.scores...), append(all.outcomes, p.outcomes...)
		}
		all = pairs{transform(all.scores), transform(all.outcomes)}
		meter = stats.ICThroughTime(all.scores, all.outcomes)
	}
	for _, p := range byBar {
		if k := len(p.scores); meter.Across {
			p = pairs{transform(p.scores), transform(p.outcomes)}
		} else {
			p, all = pairs{all.scores[:k], all.outcomes[:k]}, pairs{all.scores[k:], all.outcomes[k:]}
		}
		if ic := meter.IC(p.scores, p.outcomes); !math.IsNaN(ic) {
			ics = append(ics, ic)
		}
	}
	return ics, meter
}
