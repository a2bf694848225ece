package load

import (
	"slices"
	"strconv"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// NamesPublication reports whether a column of times says by its name that they are when its rows became public.
func NamesPublication(column string) bool {
	return hasAny(nameParts(column), "published publish publication pub pubdate released release filed filing accepted acceptance announced announcement posted")
}

// dateByPublication chooses among a text's several columns of times. A filing has that
// of the period that it describes too, by which it would be read weeks before it was written.
func (sh *sheet) dateByPublication() error {
	const lag = 2 * market.Day // more than zones and night shifts explain
	chosen, times, _ := sh.findTime()
	if times == nil {
		return nil // finding the keys says why
	}
	others := slices.DeleteFunc(sh.mayBeTimes(), func(i int) bool { // a row's number may pass for a date
		return sh.Columns[i].Kind != table.Time && (!isTimeName(sh.name(i)) || sh.Columns[i].AsTime() == nil)
	})
	for _, i := range others {
		if other := sh.Columns[i].AsTime(); NamesPublication(sh.name(i)) && countLater(other, times, 0) > countLater(times, other, 0) {
			chosen, times, sh.settings.Columns[string(RoleTime)] = i, other, strconv.Itoa(i+1)
		}
	}
	for _, i := range others {
		if !NamesPublication(sh.name(chosen)) && 2*countLater(sh.Columns[i].AsTime(), times, lag) > sh.Rows {
			return sh.fault("column %s is days later than %s, so it is not clear when an item could be read; rename the one that says so to published",
				sh.label(i), sh.label(chosen))
		}
	}
	return nil
}

// countLater counts the rows on which a is more than some time after b.
func countLater(a, b *table.Column, by market.Time) (count int) {
	for row, t := range a.Times {
		if t != table.NoTime && b.Times[row] != table.NoTime && t-int64(by) > b.Times[row] {
			count++
		}
	}
	return count
}
