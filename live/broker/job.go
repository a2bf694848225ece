package broker

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// A job is one call's work on a decision.
type job struct {
	Broker
	target  Target
	purpose string // keeps a halt's ids apart from those of the same bar's decision
	report  Report

	announced map[string]float64 // the splits since the decision, by plain spelling
	closed    bool               // the stock market is

	orders map[string]Order // the account's, by ID
	stale  []Order          // those working for other decisions
}

const (
	mostLooks = 30 // at working orders, in one call
	sellLooks = 10 // for which purchases wait on the sales that pay for them
)

func (j *job) run(ctx context.Context) error {
	if err := j.begin(ctx); err != nil {
		return err
	}
	defer j.conclude()
	j.reconcile()
	open, err := j.IsOpen(ctx)
	if err != nil {
		return err
	}
	j.closed = !open
	for looks := range mostLooks {
		if err := j.cancelStale(ctx); err != nil {
			return err
		}
		sent := len(j.report.Sent)
		if err := j.send(ctx, open && looks < sellLooks); err != nil {
			return err
		}
		if len(j.report.Sent) == sent && len(j.stale) == 0 && !j.mayFill(open) {
			return nil
		}
		if err := j.Pause(ctx); err != nil {
			return err
		}
		if err := j.look(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) begin(ctx context.Context) error {
	if err := j.target.validate(); err != nil {
		return err
	}
	j.orders = map[string]Order{}
	j.report.Held, j.report.Wanted, j.report.Splits = map[string]float64{}, map[string]float64{}, map[string]float64{}
	return j.look(ctx)
}

// look reads orders before positions, so that an order seen to have ended is in them.
func (j *job) look(ctx context.Context) error {
	const skew = time.Hour // between the broker's clock and the bars'
	orders, err := j.Orders(ctx, j.target.Time.Add(-skew))
	if err != nil {
		return err
	}
	symbols := j.target.symbols()
	positions, err := positionsIn(ctx, j, symbols)
	if err != nil {
		return err
	}
	own := spellings(symbols)
	j.stale = nil
	prefix := accountPrefix(j.target.Account)
	for _, o := range orders {
		symbol, ok := own[plain(o.Symbol)]
		if !ok || !strings.HasPrefix(o.ID, prefix) {
			continue
		}
		o.Symbol = symbol
		j.orders[o.ID] = o
		if o.State == Working && !slices.Contains(j.ordersIn(symbol), o) {
			j.stale = append(j.stale, o)
		}
	}
	for _, symbol := range symbols {
		if err := j.size(ctx, symbol, positions[symbol]); err != nil {
			return err
		}
	}
	return nil
}

// size notes what is held and wanted. The target's price is that of the last
// bar, so only the broker can tell of a split since.
func (j *job) size(ctx context.Context, symbol string, p Position) error {
	for _, o := range j.leg(symbol, closing) { // halfway through a reversal, nothing is held
		p.Price = cmp.Or(p.Price, o.Price)
	}
	split := j.target.split(symbol, p.Price, j.announced[plain(symbol)])
	wanted, err := j.target.shares(ctx, j, symbol, p.Shares, split)
	if err != nil {
		return err
	}
	j.report.Held[symbol], j.report.Wanted[symbol] = p.Shares, wanted
	if delete(j.report.Splits, symbol); split != 1 {
		j.report.Splits[symbol] = split
	}
	return nil
}

// leg returns the decision's orders in one leg of a symbol, oldest first.
func (j *job) leg(symbol string, l leg) (orders []Order) {
	for try := range tries {
		if o, ok := j.orders[orderID(j.target, j.purpose, symbol, l, try)]; ok {
			orders = append(orders, o)
		}
	}
	return orders
}

func (j *job) ordersIn(symbol string) []Order {
	return slices.Concat(j.leg(symbol, closing), j.leg(symbol, moving), j.leg(symbol, resizing))
}

func working(o Order) bool { return o.State == Working }

// waits reports whether an order in the symbol, of any decision, has yet to end.
func (j *job) waits(symbol string) bool {
	return slices.ContainsFunc(j.ordersIn(symbol), working) ||
		slices.ContainsFunc(j.stale, func(o Order) bool { return o.Symbol == symbol })
}

// awaitsSplit reports whether the symbol's order must be kept back until the open.
// Sent now, it would be counted in the old shares and filled in the new.
func (j *job) awaitsSplit(symbol string) bool {
	return j.closed && j.announced[plain(symbol)] > 0 && !j.target.near(symbol, j.report.Held[symbol], j.report.Wanted[symbol])
}

// mayFill reports whether waiting could be of use. Pairs trade at all hours.
func (j *job) mayFill(open bool) bool {
	return slices.ContainsFunc(j.target.symbols(), func(s string) bool { return (open || isPair(s)) && j.waits(s) })
}

func isPair(symbol string) bool { return strings.Contains(symbol, "/") }

// reconcile notes what differs among the symbols that this decision has not traded yet.
func (j *job) reconcile() {
	if j.target.Expected == nil {
		return
	}
	for _, symbol := range j.target.symbols() {
		held, expected := j.report.Held[symbol], j.target.Expected[symbol]
		if len(j.ordersIn(symbol)) == 0 && !j.target.near(symbol, held, expected) {
			j.report.Differences = append(j.report.Differences, Difference{symbol, held, expected, true})
		}
	}
}

func (j *job) conclude() {
	r := &j.report
	r.Done = true
	for _, symbol := range j.target.symbols() {
		for _, o := range j.ordersIn(symbol) {
			if o.Filled != 0 {
				r.Fills = append(r.Fills, o)
			}
			if o.State == Rejected {
				r.Rejected = append(r.Rejected, o)
			}
		}
		if j.waits(symbol) || j.awaitsSplit(symbol) {
			r.Pending, r.Done = append(r.Pending, symbol), false
		} else if held, wanted := r.Held[symbol], r.Wanted[symbol]; !j.target.near(symbol, held, wanted) {
			r.Differences, r.Done = append(r.Differences, Difference{symbol, held, wanted, false}), false
		}
	}
}
