package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/live/broker"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
)

var errBroker = errors.New("the broker is not in line with the account; the next step tries again")

// mirror is what an account remembers of its broker, which copies the simulated positions.
type mirror struct {
	Sent   *broker.Target // the last decision, until its fills have been measured
	Bar    int            // that it was made on
	Scales map[string]float64
	Wanted map[string]float64 // the shares that it came to
}

// Alpaca returns the paper broker.
func (e Env) Alpaca() (broker.Broker, error) {
	if e.Broker != nil {
		return e.Broker, nil
	}
	return broker.Alpaca(broker.Options{})
}

// checkBroker refuses to start on old bars, or to take over positions that are somebody else's.
func (a *Account) checkBroker(ctx context.Context, f *market.Frame) error {
	if a.Terms.Capital == 0 {
		return nil
	}
	if a.Terms.Rehearsal {
		return fmt.Errorf("the last bar, %s, is too old to trade on at a broker; bring the bars up to date with `assay fetch`", f.When(len(f.Times)-1))
	}
	b, err := a.env.Alpaca()
	if err != nil {
		return err
	}
	held, err := broker.Held(ctx, b, f.Symbols)
	if err != nil {
		return err
	}
	for _, symbol := range f.Symbols {
		if held[symbol] != 0 {
			return fmt.Errorf("the broker already holds %s, which this account would trade as its own; close that position first", symbol)
		}
	}
	return nil
}

// tellBroker brings the broker into line with what has been committed. The
// account stays locked meanwhile, so that no older decision can follow a newer.
func (a *Account) tellBroker(ctx context.Context, step *result.Step) error {
	if a.Terms.Capital == 0 {
		return nil
	}
	to, failure := a.env.Alpaca()
	if failure != nil {
		return errors.Join(errBroker, failure)
	}
	done, err := a.update(ctx, func(b *book) error {
		if b.Mirror.Sent != nil && b.Mirror.Bar < b.last() {
			var report broker.Report
			if report, failure = broker.Review(ctx, to, *b.Mirror.Sent); failure == nil {
				b.measure(report.Fills)
			}
		}
		if err := b.check(a.env.Now()); err != nil {
			return err
		}
		report, err := b.send(ctx, to)
		failure = errors.Join(failure, err)
		return b.reconcile(report)
	})
	if err == nil {
		step.Halt, step.Warnings = done.Halt, append(step.Warnings, done.Warnings...)
	}
	if err = errors.Join(err, failure); err != nil {
		return errors.Join(errBroker, err)
	}
	return nil
}

func (b *book) send(ctx context.Context, to broker.Broker) (report broker.Report, err error) {
	m := &b.Mirror
	if b.Halt != nil {
		if m.Wanted = nil; b.Halt.Closed {
			return report, nil
		}
		if report, err = broker.Flatten(ctx, to, b.Terms.ID, b.Halt.At, b.Symbols); err == nil && !report.Done && len(report.Pending) == 0 {
			b.Halt.At, err = b.env.Now().UTC(), errors.New("it still holds positions")
		}
		b.Halt.Closed = err == nil && report.Done
		return report, err
	}
	if m.Sent == nil || m.Bar < b.last() {
		m.Sent, m.Bar, m.Scales = b.decision(), b.last(), map[string]float64{}
		for symbol, s := range b.Scales {
			m.Scales[symbol] = s.Price
		}
	}
	if report, err = broker.Sync(ctx, to, *m.Sent); err == nil {
		m.Wanted = report.Wanted
	}
	return report, err
}

// decision returns the simulated account as it will be after its next fills. A
// position with no order keeps its shares, so its weight is the one it has drifted to.
func (b *book) decision() *broker.Target {
	t := &broker.Target{
		Account: b.Terms.ID, Time: lastTime(b.history).UTC(), Capital: b.Terms.Capital * b.Trader.Equity,
		Weights: map[string]float64{}, Prices: map[string]float64{}, Expected: b.Mirror.Wanted,
	}
	for s, symbol := range b.Symbols {
		switch p := b.Trader.Positions[s]; {
		case !p.Listed:
			t.Weights[symbol] = 0
		case p.Pending:
			t.Weights[symbol] = p.Target
		default:
			t.Weights[symbol] = p.Shares * p.Price / b.Trader.Equity
		}
		t.Prices[symbol] = b.history.Column(market.Close)[b.history.Starts[s+1]-1] / b.scaleOf(symbol).Price
	}
	return t
}

// measure compares the last decision's fills with the prices that the simulated account got.
func (b *book) measure(fills []broker.Order) {
	f, _ := pipeline.Tradable(b.history)
	prices := f.FillPrices()
	var measured []watch.Fill
	for _, o := range fills {
		s, _ := slices.BinarySearch(f.Symbols, o.Symbol)
		cell, ok := cellAt(f, s, b.Mirror.Bar+1)
		if !ok {
			continue
		}
		// A split since the decision came either before the fill or after it.
		expected, then := prices[cell]/b.scaleOf(o.Symbol).Price, prices[cell]
		if by, scaled := b.Mirror.Scales[o.Symbol]; scaled {
			then /= by
		}
		if math.Abs(then-o.Price) < math.Abs(expected-o.Price) {
			expected = then
		}
		measured = append(measured, watch.Fill{Shares: o.Filled, Price: o.Price, Expected: expected})
	}
	b.Watch.Fill(measured)
	b.Mirror.Sent = nil
}

// reconcile reports where the broker differs from the account.
func (b *book) reconcile(report broker.Report) (err error) {
	for _, o := range report.Rejected {
		err = errors.Join(err, b.warn("The broker rejected an order for %v %s: %s", o.Shares, o.Symbol, o.Reason))
	}
	for _, d := range report.Differences {
		when := "after"
		if d.Before {
			when = "before"
		}
		err = errors.Join(err, b.warn("The broker held %v %s %s trading, not %v.", d.Held, d.Symbol, when, d.Expected))
	}
	if len(report.Splits) > 0 {
		err = errors.Join(err, b.warn("An announcement or the broker's price shows a split in %s since the last close, and the position was sized for it.", phrase.First(slices.Sorted(maps.Keys(report.Splits)), named)))
	}
	if len(report.Pending) > 0 {
		b.done.Warnings = append(b.done.Warnings, fmt.Sprintf("Orders in %s are waiting for the open. Step again after it, to finish any reversal and to send what a split has kept back.", phrase.First(report.Pending, named)))
	}
	return err
}
