package feed

import (
	"fmt"
	"math"
	"slices"
	"time"
	_ "time/tzdata" // exchanges' zones must not depend on what the machine has installed

	"github.com/assay/assay/market"
)

// Places in a bar, in the order of [market.Standard].
const (
	opening = iota
	high
	low
	closing
	volume
)

// bar holds a bar's standard values, NaN where missing.
type bar [volume + 1]float64

// barOf reads values that a reply may leave out or give as null.
func barOf(values ...*float64) (b bar) {
	for i, v := range values {
		if b[i] = math.NaN(); v != nil {
			b[i] = *v
		}
	}
	return b
}

func (b *bar) scale(price, size float64) {
	for i := range volume {
		b[i] *= price
	}
	b[volume] *= size
}

func positive(v float64) bool { return v > 0 && !math.IsInf(v, 1) }

// row is a bar as a service sent it.
type row struct {
	symbol string
	start  time.Time // for a daily bar, its trading date at midnight UTC
	final  time.Time // from when it can no longer change
	bar
	actions []Action // those that take effect with this bar
}

// dateOf returns the date that t shows in its own zone, at midnight UTC.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// hourOn returns the moment at which a zone's clocks show that hour of a date.
func hourOn(date time.Time, hour int, zone *time.Location) time.Time {
	return time.Date(date.Year(), date.Month(), date.Day(), hour, 0, 0, 0, zone)
}

var newYork, _ = time.LoadLocation("America/New_York") // embedded, so always found

// afterHoursEnd returns when the last US trades of a date are done.
func afterHoursEnd(date time.Time) time.Time { return hourOn(date, 20, newYork) }

// collect turns a symbol's rows into the finished bars that were asked for.
func collect(symbol string, rows []row, r Request, now time.Time) History {
	var (
		h        History
		kept     []row
		unpriced int
	)
	from, to := r.span()
	// No day before this one can still gain a bar, in any zone.
	settled := earlier(dateOf(now.UTC().Add(-day/2)), to.UTC().Add(day))
	slices.SortStableFunc(rows, func(a, b row) int { return a.start.Compare(b.start) })
	for _, row := range rows {
		if row.start.Before(from.UTC()) || row.start.After(to.UTC()) {
			continue
		}
		if row.final.After(now) {
			settled = earlier(settled, row.start)
			break
		}
		h.Actions = append(h.Actions, row.actions...)
		switch last := len(kept) - 1; {
		case !positive(row.bar[closing]):
			if !math.IsNaN(row.bar[closing]) { // a null is only a bar without trades
				unpriced++
			}
		case last >= 0 && kept[last].start.Equal(row.start):
			kept[last] = row
		default:
			kept = append(kept, row)
		}
	}
	if unpriced > 0 {
		h.Warnings = append(h.Warnings, fmt.Sprintf("%s: bars whose close is not above zero were left out: %d", symbol, unpriced))
	}
	if r.Interval > Daily {
		kept = coarsen(kept, r.Interval, market.TimeOf(settled))
	}
	h.Series = seriesOf(symbol, kept)
	return h
}

// coarsen makes weeks or months of days, and drops the last if it is not over.
// The services' own differ in their first day, and adjust a whole bar by one
// factor even when a dividend falls inside it.
func coarsen(days []row, size Interval, settled market.Time) []row {
	var periods []row
	weekends := false
	for _, d := range days {
		weekends = weekends || weekend(d.start)
		first, _ := size.period(market.TimeOf(d.start))
		if n := len(periods); n > 0 && periods[n-1].start.Equal(first.UTC()) {
			periods[n-1].extend(d.bar)
		} else {
			periods = append(periods, row{start: first.UTC(), bar: d.bar})
		}
	}
	if len(periods) == 0 {
		return nil
	}
	latest := market.TimeOf(days[len(days)-1].start)
	_, last := size.period(latest)
	for len(periods) > 1 && !weekends && weekend(last.UTC()) {
		last -= market.Day
	}
	if latest < last && settled <= last {
		return periods[:len(periods)-1]
	}
	return periods
}

func weekend(t time.Time) bool { return t.Weekday() == time.Saturday || t.Weekday() == time.Sunday }

// extend adds a later bar to b. A value that either lacks is unknown for the whole.
func (b *bar) extend(next bar) {
	b[high], b[low] = max(b[high], next[high]), min(b[low], next[low])
	b[closing] = next[closing]
	b[volume] += next[volume]
}

func seriesOf(symbol string, rows []row) market.Series {
	s := market.Series{Symbol: symbol, Times: make([]market.Time, len(rows))}
	for _, name := range market.Standard() {
		s.Columns = append(s.Columns, market.Column{Name: name, Values: market.Missing(len(rows))})
	}
	for i, r := range rows {
		s.Times[i] = market.TimeOf(r.start)
		for place, v := range r.bar {
			// Services write 0 for a price that they do not know.
			if positive(v) || place == volume && v == 0 {
				s.Columns[place].Values[i] = v
			}
		}
	}
	return s
}

// split returns the action of giving ratio shares for each one.
func split(at time.Time, ratio float64) Action {
	return Action{Time: market.TimeOf(at), Price: 1 / ratio, Volume: ratio}
}

// dividend returns the action of paying amount on a share that last closed at price.
func dividend(at time.Time, amount, price float64) Action {
	factor := 1 - amount/price
	if !positive(factor) {
		factor = 1
	}
	return Action{Time: market.TimeOf(at), Price: factor, Volume: 1}
}
