package broker

import (
	"context"
	"math"
	"slices"
	"strings"
)

func (j *job) cancelStale(ctx context.Context) error {
	for _, o := range j.stale {
		if slices.ContainsFunc(j.report.Cancelled, func(c Order) bool { return c.ID == o.ID }) {
			continue
		}
		if err := j.Cancel(ctx, o); err != nil {
			return err
		}
		j.report.Cancelled = append(j.report.Cancelled, o)
	}
	return nil
}

// send sends each symbol's next order, first those that free buying power. If it
// is patient, it leaves the others until no order is working.
func (j *job) send(ctx context.Context, patient bool) error {
	var reducing, adding []Order
	for _, symbol := range j.target.symbols() {
		switch o, ok := j.next(symbol); {
		case ok && o.Shares*j.report.Held[symbol] < 0:
			reducing = append(reducing, o)
		case ok:
			adding = append(adding, o)
		}
	}
	if patient && (len(reducing) > 0 || j.mayFill(true)) {
		adding = nil
	}
	for _, o := range append(reducing, adding...) {
		symbol := o.Symbol
		o.Symbol = strings.ToUpper(symbol)
		o, err := j.Submit(ctx, o)
		if err != nil {
			return err
		}
		o.Symbol = symbol
		j.orders[o.ID], j.report.Sent = o, append(j.report.Sent, o)
	}
	return nil
}

// next returns the order that the symbol needs now, if any.
func (j *job) next(symbol string) (Order, bool) {
	if j.waits(symbol) || j.awaitsSplit(symbol) {
		return Order{}, false
	}
	held, goal := j.report.Held[symbol], j.report.Wanted[symbol]
	l := moving
	if j.report.Splits[symbol] != 0 {
		l = resizing
	}
	orders := j.leg(symbol, l)
	if closes := j.leg(symbol, closing); len(orders) == 0 && held*goal < 0 {
		if n := len(closes); n > 0 && closes[n-1].State == Filled {
			held = 0 // the positions lag
		} else {
			l, orders, goal = closing, closes, 0
		}
	}
	if j.target.near(symbol, held, goal) || len(orders) == tries {
		return Order{}, false
	}
	shares := minus(goal, held)
	if len(orders) > 0 {
		// Never more than the last order left, whatever the positions say.
		last := orders[len(orders)-1]
		left := minus(last.Shares, last.Filled)
		if last.State != Cancelled || left*shares <= 0 {
			return Order{}, false
		}
		shares = math.Copysign(min(math.Abs(shares), math.Abs(left)), shares)
	}
	return Order{ID: orderID(j.target, j.purpose, symbol, l, len(orders)), Symbol: symbol, Shares: shares}, true
}
