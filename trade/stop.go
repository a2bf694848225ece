package trade

import "math"

// touch lets a price that equals a level reach it, however the level was rounded.
const touch = 1e-12

// reached returns the stop or profit target that a position has reached at
// price, if any, and its level. A NaN reaches neither.
func (s *Settings) reached(p *Position, price float64) (why Reason, level float64, hit bool) {
	unit := math.Copysign(p.Basis, p.Shares) // a move of 100% in the position's favour
	switch gain := (price - p.Basis) / unit; {
	case s.StopLoss > 0 && gain <= touch-s.StopLoss:
		return StopLoss, p.Basis - s.StopLoss*unit, true
	case s.TakeProfit > 0 && gain >= s.TakeProfit-touch:
		return TakeProfit, p.Basis + s.TakeProfit*unit, true
	}
	return 0, 0, false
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
