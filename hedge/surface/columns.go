package surface

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/heading"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// headings are the plain names of each kind of column, the likeliest first.
var headings = map[string][]string{
	"strike":    {"strike", "strikeprice", "strikes", "k", "exerciseprice"},
	"moneyness": {"moneyness", "ks", "relativestrike"},
	"years":     {"years", "maturityyears", "tyears", "expiryyears", "yearstoexpiry", "yearstomaturity", "yearfraction"},
	"months":    {"months", "maturitymonths", "tenormonths"},
	"days":      {"days", "dte", "daystoexpiry", "daystoexpiration", "daystomaturity", "maturitydays", "expirydays"},
	"expiry": {
		"maturity", "t", "tau", "ttm", "tenor", "term", "timetomaturity", "timetoexpiry", "expiry", "expiration", "expirydate", "expirationdate",
		"expiredate", "maturitydate", "expdate", "exp", "expires", "exdate",
	},
	"date":     {"date", "quotedate", "asof", "asofdate", "tradedate", "valuationdate", "datadate"},
	"iv":       {"iv", "impliedvol", "impliedvolatility", "implvolatility", "implvol", "implied", "ivol", "midiv", "ivmid", "markiv", "marketiv", "vol", "volatility", "sigma"},
	"price":    {"mid", "midprice", "price", "optionprice", "marketprice", "premium", "mark", "settle", "last", "lastprice", "lastsale", "close"},
	"bid":      {"bid", "bestbid", "bidprice"},
	"ask":      {"ask", "offer", "bestask", "bestoffer", "askprice"},
	"type":     {"type", "optiontype", "cp", "cpflag", "callput", "putcall", "right", "kind", "option"},
	"contract": {"contractsymbol", "contractname", "contract", "optionsymbol", "symbol"},
	"spot":     {"spot", "spotprice", "underlyingprice", "underlyinglast", "stockprice", "underlying", "s", "s0"},
	"forward":  {"forward", "forwardprice", "fwd", "f"},
	"rate":     {"rate", "r", "riskfreerate", "interestrate"},
	"dividend": {"dividend", "dividendyield", "divyield", "q"},
}

func known(name string) bool {
	for _, names := range headings {
		if slices.Contains(names, heading.Plain(name)) {
			return true
		}
	}
	return tenor(name) > 0
}

var (
	tenorForm = regexp.MustCompile(`(?i)^\s*(\d+(?:\.\d+)?)\s*(d|days?|w|wks?|weeks?|m|mo|months?|y|yrs?|years?)\s*$`)
	tenorUnit = map[byte]float64{'d': 365, 'w': 365.0 / 7, 'm': 12, 'y': 1} // in a year
)

// tenor reads 3M or 30 days, in years. It is NaN for other text.
func tenor(text string) float64 {
	parts := tenorForm.FindStringSubmatch(text)
	if parts == nil {
		return math.NaN()
	}
	count, _ := strconv.ParseFloat(parts[1], 64) // the form is a number's
	return count / tenorUnit[strings.ToLower(parts[2])[0]]
}

// A sheet is a table of quotes being read. It keeps the first fault in its columns.
type sheet struct {
	*table.Table
	notes []string // on what the file left open
	fault error
}

func (s *sheet) fail(format string, args ...any) {
	s.fault = cmp.Or(s.fault, fmt.Errorf(format, args...))
}

// column returns the likeliest column of that role that has one of the kinds, or nil.
func (s *sheet) column(role string, kinds ...table.Kind) *table.Column {
	for _, name := range headings[role] {
		for _, c := range s.Columns {
			if heading.Plain(c.Name) == name && slices.Contains(kinds, c.Kind) {
				s.check(c)
				return c
			}
		}
	}
	return nil
}

func (s *sheet) check(c *table.Column) {
	if c.Doubt != nil {
		s.fail("column %q: %w", c.Name, table.Advise(c.Doubt))
	}
}

func (s *sheet) numbers(role string) []float64 {
	if c := s.column(role, table.Number); c != nil {
		return c.Numbers
	}
	return nil
}

func (s *sheet) filled(value float64) []float64 { return slices.Repeat([]float64{value}, s.Rows) }

func scaled(values []float64, unit float64) []float64 {
	values = slices.Clone(values)
	for i := range values {
		values[i] /= unit
	}
	return values
}

func defined(values []float64) []float64 {
	return slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(values), math.IsNaN)))
}

// fractions reads a column as percentages if it says so, or if its median is too large to be a fraction.
func (s *sheet) fractions(c *table.Column, largest float64) []float64 {
	if c == nil {
		return nil
	}
	if sorted := defined(c.Numbers); c.Percent || len(sorted) > 0 && math.Abs(sorted[len(sorted)/2]) > largest {
		return scaled(c.Numbers, 100)
	}
	return c.Numbers
}

// years returns each row's time to expiry, or nil if no column gives it.
func (s *sheet) years(date string) []float64 {
	dates := s.dates()
	for _, unit := range []string{"years", "days", "months"} {
		if values := s.numbers(unit); values != nil {
			return scaled(values, tenorUnit[unit[0]])
		}
	}
	c := s.column("expiry", table.Number, table.Time, table.Text)
	if c == nil {
		return nil
	}
	if c.Kind == table.Text {
		years := s.filled(math.NaN())
		for row := range years {
			years[row] = tenor(word(c, row))
		}
		return years
	}
	sorted := defined(c.Numbers)
	if c.Kind == table.Time || len(sorted) > 0 && sorted[0] > 20_000 && c.AsTime() != nil {
		return s.until(c.AsTime(), dates, date)
	}
	switch {
	case len(sorted) == 0 || sorted[len(sorted)-1] <= 5 || !whole(sorted) && sorted[0] < 1:
		s.notes = append(s.notes, c.Name+" was read as years.")
		return c.Numbers
	case sorted[len(sorted)-1] > 120 || sorted[0] >= 7 && sorted[len(sorted)-1] >= 60:
		s.notes = append(s.notes, c.Name+" was read as calendar days.")
		return scaled(c.Numbers, 365)
	}
	s.fail("column %q runs from %g to %g, which could be in any unit; name it years, months or days", c.Name, sorted[0], sorted[len(sorted)-1])
	return c.Numbers
}

// dates returns when each row was quoted, or nil if the table does not say.
func (s *sheet) dates() []int64 {
	c := s.column("date", table.Time, table.Number)
	if c == nil || c.AsTime() == nil {
		return nil
	}
	dates, first := c.AsTime().Times, int64(table.NoTime)
	for row, date := range dates {
		if first == table.NoTime {
			first = date
		} else if date != table.NoTime && math.Abs(float64(date)-float64(first)) >= float64(market.Day) {
			s.fail("%s was quoted on another day than those before it; one surface needs the quotes of one day", s.Where(row))
			break
		}
	}
	return dates
}

// until counts the years to each expiry from the dates, or from the one that the user gave.
func (s *sheet) until(expiries *table.Column, dates []int64, date string) []float64 {
	if date != "" {
		start, end, ok := market.ParsePeriod(date)
		if !ok || end-start > market.Day {
			s.fault = cmp.Or(s.fault, setting.Errorf("--date", "%q is not a date; write it like 2024-03-15", date))
		}
		dates = slices.Repeat([]int64{int64(start)}, s.Rows)
	} else if dates == nil {
		s.fail("column %q holds dates, but nothing says when the quotes were taken; add a column named date, or give --date", expiries.Name)
		return s.filled(math.NaN())
	}
	years := s.filled(math.NaN())
	for row, expiry := range expiries.Times {
		if expiry != table.NoTime && dates[row] != table.NoTime {
			years[row] = (float64(expiry) - float64(dates[row])) / float64(365*market.Day)
		}
	}
	return years
}

func word(c *table.Column, row int) string {
	if code := c.Codes[row]; code >= 0 {
		return c.Words[code]
	}
	return ""
}
