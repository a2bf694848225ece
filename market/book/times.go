package book

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/assay/assay/internal/heading"
	"github.com/assay/assay/internal/table"
)

// takeTimes finds the times of a table of snapshots, if it has any.
func (s *sheet) takeTimes(t *table.Table) (err error) {
	named := func(name string) *table.Column {
		if at := slices.IndexFunc(t.Columns, func(c *table.Column) bool { return heading.Plain(c.Name) == name }); at >= 0 {
			return t.Columns[at]
		}
		return nil
	}
	var chosen *table.Column
	if at := slices.IndexFunc(t.Columns, func(c *table.Column) bool {
		return c != named("date") && (c.Kind == table.Time || c.Kind == table.Clock)
	}); at >= 0 {
		chosen = t.Columns[at]
	}
	for _, name := range slices.Backward(timeNames) {
		if c := named(name); c != nil && (name != "date" || chosen == nil) {
			chosen = c
		}
	}
	if chosen == nil {
		return nil
	}
	if s.Times, err = timesOf(t, chosen); err != nil || isDated(s.Times[0]) || named("date") == nil {
		return err
	}
	dates, err := timesOf(t, named("date"))
	for row, midnight := range dates {
		s.Times[row] += midnight
	}
	return err
}

// in1980 parts Unix times from fractions of a second since midnight, whose unit cannot be told.
const in1980 = 315_532_800 * int64(time.Second)

// timesOf reads dates, times of day, Unix times, or seconds since midnight.
func timesOf(t *table.Table, c *table.Column) ([]int64, error) {
	switch {
	case c.Doubt != nil:
		return nil, c.Doubt
	case c.Unread.Count > 0:
		return nil, fmt.Errorf("%q on %s is not a time", c.Unread.Text, t.Where(c.Unread.Row))
	}
	times := c.Times
	if c.Kind == table.Number && !slices.ContainsFunc(c.Numbers, func(v float64) bool { return v < 0 || v > float64(2*day)/1e9 }) {
		times = make([]int64, len(c.Numbers))
		for row, seconds := range c.Numbers {
			if times[row] = table.NoTime; !math.IsNaN(seconds) {
				times[row] = int64(math.Round(seconds * 1e9))
			}
		}
	} else if decoded := c.AsTime(); decoded != nil && (c.Kind != table.Number || slices.Max(decoded.Times) >= in1980) {
		times = decoded.Times
	}
	if times == nil {
		return nil, fmt.Errorf("column %q holds neither dates, times of day, Unix times nor seconds since midnight; convert it, or rename it to go without times", c.Name)
	}
	if row := slices.Index(times, table.NoTime); row >= 0 {
		return nil, fmt.Errorf("%s has no time", t.Where(row))
	}
	for row, minutes := range c.Offsets {
		times[row] -= int64(minutes) * int64(time.Minute)
	}
	c.Times, c.Numbers = nil, nil
	return times, nil
}

// date puts times of day on the day that the file's name gives.
func (s *sheet) date(text string) {
	midnight, err := time.Parse(time.DateOnly, text)
	if err != nil || s.Times == nil || isDated(s.Times[0]) {
		return
	}
	for row := range s.Times {
		s.Times[row] += midnight.UnixNano()
	}
}
