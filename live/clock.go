package live

import (
	"errors"
	"fmt"
	"os"
	"sort"
	"time"
	_ "time/tzdata" // the close must not depend on what the machine has installed

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

var newYork, _ = time.LoadLocation("America/New_York") // embedded, so always found

// ending returns when the bar stamped t is sure to be over. A file names no
// exchange, so a trading day lasts until the last large one has closed.
func ending(t market.Time, stamp market.Stamp, c market.Calendar) time.Time {
	at := t.UTC()
	switch {
	case c.Intraday() && stamp == market.WallClock:
		return at.Add(c.Interval + 12*time.Hour) // in the westernmost zone
	case c.Intraday():
		return at.Add(c.Interval)
	case c.Interval == week && at.Weekday() != time.Saturday:
		at = at.AddDate(0, 0, int(time.Friday-at.Weekday()))
	case c.Interval >= 4*week && c.Interval <= 31*day:
		at = at.AddDate(0, 1, 1-at.Day()).Add(-day)
	}
	if c.NeverCloses {
		return at.Add(day)
	}
	return time.Date(at.Year(), at.Month(), at.Day(), 16, 0, 0, 0, newYork)
}

// Finished returns the bars of d that were over by now, and by the time that
// their symbol's file was written, with a warning if that leaves any out.
func Finished(d *prepare.Data, now time.Time) (*market.Frame, []string, error) {
	f, ends := d.Frame, finishedEnds(d, now)
	var unfinished []string
	first := len(f.Times)
	for s, symbol := range f.Symbols {
		if cell := f.CellFrom(s, ends[d.Origins[symbol]]); cell < f.Starts[s+1] {
			unfinished, first = append(unfinished, symbol), min(first, int(f.Bars[cell]))
		}
	}
	if unfinished == nil {
		return f, nil, nil
	}
	finished := f.Filter(func(s, cell int) bool { return int(f.Bars[cell]) < ends[d.Origins[f.Symbols[s]]] })
	if len(finished.Times) == 0 {
		return nil, nil, errors.New("none of the bars has finished yet; check their dates and this machine's clock")
	}
	return finished, []string{fmt.Sprintf("The bars of %s from %s on are left out: they had not finished when they were written.", phrase.First(unfinished, named), f.When(first))}, nil
}

// finishedEnds returns, for each of d's origins, how many of d's bars were over when it was written.
func finishedEnds(d *prepare.Data, now time.Time) map[string]int {
	f, calendar := d.Whole, d.Whole.Calendar()
	newest, ends := map[string]int{}, map[string]int{}
	for s, symbol := range f.Symbols {
		newest[d.Origins[symbol]] = max(newest[d.Origins[symbol]], int(f.Bars[f.Starts[s+1]-1]))
	}
	for path, last := range newest {
		written := now
		if info, err := os.Stat(path); err == nil && info.ModTime().Before(now) {
			written = info.ModTime()
		}
		open := sort.Search(len(f.Times), func(bar int) bool { return ending(f.Times[bar], f.Stamp, calendar).After(written) })
		if f.Stamp == market.WallClock { // in an unknown zone, a later bar is better proof than the clock
			open = max(open, last)
		}
		if ends[path] = len(d.Frame.Times); open < len(f.Times) {
			ends[path] = d.BarsBefore(f.Times[open])
		}
	}
	return ends
}

// Age returns the time since the last bar of f ended, and whether the market's
// schedule says that another has ended since.
func Age(f *market.Frame, now time.Time) (age time.Duration, old bool) {
	calendar := f.Calendar()
	return now.Sub(ending(lastTime(f), f.Stamp, calendar)), now.After(due(f, calendar))
}

// due returns when the bar after f's last should end. The market's schedule is
// read from the last few weeks, of which the earliest answer counts, so that a
// past holiday makes nothing late.
func due(f *market.Frame, c market.Calendar) time.Time {
	last := lastTime(f)
	next := last + market.Time(max(c.Interval, week))
	for weeks := range market.Time(4) {
		back := (weeks + 1) * market.Time(week)
		if bar := f.BarFrom(last - back + 1); c.Interval < week && last-back >= f.Times[0] {
			next = min(next, f.Times[bar]+back)
		}
	}
	return ending(max(next, last+market.Time(c.Interval)), f.Stamp, c)
}

// complete returns the time before which the bars of fresh can be traded. The
// newest waits a little for the symbols that had the bar before, since a
// panel's files are not all written at once.
func complete(fresh *market.Frame, c market.Calendar, now time.Time) market.Time {
	newest := len(fresh.Times) - 1
	if now.Before(ending(fresh.Times[newest], fresh.Stamp, c).Add(patience(c))) {
		for s := range fresh.Symbols {
			if int(fresh.Bars[fresh.Starts[s+1]-1]) == newest-1 {
				return fresh.Times[newest]
			}
		}
	}
	return fresh.Times[newest] + 1
}

func patience(c market.Calendar) time.Duration { return min(c.Interval, day) / 4 }
