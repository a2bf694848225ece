package trade

import "github.com/assay/assay/market"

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
