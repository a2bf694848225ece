package market

import (
	"strings"
	"time"
)

// Time is a bar's stamp, in nanoseconds since 1970. [Stamp] says how to read it.
type Time int64

// Day is the distance between consecutive dates.
const Day = Time(24 * time.Hour)

// TimeOf returns the Time of the instant t.
func TimeOf(t time.Time) Time { return Time(t.UnixNano()) }

// Date returns the Time that stands for a trading date.
func Date(year int, month time.Month, day int) Time {
	return TimeOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}

// ParsePeriod reads a year, a month, a date or an instant, such as 2015-01 or
// 2015-01-31 09:30, and returns its start and the first time after it.
func ParsePeriod(text string) (start, end Time, ok bool) {
	for _, form := range []struct {
		layout              string
		years, months, days int
	}{
		{"2006", 1, 0, 0}, {"2006-1", 0, 1, 0}, {"2006-1-2", 0, 0, 1},
		{layout: time.RFC3339}, {layout: "2006-01-02T15:04:05"}, {layout: "2006-01-02T15:04"},
	} {
		t, err := time.Parse(form.layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1))
		if err == nil && 1700 <= t.Year() && t.Year() <= 2250 {
			start = TimeOf(t)
			return start, max(TimeOf(t.AddDate(form.years, form.months, form.days)), start+1), true
		}
	}
	return 0, 0, false
}

// UTC returns t as a time.Time.
func (t Time) UTC() time.Time { return time.Unix(0, int64(t)).UTC() }

// Years returns a distance between two times in calendar years.
func (t Time) Years() float64 { return float64(t) / year }

// Midnight returns the start of t's date.
func (t Time) Midnight() Time { return t - (t%Day+Day)%Day }

// Stamp says what a frame's times mean.
type Stamp uint8

// The kinds of stamp.
const (
	Dates     Stamp = iota // local trading dates, stored as midnight UTC
	Instants               // true instants, shown in UTC
	WallClock              // clock readings in an unknown zone, stored as if UTC
)

// Format writes t as a date, in RFC 3339, or in RFC 3339 without a zone.
func (s Stamp) Format(t Time) string {
	switch s {
	case Dates:
		return t.UTC().Format(time.DateOnly)
	case Instants:
		return t.UTC().Format(time.RFC3339Nano)
	default:
		return t.UTC().Format("2006-01-02T15:04:05.999999999")
	}
}
