package trade

import (
	"math"

	"github.com/assay/assay/market"
)

// Quote is all that is known of one symbol at the close of one bar. Any value
// but Close may be NaN.
type Quote struct {
	Symbol                 int // its index in Account.Positions
	Open, High, Low, Close float64
	Score                  float64 // NaN is no opinion, which keeps the position
	Volatility             float64 // of the return that Score forecasts
	Outside                bool    // of the universe: the account sells it, and no policy sees it
}

// Order sets a symbol's target weight to Stance times Share. The two are kept
// apart because only a change of stance is an opinion about the price: a share
// also changes when other symbols come and go.
type Order struct {
	Symbol int
	Stance float64 // how much of its share to hold; negative is short
	Share  float64 // the part of the account that is set aside for the symbol
	Reset  bool    // trade back to the target even if it is unchanged, since prices have moved the weight
}

// Policy decides what to hold.
type Policy interface {
	// Decide appends to orders those to place at the close of the bar at now,
	// for symbols among the quotes, in their order. A symbol with no order keeps its target.
	// Decide does not change the policy: the account holds all that it may
	// remember, so one policy can serve many accounts at once.
	Decide(orders []Order, now market.Time, quotes []Quote, account *Account) []Order
}

// CostAware returns the policy for forecasts of return, in units of their
// volatility and less the mean training label. With b the cost in those units,
// it moves the stance to the nearest point from Gain*(score-b) to
// Gain*(score+b), within ±1, so a forecast must change by more than it costs
// to follow. Unless trading is free, an unknown volatility keeps the position.
// Listed symbols get equal shares of the account.
func CostAware(s Settings) Policy { return &costAware{s.Gain, lowestStance(s)} }

// Sides returns the policy for scores that are stances, within ±1: classes,
// rules, or 1 throughout to buy and hold. Listed symbols get equal shares of
// the account.
func Sides(s Settings) Policy { return &sides{lowestStance(s)} }

// Weights returns the policy for scores that are target weights, of any size.
func Weights() Policy { return weights{} }

func lowestStance(s Settings) float64 {
	if s.Short {
		return -1
	}
	return 0
}

type costAware struct{ gain, lowest float64 }

func (c *costAware) Decide(orders []Order, _ market.Time, quotes []Quote, a *Account) []Order {
	for i := range quotes {
		q := &quotes[i]
		p := &a.Positions[q.Symbol]
		stance, band := p.Stance, 0.0
		if p.Cost > 0 {
			band = p.Cost / math.Abs(q.Volatility)
		}
		if low := c.gain * (q.Score - band); stance < low {
			stance = low
		} else if high := c.gain * (q.Score + band); stance > high {
			stance = high
		}
		orders = p.amend(orders, Order{Symbol: q.Symbol, Stance: clip(stance, c.lowest), Share: a.equalShare(p)})
	}
	return orders
}

type sides struct{ lowest float64 }

func (s *sides) Decide(orders []Order, _ market.Time, quotes []Quote, a *Account) []Order {
	for i := range quotes {
		q := &quotes[i]
		p := &a.Positions[q.Symbol]
		orders = p.amend(orders, Order{Symbol: q.Symbol, Stance: clip(p.stanceFor(q), s.lowest), Share: a.equalShare(p)})
	}
	return orders
}

type weights struct{}

func (weights) Decide(orders []Order, _ market.Time, quotes []Quote, a *Account) []Order {
	for i := range quotes {
		q := &quotes[i]
		p := &a.Positions[q.Symbol]
		orders = p.amend(orders, Order{Symbol: q.Symbol, Stance: p.stanceFor(q), Share: 1})
	}
	return orders
}

func clip(stance, lowest float64) float64 {
	switch {
	case stance > 1:
		return 1
	case stance < lowest:
		return lowest
	}
	return stance
}

// stanceFor returns the quote's score or, if it has none, the stance in force.
func (p *Position) stanceFor(q *Quote) float64 {
	if math.IsNaN(q.Score) {
		return p.Stance
	}
	return q.Score
}

// amend appends the order unless it would change nothing.
func (p *Position) amend(orders []Order, o Order) []Order {
	if o.Stance == p.Stance && o.Share == p.Share && !o.Reset {
		return orders
	}
	return append(orders, o)
}

func (a *Account) equalShare(p *Position) float64 {
	if !p.Listed {
		return 0
	}
	return 1 / float64(a.Listed)
}
