package measure

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/trade"
)

// trading adds the subject's course and its trades.
func (y Yardstick) trading(r *result.Result, f *market.Frame, tested split.Range, out *pipeline.Outcome) {
	subject := out.Strategies[0]
	if r.Course = y.Course(r.Times, r.Strategies[0]); subject.Outcome != nil {
		rollIC(r.Course, f, tested, subject.Score, subject.Outcome)
	}
	r.Trades, r.Prices = trades(f, tested, subject.Trades), prices(f, tested, subject.Trades)
	r.Timeline = timeline(f, out)
}

func trades(f *market.Frame, tested split.Range, trips []trade.Trade) []result.Trade {
	list := make([]result.Trade, len(trips))
	for i, t := range trips {
		list[i] = result.Trade{
			Symbol: f.Symbols[t.Symbol], Entry: t.EntryBar - tested.From - 1, Exit: t.ExitBar - tested.From - 1,
			EntryPrice: result.Number(t.EntryPrice), ExitPrice: result.Number(t.ExitPrice),
			Profit: result.Number(t.Profit), Return: result.Number(t.Return), Short: t.Side == trade.Short, Reason: t.Reason.String(),
		}
	}
	return list
}

// prices returns the closes of the few symbols that made or lost the most.
func prices(f *market.Frame, tested split.Range, trips []trade.Trade) (list []result.Prices) {
	const most = 6
	profits, symbols := make([]float64, len(f.Symbols)), make([]int, len(f.Symbols))
	for _, t := range trips {
		profits[t.Symbol] += t.Profit
	}
	for i := range symbols {
		symbols[i] = i
	}
	slices.SortStableFunc(symbols, func(a, b int) int { return cmp.Compare(math.Abs(profits[b]), math.Abs(profits[a])) })
	closes := f.Column(market.Close)
	for _, s := range symbols[:min(most, len(symbols))] {
		p := result.Prices{Symbol: f.Symbols[s], Close: market.Missing(tested.To - tested.From - 1)}
		for c, end := f.CellFrom(s, tested.From+1), f.CellFrom(s, tested.To); c < end; c++ {
			p.Close[int(f.Bars[c])-tested.From-1] = closes[c]
		}
		list = append(list, p)
	}
	return list
}

// costLevels returns what other costs would make of the subject's orders.
func (y Yardstick) costLevels(f *market.Frame, tested split.Range, out *pipeline.Outcome, pool *parallel.Pool) []result.CostLevel {
	const ifFree = 2 // basis points
	t := out.Strategies[0]
	paid := t.Terms().CostBps
	multiples := []float64{0, 0.5, 1, 2, 4, 8}
	levels := make([]result.CostLevel, len(multiples))
	pool.Each(len(levels), func(i int) {
		bps, returns := multiples[i]*cmp.Or(paid, ifFree), t.Returns
		if bps != paid {
			returns = out.AtCost(f, tested, bps).Returns
		}
		levels[i] = result.CostLevel{
			BPS: result.Number(bps), TotalReturn: result.Number(stats.TotalReturn(returns)), Sharpe: result.Number(stats.Sharpe(y.excess(returns), y.PerYear)),
		}
	})
	return levels
}

// timeline is nil for a subject that learns nothing.
func timeline(f *market.Frame, out *pipeline.Outcome) *result.Timeline {
	if out.Model == nil || out.Model.Model.Params() == 0 {
		return nil
	}
	t := new(result.Timeline)
	for _, w := range out.Windows {
		embargo := max(w.Test.From-w.Embargo, w.Train.To)
		t.Folds = append(t.Folds, result.Fold{
			Train: Period(f, w.Train.From, w.Train.To), Purge: Period(f, w.Train.To, embargo),
			Embargo: Period(f, embargo, w.Test.From), Test: Period(f, w.Test.From, w.Test.To),
		})
	}
	return t
}

// Period describes the bars of f from one up to another.
func Period(f *market.Frame, from, to int) result.Period {
	if from >= to {
		return result.Period{Start: from}
	}
	return result.Period{Start: from, Bars: to - from, From: f.When(from), To: f.When(to - 1)}
}

// luckiest returns the Sharpe ratio that the best of more and more tries would show with no skill.
func (y Yardstick) luckiest() (list []result.Hurdle) {
	for _, n := range result.Tries(y.Trials) {
		list = append(list, result.Hurdle{Tries: n, Ratio: result.Number(stats.ExpectedMax(y.spread(), float64(n)))})
	}
	return list
}
