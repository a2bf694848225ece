package trade

import (
	"math"
	"testing"

	"github.com/assay/assay/market"
)

// naive prices target weights with cash and shares, sharing no code with [Account].
type naive struct {
	Settings
	cash     float64
	holdings []holding
}

type holding struct {
	shares, price, paid     float64
	wanted, ordered, barred float64
	due                     bool
}

func sign(x float64) float64 {
	if x == 0 {
		return 0
	}
	return math.Copysign(1, x)
}

func (n *naive) equity() float64 {
	total := n.cash
	for _, h := range n.holdings {
		total += h.shares * h.price
	}
	return total
}

func (n *naive) hold(h *holding, shares, price float64) {
	if sign(shares) != sign(h.shares) {
		h.paid = price
	} else if math.Abs(shares) > math.Abs(h.shares) {
		h.paid = (h.shares*h.paid + (shares-h.shares)*price) / shares
	}
	n.cash -= (shares-h.shares)*price + math.Abs(shares-h.shares)*price*n.CostBps/1e4
	h.shares = shares
}

// exitBetween leaves a position if a level lies in or beyond a range of prices.
func (n *naive) exitBetween(h *holding, low, high, otherwise float64) {
	side := sign(h.shares)
	for _, move := range []float64{-n.stopLoss(), n.TakeProfit} {
		level := h.paid * (1 + side*move)
		if side*move < 0 && low <= level || side*move > 0 && high >= level {
			if level < low || level > high {
				level = otherwise
			}
			n.hold(h, 0, level)
			if sign(h.ordered) == side {
				h.barred, h.ordered, h.due = side, 0, false
			}
			return
		}
	}
}

// step returns the equity at the close of a bar, which is 0 or less after ruin.
func (n *naive) step(bars map[int]bar) float64 {
	for moment, column := range []int{0, 3} {
		for symbol, b := range bars {
			if price := b[column]; !math.IsNaN(price) {
				n.holdings[symbol].price = price
			}
		}
		equity := n.equity()
		if equity <= 0 {
			return 0
		}
		for symbol, b := range bars {
			h := &n.holdings[symbol]
			if moment == 0 && sign(h.ordered) == sign(h.shares) {
				n.exitBetween(h, b[0], b[0], b[0])
			}
			if h.due && !math.IsNaN(b[column]) {
				n.hold(h, h.ordered*equity/h.price, h.price)
				h.due = false
			}
			if moment == 0 {
				n.exitBetween(h, b[2], b[1], b[3])
				n.exitBetween(h, b[3], b[3], b[3])
			}
		}
	}
	return n.equity()
}

func (n *naive) decide(h *holding, score float64) {
	if !math.IsNaN(score) {
		h.wanted = score
	}
	if sign(h.wanted) != h.barred {
		h.barred = 0
	}
	weight := h.wanted
	if h.barred != 0 || weight < 0 && !n.Short {
		weight = 0
	}
	h.ordered, h.due = weight, h.due || weight != h.ordered
}

// cellsAt returns the cell of each symbol that has the bar.
func cellsAt(f *market.Frame, at int) map[int]int {
	cells := map[int]int{}
	for symbol := range f.Symbols {
		if cell := f.CellFrom(symbol, at); cell < f.Starts[symbol+1] && int(f.Bars[cell]) == at {
			cells[symbol] = cell
		}
	}
	return cells
}

func barOf(f *market.Frame, cell int) (b bar) {
	for i := range b {
		b[i] = f.Columns[i].Values[cell]
	}
	return b
}

func TestBacktestMatchesANaiveSimulator(t *testing.T) {
	ended := map[Reason]int{}
	forScenarios(t, func(s scenario) {
		s.policy = Weights()
		f, n := s.frame, naive{s.settings, 1, make([]holding, len(s.frame.Symbols))}
		want, before, exposure := make([]float64, s.to-s.from), 1.0, 0.0
		for at := s.from; at < s.to && before > 0; at++ {
			bars := map[int]bar{}
			for symbol, cell := range cellsAt(f, at) {
				bars[symbol] = barOf(f, cell)
			}
			equity := max(n.step(bars), 0)
			want[at-s.from], before = equity/before-1, equity
			for symbol, h := range n.holdings {
				if equity > 0 && at <= int(f.Bars[f.Starts[symbol+1]-1]) {
					exposure += math.Abs(h.shares) * h.price / equity
				}
			}
			for symbol, cell := range cellsAt(f, at) {
				n.decide(&n.holdings[symbol], s.signals.Score[cell])
			}
		}
		r := s.run()
		near(t, "returns", r.Returns, want[1:]...)
		near(t, "exposure", []float64{r.Exposure * float64(len(r.Returns))}, exposure)
		for _, trade := range r.Trades {
			ended[trade.Reason]++
		}
	})
	if len(ended) != int(StillOpen)+1 {
		t.Errorf("the scenarios ended trades only by %v", ended)
	}
}
