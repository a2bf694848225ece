package table

import (
	"fmt"
	"slices"
	"time"
)

var (
	dateOrders = []string{"dmy", "mdy", "ymd"}
	orderNames = map[string]string{"dmy": "day first", "mdy": "month first", "ymd": "year first"}
)

// chooseOrder finds the one order in which a column's dates all exist and, if
// there are several, the one in which they run forwards or backwards evenly.
func chooseOrder(dates []looseDate, asked string) (string, error) {
	dates = slices.Compact(slices.DeleteFunc(slices.Clone(dates), func(d looseDate) bool { return !d.isSet() }))
	orders := dateOrders
	if asked != "" {
		orders = []string{asked}
	}
	var readings []reading
	var faults []string
	for _, order := range orders {
		r := reading{order: order}
		if bad := r.measure(dates); bad < 0 {
			readings = append(readings, r)
		} else if order != "ymd" || asked != "" {
			faults = append(faults, fmt.Sprintf("%s is no date with the %s", dates[bad], orderNames[order]))
		}
	}
	if len(readings) == 0 {
		if len(faults) > 1 {
			return "", fmt.Errorf("%s, and %s; write all dates in one way", faults[0], faults[1])
		}
		return "", fmt.Errorf("%s", faults[0])
	}
	var rivals []string
	first := readings[0]
	for _, r := range readings {
		beaten := slices.ContainsFunc(readings, func(other reading) bool { return other.beats(r) })
		if !beaten && (len(rivals) == 0 || !slices.Equal(r.dates, first.dates)) {
			if rivals = append(rivals, r.order); len(rivals) == 1 {
				first = r
			}
		}
	}
	if len(rivals) == 1 {
		return rivals[0], nil
	}
	return "", &Ambiguity{
		Why:    fmt.Sprintf("dates such as %s fit with the day, the month or the year in more than one place", dates[len(dates)-1]),
		Option: "date_order", Choices: rivals,
	}
}

func (d looseDate) String() string { return fmt.Sprintf("%02d/%02d/%02d", d.a, d.b, d.c) }

// A reading is a column of dates taken in one order.
type reading struct {
	order  string
	dates  []int64
	turns  int     // steps against the column's direction
	uneven int     // steps that are neither the usual one nor a weekend
	spread float64 // the longest step over the usual one
}

// measure fills r in, or returns the index of a date that does not exist in its order.
func (r *reading) measure(dates []looseDate) (bad int) {
	forwards := 0
	for i, d := range dates {
		date, ok := d.in(r.order)
		if !ok {
			return i
		}
		if r.dates = append(r.dates, date); i > 0 && date > r.dates[i-1] {
			forwards++
		}
	}
	r.turns = min(forwards, len(dates)-1-forwards)
	sorted := slices.Compact(slices.Sorted(slices.Values(r.dates)))
	steps := make([]int64, len(sorted)-1)
	for i := range steps {
		steps[i] = sorted[i+1]/day - sorted[i]/day
	}
	if len(steps) == 0 {
		return -1
	}
	usual := float64(slices.Sorted(slices.Values(steps))[(len(steps)-1)/2])
	for i, step := range steps {
		weekend := usual == 1 && step == 3 && time.Unix(0, sorted[i]).UTC().Weekday() == time.Friday
		if ratio := float64(step) / usual; !weekend && (ratio < 0.85 || ratio > 1.15) {
			r.uneven++
		}
	}
	r.spread = float64(slices.Max(steps)) / usual
	return -1
}

func (r reading) beats(other reading) bool {
	if r.turns != other.turns && min(r.turns, other.turns)*4 < max(r.turns, other.turns) {
		return r.turns < other.turns
	}
	const evidence = 4 // dates; fewer are even or uneven by chance
	return len(r.dates) >= evidence && (r.uneven == 0 && other.uneven > 0 || r.uneven <= other.uneven && r.spread*5 < other.spread)
}
