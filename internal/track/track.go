// Package track reads the track records of outside strategies: returns or
// equity curves, in whatever unit they were written.
package track

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// Record is one strategy's returns, as fractions, each stamped with the time at which it ends.
type Record struct {
	Name     string
	Times    []market.Time
	Returns  []float64
	Calendar market.Calendar
	Years    float64
}

// Set is the records of one file.
type Set struct {
	Records  []Record
	Stamp    market.Stamp
	Times    []market.Time // at which any of them has a return
	Calendar market.Calendar
	Notes    []string // how the file was understood
	Warnings []string
}

// A column is one strategy's values as they were written, without the blanks.
type column struct {
	name, heading string
	times         []market.Time
	values        []float64
	percentSigns  bool
	calendar      market.Calendar
	kind          Kind
}

// Read reads a file. kind may be empty and barsPerYear 0, to tell them from it.
func Read(ctx context.Context, path string, s load.Settings, kind Kind, barsPerYear float64) (*Set, error) {
	if err := setting.OneOf("--values", kind, Fractions, Percent, Equity); err != nil && kind != "" {
		return nil, err
	}
	if err := setting.Between("--bars-per-year", barsPerYear, 0, 1e9); err != nil {
		return nil, err
	}
	t, err := load.Timed(ctx, path, s)
	if err != nil {
		return nil, err
	}
	if has(t, market.High) && has(t, market.Low) && has(t, market.Close) {
		return nil, fmt.Errorf("%s holds price bars, not strategies' returns; study it with `assay run`, or keep one price column to measure holding it", path)
	}
	set := &Set{Stamp: t.Stamp, Warnings: t.Warnings}
	columns := set.columns(t, barsPerYear)
	if len(columns) == 0 {
		return nil, fmt.Errorf("%s: no column has two values, so there is nothing to measure", path)
	}
	if err := settle(columns, kind); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, c := range columns {
		record, err := set.record(c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		set.Records, set.Times = append(set.Records, record), append(set.Times, record.Times...)
		if note := c.kind.note(); !slices.Contains(set.Notes, note) {
			set.Notes = append(set.Notes, note)
		}
	}
	set.Times = slices.Compact(slices.Sorted(slices.Values(set.Times)))
	return set, nil
}

func has(t *load.Table, name string) bool {
	return slices.ContainsFunc(t.Columns, func(c load.Column) bool { return strings.EqualFold(c.Name, name) })
}

// columns splits the table into strategies, and gives each a calendar.
func (set *Set) columns(t *load.Table, barsPerYear float64) (columns []*column) {
	times := slices.Compact(slices.Sorted(slices.Values(t.Times)))
	if set.Calendar = market.CalendarOf(times); barsPerYear > 0 {
		set.Calendar.BarsPerYear = barsPerYear
	} else if set.Calendar.Intraday() && times[len(times)-1].Midnight()-times[0].Midnight() < 2*market.Day {
		set.guessHours(times)
	}
	var gapped []string
	for s := range len(t.Starts) - 1 {
		for _, given := range t.Columns {
			c := &column{name: given.Name, heading: given.Name, percentSigns: given.Percent, calendar: set.Calendar}
			if t.Symbols != nil && len(t.Columns) == 1 {
				c.name = t.Symbols[s]
			} else if t.Symbols != nil {
				c.name = t.Symbols[s] + " " + given.Name
			}
			for row := t.Starts[s]; row < t.Starts[s+1]; row++ {
				if !math.IsNaN(given.Values[row]) {
					c.times, c.values = append(c.times, t.Times[row]), append(c.values, given.Values[row])
				}
			}
			if len(c.values) < 2 {
				set.Warnings = append(set.Warnings, fmt.Sprintf("%s has fewer than two values, and was left out.", c.name))
				continue
			}
			if first := slices.Index(times, c.times[0]); times[first+len(c.times)-1] != c.times[len(c.times)-1] {
				gapped = append(gapped, c.name)
			}
			// A monthly record can stand beside a daily one.
			if len(c.times) < len(times) && barsPerYear == 0 {
				if own := market.CalendarOf(c.times); math.Abs(math.Log(own.BarsPerYear/set.Calendar.BarsPerYear)) > 0.3 && len(c.times) > 10 {
					c.calendar = own
				}
			}
			columns = append(columns, c)
		}
	}
	if len(gapped) > 0 {
		set.Warnings = append(set.Warnings, fmt.Sprintf(
			"Rows with no value were skipped within %d of the records, first in %s; where a strategy was flat, write its return as 0.", len(gapped), gapped[0]))
	}
	return columns
}

// guessHours sets the year's length for times that hold no whole day to count the bars of.
func (set *Set) guessHours(times []market.Time) {
	const session = 390 * time.Minute
	opens, closes := 9*time.Hour+30*time.Minute, 16*time.Hour
	if set.Stamp == market.Instants { // in summer or winter
		opens, closes = opens+4*time.Hour, closes+5*time.Hour
	}
	outside := slices.ContainsFunc(times, func(t market.Time) bool {
		day, clock := t.UTC().Weekday(), time.Duration(t-t.Midnight())
		return day == time.Saturday || day == time.Sunday || clock < opens || clock > closes
	})
	c, hours := &set.Calendar, "in US stock hours"
	if c.BarsPerYear = 252 * math.Ceil(float64(session)/float64(c.Interval)); outside {
		c.BarsPerYear, hours = 365*float64(market.Day)/float64(c.Interval), "round the clock"
	}
	set.Warnings = append(set.Warnings, fmt.Sprintf(
		"There is no whole day to count the bars of, so trading was taken to be %s; if it is not, give --bars-per-year.", hours))
}

func (set *Set) record(c *column) (Record, error) {
	n := len(c.values)
	r := Record{Name: c.name, Times: c.times, Calendar: c.calendar, Years: c.calendar.Years(c.times[0], c.times[n-1], n-1)}
	if c.kind == Equity {
		r.Times = c.times[1:]
	} else {
		r.Years += 1 / c.calendar.BarsPerYear // the first return took a bar too
	}
	for i, v := range c.values {
		if fault := c.fault(i); fault != "" {
			return r, fmt.Errorf("%s on %s: %v %s", c.name, set.Stamp.Format(c.times[i]), v, fault)
		}
		switch {
		case c.kind == Fractions:
			r.Returns = append(r.Returns, v)
		case c.kind == Percent:
			r.Returns = append(r.Returns, v/100)
		case i > 0 && c.values[i-1] == 0: // ruined
			r.Returns = append(r.Returns, 0)
		case i > 0:
			r.Returns = append(r.Returns, v/c.values[i-1]-1)
		}
	}
	return r, nil
}

// fault says why a value cannot be of the column's kind, if it cannot.
func (c *column) fault(i int) string {
	switch v := c.values[i]; {
	case math.IsInf(v, 0):
		return "is not a finite number"
	case c.kind == Equity && (v < 0 || v == 0 && i == 0):
		return "cannot be an account's worth; to a running profit, add the starting capital"
	case c.kind == Equity && i > 0 && c.values[i-1] == 0 && v > 0:
		return "follows an equity of 0; leave a missing value empty"
	case c.kind == Equity && i > 0 && math.IsInf(v/c.values[i-1], 0):
		return "is too many times the value before it; check both"
	case c.kind == Fractions && v < -1, c.kind == Percent && v < -100:
		return "would lose more than everything; say what the numbers are with " + flagHint
	}
	return ""
}

// On returns the record's return at each of the times, or missing where it has none.
func (r Record) On(times []market.Time, missing float64) []float64 {
	returns, at := slices.Repeat([]float64{missing}, len(times)), 0
	for i, t := range times {
		for at < len(r.Times) && r.Times[at] < t {
			at++
		}
		if at < len(r.Times) && r.Times[at] == t {
			returns[i] = r.Returns[at]
		}
	}
	return returns
}

// Shared returns each record's returns at the times that all of them have.
func (set *Set) Shared() (returns [][]float64) {
	counts := map[market.Time]int{}
	for _, r := range set.Records {
		for _, t := range r.Times {
			counts[t]++
		}
	}
	times := slices.DeleteFunc(slices.Clone(set.Times), func(t market.Time) bool { return counts[t] < len(set.Records) })
	for _, r := range set.Records {
		returns = append(returns, r.On(times, 0))
	}
	return returns
}
