package trade

import (
	"math"
	"slices"
)

// trade takes the positions from the open of a bar to its close. All orders
// that fill at one moment are sized by the same equity, before their fees, so
// the order of the symbols does not matter.
func (a *Account) trade(quotes []Quote) {
	a.tradeBeforeClose(quotes)
	if a.markCloses(quotes); a.Equity > 0 {
		a.tradeAtClose(quotes)
	}
	if a.Settings.stops() {
		for i := range quotes {
			a.Positions[quotes[i].Symbol].follow(&quotes[i], a.Bar)
		}
	}
}

func (a *Account) markCloses(quotes []Quote) {
	for i := range quotes {
		a.mark(&a.Positions[quotes[i].Symbol], quotes[i].Close)
	}
}

func (q *Quote) hasOpen() bool { return q.Open > 0 }

func (a *Account) mark(p *Position, price float64) {
	a.Equity += p.Shares * (price - p.Price)
	p.Price = price
}

func (a *Account) tradeBeforeClose(quotes []Quote) {
	equity, stops := a.Equity, a.Settings.stops()
	for i := range quotes {
		q := &quotes[i]
		p := &a.Positions[q.Symbol]
		if q.hasOpen() {
			if stops && sameSide(p.Shares, p.Target) {
				a.stopAt(q.Symbol, q.Open, equity)
			}
			if p.Pending {
				a.fill(q.Symbol, equity)
			}
		}
		if stops && p.Shares != 0 {
			a.stopWithin(q, equity)
		}
	}
}

// tradeAtClose fills the orders that found no open.
func (a *Account) tradeAtClose(quotes []Quote) {
	equity := a.Equity
	for i := range quotes {
		if symbol := quotes[i].Symbol; a.Positions[symbol].Pending {
			a.fill(symbol, equity)
		}
	}
}

// fill trades a symbol to its target weight of equity, at its last price.
func (a *Account) fill(symbol int, equity float64) {
	p := &a.Positions[symbol]
	p.Pending = false
	shares := p.Target * equity / p.Price
	if p.Shares != 0 && !sameSide(shares, p.Shares) {
		a.exit(symbol, Signal, equity)
	}
	if shares == 0 {
		return
	}
	if p.Shares == 0 {
		p.EntryBar, p.EntryPrice, p.Basis, p.Proceeds, p.Outlay = a.Bar, p.Price, p.Price, 0, 0
		p.Best, p.EntryRange = p.Price, p.TrueRange
	}
	if added := 1 - p.Shares/shares; added > 0 {
		p.Basis += added * (p.Price - p.Basis)
		p.Outlay = max(p.Outlay, math.Abs(shares)*p.Basis)
	}
	bought := float64((shares - p.Shares) * p.Price) // unfused, as in Position.trade
	p.Proceeds -= bought + a.fee(p, bought, equity)
	p.Shares = shares
}

// exit sells or covers all of a position at its last price, which ends a trade.
func (a *Account) exit(symbol int, why Reason, equity float64) {
	p := &a.Positions[symbol]
	p.Proceeds -= a.fee(p, p.Shares*p.Price, equity)
	if len(a.Trades) == cap(a.Trades) {
		a.Trades = slices.Grow(a.Trades, len(a.Trades)+32) // append alone grows a long list by only a quarter
	}
	a.Trades = append(a.Trades, p.trade(symbol, a.Bar, why))
	p.Shares = 0
}

// fee charges the account for trading that value, and returns the charge.
func (a *Account) fee(p *Position, value, equity float64) float64 {
	value = math.Abs(value)
	fee := value * p.Cost
	a.Equity -= fee
	traded := value / equity
	a.Turnover, a.Costs = a.Turnover+traded, a.Costs+traded*p.Cost
	return fee
}

// liquidate ends the trading of an account that has nothing left. Equity stops
// at 0, so the debt comes off the losses of the trades that end on this bar.
func (a *Account) liquidate() {
	for symbol := range a.Positions {
		p := &a.Positions[symbol]
		if p.Shares != 0 {
			a.Trades = append(a.Trades, p.trade(symbol, a.Bar, Ruin))
		}
		p.Shares, p.Target, p.Pending = 0, 0, false
	}
	first, lost := len(a.Trades), 0.0
	for first > 0 && a.Trades[first-1].ExitBar == a.Bar {
		first--
		lost += min(a.Trades[first].Profit, 0)
	}
	for i := range a.Trades[first:] {
		if t := &a.Trades[first+i]; t.Profit < 0 {
			t.Profit, t.Return = t.Profit*(1-a.Equity/lost), t.Return*(1-a.Equity/lost)
		} else if lost == 0 && i == 0 {
			t.Profit -= a.Equity // only winners are left, whose gains had paid for earlier losses
		}
	}
	a.Equity, a.Ruined = 0, true
}
