package pipeline_test

import (
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market/synth"
)

func TestTheSameOrdersAtTheSameCostRepeatTheRun(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.Symbols, s.Ragged = 6, true })
	for name, keys := range map[string][]string{
		"ranked":    {"trade.portfolio=quantile", "trade.rebalance=weekly", "trade.target_volatility=0.1"},
		"stopped":   {"trade.portfolio=top", "trade.top=2", "trade.rebalance=monthly", "trade.stop_loss=0.02"},
		"schedules": {`search."trade.rebalance"=[1, 5, "monthly"]`},
		"searched":  {`search."trade.stop_loss"=[0.002, 0, 0.02]`},
	} {
		p, out := run(t, f, 0, append(keys, "model.kind=ridge")...)
		near.All(t, name, out.AtCost(p.Frame, p.Tested, 5).Returns, out.Strategies[0].Returns, 1e-12)
	}
}
