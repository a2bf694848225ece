package synth

import (
	"time"

	"github.com/assay/assay/market"
)

const day = 24 * time.Hour

func barsPerYear(interval time.Duration) float64 {
	if interval == day {
		return 252
	}
	return 365 * float64(day/interval)
}

// calendar returns n times from the start of 2000. Daily bars skip weekends and
// nine holidays a year: the first Monday of January to September.
func calendar(interval time.Duration, n int) ([]market.Time, market.Stamp) {
	times := make([]market.Time, 0, n)
	for t := market.Date(2000, time.January, 1); len(times) < n; t += market.Time(interval) {
		if interval < day || trades(t.UTC()) {
			times = append(times, t)
		}
	}
	if interval < day {
		return times, market.Instants
	}
	return times, market.Dates
}

func trades(date time.Time) bool {
	switch date.Weekday() {
	case time.Saturday, time.Sunday:
		return false
	case time.Monday:
		return date.Day() > 7 || date.Month() > time.September
	default:
		return true
	}
}
