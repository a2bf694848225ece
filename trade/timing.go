package trade

import (
	"math"
	"slices"

	"github.com/assay/assay/market"
)

// Timing returns what each decision earned beyond simply holding the mean
// position, for bars from to to-2 of the frame that the run was made on:
//
//	u[t] = (w[t] - w̄)·R[t] - cost·|w[t] - w[t-1]|
//
// summed over symbols. w is the target weight, w̄ its mean over the symbol's
// filled decisions, and R the return from this decision's fill to the next
// one's, or to the last close. The Sharpe ratio of u is the timing ratio.
//
// Three things are not timing. Where a symbol's share of the account changes,
// w̄ changes in proportion, and cells without a share do not count. If no
// stance ever changes, u is all zeros. And ruin ends the series, w̄ included,
// so being flat for want of money earns nothing.
//
// A position that a stop or profit target cut short counts what it earned up
// to its exit, less the cost of that exit.
func (r *Run) Timing(f *market.Frame) []float64 { return r.timing(f, false) }

func (r *Run) timing(f *market.Frame, fair bool) []float64 {
	t := timing{
		run: r, frame: f, fills: f.FillPrices(), opens: f.Column(market.Open), closes: f.Column(market.Close),
		weights: r.Target, u: make([]float64, len(r.Returns)), fair: fair,
	}
	t.applyStops()
	to := r.from + len(r.Returns) + 1
	if r.RuinedAt >= 0 {
		to = r.RuinedAt + 1
	}
	changed := t.exits != nil
	for symbol := range f.Symbols {
		first, last := f.CellFrom(symbol, r.from), f.CellFrom(symbol, to)-1
		if first < last {
			t.add(symbol, first, last)
			changed = changed || t.stanceChanges(first, last)
		}
	}
	if !changed {
		clear(t.u)
	}
	return t.u
}

type timing struct {
	run                  *Run
	frame                *market.Frame
	fills, opens, closes []float64
	weights              []float64 // each cell's target, or 0 if a stop cancelled it before its fill
	exits                []float64 // the price at which each decision's position was stopped, or 0; nil if none was
	u                    []float64
	fair                 bool // see Run.FairTimingRatio
}

func (t *timing) share(cell int) float64 {
	if t.run.shares == nil {
		return 1
	}
	return t.run.shares[cell]
}

// applyStops finds, for each stop and profit target, the decision that it cut short.
func (t *timing) applyStops() {
	for _, trade := range t.run.Trades {
		if trade.Reason != StopLoss && trade.Reason != TakeProfit {
			continue
		}
		if t.exits == nil {
			t.weights, t.exits = slices.Clone(t.weights), make([]float64, len(t.weights))
		}
		cell := t.frame.CellFrom(trade.Symbol, trade.ExitBar)
		decision := cell - 1
		if open := at(t.opens, cell); !(open > 0) || open == trade.ExitPrice && trade.EntryBar < trade.ExitBar {
			// The exit came before this bar's fill, so it ended the decision before.
			if sameSide(t.weights[decision], float64(trade.Side)) {
				t.weights[decision] = 0
			}
			decision--
		}
		t.exits[decision] = trade.ExitPrice
	}
}

// add adds a symbol's decisions at cells first to last-1.
func (t *timing) add(symbol, first, last int) {
	var weights, shares float64
	for cell := first; cell < last; cell++ {
		weights, shares = weights+t.weights[cell], shares+t.share(cell)
	}
	if shares == 0 {
		return
	}
	final := t.closes[last]
	if at(t.opens, last) > 0 {
		final = t.run.last[symbol].Price // the open, if that is where the account was ruined
	}
	prices := func(cell int) (start, end float64) {
		if cell+1 < last {
			return t.fills[cell+1], t.fills[cell+2]
		}
		return t.fills[cell+1], final
	}
	meanStance, cost, held, toCome := weights/shares, t.run.last[symbol].Cost, 0.0, 0.0
	if t.fair {
		weights, shares = 0, 0
		for cell := first; cell < last; cell++ {
			start, end := prices(cell)
			toCome += end/start - 1
		}
	}
	for cell := first; cell < last; cell++ {
		start, end := prices(cell)
		w, move := t.weights[cell], end/start-1
		if t.fair {
			if weights, shares = weights+w, shares+t.share(cell); shares > 0 {
				meanStance = weights / shares
			}
			move, toCome = move-toCome/float64(last-cell), toCome-move
		}
		u := (w-meanStance*t.share(cell))*move - cost*math.Abs(w-held)
		if held = w; w < 0 && t.run.borrow > 0 {
			bars := t.frame.Bars
			u += w * t.run.borrow * (t.frame.Times[bars[min(cell+2, last)]] - t.frame.Times[bars[cell+1]]).Years()
		}
		if exit := at(t.exits, cell); exit > 0 {
			u += w*(exit-end)/start - cost*math.Abs(w)
			held = 0
		}
		t.u[int(t.frame.Bars[cell])-t.run.from] += u
	}
}

// stanceChanges reports whether a symbol's weights differ by more than its share did.
func (t *timing) stanceChanges(first, last int) bool {
	const rounding = 1e-15
	for cell := first + 1; cell < last; cell++ {
		now, before := t.weights[cell]*t.share(cell-1), t.weights[cell-1]*t.share(cell)
		if math.Abs(now-before) > rounding*math.Abs(before) {
			return true
		}
	}
	return false
}
