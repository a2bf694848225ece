package feed

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

const day = 24 * time.Hour

// Interval is the size of a bar.
type Interval time.Duration

// Sizes of bar. Shorter ones are multiples of Minute or Hour.
const (
	Minute  = Interval(time.Minute)
	Hour    = Interval(time.Hour)
	Daily   = Interval(day)
	Weekly  = 7 * Daily  // Monday to Sunday
	Monthly = 30 * Daily // a calendar month
)

// ParseInterval reads a size such as 5m, 1h, 1d, 1w or 1mo, also as the services spell it.
func ParseInterval(text string) (Interval, error) {
	length, err := setting.ParseLength("--interval", text)
	if err != nil {
		return 0, err
	}
	size := Interval(length.Duration())
	if size%Minute != 0 || size > Daily && size != Weekly && length.Months != 1 {
		return 0, setting.Errorf("--interval", "%q is no bar size; use one such as 5m, 1h, 1d, 1w or 1mo", text)
	}
	return size, nil
}

// String returns the size as [ParseInterval] reads it.
func (i Interval) String() string {
	switch {
	case i == Monthly:
		return "1mo"
	case i == Weekly:
		return "1w"
	case i%Daily == 0:
		return strconv.Itoa(int(i/Daily)) + "d"
	case i%Hour == 0:
		return strconv.Itoa(int(i/Hour)) + "h"
	default:
		return strconv.Itoa(int(i/Minute)) + "m"
	}
}

func intervalNames(sizes []Interval) string {
	names := make([]string, len(sizes))
	for i, size := range sizes {
		names[i] = size.String()
	}
	return strings.Join(names, ", ")
}

func (i Interval) intraday() bool { return i < Daily }

// Stamp says what the times of such bars mean: the instant at which an intraday
// bar starts, or the first date of a longer one.
func (i Interval) Stamp() market.Stamp {
	if i.intraday() {
		return market.Instants
	}
	return market.Dates
}

// period returns the first and last times that the bar which holds t is made of.
func (i Interval) period(t market.Time) (first, last market.Time) {
	switch date := t.UTC(); i {
	case Weekly:
		first = t.Midnight() - market.Time((date.Weekday()+6)%7)*market.Day
		return first, first + 6*market.Day
	case Monthly:
		return market.Date(date.Year(), date.Month(), 1), market.Date(date.Year(), date.Month()+1, 0)
	default:
		return t, t
	}
}

// Request says which bars to get.
type Request struct {
	Symbols  []string // in any letter case
	Interval Interval // zero is Daily
	// From and To are inclusive, and zero for no limit. A date is its midnight in UTC.
	From, To time.Time
}

// No market data lies outside these, and a market.Time holds both.
var (
	dawn = time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)
	dusk = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
)

// span returns the range of the bars that are needed, the whole first week or month included.
func (r Request) span() (from, to market.Time) {
	within := func(t time.Time) market.Time { return market.TimeOf(earlier(later(t, dawn), dusk)) }
	from, _ = r.Interval.period(within(r.From))
	if r.To.IsZero() {
		return from, within(dusk)
	}
	return from, within(r.To)
}

// clean checks the request, and returns it with its symbols in capitals and unrepeated.
func (r Request) clean() (Request, error) {
	if !r.To.IsZero() && r.To.Before(r.From) {
		return r, setting.Errorf("--to", "%s is before --from", r.To.Format(time.DateOnly))
	}
	r.Interval = cmp.Or(r.Interval, Daily)
	if r.Interval > Daily && r.Interval != Weekly && r.Interval != Monthly {
		return r, setting.Errorf("--interval", "bars longer than a day are weekly or monthly")
	}
	var err error
	r.Symbols, err = Symbols(r.Symbols)
	return r, err
}

// Symbols returns the symbols in a list as people type it: in any letter case,
// parted by commas or not, perhaps repeated.
func Symbols(typed []string) ([]string, error) {
	const longest = 40
	var symbols []string
	for symbol := range strings.SplitSeq(strings.ToUpper(strings.Join(typed, ",")), ",") {
		switch symbol = strings.TrimSpace(symbol); {
		case symbol == "" || slices.Contains(symbols, symbol):
		case len(symbol) > longest || !strings.ContainsFunc(symbol, alphanumeric) ||
			strings.ContainsFunc(symbol, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
			return nil, setting.Errorf("", "%.*q is no symbol; give ones such as AAPL, ^GSPC or BTC/USD", longest, symbol)
		default:
			symbols = append(symbols, symbol)
		}
	}
	if len(symbols) == 0 {
		return nil, setting.Errorf("", "name a symbol, such as AAPL")
	}
	return symbols, nil
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
