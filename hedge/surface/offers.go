package surface

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/heading"
	"github.com/assay/assay/internal/table"
)

// An offer is one option in a table, whose row may hold both a call and a put.
type offer struct {
	row   int
	kind  string  // call, put, or whatever else the table says
	value float64 // NaN if its cell is blank
	price bool    // the value is one, and not a volatility
}

// offers lists the options in the order of their rows.
func (s *sheet) offers() (all []offer) {
	for _, kind := range []string{"call", "put"} {
		values, price := s.side(kind).quoted()
		for row, value := range values {
			all = append(all, offer{row, kind, value, price})
		}
	}
	values, price := s.quoted()
	if all != nil && (values == nil || price || s.mirrored()) {
		slices.SortStableFunc(all, func(a, b offer) int { return a.row - b.row })
		return all
	}
	all, types := nil, s.column("type", table.Text)
	for row, value := range values {
		o := offer{row: row, value: value, price: price}
		if types != nil {
			o.kind = strings.TrimSuffix(heading.Plain(word(types, row)), "s")
			if full, ok := map[string]string{"c": "call", "p": "put"}[o.kind]; ok {
				o.kind = full
			}
		}
		all = append(all, o)
	}
	return all
}

// quoted returns the volatilities or, failing those, the prices. It prefers the
// middle of the bid and the ask to a last trade, which may be stale.
func (s *sheet) quoted() (values []float64, price bool) {
	bids, asks, prices := s.numbers("bid"), s.numbers("ask"), s.numbers("price")
	if bids != nil && asks != nil {
		prices = slices.Clone(bids)
		for row, bid := range bids {
			if bid > 0 && asks[row] >= bid {
				prices[row] = (bid + asks[row]) / 2
			} else if bid > 0 {
				prices[row] = 0
			}
		}
	}
	c := s.column("iv", table.Number)
	if c == nil || prices != nil && heading.Plain(c.Name) == "vol" && whole(c.Numbers) { // brokers' word for volume
		return prices, true
	}
	return s.fractions(c, largestVolatility), false
}

// mirrored reports whether a quote's heading stands on both sides of the strike, as in a broker's chain.
func (s *sheet) mirrored() bool {
	at := slices.Index(s.Columns, s.column("strike", table.Number))
	return at > 0 && slices.ContainsFunc(s.Columns[:at], func(left *table.Column) bool {
		return slices.Contains(slices.Concat(headings["bid"], headings["iv"], headings["price"]), heading.Plain(left.Name)) &&
			slices.ContainsFunc(s.Columns[at:], func(right *table.Column) bool { return heading.Plain(right.Name) == heading.Plain(left.Name) })
	})
}

// side returns the columns that belong to the calls, or to the puts, alone:
// "Call Bid" and "C_BID" become bid. In a mirrored chain the calls are on the left.
func (s *sheet) side(kind string) *sheet {
	own := &sheet{Table: &table.Table{Rows: s.Rows}}
	strike, mirrored := slices.Index(s.Columns, s.column("strike", table.Number)), s.mirrored()
	for i, c := range s.Columns {
		all := heading.Words(c.Name)
		rest := slices.DeleteFunc(slices.Clone(all), func(w string) bool { return w == kind || w == kind+"s" || w == kind[:1] })
		name := strings.TrimPrefix(strings.Join(rest, ""), kind)
		if name == heading.Plain(c.Name) && (!mirrored || i < strike != (kind == "call")) {
			continue
		}
		renamed := *c
		if renamed.Name = name; name == "" {
			renamed.Name = "price"
		}
		if own.Columns = append(own.Columns, &renamed); c.Kind == table.Number && known(renamed.Name) {
			s.check(c)
		}
	}
	return own
}

// contract is the Options Clearing Corporation's symbol, such as SPY240315C00500000.
var contract = regexp.MustCompile(`^[A-Z0-9.]{1,6} *(\d{6})([CP])\d{8}$`)

// unpackContracts adds the expiry and the type that a column of contract symbols spells out, as the last resort for each.
func (s *sheet) unpackContracts() {
	symbols := s.column("contract", table.Text)
	if symbols == nil || !slices.ContainsFunc(symbols.Words, contract.MatchString) {
		return
	}
	expiries := &table.Column{Name: "exdate", Kind: table.Time, Times: slices.Repeat([]int64{table.NoTime}, s.Rows)}
	types := &table.Column{Name: "option", Kind: table.Text, Codes: slices.Repeat([]int32{-1}, s.Rows), Words: []string{"C", "P"}}
	for row := range s.Rows {
		if parts := contract.FindStringSubmatch(word(symbols, row)); parts != nil {
			if day, err := time.Parse("060102", parts[1]); err == nil {
				expiries.Times[row], types.Codes[row] = day.UnixNano(), int32(slices.Index(types.Words, parts[2]))
			}
		}
	}
	s.Columns = append(s.Columns, expiries, types)
}

func whole(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v > math.Floor(v) })
}
