package live

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/stats"
)

const (
	driftBars    = 60
	latestEvents = 20
)

// Status compares the account with its backtest. It changes nothing.
func (a *Account) Status(ctx context.Context) (p *result.Paper, err error) {
	err = a.view(ctx, func(b *book) error {
		if p = b.status(); b.threatensHoldout(ctx) {
			p.Warnings = append(p.Warnings, "The next bars were history before the account opened, so trading any that are locked will spend the holdout.")
		}
		return cmp.Or(b.course(p), b.drift(p), b.activity(p))
	})
	return p, err
}

func (b *book) status() *result.Paper {
	t, w := b.Terms, &b.Watch
	delay, _ := w.Delay()
	p := &result.Paper{
		Format: result.Format, Account: b.Name, Opened: t.Opened, Broker: "simulated", Source: cmp.Or(t.Source, phrase.First(b.Study.Data.Files, named)),
		Verdict: b.model.Verdict, Checklist: t.Checklist, Model: b.model.Fitted(), Halt: b.Halt.shown(), Equity: result.Number(b.Trader.Equity),
		Live:      result.Performance{IC: result.Number(w.MeanIC()), SlippageBps: result.Number(w.MeanSlippage())},
		Backtest:  result.Performance{Sharpe: t.Sharpe, MaxDrawdown: result.Number(w.Baseline.Drawdown), IC: result.Number(w.Baseline.IC), SlippageBps: result.Number(w.Baseline.CostBps)},
		DelayBars: result.Number(delay), Outlook: w.Outlook(), Positions: []result.Holding{}, Warnings: []string{},
	}
	if t.Capital > 0 {
		p.Broker = "alpaca"
	}
	if b.Refits.Every > 0 {
		p.NextRefit = b.nextRefit() - b.last()
	}
	found := w.Check(b.age(b.env.Now()))
	for _, g := range found.Gauges {
		p.Limits = append(p.Limits, result.Gauge(g))
	}
	if found.Tripped != "" && b.Halt == nil && t.Replay == "" {
		p.Warnings = append(p.Warnings, found.Reason+" Unless that changes, the next step halts the account.")
	}
	if t.Rehearsal && t.Replay == "" {
		p.Warnings = append(p.Warnings, "The account opened on old bars, so the limit on stale data counts from the last step that brought new ones.")
	}
	for s, position := range b.Trader.Positions {
		if position.Shares != 0 || position.Target != 0 {
			p.Positions = append(p.Positions, result.Holding{
				Symbol: b.Symbols[s], Held: result.Number(position.Shares * position.Price / b.Trader.Equity), Target: result.Number(position.Target),
			})
		}
	}
	return p
}

// nextRefit returns the first scheduled refit after the last bar.
func (b *book) nextRefit() int {
	bars := b.Refits.Before(max(b.last()+1, b.Refits.Next) + b.Refits.Every)
	next, _ := slices.BinarySearch(bars, b.last()+1)
	return bars[next]
}

// course adds the equity, inside its expected band.
func (b *book) course(p *result.Paper) error {
	times, equity, err := b.marks()
	if err != nil {
		return err
	}
	for bars, t := range times {
		low, middle, high := b.Watch.Baseline.Band(bars)
		p.Times, p.Low, p.Middle, p.High = append(p.Times, b.history.Stamp.Format(t)), append(p.Low, low), append(p.Middle, middle), append(p.High, high)
		p.Expected = result.Estimate{Value: result.Number(middle), Low: result.Number(low), High: result.Number(high)}
	}
	returns := returnsOf(equity)
	p.From, p.To, p.Bars, p.Curve = p.Times[0], b.when(), len(returns), equity
	p.Live.MaxDrawdown = result.Number(stats.MaxDrawdown(returns))
	for i, cash := range b.Study.Trade.CashReturns(b.history, b.last()-len(returns), b.last()+1) {
		returns[i] -= cash
	}
	p.Live.Sharpe = result.Number(stats.Sharpe(returns, b.Terms.Calendar.BarsPerYear))
	return nil
}

func (b *book) drift(p *result.Paper) error {
	scores, err := b.model.Score(b.history, split.Range{})
	if err != nil {
		return database.Refuse(err)
	}
	from, to := b.model.Trained(b.history)
	end := int32(len(b.history.Times))
	p.Drift = []result.Drift{}
	for _, d := range watch.NewProfile(scores.Rows.Between(int32(from), int32(to))).Drift(scores.Rows.Between(end-driftBars, end)) {
		p.Drift = append(p.Drift, result.Drift(d))
	}
	return nil
}

func (b *book) activity(p *result.Paper) error {
	if err := b.tx.Row("SELECT count(*) FROM orders").Scan(&p.Orders); err != nil {
		return err
	}
	return b.tx.Each(func(rows *sql.Rows) error {
		var t market.Time
		var text string
		err := rows.Scan(&t, &text)
		p.Events = slices.Insert(p.Events, 0, result.Event{Bar: b.history.Stamp.Format(t), Text: text})
		return err
	}, "SELECT time, text FROM events ORDER BY id DESC LIMIT ?", latestEvents)
}

func (b *book) describe(line *result.Account) {
	line.Time, line.Equity, line.State = b.when(), result.Number(b.Trader.Equity), "trading"
	if b.Terms.Replay != "" {
		line.State = "replay"
	} else if b.Halt != nil {
		line.State = "halted: " + b.Halt.Limit
	}
}
