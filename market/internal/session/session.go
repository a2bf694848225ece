// Package session finds the trading sessions in the times of intraday bars,
// with no list of exchanges: the longest daily break parts one from the next.
package session

import (
	"slices"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/assay/assay/market"
)

const (
	minute = market.Time(time.Minute)
	hour   = market.Time(time.Hour)
	// The hours are read from the first weeks alone, so that later bars move no earlier session.
	firstWeeks = 35 * market.Day
)

// rules has a zone for each way in which the main markets change their clocks.
var rules = []string{
	"America/New_York", "Europe/London", "Australia/Sydney", "Pacific/Auckland",
	"Asia/Jerusalem", "America/Sao_Paulo", "America/Santiago", "America/Mexico_City",
}

// Sessions places each of a list of times.
type Sessions struct {
	Dates []market.Time // the trading date of each time's session
	Since []market.Time // how long after the session's usual open it is; negative before it
	// A session holds the times whose Since is from First up to First plus a day.
	First  market.Time
	Length market.Time // from the usual open to the usual close
	Rule   string      // the zone whose daylight saving moves the hours; empty if they stay put

	usual []market.Time // the values of Since at which most sessions have a bar, ascending
}

// Of finds the sessions of bars that last interval and start at ascending times.
func Of(times []market.Time, interval time.Duration) *Sessions {
	s, step := &Sessions{Length: market.Day}, max(market.Time(interval), minute)
	early, _ := slices.BinarySearch(times, times[0]+firstWeeks)
	everyDay := tradesSaturdays(times[:early])
	steady := slices.Clone(times)
	if !everyDay {
		s.Rule = ruleOf(times, step)
		withoutSaving(steady, s.Rule)
	}
	clocks := usualClocks(steady[:early])
	open, pause := longestPause(clocks, step)
	switch {
	case pause >= 4*hour || pause >= 15*minute && !everyDay:
		s.First, s.Length = -pause/2, market.Day-pause
	case everyDay:
		open = 0
	default: // currencies: each day starts at the hour at which the week did
		open = commonest(resumptions(steady[:early], market.Day))
	}
	// A session takes the date of its middle, so one that opens on Sunday evening is Monday's.
	middle := s.First + market.Day/2
	s.Dates, s.Since = make([]market.Time, len(times)), steady
	for i, t := range steady {
		opened := (t - open - s.First).Midnight() + open
		s.Dates[i], s.Since[i] = (opened + middle).Midnight(), t-opened
	}
	for _, c := range clocks {
		s.usual = append(s.usual, clock(c-open))
	}
	slices.Sort(s.usual)
	return s
}

// Outside reports whether time i is before its session's usual open, or from its usual close on.
func (s *Sessions) Outside(i int) bool { return s.Since[i] < 0 || s.Since[i] >= s.Length }

// Skipped counts the usual bars that lie between times i and j, if they share a session.
func (s *Sessions) Skipped(i, j int) int {
	if s.Dates[i] != s.Dates[j] {
		return 0
	}
	from, _ := slices.BinarySearch(s.usual, s.Since[i]+1)
	to, _ := slices.BinarySearch(s.usual, s.Since[j]-s.Since[j]%minute)
	return max(to-from, 0)
}

func clock(t market.Time) market.Time { return t - t.Midnight() }

// tradesSaturdays tells markets that never close from those that spill into a weekend.
func tradesSaturdays(times []market.Time) bool {
	saturdays := 0
	for _, t := range times {
		if t.UTC().Weekday() == time.Saturday {
			saturdays++
		}
	}
	return saturdays*10 >= len(times)
}

// ruleOf returns the rule under which trading resumes most steadily at the same times of day.
func ruleOf(times []market.Time, step market.Time) (best string) {
	resumed, most := resumptions(times, step+max(step/2, 30*minute)), 0
	for _, rule := range append([]string{""}, rules...) {
		steady, agreement := slices.Clone(resumed), 0
		withoutSaving(steady, rule)
		for _, count := range byMinute(steady) {
			agreement += count * count
		}
		if agreement > most {
			best, most = rule, agreement
		}
	}
	return best
}

// resumptions returns the times that come at least a pause after the one before.
func resumptions(times []market.Time, pause market.Time) (resumed []market.Time) {
	for i := 1; i < len(times); i++ {
		if times[i]-times[i-1] >= pause {
			resumed = append(resumed, times[i])
		}
	}
	return resumed
}

// withoutSaving moves summer times on an hour, to where they would be in winter.
// Clocks change while markets are shut, so one look a day is enough.
func withoutSaving(times []market.Time, rule string) {
	zone, _ := time.LoadLocation(rule) // the zones are embedded, and "" is UTC
	var date market.Time
	summer := false
	for i, t := range times {
		if i == 0 || t.Midnight() != date {
			date = t.Midnight()
			summer = (date + market.Day/2).UTC().In(zone).IsDST()
		}
		if summer {
			times[i] += hour
		}
	}
}

// byMinute counts, for each minute of the day, the days that have a time in it.
func byMinute(times []market.Time) []int {
	counts := make([]int, market.Day/minute)
	for i, t := range times {
		if i == 0 || t/minute != times[i-1]/minute {
			counts[clock(t)/minute]++
		}
	}
	return counts
}

// commonest returns the most frequent time of day, or midnight if there are no times.
func commonest(times []market.Time) market.Time {
	counts := byMinute(times)
	return market.Time(slices.Index(counts, slices.Max(counts))) * minute
}

// usualClocks returns the times of day at which most days have a bar.
func usualClocks(times []market.Time) (clocks []market.Time) {
	counts := byMinute(times)
	enough := max(slices.Max(counts)*3/4, 1)
	for m, count := range counts {
		if count >= enough {
			clocks = append(clocks, market.Time(m)*minute)
		}
	}
	return clocks
}

// longestPause returns the longest stretch of the day that no bar covers, and the time at which it ends.
func longestPause(clocks []market.Time, step market.Time) (end, pause market.Time) {
	previous := clocks[len(clocks)-1] - market.Day
	for _, c := range clocks {
		if c-previous-step > pause {
			end, pause = c, c-previous-step
		}
		previous = c
	}
	return end, pause
}
