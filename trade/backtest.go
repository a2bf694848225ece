package trade

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/phrase"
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

	account *Account
	from    int
	borrow  float64
	shares  []float64  // each cell's Position.Share; nil for a lone symbol whose share is always the whole
	last    []Position // as they stood when trading ended
}

// Backtest steps an account through bars from to to-1 of f. It starts flat,
// with an equity of 1, at the close of bar from. The decision at the last bar
// is recorded in Target but never filled. Given the same settings, Target as
// the scores of [Weights], on the same schedule, repeats the run.
func Backtest(f *market.Frame, p Policy, signals Signals, s Settings, from, to int) *Run {
	from, to = max(from, 0), min(to, len(f.Times))
	r := &Run{
		Returns: make([]float64, max(to-from-1, 0)), Target: market.Missing(f.Cells()),
		RuinedAt: -1, from: from, borrow: s.BorrowRate,
	}
	if len(f.Symbols) > 1 || f.Universe() != nil {
		r.shares = make([]float64, f.Cells())
	}
	a, tape := NewAccount(f.Symbols, s), newTape(f, signals, from)
	a.Bar, r.last, r.account = from, a.Positions, a
	away := 0.0 // the value of the positions in symbols that will be back
	for a.Bar < to {
		next := min(tape.advance(a.Bar), to)
		for _, s := range tape.present {
			away -= a.Positions[s.symbol].value()
		}
		r.play(tape, a, p, next, away)
		for _, s := range tape.present {
			if s.offset+next < f.Starts[s.symbol+1] {
				away += a.Positions[s.symbol].value()
			}
		}
	}
	r.finish(f, a)
	return r
}

// play steps the account up to bar end, while the same symbols are present.
func (r *Run) play(t *tape, a *Account, policy Policy, end int, away float64) {
	times, present, quotes := t.frame.Times[:end], t.present, t.quotes
	positions, targets, returns, from := a.Positions, r.Target, r.Returns, r.from
	for bar := a.Bar; bar < len(times); bar++ {
		for i := range present {
			q, cell := &quotes[i], present[i].offset+bar
			q.Open, q.High, q.Low, q.Close = at(t.open, cell), at(t.high, cell), at(t.low, cell), t.close[cell]
			q.Score, q.Volatility = at(t.signals.Score, cell), at(t.signals.Volatility, cell)
			q.Outside = t.universe.Excludes(cell)
		}
		before := a.Equity
		a.Step(times[bar], quotes, policy)
		gross := away
		for i := range present {
			p, cell := &positions[present[i].symbol], present[i].offset+bar
			gross += p.value()
			targets[cell] = p.Target
			if r.shares != nil {
				r.shares[cell] = p.Share
			}
		}
		switch {
		case bar == from:
		case !a.Ruined:
			returns[bar-from-1] = (a.Equity - before) / before
			r.Exposure += gross / a.Equity
		case r.RuinedAt < 0:
			returns[bar-from-1], r.RuinedAt, r.last = -1, bar, slices.Clone(positions)
		}
	}
}

// finish takes the totals from the account, values the open trades, and warns.
func (r *Run) finish(f *market.Frame, a *Account) {
	r.Trades = a.Trades
	r.Turnover, r.Costs = a.Turnover, a.Costs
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
			"The bars of %s end while a position is held. It stays frozen at the last close, though a delisting can pay much less.", phrase.First(frozen, 5)))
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
