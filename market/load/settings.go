package load

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// Settings is the [data] table of a study. Apart from Files, its keys only
// narrow the data or settle what a file leaves open.
type Settings struct {
	Files      []string          `toml:"files,omitempty"       comment:"files, folders or globs"`
	From       string            `toml:"from,omitempty"        comment:"first date to use, such as 2015-01-31"`
	To         string            `toml:"to,omitempty"          comment:"last date to use"`
	Symbols    []string          `toml:"symbols,omitempty"     comment:"symbols to use; all if empty"`
	Table      string            `toml:"table,omitempty"       comment:"the sheet, database table or archive member, if several could be meant"`
	DateOrder  string            `toml:"date_order,omitempty"  comment:"dmy, mdy or ymd, if the dates leave it open"`
	Decimal    string            `toml:"decimal,omitempty"     comment:"'.' or ',', if the numbers leave it open"`
	Dividends  string            `toml:"dividends,omitempty"   comment:"add, or included if the prices already allow for the dividend column"`
	Splits     []string          `toml:"splits,omitempty"      comment:"splits that the prices do not allow for, such as 'MSFT 2003-02-18 2:1'"`
	AcceptGaps bool              `toml:"accept_gaps,omitempty" comment:"take gaps that look like splits as real moves"`
	Columns    map[string]string `toml:"columns,omitempty"     comment:"the column, by name or number, for a role such as time, symbol or close"`
}

// Defaults returns settings that leave everything to the files.
func Defaults() Settings { return Settings{} }

// Validate reports the first key that is wrong in itself, without opening a file.
func (s Settings) Validate() error {
	for _, role := range slices.Sorted(maps.Keys(s.Columns)) {
		if err := setting.OneOf("data.columns", Role(role), assignable...); err != nil {
			return err
		}
	}
	for _, key := range [][]string{
		{"data.date_order", s.DateOrder, "dmy", "mdy", "ymd"},
		{"data.decimal", s.Decimal, ".", ","},
		{"data.dividends", s.Dividends, "add", "included"},
	} {
		if err := setting.OneOf(key[0], key[1], key[2:]...); err != nil && key[1] != "" {
			return err
		}
	}
	if _, _, err := s.Period(); err != nil {
		return err
	}
	_, err := s.declaredSplits()
	return err
}

// Period returns the half-open range of times that From and To allow.
func (s Settings) Period() (from, end market.Time, err error) {
	const notADate = "%q is not a date; write it like 2015-01-31"
	from, end = math.MinInt64, math.MaxInt64
	var ok bool
	if s.From != "" {
		if from, _, ok = market.ParsePeriod(s.From); !ok {
			return 0, 0, setting.Errorf("data.from", notADate, s.From)
		}
	}
	if s.To != "" {
		if _, end, ok = market.ParsePeriod(s.To); !ok {
			return 0, 0, setting.Errorf("data.to", notADate, s.To)
		}
	}
	if from >= end {
		return 0, 0, setting.Errorf("data.from", "%s is after data.to, %s", s.From, s.To)
	}
	return from, end, nil
}

func (s Settings) wants(symbol string) bool {
	return len(s.Symbols) == 0 || slices.ContainsFunc(s.Symbols, func(w string) bool { return strings.EqualFold(w, symbol) })
}

// A declaredSplit turns each share into ratio shares from a date on.
type declaredSplit struct {
	symbol string // may be empty if there is only one
	date   market.Time
	ratio  float64
}

func (s Settings) declaredSplits() ([]declaredSplit, error) {
	splits := make([]declaredSplit, len(s.Splits))
	for i, text := range s.Splits {
		words := strings.Fields(text)
		if n := len(words); n >= 2 {
			date, err := time.Parse(time.DateOnly, words[n-2])
			if ratio, ok := parseRatio(words[n-1]); ok && err == nil {
				splits[i] = declaredSplit{strings.Join(words[:n-2], " "), market.TimeOf(date), ratio}
				continue
			}
		}
		return nil, setting.Errorf("data.splits", "%q is not a split; write the symbol, the first date at the new price, and new:old shares, like \"MSFT 2003-02-18 2:1\"", text)
	}
	return splits, nil
}

// parseRatio reads new shares for old: 2:1, 1/10 or 1.5.
func parseRatio(text string) (float64, bool) {
	after, before, ok := strings.Cut(strings.ReplaceAll(text, "/", ":"), ":")
	if !ok {
		before = "1"
	}
	a, errA := strconv.ParseFloat(after, 64)
	b, errB := strconv.ParseFloat(before, 64)
	return a / b, errA == nil && errB == nil && b > 0 && 1e-6 <= a/b && a/b <= 1e6
}
