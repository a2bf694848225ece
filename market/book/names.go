package book

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market/load"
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

// A place is a column's role, and its level as the file numbers it.
type place struct {
	role
	level int
}

// placeName matches a name in lower case, without its punctuation. The level may stand anywhere.
var placeName = regexp.MustCompile(`^(?:best|l|level)?(\d*)(bid|ask|offer|buy|sell)s??(\d*)(price|px|p|size|sz|s|volume|vol|v|quantity|qty|q|amount|)(?:l|level)?(\d*)$`)

func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// placeOf understands names such as bid_price_1, asks[0].amount, bid_sz_00 and BestAskVolume.
func placeOf(name string) (p place, ok bool) {
	m := placeName.FindStringSubmatch(squeeze(name))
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

func oneOf(name string, names ...string) bool { return slices.Contains(names, squeeze(name)) }

// timeNames are in order of preference: when the event could be known comes before when it happened.
var timeNames = []string{"tsrecv", "localtimestamp", "timestamp", "datetime", "tsevent", "eventtime", "ts", "time", "seconds", "date"}

func isTime(name string) bool { return oneOf(name, timeNames...) }

func isSymbol(name string) bool { return oneOf(name, "symbol", "ticker", "instrument") }

// LOBSTER names its files TICKER_DAY_FROM_TO_orderbook_LEVELS, and the same with message.
var (
	lobsterKind = regexp.MustCompile(`(?i)orderbook|message`)
	lobsterDay  = regexp.MustCompile(`^(.+)_(\d{4}-\d\d-\d\d)_`)
	lobsterName = regexp.MustCompile(`(?i)_\d+_\d+_(orderbook|message)_\d+`)
)

func isMessages(path string) bool {
	return strings.Contains(strings.ToLower(table.Stem(path)), "message")
}

// partner returns the other file of a pair, however it is packed, or "" if there is none.
func partner(path string) string {
	stem := strings.ToLower(table.Stem(path))
	wanted := lobsterKind.ReplaceAllStringFunc(stem, func(kind string) string {
		return map[string]string{"orderbook": "message", "message": "orderbook"}[kind]
	})
	if wanted == stem {
		return ""
	}
	beside, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be listed has no partner to offer
	for _, entry := range beside {
		if table.IsData(entry.Name()) && strings.ToLower(table.Stem(entry.Name())) == wanted {
			return filepath.Join(filepath.Dir(path), entry.Name())
		}
	}
	return ""
}

func options(s load.Settings) table.Options {
	return table.Options{
		Table: s.Table, DateOrder: s.DateOrder, Decimal: s.Decimal, IsText: isSymbol,
		Known: func(name string) bool { return isPlace(name) || isTime(name) },
	}
}

// Is reports whether the first of the files holds an order book, by its name or its first lines.
func Is(s load.Settings) bool {
	paths, err := s.Paths()
	if err != nil || len(paths) == 0 || len(s.Columns) > 0 { // whoever names columns' roles has bars in mind
		return false
	}
	if lobsterName.MatchString(filepath.Base(paths[0])) || partner(paths[0]) != "" {
		return true
	}
	top := table.Peek(paths[0], options(s))
	if top.Names == nil {
		row := unpadded(top.First)
		named := strings.Contains(strings.ToLower(table.Stem(paths[0])), "book")
		return len(row) > 0 && len(row)%int(roles) == 0 && (named || isLobsterRow(row))
	}
	var seen [roles]bool
	deep := false
	for _, name := range top.Names {
		if p, ok := placeOf(name); ok {
			seen[p.role], deep = true, deep || p.level > 1
		}
	}
	// Bars may carry their last quote.
	return seen[askPrice] && seen[bidPrice] && (deep || seen[askSize] && seen[bidSize]) &&
		!slices.ContainsFunc(top.Names, func(name string) bool { return oneOf(name, "close", "closeprice", "adjclose") })
}

// unpadded drops the empty cell that a separator at the end of a line makes.
func unpadded(row []float64) []float64 {
	if last := len(row) - 1; last%int(roles) == 0 && math.IsNaN(row[last]) {
		return row[:last]
	}
	return row
}

// isLobsterRow tells a row of LOBSTER's from one of bars: it is all whole
// numbers, and its sizes are nothing like its prices.
func isLobsterRow(row []float64) bool {
	if slices.ContainsFunc(row, func(v float64) bool { return v != math.Trunc(v) }) {
		return false
	}
	ask, bid := row[askPrice], row[bidPrice]
	return bid < ask && ask < 1.5*bid && min(row[askSize], row[bidSize]) < bid/2
}
