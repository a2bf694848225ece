package prepare

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// A closing is the time of day at which daily bars close.
type closing struct {
	clock market.Time
	zone  *time.Location // nil if it is on the text's own clock
}

// parseClosing reads "16:00" or "16:00 America/New_York". It returns nil for no text.
func parseClosing(text string) (*closing, error) {
	if text == "" {
		return nil, nil
	}
	clock, zone, zoned := strings.Cut(strings.TrimSpace(text), " ")
	c := &closing{clock: market.Day}
	var err error
	if strings.Count(clock, ":") == 2 { // as TOML writes a time without quotes
		clock = strings.TrimSuffix(clock, ":00")
	}
	if clock != "24:00" {
		var t time.Time
		t, err = time.Parse("15:04", clock)
		c.clock = market.Time(t.Hour()*60+t.Minute()) * market.Time(time.Minute)
	}
	if zone = strings.TrimSpace(zone); err == nil && zoned {
		c.zone, err = time.LoadLocation(zone)
	}
	if err != nil || zone == "Local" {
		return nil, setting.Errorf("data.closes_at", "%q is not a time and a zone; write it like '16:00 America/New_York' or '24:00 UTC'", text)
	}
	return c, nil
}

// reading returns what the zone's clocks showed at an instant.
func (c *closing) reading(instant market.Time) market.Time {
	_, offset := instant.UTC().In(c.zone).Zone()
	return instant + market.Time(offset)*market.Time(time.Second)
}

// instant is the reverse. In the hour that the clocks show twice, it is the later one.
func (c *closing) instant(reading market.Time) market.Time {
	const hour = market.Time(time.Hour)
	t := reading.UTC()
	instant := market.TimeOf(time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), c.zone))
	if c.reading(instant+hour) == reading {
		return instant + hour
	}
	return instant
}

// A textClock says on which bar each row of one file of text is first known.
type textClock struct {
	dates     []market.Time                   // on which each bar's date begins
	deadlines []market.Time                   // the last time that each bar sees
	known     func(load.Dispatch) market.Time // on the clock of the deadlines
	zone      *closing                        // of the exchange, if the rows fix instants and it is known
	rule      string                          // in words
	doubt     string                          // what the user should check, if anything
}

// place returns when a row was known, and the first bar that sees it. Feeds
// write midnight where they know only the date, so that stands for the whole day.
func (c textClock) place(row load.Dispatch) (known market.Time, bar int) {
	if c.zone != nil && hasTime(row) {
		if local := c.zone.reading(row.Clock - row.Offset); local == local.Midnight() { // a date that was converted to UTC
			row.Clock = local
		}
	}
	known, deadlines := row.Clock+market.Day, c.dates
	if hasTime(row) {
		known, deadlines = c.known(row), c.deadlines
	}
	return known, sort.Search(len(deadlines), func(bar int) bool { return deadlines[bar] >= known })
}

func hasTime(row load.Dispatch) bool { return row.Clock != row.Clock.Midnight() }

func (d *Data) clockFor(t *load.Dispatches, source timeline, closesAt string) (c textClock, err error) {
	closes, err := parseClosing(closesAt)
	if err != nil {
		return c, err
	}
	inZone := closes != nil && closes.zone != nil
	c = textClock{dates: source.dateStarts(d.lasts), deadlines: d.lasts, rule: "from the first bar stamped at or after it"}
	c.known = func(row load.Dispatch) market.Time { return row.Clock - row.Offset }
	if inZone && t.Zoned {
		c.zone = closes
	}
	local := func(row load.Dispatch) market.Time { return closes.reading(row.Clock - row.Offset) }
	switch daily := source.sessions == nil; {
	case !slices.ContainsFunc(t.Rows, hasTime):
		c.rule = "from the first bar after its date"
	case daily && closes == nil:
		c.deadlines, c.rule = c.dates, "from the next date's bar"
		c.known = func(row load.Dispatch) market.Time { return max(row.Clock, row.Clock-row.Offset) + 1 }
		c.doubt = "daily bars do not say when they close, so every item waits for the next date's bar; set data.closes_at, such as '16:00 America/New_York', to use earlier ones on their own day"
	case daily && t.Zoned && !inZone:
		return c, setting.Errorf("data.closes_at", "the text's times have a zone, so the close needs one; write it like '%s America/New_York'", closesAt)
	case daily:
		c.deadlines, c.rule = make([]market.Time, len(c.dates)), "from the first close after it"
		for bar, date := range c.dates {
			c.deadlines[bar] = date + closes.clock - 1 // what is stamped with the close came after it
		}
		if t.Zoned {
			c.known = local
		}
	case t.Zoned == (source.Stamp == market.Instants):
	case inZone && t.Zoned:
		c.known = local
	case inZone:
		c.known = func(row load.Dispatch) market.Time { return closes.instant(row.Clock) }
	default:
		c.known, c.rule = func(row load.Dispatch) market.Time { return row.Clock - row.Offset + furthestZone }, "14 hours after its stamp"
		c.doubt = "only one of this file and the bars has a time zone, so each item is held back 14 hours; name the other's in data.closes_at, such as '16:00 America/New_York'"
	}
	return c, nil
}

// onTheSameHour reports whether most of many rows are stamped exactly on one hour or, for summer time, the next.
func onTheSameHour(rows []load.Dispatch) bool {
	const hour, many = market.Time(time.Hour), 50
	var counts [25]int
	for _, row := range rows {
		if since := row.Clock - row.Clock.Midnight(); since > 0 && since%hour == 0 {
			counts[since/hour]++
		}
	}
	most := 0
	for h := range 24 {
		most = max(most, counts[h]+counts[h+1])
	}
	return len(rows) >= many && 2*most > len(rows)
}
