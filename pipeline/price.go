package pipeline

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// PriceWeights trades somebody's target weights, one a cell, beside buying and holding.
func PriceWeights(f *market.Frame, values []float64, s study.Study, bars split.Range) (*Outcome, error) {
	return price("positions", weights, f, given(values, feature.Volatility(f)), s, bars)
}

// PriceScores trades an outside model's scores. Their unit is unknown, so several
// symbols are ranked, and a lone one is held long or short by the score's sign.
func PriceScores(f *market.Frame, scores []float64, s study.Study, bars split.Range) (*Outcome, error) {
	s.Label.Kind = label.Return
	if err := s.Label.Suits(f); err != nil {
		return nil, err
	}
	scores, universe := slices.Clone(scores), f.Universe()
	for c := range scores {
		if universe.Excludes(c) {
			scores[c] = math.NaN()
		}
	}
	volatility := feature.Volatility(f)
	fc := given(scores, volatility)
	fc.outcome = label.Make(f, volatility, nil, s.Label).Outcome
	if len(f.Symbols) > 1 {
		s.Trade.Portfolio = cmp.Or(s.Trade.Portfolio, trade.Quantile)
	}
	fc.signals.Score = market.Missing(len(scores))
	for c, score := range scores {
		if !math.IsNaN(score) {
			fc.signals.Score[c] = float64(cmp.Compare(score, 0))
		}
	}
	return price("scores", stances, f, fc, s, bars)
}

func price(name string, as reading, f *market.Frame, fc *forecast, s study.Study, bars split.Range) (*Outcome, error) {
	if err := s.Trade.Suits(f.Symbols); err != nil {
		return nil, err
	}
	subject := &trial{policy: as.policy(s.Trade), study: s}
	return &Outcome{Horizon: s.Label.Horizon, Strategies: []Traded{
		subject.traded(name, f, fc, bars),
		holdingTrial(s.Trade).traded(buyAndHold, f, invested(f), bars),
	}}, nil
}
