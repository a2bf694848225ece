package live

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
	"github.com/assay/assay/trade"
)

// Sorted returns f with its symbols in the order that an account keeps them in.
func Sorted(f *market.Frame) *market.Frame { return join(f) }

// Replay gives the account the bars of f that it has not had, step by step,
// and compares it with a backtest that began on its own first bar.
func (a *Account) Replay(ctx context.Context, f *market.Frame, backtest *trade.Run, progress func(done, of int)) (r *result.Replay, err error) {
	next, first := 0, len(f.Times)-1-len(backtest.Returns)
	if err := a.view(ctx, func(b *book) error { next = b.Trader.Bar; return nil }); err != nil {
		return nil, err
	}
	ends := stepEnds(first, len(f.Times), f.Cells())
	for _, bar := range ends {
		if bar < next {
			continue
		}
		now := ending(f.Times[bar], f.Stamp, a.Terms.Calendar).Add(patience(a.Terms.Calendar))
		if _, err := a.take(ctx, delivery{bars: latest(f, next, bar), replayed: true}, now); err != nil {
			return nil, err
		}
		next = bar + 1
		progress(bar-first, len(backtest.Returns))
	}
	err = a.view(ctx, func(b *book) error {
		r = &result.Replay{From: f.When(first), To: b.when(), Bars: len(f.Times) - first, Steps: 1 + len(ends), Refits: int(b.modelID) - 1, Warnings: []string{}}
		return b.compare(r, f, backtest)
	})
	return r, err
}

// stepEnds returns the last bar of each step that follows the first bar. A step computes
// its features from all the cells so far, so a long replay of many cells takes a
// limited number: half of them on its last bars, and half spread over the rest.
func stepEnds(first, end, cells int) (ends []int) {
	const budget, fewest = 1 << 25, 200 // cells times steps; steps
	steps, singly := max(budget/cells, fewest), first+1
	if end-singly > steps {
		singly = end - steps/2
		for i := 1; i <= steps/2; i++ {
			ends = append(ends, first+(singly-1-first)*i/(steps/2))
		}
	}
	for bar := singly; bar < end; bar++ {
		ends = append(ends, bar)
	}
	return ends
}

// latest returns what a source would deliver: the new bars, and a few before them.
func latest(f *market.Frame, first, last int) *market.Frame {
	from, to := int32(first-overlap), int32(last)
	return f.Filter(func(_, cell int) bool { return from <= f.Bars[cell] && f.Bars[cell] <= to })
}

// An order is a change of target.
type order struct {
	time   market.Time
	symbol string
}

// compare counts the orders and returns in which the account and the backtest differ.
func (b *book) compare(r *result.Replay, f *market.Frame, backtest *trade.Run) error {
	var earliest market.Time
	mismatch := func(t market.Time, what string, paper, tested float64) {
		if r.Mismatches++; r.First == "" || t < earliest {
			earliest, r.First = t, fmt.Sprintf("%s on %s is %v on paper and %v in the backtest", what, f.Stamp.Format(t), paper, tested)
		}
	}
	wanted, targets := ordersOf(f, backtest), map[string]float64{}
	err := b.tx.Each(func(rows *sql.Rows) error {
		var o order
		var weight float64
		if err := rows.Scan(&o.time, &o.symbol, &weight); err != nil {
			return err
		}
		tested, ok := wanted[o]
		if r.Orders++; !ok && weight == targets[o.symbol] {
			return nil // a rebalance to the same target, which the returns vouch for
		} else if !ok {
			tested = math.NaN()
		}
		targets[o.symbol] = weight
		if delete(wanted, o); tested != weight {
			mismatch(o.time, "the order in "+o.symbol, weight, tested)
		}
		return nil
	}, "SELECT time, symbol, weight FROM orders ORDER BY id")
	if err != nil {
		return err
	}
	for o, weight := range wanted {
		mismatch(o.time, "the order in "+o.symbol, math.NaN(), weight)
	}
	times, equity, err := b.marks()
	if err != nil || len(equity) != len(backtest.Returns)+1 {
		return errDamaged
	}
	for i, earned := range returnsOf(equity) {
		if earned != backtest.Returns[i] {
			mismatch(times[i+1], "the return", earned, backtest.Returns[i])
		}
	}
	return nil
}

func ordersOf(f *market.Frame, run *trade.Run) map[order]float64 {
	orders := map[order]float64{}
	for s, symbol := range f.Symbols {
		held := 0.0
		for cell, end := f.Span(s); cell < end; cell++ {
			if target := run.Target[cell]; !math.IsNaN(target) && target != held {
				orders[order{f.Times[f.Bars[cell]], symbol}], held = target, target
			}
		}
	}
	return orders
}

func (b *book) marks() (times []market.Time, equity []float64, err error) {
	err = b.tx.Each(func(rows *sql.Rows) error {
		times, equity = append(times, 0), append(equity, 0)
		return rows.Scan(&times[len(times)-1], &equity[len(equity)-1])
	}, "SELECT time, equity FROM marks ORDER BY time")
	if err == nil && len(times) == 0 {
		err = errDamaged
	}
	return times, equity, err
}

func returnsOf(equity []float64) []float64 {
	returns := slices.Clone(equity[1:])
	for i, before := range equity[:len(returns)] {
		if before > 0 {
			returns[i] = (returns[i] - before) / before
		}
	}
	return returns
}
