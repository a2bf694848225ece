package trade

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/market"
)

// Signals holds one value for each cell of a frame, known at that cell's close.
type Signals struct {
	Score      []float64 // NaN is no opinion, which keeps the position
	Volatility []float64 // σ√h, the volatility over the forecast's horizon; only [CostAware] needs it
}

// Run is the outcome of a [Backtest] of bars from to to-1.
type Run struct {
	Returns  []float64 // from close to close, net of costs, for bars from+1 to to-1
	Target   []float64 // the weight wanted after each cell's decision; NaN outside the run
	Trades   []Trade   // in the order in which they ended; their profits sum to the change in equity
	Turnover float64   // the sum of each fill's value over the equity at the time
	Costs    float64   // the same sum of each fill's cost
	Exposure float64   // the mean over Returns' bars of the gross position over equity, at the close
	RuinedAt int       // the bar on which equity reached 0, or -1
	Warnings []string

	from   int
	cost   float64
	shares []float64 // each cell's Position.Share; nil while all are 1
	last   []Position
}

// Backtest steps an account through bars from to to-1 of f. It starts flat,
// with an equity of 1, at the close of bar from. The decision at the last bar
// is recorded in Target but never filled. Given the same settings, Target as
// the scores of [Weights] repeats the run.
func Backtest(f *market.Frame, p Policy, signals Signals, s Settings, from, to int) *Run {
	from, to = max(from, 0), min(to, len(f.Times))
	r := &Run{
		Returns: make([]float64, max(to-from-1, 0)), Target: market.Missing(f.Cells()),
		RuinedAt: -1, from: from, cost: s.cost(),
	}
	a, tape := NewAccount(len(f.Symbols), s), newTape(f, signals, from)
	a.Bar = from
	for bar := from; bar < to; bar++ {
		quotes, before := tape.read(bar), a.Equity
		a.Step(f.Times[bar], quotes, p)
		gross := 0.0
		for i := range quotes {
			symbol := quotes[i].Symbol
			position, cell := &a.Positions[symbol], tape.cells[symbol]
			r.Target[cell] = position.Target
			if position.Share != 1 {
				r.setShare(cell, position.Share)
			}
			held := 1 // a position lasts through the bars that its symbol misses
			if cell+1 < f.Starts[symbol+1] {
				held = min(int(f.Bars[cell+1]), to) - bar
			}
			gross += math.Abs(position.Shares) * position.Price * float64(held)
		}
		switch {
		case bar == from || before == 0:
		case a.Ruined():
			r.Returns[bar-from-1], r.RuinedAt = -1, bar
		default:
			r.Returns[bar-from-1] = (a.Equity - before) / before
			r.Exposure += gross / a.Equity
		}
	}
	r.finish(f, a)
	return r
}

func (r *Run) setShare(cell int, share float64) {
	if r.shares == nil {
		r.shares = slices.Repeat([]float64{1}, len(r.Target))
	}
	r.shares[cell] = share
}

// finish takes the totals from the account, values the open trades, and warns.
func (r *Run) finish(f *market.Frame, a *Account) {
	r.Trades, r.last = a.Trades, a.Positions
	r.Turnover, r.Costs = a.Turnover, a.Turnover*r.cost
	r.Exposure /= float64(max(len(r.Returns), 1))
	var frozen []string
	for symbol := range a.Positions {
		p, why := &a.Positions[symbol], StillOpen
		if p.Shares == 0 {
			continue
		}
		if _, end := f.Span(symbol); int(f.Bars[end-1]) < a.Bar-1 {
			why = Delisted
			frozen = append(frozen, fmt.Sprintf("%s (%s)", f.Symbols[symbol], f.When(p.LastBar)))
		}
		r.Trades = append(r.Trades, p.trade(symbol, p.LastBar, why))
	}
	if r.RuinedAt >= 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The account lost everything on %s, and trading ended there.", f.When(r.RuinedAt)))
	}
	if len(frozen) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"The bars of %s end while a position is held. It stays frozen at the last close, though a delisting can pay much less.", few(frozen)))
	}
	if a.Refused > 0 {
		r.Warnings = append(r.Warnings, refusals(a))
	}
}

func refusals(a *Account) string {
	if a.Settings.Short {
		return "Some weights were infinite, and were ignored."
	}
	return "Some weights were refused: with trade.short = false a negative one is held as 0, and an infinite one is always ignored."
}

// few lists the first few names, and counts the rest.
func few(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
