package trade

import "math"

// touch lets a price that equals a level reach it, however the level was rounded.
const touch = 1e-12

// reached returns the stop or profit target that a position has reached at
// price, if any, and its level. A NaN reaches neither.
func (s *Settings) reached(p *Position, price float64) (why Reason, level float64, hit bool) {
	unit := math.Copysign(p.Basis, p.Shares) // a move of 100% in the position's favour
	switch gain, floor := (price-p.Basis)/unit, s.floor(p, unit); {
	case gain <= touch+floor:
		return StopLoss, p.Basis + floor*unit, true
	case s.TakeProfit > 0 && gain >= s.TakeProfit-touch:
		return TakeProfit, p.Basis + s.TakeProfit*unit, true
	}
	return 0, 0, false
}

// floor returns the gain at which the nearest of a position's stops lies.
func (s *Settings) floor(p *Position, unit float64) float64 {
	floor := math.Inf(-1)
	if loss := s.stopLoss(); loss > 0 {
		floor = -loss
	}
	if s.ATRStop > 0 && p.EntryRange > 0 {
		floor = max(floor, -s.ATRStop*p.EntryRange/p.Basis)
	}
	if s.TrailingStop > 0 {
		floor = max(floor, (p.Best-math.Copysign(s.TrailingStop*p.Best, unit)-p.Basis)/unit)
	}
	return floor
}

// follow notes a finished bar for the stops of later ones. Within a bar a
// trailing stop stays put, since nobody knows whether its high or its low came first.
func (p *Position) follow(q *Quote, bar int) {
	const period = 14
	high, low := q.Close, q.Close
	if q.Low > 0 && q.High >= q.Low {
		high, low = q.High, q.Low
	}
	if p.Close > 0 {
		p.Ranges = min(p.Ranges+1, period)
		p.TrueRange += (max(high, p.Close) - min(low, p.Close) - p.TrueRange) / float64(p.Ranges)
	}
	if p.Close = q.Close; p.EntryRange == 0 { // it was entered before any range was known
		p.EntryRange = p.TrueRange
	}
	switch {
	case p.EntryBar == bar && !q.hasOpen(): // it was entered at the close
	case p.Shares > 0:
		p.Best = max(p.Best, high)
	case p.Shares < 0:
		p.Best = min(p.Best, low)
	}
}

// stopAt ends a position at a price that has jumped to or past one of its levels.
func (a *Account) stopAt(symbol int, price, equity float64) {
	if why, _, hit := a.Settings.reached(&a.Positions[symbol], price); hit {
		a.stop(symbol, why, price, equity)
	}
}

// stopWithin ends a position at a level that the bar traded through. Nobody
// knows whether the high or the low came first, so the worse is tried first.
func (a *Account) stopWithin(q *Quote, equity float64) {
	p := &a.Positions[q.Symbol]
	if q.Low > 0 && q.High >= q.Low {
		worst, best := q.Low, q.High
		if p.Shares < 0 {
			worst, best = best, worst
		}
		for _, price := range [...]float64{worst, best} {
			why, level, hit := a.Settings.reached(p, price)
			if !hit {
				continue
			}
			if level < q.Low*(1-touch) || level > q.High*(1+touch) {
				level = q.Close // the bar gapped past the level, and its open is unknown
			}
			a.stop(q.Symbol, why, level, equity)
			return
		}
	}
	a.stopAt(q.Symbol, q.Close, equity)
}

// stop ends a position at price. Unless the policy has already left that side,
// it cancels any waiting order and keeps the symbol flat until the policy does.
func (a *Account) stop(symbol int, why Reason, price, equity float64) {
	p := &a.Positions[symbol]
	if sameSide(p.Shares, p.Target) {
		p.Target, p.Pending, p.Stopped = 0, false, true
	}
	a.mark(p, price)
	a.exit(symbol, why, equity)
}
