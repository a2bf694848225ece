package broker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// Target is one decision. Every call about it must give the same one.
type Target struct {
	Account string    // a name that no other account at this broker has had
	Time    time.Time // of the bar that was decided on
	Capital float64   // the money that a weight of 1 stands for

	// Weights has every symbol of the account, with 0 for those to be left flat.
	// No other symbol is touched.
	Weights map[string]float64
	Prices  map[string]float64 // the last ones, unadjusted; needed where the weight is not 0

	// Expected is the previous decision's [Report.Wanted], or nil. It only serves
	// to report differences: orders always start from what the broker holds.
	Expected map[string]float64
}

// smallestTrade is the value under which a change is not traded, unless it closes a position.
const smallestTrade = 1.0

func (t Target) validate() error {
	if t.Account == "" || t.Time.IsZero() {
		return errors.New("orders need the account's name and the time of the decision")
	}
	spelt := map[string]string{}
	for _, symbol := range t.symbols() {
		weight, price := t.Weights[symbol], t.Prices[symbol]
		if other, ok := spelt[plain(symbol)]; ok {
			return fmt.Errorf("%s and %s are one symbol to the broker; keep one of them", other, symbol)
		}
		spelt[plain(symbol)] = symbol
		if weight != 0 && !(t.Capital > 0 && price > 0 && math.Abs(weight*t.Capital/price) < 1e15 && !math.IsInf(price, 0)) {
			return fmt.Errorf("%s cannot be sized from a weight of %v, a price of %v and capital of %v; nothing was sent", symbol, weight, price, t.Capital)
		}
	}
	return nil
}

func (t Target) symbols() []string { return slices.Sorted(maps.Keys(t.Weights)) }

// plain spells a symbol so that BTC/USD and btcusd agree.
func plain(symbol string) string { return strings.ToUpper(strings.ReplaceAll(symbol, "/", "")) }

// spellings finds each symbol by its plain spelling.
func spellings(symbols []string) map[string]string {
	spelt := make(map[string]string, len(symbols))
	for _, symbol := range symbols {
		spelt[plain(symbol)] = symbol
	}
	return spelt
}

// split returns the new shares for each old one that the broker's price implies,
// or 1. It is rounded, so that the size does not follow every tick.
//
// An announced ratio is exact, but the target's price may allow for it already.
// Until a fill shows which, the smaller position is the safe one.
func (t Target) split(symbol string, price, announced float64) float64 {
	const least, half = 1.4, 1.75 // a 3:2 split, give or take a day's move
	ratio := t.Prices[symbol] / price
	size := max(ratio, 1/ratio)
	switch {
	case t.Weights[symbol] == 0 || isPair(symbol):
		return 1
	case price <= 0:
		return min(cmp.Or(announced, 1), 1)
	case announced > 0 && math.Abs(math.Log(ratio/announced)) < math.Log(size):
		return announced
	case size < least:
		return 1
	case size < half:
		size = 1.5
	default:
		size = math.Round(size)
	}
	if ratio < 1 {
		return 1 / size
	}
	return size
}

// shares sizes a position, rounding towards zero. Shorts are whole shares.
func (t Target) shares(ctx context.Context, b Broker, symbol string, held, split float64) (float64, error) {
	if t.Weights[symbol] == 0 {
		return 0, nil
	}
	exact := math.Round(t.Weights[symbol]*t.Capital/t.Prices[symbol]*split*1e6) / 1e6
	whole := float64(int64(exact))
	switch {
	case exact < 0 || exact == whole:
		return whole, nil
	case held != math.Trunc(held): // which saves asking
		return exact, nil
	}
	fractional, err := b.Fractional(ctx, strings.ToUpper(symbol))
	if fractional {
		return exact, err
	}
	return whole, err
}

// near reports whether going from held to goal is not worth an order.
func (t Target) near(symbol string, held, goal float64) bool {
	gap, price := math.Abs(minus(goal, held)), t.Prices[symbol]
	return gap == 0 || goal != 0 && held*goal >= 0 && price > 0 && gap*price < smallestTrade
}

// minus subtracts quantities, which have nine decimals.
func minus(a, b float64) float64 { return math.Round((a-b)*1e9) / 1e9 }

// A leg is one of the moves that a decision can make in a symbol.
type leg byte

const (
	closing  leg = 'c' // to flat, before a reversal
	moving   leg = 'm' // to the target
	resizing leg = 's' // to the target as a split has changed it, even after moving
)

// tries is the most orders in a leg: the first, and those for what it left unfilled.
const tries = 3

// accountPrefix starts the id of each of the account's orders.
func accountPrefix(account string) string { return "assay-" + digest(account)[:12] + "-" }

// orderID has 42 characters, of the 48 that Alpaca has always allowed. Changing
// it would hide the orders that an interrupted step has sent.
func orderID(t Target, purpose, symbol string, l leg, try int) string {
	decision := digest(fmt.Sprint(purpose, " ", t.Time.UnixNano(), " ", plain(symbol)))
	return fmt.Sprintf("%s%s-%c%d", accountPrefix(t.Account), decision[:20], l, try)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
