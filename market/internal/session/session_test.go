package session_test

import (
	"testing"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/internal/session"
)

// Each market trades half-hour bars for all of 2024 by its local clock, and is stamped in UTC.
func TestSessionsFollowTheLocalClock(t *testing.T) {
	for name, c := range map[string]struct {
		zone         string
		open, length time.Duration // from the trading date's local midnight
		weekends     bool
		rule         string
	}{
		"New York":   {"America/New_York", 570 * time.Minute, 390 * time.Minute, false, "America/New_York"},
		"Frankfurt":  {"Europe/Berlin", 9 * time.Hour, 510 * time.Minute, false, "Europe/London"},
		"Sydney":     {"Australia/Sydney", 10 * time.Hour, 6 * time.Hour, false, "Australia/Sydney"},
		"Auckland":   {"Pacific/Auckland", 10 * time.Hour, 7 * time.Hour, false, "Pacific/Auckland"},
		"Tokyo":      {"Asia/Tokyo", 9 * time.Hour, 6 * time.Hour, false, ""},
		"futures":    {"America/Chicago", -7 * time.Hour, 23 * time.Hour, false, "America/New_York"},
		"currencies": {"America/New_York", -7 * time.Hour, 24 * time.Hour, false, "America/New_York"},
		"crypto":     {"UTC", 0, 24 * time.Hour, true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			zone, err := time.LoadLocation(c.zone)
			if err != nil {
				t.Fatal(err)
			}
			var times, dates, since []market.Time
			for day := 3; day <= 366; day++ {
				date := market.Date(2024, time.January, day)
				if weekday := date.UTC().Weekday(); !c.weekends && (weekday == time.Saturday || weekday == time.Sunday) {
					continue
				}
				open := time.Date(2024, time.January, day, 0, int(c.open.Minutes()), 0, 0, zone)
				for after := time.Duration(0); after < c.length; after += 30 * time.Minute {
					times, dates, since = append(times, market.TimeOf(open.Add(after))), append(dates, date), append(since, market.Time(after))
				}
			}
			s := session.Of(times[3:], 30*time.Minute) // files start anywhere
			if s.Rule != c.rule || s.Length != market.Time(c.length) {
				t.Errorf("rule %q and length %v, want %q and %v", s.Rule, time.Duration(s.Length), c.rule, c.length)
			}
			for i, at := range times[3:] {
				if s.Dates[i] != dates[3+i] || s.Since[i] != since[3+i] || s.Outside(i) || i > 0 && s.Skipped(i-1, i) > 0 {
					t.Fatalf("%v is %v into %v, want %v into %v", at.UTC(), time.Duration(s.Since[i]), s.Dates[i].UTC(), time.Duration(since[3+i]), dates[3+i].UTC())
				}
			}
		})
	}
}

func TestALunchBreakIsNoGapAndAStrayBarMovesNoOpen(t *testing.T) {
	const hour = market.Time(time.Hour)
	var times []market.Time
	for day := 1; day <= 5; day++ {
		hours := map[int][]market.Time{3: {7, 9, 10, 13, 14}, 5: {9, 14}}[day]
		if hours == nil {
			hours = []market.Time{9, 10, 13, 14}
		}
		for _, h := range hours {
			times = append(times, market.Date(2024, time.January, day)+h*hour)
		}
	}
	s := session.Of(times, time.Hour)
	if lunch, hole := s.Skipped(1, 2), s.Skipped(17, 18); lunch != 0 || hole != 2 {
		t.Errorf("skipped %d at lunch and %d in the hole, want 0 and 2", lunch, hole)
	}
	if !s.Outside(8) || s.Since[8] != -2*hour || s.Since[9] != 0 || s.Dates[8] != s.Dates[9] {
		t.Errorf("the stray bar is at %v and the open at %v", s.Since[8], s.Since[9])
	}
}
