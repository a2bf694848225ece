package prepare

import (
	"time"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

const week = 7 * market.Day

// A size is the length of a resampled bar: a count of months, or else a span.
type size struct {
	span   market.Time
	months int
}

func parseSize(text string) (size, error) {
	length, err := setting.ParseLength("data.resample", text)
	z := size{market.Time(length.Span), length.Months}
	if z.span > market.Day && z.span%week != 0 {
		return z, setting.Errorf("data.resample", "bars of %s would straddle weekends; use 1d, or whole weeks or months", text)
	}
	return z, err
}

func (z size) intraday() bool { return z.months == 0 && z.span < market.Day }

// equals reports whether bars are of this size already.
func (z size) equals(c market.Calendar) bool {
	return z.span == market.Time(c.Interval) || !c.Intraday() && float64(z.months)*c.BarsPerYear == 12
}

// holds reports whether whole bars of the calendar fit in this size.
func (z size) holds(c market.Calendar) bool {
	if z.intraday() {
		return z.span%market.Time(c.Interval) == 0
	}
	return market.Time(c.Interval) <= market.Day
}

// A period is one resampled bar: its stamp, and the first and last source times in it.
type period struct{ stamp, first, last market.Time }

// A divider cuts a timeline into periods.
type divider struct {
	timeline
	size
	weekStart market.Time // a date on which a week starts
}

func (line timeline) divider(z size) divider {
	// Sunday ends the week of a market that never rests, and starts that of any other.
	v := divider{line, z, market.Date(1970, time.January, 4)}
	if v.weekdays(0, line.BarFrom(line.Times[0]+5*week))[time.Saturday] {
		v.weekStart += market.Day
	}
	return v
}

// weekdays returns the days of the week that trade between two bars.
func (v divider) weekdays(from, end int) (trade [7]bool) {
	for bar := from; bar < end; bar++ {
		trade[v.date(bar).UTC().Weekday()] = true
	}
	return trade
}

// periods returns the finished periods, and whether a last one is left unfinished.
func (v divider) periods() (finished []period, unfinished bool) {
	var previous market.Time
	for bar, t := range v.Times {
		// A bar of a day or more is dated by the day on which it closes, and a shorter one by its start.
		key, stamp := v.group(v.date(bar)), v.date(bar)
		if v.intraday() {
			stamp = t - v.sessions.Since[bar] + v.slot(bar)
			key = stamp
		}
		if bar == 0 || key > previous {
			finished, previous = append(finished, period{stamp: stamp, first: t}), key
		}
		p := &finished[len(finished)-1]
		p.stamp, p.last = max(p.stamp, stamp), t
	}
	if v.mayGoOn() {
		return finished[:len(finished)-1], true
	}
	return finished, false
}

// group returns a number that the dates of one period share.
func (v divider) group(date market.Time) market.Time {
	switch {
	case v.months > 0:
		year, month, _ := date.UTC().Date()
		return market.Time((year*12 + int(month) - 1) / v.months)
	case v.span > market.Day:
		return floor(date-v.weekStart, v.span)
	}
	return date
}

// slot returns how long after the usual open a bar's intraday period starts.
func (v divider) slot(bar int) market.Time {
	return max(floor(v.sessions.Since[bar], v.span), v.sessions.First)
}

func floor(t, step market.Time) market.Time { return t - (t%step+step)%step }

// mayGoOn reports whether the last period has room for another source bar, on
// a day of the week and at a time of day that have traded in recent weeks.
func (v divider) mayGoOn() bool {
	last := len(v.Times) - 1
	recent, today := v.BarFrom(v.Times[last]-5*week), v.date(last)
	if s := v.sessions; s != nil {
		end := s.First + market.Day
		if v.intraday() {
			end = min(end, floor(s.Since[last], v.span)+v.span)
		}
		room := s.Since[last]+market.Time(v.calendar.Interval) < end
		if room && v.date(0) == today { // nothing tells when a session ends
			return true
		}
		for _, since := range s.Since[recent:] {
			if s.Since[last] < since && since < end {
				return true
			}
		}
	}
	trades, young := v.weekdays(recent, last+1), today-v.date(0) < week
	for date := today + market.Day; v.group(date) == v.group(today); date += market.Day {
		if trades[date.UTC().Weekday()] || young {
			return true
		}
	}
	return false
}
