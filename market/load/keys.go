package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// keys are what place a table's rows: a time for each, and perhaps a symbol.
type keys struct {
	column  int           // of the times
	times   *table.Column // with any separate time of day added
	clocked bool          // some time is not a midnight
	symbols *table.Column // nil if there is one symbol
}

func isTimeName(name string) bool {
	lower := strings.ToLower(name)
	return rank(RoleTime, name) > 0 || strings.Contains(lower, "time") || strings.Contains(lower, "date")
}

// UndatedError is the error for a table that has no usable column of times.
type UndatedError struct {
	Cause  error
	advice string // for a file of prices
}

func (e *UndatedError) Error() string { return e.Cause.Error() + "; " + e.advice }

// findKeys finds the time and symbol columns, and where the footers start.
func (sh *sheet) findKeys() (keys, error) {
	var k keys
	var err error
	if k.column, k.times, err = sh.findTime(); err != nil {
		return k, err
	}
	sh.assign(k.column, RoleTime)
	sh.source.Columns[k.column].Form = k.times.Form
	if k.times.Doubt != nil {
		return k, sh.fault("column %s: %w", sh.label(k.column), table.Advise(k.times.Doubt))
	}
	for sh.end > 0 && k.times.Times[sh.end-1] == table.NoTime {
		sh.end--
	}
	if unread := k.times.Unread; unread.Count > 0 && unread.Row < sh.end {
		return k, sh.fault("%s: %q in column %s is not a date; correct or remove the row", sh.Where(unread.Row), unread.Text, sh.label(k.column))
	}
	if err := sh.addClock(k.column, k.times); err != nil {
		return k, err
	}
	var timeless tally
	for row, t := range k.times.Times {
		if t == table.NoTime {
			timeless.add(func() string { return sh.Where(row) })
		} else if t%int64(market.Day) != 0 {
			k.clocked = true
		}
	}
	if timeless.count > 3 && timeless.count*2 > sh.Rows {
		return k, &UndatedError{sh.fault("most rows have no time in column %s, the first on %s", sh.label(k.column), timeless.first),
			"fill them in, or name another column with data.columns.time"}
	}
	timeless.report(&sh.warnings, "rows without a time were skipped")
	k.symbols, err = sh.findSymbols(k.times)
	return k, err
}

func (sh *sheet) findTime() (int, *table.Column, error) {
	if column, _, err := sh.asked(RoleTime); err != nil {
		return 0, nil, err
	} else if column >= 0 {
		if times := sh.Columns[column].AsTime(); times != nil {
			return column, times, nil
		}
		return 0, nil, sh.notTimes(column)
	}
	named := sh.ranked(RoleTime)
	column, best := -1, (*table.Column)(nil)
	for _, i := range slices.Concat(named, sh.mayBeTimes()) {
		if best != nil && (best.Zoned || i == column || !slices.Contains(named, i)) {
			continue
		}
		if times := sh.Columns[i].AsTime(); times != nil && (best == nil || isSharper(times, best)) {
			column, best = i, times
		}
	}
	switch {
	case best != nil:
		return column, best, nil
	case len(named) > 0:
		return 0, nil, sh.notTimes(named[0])
	}
	return 0, nil, sh.missing(RoleTime)
}

// mayBeTimes returns the columns to try if none has a usual name for the time.
func (sh *sheet) mayBeTimes() (columns []int) {
	for i, c := range sh.Columns {
		if (c.Kind == table.Time || isTimeName(c.Name)) && !NamesTheFuture(c.Name) {
			columns = append(columns, i)
		}
	}
	// Last, a first column of numbers, unless they are as likely to be prices.
	if first := sh.Columns[0]; len(sh.Columns) > 1 && !isKnown(first.Name) && isMonotonic(first.Numbers) {
		columns = append(columns, 0)
	}
	return columns
}

func isMonotonic(values []float64) bool {
	rises, falls := 0, 0
	for i := 1; i < len(values); i++ {
		if values[i] > values[i-1] {
			rises++
		} else if values[i] < values[i-1] {
			falls++
		}
	}
	return min(rises, falls)*10 <= rises+falls
}

// isSharper reports whether a second time column tells more than the first: the
// zone of its clock readings, or the time of day on its dates.
func isSharper(second, first *table.Column) bool {
	if second.Doubt != nil || first.Doubt != nil {
		return second.Doubt == nil
	}
	apart, name := market.Time(second.Times[0]-first.Times[0]), fold(second.Name)
	if max(apart, -apart) > 2*market.Day || strings.HasPrefix(name, "close") || strings.HasSuffix(name, "close") || strings.HasPrefix(name, "end") {
		return false // it is the time of something else
	}
	if first.HasClock() {
		return second.Zoned && apart%(15*minute) == 0
	}
	return changes(second.Times) > changes(first.Times)
}

func changes(times []int64) (count int) {
	for i := 1; i < len(times); i++ {
		if times[i] != times[i-1] {
			count++
		}
	}
	return count
}

func (sh *sheet) notTimes(column int) error {
	holds := sh.Columns[column].Form
	switch c := sh.Columns[column]; c.Kind {
	case table.Text:
		holds = fmt.Sprintf("text such as %q", table.Excerpt(slices.Max(c.Words)))
	case table.Number:
		holds = fmt.Sprintf("numbers from %.12g to %.12g", c.Numbers[0], c.Numbers[sh.Rows-1])
	case table.Empty:
		holds = "nothing"
	}
	return &UndatedError{sh.fault("column %s holds %s, which are not all dates", sh.label(column), holds),
		"write dates like 2024-01-31, or name another column with data.columns.time"}
}

// addClock adds the time of day to dates, if it has a column of its own.
func (sh *sheet) addClock(dateColumn int, dates *table.Column) error {
	column, set, err := sh.asked(RoleClock)
	if !set {
		candidates := sh.ranked(RoleClock)
		for _, beside := range []int{dateColumn + 1, dateColumn - 1} {
			if 0 <= beside && beside < len(sh.Columns) && sh.Columns[beside].Kind == table.Clock {
				candidates = append(candidates, beside)
			}
		}
		if at := slices.IndexFunc(candidates, func(i int) bool { return sh.Columns[i].AsClock() != nil }); at >= 0 && !dates.HasClock() {
			column = candidates[at]
		}
	}
	if column < 0 {
		return err
	}
	clock := sh.Columns[column].AsClock()
	switch {
	case clock == nil:
		return sh.fault("column %s holds no times of day; write them like 09:30:00", sh.label(column))
	case clock.Doubt != nil:
		return sh.fault("column %s: %w", sh.label(column), clock.Doubt)
	case clock.Unread.Count > 0 && clock.Unread.Row < sh.end:
		return sh.fault("%s: %q in column %s is not a time of day", sh.Where(clock.Unread.Row), clock.Unread.Text, sh.label(column))
	}
	sh.assign(column, RoleClock)
	sh.source.Columns[column].Form = clock.Form
	for row, t := range clock.Times {
		if t == table.NoTime || dates.Times[row] == table.NoTime {
			dates.Times[row] = table.NoTime
		} else {
			dates.Times[row] += t
		}
	}
	if clock.Zoned {
		dates.Zoned, dates.Offsets = true, clock.Offsets
	}
	return nil
}
