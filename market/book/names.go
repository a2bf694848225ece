package book

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/heading"
)

// A role is what a column says of a level, in LOBSTER's order.
type role int

const (
	askPrice role = iota
	askSize
	bidPrice
	bidSize
	roles
)

func (r role) String() string {
	return [...]string{"ask price", "ask size", "bid price", "bid size"}[r]
}

// size returns the role of the size on the same side.
func (r role) size() role { return r | askSize }

// A place is a column's role, and its level as the file numbers it.
type place struct {
	role
	level int
}

// placeName matches a name in lower case, without its punctuation. The level may stand anywhere.
var placeName = regexp.MustCompile(`^(?:best|l|level)?(\d*)(bid|ask|offer|buy|sell)s??(\d*)(price|px|p|size|sz|s|volume|vol|v|quantity|qty|q|amount|)(?:l|level)?(\d*)$`)

// placeOf understands names such as bid_price_1, asks[0].amount, bid_sz_00 and BestAskVolume.
func placeOf(name string) (p place, ok bool) {
	m := placeName.FindStringSubmatch(heading.Plain(name))
	if m == nil {
		return p, false
	}
	if m[2] == "bid" || m[2] == "buy" {
		p.role = bidPrice
	}
	if m[4] != "" && m[4][0] != 'p' {
		p.role++
	}
	p.level = 1
	if digits := m[1] + m[3] + m[5]; digits != "" {
		p.level, _ = strconv.Atoi(digits) // too many digits give the largest number, which is never used
	}
	return p, true
}

func isPlace(name string) bool { _, ok := placeOf(name); return ok }

// isTraded reports whether a place is named for buyers or sellers. Beside bids and asks, such a column tells of trades.
func isTraded(name string) bool {
	m := placeName.FindStringSubmatch(heading.Plain(name))
	return m != nil && (m[2] == "buy" || m[2] == "sell")
}

func oneOf(name string, names ...string) bool { return slices.Contains(names, heading.Plain(name)) }

// timeNames are in order of preference: when the event could be known comes before when it happened.
var timeNames = []string{"tsrecv", "localtimestamp", "timestamp", "datetime", "tsevent", "eventtime", "ts", "time", "seconds", "date"}

// isTime reports whether a column may hold the times: system_time does, if its cells agree.
func isTime(name string) bool {
	return oneOf(name, timeNames...) || strings.Contains(heading.Plain(name), "time") || strings.Contains(heading.Plain(name), "date")
}

func isSymbol(name string) bool { return oneOf(name, "symbol", "ticker", "instrument") }
