package measure

import (
	"math"

	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

// panel measures a strategy across symbols. It is nil for one.
func (y Yardstick) panel(f *market.Frame, t pipeline.Traded) *result.Panel {
	if len(f.Symbols) < 2 {
		return nil
	}
	p := &result.Panel{Symbols: make([]result.Symbol, len(f.Symbols))}
	for _, trip := range t.Trades {
		s := &p.Symbols[trip.Symbol]
		if s.Profit, s.Trades = s.Profit+result.Number(trip.Profit), s.Trades+1; trip.Profit > 0 {
			s.WinRate++
		}
	}
	for i, name := range f.Symbols {
		var weights []float64
		var own pairs
		for c, end := f.Span(i); c < end; c++ {
			if !math.IsNaN(t.Target[c]) {
				weights = append(weights, t.Target[c])
			}
			if t.Outcome != nil {
				own.add(t.Score[c], float64(t.Outcome[c]))
			}
		}
		s := &p.Symbols[i]
		s.Symbol, s.WinRate = name, s.WinRate/result.Number(s.Trades)
		s.MeanWeight, s.IC = result.Number(stats.Mean(weights)), result.Number(stats.Correlation(own.scores, own.outcomes))
	}
	if t.Outcome != nil {
		p.Quantiles = y.quantiles(f, t.Score)
	}
	return p
}

// quantiles sorts each date's scores into fifths, and returns each one's mean annual return.
func (y Yardstick) quantiles(f *market.Frame, scores []float64) (returns []result.Number) {
	const fifths = 5
	if len(f.Symbols) < fifths {
		return nil
	}
	horizon := max(y.Horizon, 1)
	var dates [fifths][]float64
	for _, p := range pairsByBar(f, scores, label.Forward(f, horizon)) {
		if len(p.scores) < fifths {
			continue
		}
		var sums, counts [fifths]float64
		for i, rank := range stats.Ranks(p.scores) {
			q := int((rank - 0.5) * fifths / float64(len(p.scores)))
			sums[q], counts[q] = sums[q]+p.outcomes[i], counts[q]+1
		}
		for q, n := range counts {
			if n > 0 {
				dates[q] = append(dates[q], sums[q]/n)
			}
		}
	}
	for _, means := range dates {
		returns = append(returns, result.Number(stats.Mean(means)*y.PerYear/float64(horizon)))
	}
	return returns
}
