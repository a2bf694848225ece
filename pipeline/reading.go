package pipeline

import (
	"math"

	"github.com/assay/assay/label"
	"github.com/assay/assay/trade"
)

// A reading is a way to take what a source says as something to trade.
type reading int

const (
	forecasts reading = iota // of return, weighed against costs
	calls                    // to buy, hold or sell
	filters                  // of a primary rule's positions
	stances                  // for a symbol's share of the account
	weights                  // for the whole account
)

func (l *learned) reading() reading {
	switch {
	case l.kind.isRule():
		return stances
	case l.study.Label.Kind == label.Meta:
		return filters
	case l.study.Label.Classes() == 3 && !l.kind.regresses:
		return calls
	}
	return forecasts
}

func (r reading) policy(s trade.Settings) trade.Policy {
	policy := trade.Sides(s)
	switch {
	case r == weights:
		policy = trade.Weights()
	case s.Ranks():
		policy = trade.Ranked(s)
	case r == forecasts:
		policy = trade.CostAware(s)
	}
	return trade.Managed(policy, s)
}

// call returns the position that the likeliest class calls for. Hold has no
// opinion, and so keeps the position.
func call(p []float32) float64 {
	switch {
	case p[label.Buy] > max(p[label.Hold], p[label.Sell]):
		return 1
	case p[label.Sell] > max(p[label.Hold], p[label.Buy]):
		return -1
	default:
		return math.NaN()
	}
}

// betSize returns how much of a primary rule's position to take, given its
// chance of winning: none at break-even, and all from ten points above. It
// moves in quarters, since smaller changes are not worth their fees.
func betSize(win float32, s label.Settings) float64 {
	const full, steps = 0.1, 4
	breakEven := s.Stop / (s.Target + s.Stop)
	return math.Round(steps*min(max(float64(win)-breakEven, 0)/full, 1)) / steps
}
