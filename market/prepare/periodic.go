package prepare

import (
	"slices"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

const heldForPublication = "is dated by the month, quarter or year that it describes, so each value is held back until it was surely published: " +
	"2, 3 or 6 months after that period. To use it sooner, date each row by its day of publication, and name that column published"

// publicationLag returns the months after a period's end by which its figures are out.
func publicationLag(period time.Month) time.Month {
	switch {
	case period < 3:
		return 2
	case period < 12:
		return 3
	}
	return 6
}

// untilPublished holds back a column whose values are dated by the start or the
// end of their month, quarter or year, as statistics and accounts are. Other
// columns of the same file may be daily. It reports whether the column is of that kind.
func (m timing) untilPublished(t *load.Table, values []float64) (timing, bool) {
	if t.Stamp != market.Dates || holdsPrices(t) || datedByPublication(t) {
		return m, false
	}
	period, byStart := periodOf(t, values)
	if period == 0 {
		return m, false
	}
	m.known = slices.Clone(m.known)
	for row, date := range t.Times {
		year, month, day := date.UTC().Date()
		switch {
		case byStart:
			month += period
		case day > 7: // a fiscal period can run a few days into the next month
			month++
		}
		if isDefined(values[row]) {
			m.known[row] = max(m.known[row], market.Date(year, month+publicationLag(period), 1))
		}
	}
	return m, true
}

// periodOf returns the months between a column's values, and whether they are dated
// by the starts of those periods. It returns 0 if their dates mark no periods.
func periodOf(t *load.Table, values []float64) (period time.Month, byStart bool) {
	var steps []market.Time
	for s := range len(t.Starts) - 1 {
		previous := -1
		for row := t.Starts[s]; row < t.Starts[s+1]; row++ {
			if !isDefined(values[row]) {
				continue
			}
			if previous >= 0 {
				steps = append(steps, t.Times[row]-t.Times[previous])
			}
			previous = row
		}
	}
	steps = slices.DeleteFunc(steps, func(step market.Time) bool { return step == 0 })
	if len(steps) == 0 {
		return 0, false
	}
	slices.Sort(steps)
	if period = time.Month(monthsIn(steps[len(steps)/2])); period == 0 {
		return 0, false
	}
	var count, firsts, early, ends int
	for row, date := range t.Times {
		if !isDefined(values[row]) {
			continue
		}
		count++
		if day := date.UTC().Day(); day == 1 {
			firsts, early = firsts+1, early+1
		} else if day <= 4 { // a month's first working day is no later
			early++
		}
		if endsPeriod(date.UTC()) {
			ends++
		}
	}
	if byStart = early == count || 2*firsts > count; !byStart && 2*ends <= count {
		return 0, false
	}
	return period, byStart
}

// endsPeriod reports whether a date is a month's last day or last weekday, or lies
// on a weekend, when fiscal quarters end and nothing is published.
func endsPeriod(date time.Time) bool {
	rest := 1
	switch date.Weekday() {
	case time.Saturday, time.Sunday:
		return true
	case time.Friday:
		rest = 3
	}
	return date.AddDate(0, 0, rest).Month() != date.Month()
}

func datedByPublication(t *load.Table) bool {
	return slices.ContainsFunc(t.Source.Columns, func(c load.SourceColumn) bool {
		return c.Role == load.RoleTime && load.NamesPublication(c.Name)
	})
}
