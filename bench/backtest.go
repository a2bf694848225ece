package main

import (
	"context"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/trade"
)

// backtest prices many series of target weights on one asset.
func backtest(in inputs, threads int) (job, error) {
	arrays, err := in.arrays("returns", "positions")
	if err != nil {
		return job{}, err
	}
	f, err := tradedAtTheClose(stats.Equity(widen(arrays["returns"])))
	if err != nil {
		return job{}, err
	}
	positions, series, bars := widen(arrays["positions"]), in.shape("positions")[0], len(f.Times)
	sharpes, totals, drawdowns := make([]float64, series), make([]float64, series), make([]float64, series)
	price := func(i int) {
		signals := trade.Signals{Score: positions[i*bars : (i+1)*bars]}
		r := trade.Backtest(f, trade.Weights(), signals, trade.Defaults(), 0, bars).Returns
		sharpes[i], totals[i], drawdowns[i] = stats.Sharpe(r, 252), stats.TotalReturn(r), stats.MaxDrawdown(r)
	}
	return job{
		amount: float64(series * bars), unit: "bars", metric: "mean_sharpe",
		run: func() error {
			return parallel.For(context.Background(), threads, series, func(i int) error { price(i); return nil })
		},
		check: func() map[string]any {
			return map[string]any{
				"mean_sharpe": stats.Mean(sharpes), "mean_total_return": stats.Mean(totals), "mean_max_drawdown": stats.Mean(drawdowns),
			}
		},
		note: "simulates orders and lists trades; holds shares until the target changes, where the peers rebalance on every bar",
	}, nil
}

// tradedAtTheClose returns bars that each open at the last close, so that the
// next open, where assay fills, is the price at which the peers fill.
func tradedAtTheClose(closes []float64) (*market.Frame, error) {
	times := make([]market.Time, len(closes))
	for i := range times {
		times[i] = market.Time(i) * market.Day
	}
	opens := append([]float64{closes[0]}, closes[:len(closes)-1]...)
	return market.New(market.Dates, market.Series{Symbol: "ASSET", Times: times, Columns: []market.Column{
		{Name: market.Open, Values: opens}, {Name: market.Close, Values: closes},
	}})
}
