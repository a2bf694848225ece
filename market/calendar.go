package market

import (
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	year         = 365.25 * float64(Day)
	weekdayYear  = 252
	everydayYear = 365
)

// Calendar is the rhythm of a series of bars.
type Calendar struct {
	Interval    time.Duration // the usual distance between bars
	BarsPerYear float64
	NeverCloses bool // trades round the clock, weekends too, so a bar opens where the last one closed
}

// Calendar returns the calendar of the frame's times.
func (f *Frame) Calendar() Calendar { return CalendarOf(f.Times) }

// CalendarOf infers a calendar from ascending times. A year has 252 trading
// days, or 365 if weekends trade; intraday, each has the usual count of bars.
func CalendarOf(times []Time) Calendar {
	if len(times) < 2 {
		return Calendar{Interval: time.Duration(Day), BarsPerYear: weekdayYear}
	}
	steps := make([]Time, len(times)-1)
	for i := range steps {
		steps[i] = times[i+1] - times[i]
	}
	step := max(lowMedian(steps), 1)
	c := Calendar{Interval: time.Duration(step)}
	if step > 4*Day { // longer than any long weekend
		c.BarsPerYear = periodsPerYear(step)
		return c
	}
	perDay, everyDay := tradingDays(times)
	days := float64(weekdayYear)
	if everyDay {
		days = everydayYear
	}
	if step >= Day-Time(time.Hour) { // a daily stamp moves by an hour with daylight saving
		c.Interval, c.BarsPerYear, c.NeverCloses = time.Duration(Day), days, everyDay
		if step > Day+Time(time.Hour) && len(times) > 10 {
			c.Interval = time.Duration(step)
			c.BarsPerYear = math.Round(year * float64(len(steps)) / float64(times[len(steps)]-times[0]))
		}
		return c
	}
	bars := float64(lowMedian(perDay))
	unbroken := slices.Max(steps) == step && Time(len(steps))*step > Day*2/3 // for files too short to hold a weekend
	if c.NeverCloses = unbroken || everyDay && Time(bars)*step > Day*9/10; c.NeverCloses {
		days, bars = everydayYear, float64(Day)/float64(step)
	}
	c.BarsPerYear = days * bars
	return c
}

// periodsPerYear snaps a long step to weeks, months, quarters and their like.
func periodsPerYear(step Time) float64 {
	measured := year / float64(step)
	for _, usual := range []float64{52, 26, 12, 4, 2, 1} {
		if math.Abs(measured/usual-1) < 0.1 {
			return usual
		}
	}
	return measured
}

// tradingDays returns the count of bars on each whole date that has any, and
// whether weekends trade. Only Saturdays tell: currencies and futures open on
// Sunday evening, and some exchanges work from Sunday to Thursday.
func tradingDays(times []Time) (perDay []int, everyDay bool) {
	saturdayBars := 0
	for i, t := range times {
		if i == 0 || t.Midnight() != times[i-1].Midnight() {
			perDay = append(perDay, 0)
		}
		perDay[len(perDay)-1]++
		if t.UTC().Weekday() == time.Saturday {
			saturdayBars++
		}
	}
	if len(perDay) > 2 {
		perDay = perDay[1 : len(perDay)-1]
	} else {
		perDay = []int{slices.Max(perDay)}
	}
	return perDay, saturdayBars*10 >= len(times)
}

func lowMedian[T Time | int](values []T) T {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)/2]
}

// Intraday reports whether bars are shorter than a day.
func (c Calendar) Intraday() bool { return c.Interval < time.Duration(Day) }

// Years returns the time from one bar to another.
func (f *Frame) Years(c Calendar, from, to int) float64 {
	return c.Years(f.Times[from], f.Times[to], to-from)
}

// Years returns the length of a stretch of bars that runs from one time to
// another: by the calendar from a year up, and by the count of bars below that,
// where weekends would distort it.
func (c Calendar) Years(from, to Time, bars int) float64 {
	if span := (to - from).Years(); span >= 1 {
		return span
	}
	return float64(bars) / c.BarsPerYear
}

// String names the bar size: "daily", "15-minute".
func (c Calendar) String() string {
	names := map[float64]string{52: "weekly", 12: "monthly", 4: "quarterly", 1: "yearly"}
	switch d := c.Interval; {
	case d == time.Duration(Day):
		return "daily"
	case !c.Intraday() && names[c.BarsPerYear] != "":
		return names[c.BarsPerYear]
	case !c.Intraday():
		return fmt.Sprintf("%.0f-day", d.Hours()/24)
	case d == time.Hour:
		return "hourly"
	case d%time.Hour == 0:
		return fmt.Sprintf("%d-hour", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%d-minute", d/time.Minute)
	default:
		return fmt.Sprintf("%g-second", d.Seconds())
	}
}
