package prepare

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// furthestZone is the most by which a clock differs from UTC.
const furthestZone = market.Time(14 * time.Hour)

// A timing says when a file's rows can be used: row r by bar b if known[r] <= deadlines[b].
type timing struct {
	known, deadlines []market.Time
	rule             string // in words
	doubt            string // what the user should check, if anything
}

// timingOf times a table against bars that end on the given times of the source.
func timingOf(t *load.Table, source timeline, lasts []market.Time) timing {
	m := timing{known: slices.Clone(t.Times), deadlines: lasts}
	step, regular := rhythmOf(t)
	if t.Stamp == market.Dates || source.sessions == nil {
		// One side has no clock, so a value must be there before the bar's date begins.
		m.deadlines = source.dateStarts(lasts)
	}
	if !regular && t.Stamp != market.Dates {
		step = 0 // events, each known at its stamp; evenly spaced rows may be stamped at their start
	}
	switch {
	case t.Stamp == market.Dates:
		m.byDate(t, step)
	case source.sessions == nil:
		m.delay(step)
		m.rule = "from the next date's bar, since daily bars do not say when they close"
	case t.Stamp != source.Stamp:
		m.delay(max(step-market.Time(source.calendar.Interval), 0) + furthestZone)
		m.rule = "14 hours after its stamp"
		m.doubt = "only one of this file and the bars has a time zone, so each value is held back 14 hours; give both their zones to use it at once"
	case step > market.Time(source.calendar.Interval):
		m.delay(step - market.Time(source.calendar.Interval))
		m.rule = "from the bar with which its own, longer bar closes"
	default:
		// A bar may be stamped at its start or at its end; by its stamp it has not closed yet.
		m.rule = "from the first bar stamped at or after it"
	}
	return m
}

// dateStarts returns when the date of each of some bars begins, both by its session and by its stamp.
func (line timeline) dateStarts(lasts []market.Time) []market.Time {
	starts := make([]market.Time, len(lasts))
	for i, last := range lasts {
		starts[i] = min(last.Midnight(), line.date(min(line.BarFrom(last), len(line.Times)-1)))
	}
	return starts
}

func (m *timing) delay(by market.Time) {
	for row := range m.known {
		m.known[row] += by
	}
}

// byDate makes each row known when its date ends or, if it is a week's or a
// month's bar dated by its start, when that ends.
func (m *timing) byDate(t *load.Table, step market.Time) {
	m.delay(market.Day)
	m.rule = "from the first bar after its date"
	if step < 6*market.Day {
		return
	}
	months := monthsIn(step)
	if !holdsPeriods(t) {
		return
	}
	for row, date := range t.Times {
		year, month, day := date.UTC().Date()
		if weekday := date.UTC().Weekday(); months == 0 && weekday <= time.Tuesday {
			m.known[row] = date + step + market.Time(time.Monday-weekday)*market.Day
		} else if months > 0 && day <= 7 {
			m.known[row] = market.Date(year, month+time.Month(months), 1)
		}
		if row > 0 && date > t.Times[row-1] {
			m.known[row] = max(m.known[row], m.known[row-1])
		}
	}
	m.rule = "from the first bar after its own period ends"
}

func monthsIn(span market.Time) int { return int(math.Round(span.Years() * 12)) }

// holdsPeriods reports whether each row sums up a period: it is a bar, or its date names no day.
func holdsPeriods(t *load.Table) bool {
	return holdsPrices(t) ||
		slices.ContainsFunc(t.Source.Columns, func(c load.SourceColumn) bool {
			return c.Role == load.RoleTime && strings.Contains(c.Form, "YY") && !strings.Contains(c.Form, "D")
		})
}

func holdsPrices(t *load.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c load.Column) bool { return hasWord(c.Name, "close open") })
}

// rhythmOf returns the median distance between a symbol's rows, and whether many are just that far apart.
func rhythmOf(t *load.Table) (step market.Time, regular bool) {
	var steps []market.Time
	for s := range len(t.Starts) - 1 {
		for row := t.Starts[s] + 1; row < t.Starts[s+1]; row++ {
			steps = append(steps, t.Times[row]-t.Times[row-1])
		}
	}
	if len(steps) == 0 {
		return 0, false
	}
	slices.Sort(steps)
	step = steps[(len(steps)-1)/2]
	from, _ := slices.BinarySearch(steps, step)
	end, _ := slices.BinarySearch(steps, step+1)
	return step, end-from > 1 && (end-from)*3 >= len(steps)
}
