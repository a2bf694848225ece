package pipeline

import (
	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/trade"
)

// AtCost places the subject's orders again at another trade.cost_bps, as if it
// had misjudged its costs. Those of particular symbols move by as much.
func (o *Outcome) AtCost(f *market.Frame, bars split.Range, bps float64) *trade.Run {
	subject := o.Strategies[0]
	// The targets are sized already, but only the schedule says when drifted weights were restored.
	scheduled := func(s trade.Settings) trade.Policy { return weights.policy(trade.Settings{Rebalance: s.Rebalance}) }
	s, policy := subject.settings, scheduled(subject.settings)
	s.CostBps, s.SymbolCostBps = bps, map[string]float64{}
	for symbol, own := range subject.settings.SymbolCostBps {
		s.SymbolCostBps[symbol] = max(own+bps-subject.settings.CostBps, 0)
	}
	var stages []trade.Stage // each window's trial has stops of its own
	for _, w := range o.picked {
		stages = append(stages, trade.Stage{From: w.bars.From, Policy: scheduled(w.trial.study.Trade), Settings: w.trial.study.Trade})
	}
	if stages != nil {
		policy = trade.Staged(stages)
	}
	return trade.Backtest(f, policy, trade.Signals{Score: subject.Target}, s, bars.From, bars.To)
}
