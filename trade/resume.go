package trade

import (
	"slices"

	"github.com/assay/assay/market"
)

// Quotes returns what [Backtest] would give [Account.Step] on one bar of f.
func Quotes(f *market.Frame, signals Signals, bar int) []Quote {
	t := newTape(f, signals, bar)
	t.advance(bar)
	for i, s := range t.present {
		cell := s.offset + bar
		t.quotes[i] = Quote{
			Symbol: s.symbol, Open: at(t.open, cell), High: at(t.high, cell), Low: at(t.low, cell), Close: t.close[cell],
			Score: at(signals.Score, cell), Volatility: at(signals.Volatility, cell), Outside: t.universe.Excludes(cell),
		}
	}
	return t.quotes
}

// Flatten cancels every waiting order, and has each position closed at its symbol's next bar.
func (a *Account) Flatten() {
	for i := range a.Positions {
		p := &a.Positions[i]
		p.Stance, p.Target, p.Stopped, p.Pending = 0, 0, false, p.Shares != 0
	}
	a.Memory.Started, a.Memory.Risk.InForce = false, 0
}

// Standing is an account as it stood after one bar, from which it can go on.
type Standing struct {
	Time    market.Time
	Symbols []string // one for each of the account's positions
	Account Account
}

// Standing returns the account as the run, which was made on f, left it.
func (r *Run) Standing(f *market.Frame) *Standing {
	a := *r.account
	a.Trades, a.orders, a.members = nil, nil, nil
	return &Standing{f.Times[a.Bar-1], f.Symbols, a}
}

// Resume returns the account for trading f, and the bar that it has just been through.
// It returns nil unless f has that bar and one of its symbols. f may start elsewhere
// than the account's bars did, have other symbols, and be adjusted for later splits.
func (s *Standing) Resume(f *market.Frame) (_ *Account, bar int) {
	bar, found := slices.BinarySearch(f.Times, s.Time)
	if !found || len(s.Symbols) != len(s.Account.Positions) {
		return nil, 0
	}
	before := make(map[string]Position, len(s.Symbols))
	for i, symbol := range s.Symbols {
		before[symbol] = s.Account.Positions[i]
	}
	a, known := s.Account, false
	a.Positions, a.Listed = nil, 0
	a.Add(f.Symbols...)
	for i, symbol := range f.Symbols {
		p, held := before[symbol]
		cell := f.CellFrom(i, f.BarFrom(p.LastTime+1)) - 1
		if !held || !(p.Price > 0) || cell < f.Starts[i] {
			continue
		}
		p.rescale(f.Column(market.Close)[cell] / p.Price)
		if a.Positions[i], known = p, true; p.Listed {
			a.Listed++
		}
	}
	if !known {
		return nil, 0
	}
	return &a, bar
}

// rescale restates the position for prices that have all been multiplied by a factor.
func (p *Position) rescale(by float64) {
	p.Shares /= by
	for _, price := range []*float64{&p.Price, &p.Basis, &p.Close, &p.TrueRange, &p.EntryPrice, &p.Best, &p.EntryRange} {
		*price *= by
	}
}
