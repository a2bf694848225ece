package broker

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Sync brings the broker to the target. It cancels what the account's earlier
// decisions left working, closes before it reverses, and sells down before it
// adds. While the market is open it waits about half a minute for fills.
//
// Calling it again, after an error too, doubles nothing and sends what is left.
// Once a later decision has been sent, use [Review] for this one instead. The
// report that comes with an error holds what was known by then.
func Sync(ctx context.Context, b Broker, t Target) (Report, error) {
	j := job{Broker: b, target: t, purpose: "trade"}
	err := t.validate()
	if err == nil {
		j.announced, err = b.Splits(ctx, t.Time)
	}
	if err == nil {
		err = j.run(ctx)
	}
	return j.report, err
}

// Flatten cancels the account's working orders and closes its positions in the
// symbols, as [Sync] would. at is the time of the halt. Call it until the report
// is Done; if nothing is Pending and it is still not, a later time starts afresh.
func Flatten(ctx context.Context, b Broker, account string, at time.Time, symbols []string) (Report, error) {
	t := Target{Account: account, Time: at, Weights: map[string]float64{}}
	for _, symbol := range symbols {
		t.Weights[symbol] = 0
	}
	j := job{Broker: b, target: t, purpose: "halt"}
	err := j.run(ctx)
	return j.report, err
}

// Review reports on a decision that was given to [Sync], and changes nothing.
// It is how the fills of orders that waited for the open are collected.
func Review(ctx context.Context, b Broker, t Target) (Report, error) {
	j := job{Broker: b, target: t, purpose: "trade"}
	err := j.begin(ctx)
	if err == nil {
		j.conclude()
	}
	return j.report, err
}

// Held returns the shares that the broker holds in each of the symbols, as the caller spells them.
func Held(ctx context.Context, b Broker, symbols []string) (map[string]float64, error) {
	positions, err := positionsIn(ctx, b, symbols)
	held := map[string]float64{}
	for symbol, p := range positions {
		held[symbol] = p.Shares
	}
	return held, err
}

func positionsIn(ctx context.Context, b Broker, symbols []string) (map[string]Position, error) {
	all, err := b.Positions(ctx)
	if err != nil {
		return nil, err
	}
	own, theirs := map[string]Position{}, spellings(slices.Collect(maps.Keys(all)))
	for _, symbol := range symbols {
		own[symbol] = all[theirs[plain(symbol)]]
	}
	return own, nil
}
