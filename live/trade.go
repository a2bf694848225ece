package live

import (
	"context"
	"math"
	"slices"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/trade"
)

// An opinion is one bar's scores, by symbol.
type opinion struct {
	Bar    int
	Scores map[string]float64
}

// catchUp trades each bar of the history that has not been traded, with the
// model that the study's calendar has in force on it.
func (b *book) catchUp(ctx context.Context) error {
	end := len(b.history.Times)
	refits := append(b.Refits.Before(end), end)
	for b.Trader.Bar < end {
		bar := b.Trader.Bar
		next, refit := slices.BinarySearch(refits, bar)
		if refit {
			next++
		}
		if b.model == nil || refit && b.Halt == nil {
			m, err := b.Refits.Fit(ctx, b.Study, b.history.Head(bar+1), b.env.Threads)
			if err != nil {
				return database.Refuse(err)
			}
			if m.Verdict = b.Terms.Verdict; b.model != nil {
				m.Verdict = b.model.Verdict
			}
			if err := b.install(m, bar); err != nil {
				return err
			}
			b.done.Refits++
		}
		scores, err := b.model.Score(b.history, split.Range{From: bar, To: refits[next]})
		if err != nil {
			return database.Refuse(err)
		}
		for b.admit(scores.Trade); b.Trader.Bar < refits[next]; b.done.Bars++ {
			if err := b.tradeBar(scores); err != nil {
				return err
			}
		}
	}
	return nil
}

// admit gives new symbols their positions, in the history's order: sums and ties follow it.
func (b *book) admit(s trade.Settings) {
	if len(b.Symbols) == 0 {
		b.Trader.Settings = s
	}
	if len(b.Symbols) == len(b.history.Symbols) {
		return
	}
	positions := trade.NewAccount(b.history.Symbols, s).Positions
	for old, symbol := range b.Symbols {
		now, _ := slices.BinarySearch(b.history.Symbols, symbol)
		positions[now] = b.Trader.Positions[old]
	}
	b.Symbols, b.Trader.Positions = b.history.Symbols, positions
}

// tradeBar takes the account through its next bar.
func (b *book) tradeBar(scores *pipeline.Scores) error {
	bar, policy := b.Trader.Bar, scores.Policy
	now := b.history.Times[bar]
	if b.Halt != nil {
		policy = silence{}
		if now >= b.Halt.FlatFrom {
			if err := b.flatten(bar - 1); err != nil {
				return err
			}
		}
	}
	before := b.targets()
	b.Trader.Step(now, trade.Quotes(scores.Frame, scores.Signals, bar), policy)
	b.Trader.Trades = nil // they name symbols by places that change
	b.Watch.Mark(b.Trader.Equity)
	said := opinion{bar, map[string]float64{}}
	for s, symbol := range b.Symbols {
		if cell, ok := cellAt(b.history, s, bar); ok && !math.IsNaN(scores.Score[cell]) {
			said.Scores[symbol] = scores.Score[cell]
		}
	}
	b.Unjudged = append(b.Unjudged, said)
	b.judge(scores, bar)
	if err := b.trip(bar, now, b.Watch.Check(0)); err != nil {
		return err
	}
	if b.Halt != nil && b.Halt.FlatFrom == now {
		b.Trader.Flatten()
	}
	if err := b.tx.Exec("INSERT INTO marks VALUES (?, ?)", now, b.Trader.Equity); err != nil {
		return err
	}
	return b.recordOrders(before, said)
}

// silence is the policy of a halted account.
type silence struct{}

func (silence) Decide(orders []trade.Order, _ market.Time, _ []trade.Quote, _ *trade.Account) []trade.Order {
	return orders
}

func cellAt(f *market.Frame, symbol, bar int) (cell int, ok bool) {
	cell = f.CellFrom(symbol, bar)
	return cell, cell < f.Starts[symbol+1] && int(f.Bars[cell]) == bar
}

// judge tells the watch of each bar's scores once their horizon has passed, with the outcomes known by this bar.
func (b *book) judge(scores *pipeline.Scores, bar int) {
	for len(b.Unjudged) > 0 && b.Unjudged[0].Bar+1+b.model.Horizon <= bar {
		var said, followed []float64
		for s, symbol := range b.Symbols {
			score, scored := b.Unjudged[0].Scores[symbol]
			if cell, ok := cellAt(b.history, s, b.Unjudged[0].Bar); ok && scored && int(scores.Rows.Known[cell]) <= bar {
				said, followed = append(said, score), append(followed, float64(scores.Rows.Outcome[cell]))
			}
		}
		b.Watch.Score(said, followed)
		b.Unjudged = b.Unjudged[1:]
	}
}

func (b *book) targets() []float64 {
	targets := make([]float64, len(b.Symbols))
	for s := range targets {
		targets[s] = b.Trader.Positions[s].Target
	}
	return targets
}

// flatten cancels the simulated orders, and orders every position closed.
func (b *book) flatten(bar int) error {
	before := b.targets()
	b.Trader.Flatten()
	return b.recordOrders(before, opinion{Bar: bar})
}

// recordOrders records each target that has changed, or that a rebalance restores.
func (b *book) recordOrders(before []float64, said opinion) error {
	var rows [][]any
	for s, weight := range b.targets() {
		p := &b.Trader.Positions[s]
		if restored := p.Pending && weight != 0 && p.LastBar == said.Bar; weight == before[s] && !restored {
			continue
		}
		order := result.Signal{Symbol: b.Symbols[s], Time: b.history.When(said.Bar), Score: result.Undefined(), Weight: result.Number(weight)}
		if score, ok := said.Scores[order.Symbol]; ok {
			order.Score = result.Number(score)
		}
		b.done.Orders, rows = append(b.done.Orders, order), append(rows, []any{b.history.Times[said.Bar], order.Symbol, weight})
	}
	if rows == nil {
		return nil
	}
	return b.tx.Insert("INSERT INTO orders (time, symbol, weight) VALUES (?, ?, ?)", rows)
}
