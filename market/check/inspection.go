package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/internal/session"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/prepare"
)

// Inspection is how some files were understood, and what is wrong with them.
type Inspection struct {
	Files       []load.Source    `json:"files"`
	Joined      []prepare.Joined `json:"joined"`
	Symbols     []string         `json:"symbols"`
	Bars        int              `json:"bars"` // of all symbols together
	From        string           `json:"from"`
	To          string           `json:"to"`
	Interval    string           `json:"interval"`
	Calendar    string           `json:"calendar"`
	BarsPerYear float64          `json:"bars_per_year"`
	Adjustment  string           `json:"adjustment"`
	Resampled   string           `json:"resampled,omitempty"`
	Columns     []string         `json:"columns"`  // as expressions call them
	Warnings    []string         `json:"warnings"` // what reading dropped, repaired or doubted
	Suspects    []load.Suspect   `json:"suspected_splits"`
	Findings    []Finding        `json:"findings"`
}

// Inspect gives an account of data.
func Inspect(d *prepare.Data) *Inspection {
	f, calendar := d.Frame, d.Frame.Calendar()
	in := &Inspection{
		Files: list(d.Sources), Joined: list(d.Joined), Symbols: f.Symbols, Bars: f.Cells(), From: f.When(0), To: f.When(len(f.Times) - 1),
		Interval: calendar.String(), Calendar: describe(f, calendar), BarsPerYear: calendar.BarsPerYear,
		Adjustment: d.Adjustment(), Resampled: d.Resampled(),
		Warnings: list(d.Warnings), Suspects: list(d.Suspects), Findings: list(Bars(f)),
	}
	for _, c := range f.Columns {
		in.Columns = append(in.Columns, c.Name)
	}
	return in
}

// list copies items so that none are [] in JSON, and not null.
func list[T any](items []T) []T { return append([]T{}, items...) }

// describe says on which days and at which hours the market trades.
func describe(f *market.Frame, calendar market.Calendar) string {
	zone := map[market.Stamp]string{market.Instants: " UTC", market.WallClock: " in no stated zone"}[f.Stamp]
	switch {
	case market.Time(calendar.Interval) > market.Day:
		return calendar.String()
	case !calendar.Intraday():
		return weekdays(f.Times)
	case calendar.NeverCloses:
		return "every day, round the clock"
	}
	s := session.Of(f.Times, calendar.Interval)
	last := len(f.Times) - 1
	open := f.Times[last] - s.Since[last]
	text := fmt.Sprintf("%s, bars from %s to %s%s", weekdays(s.Dates), open.UTC().Format("15:04"),
		(open + s.Length - market.Time(calendar.Interval)).UTC().Format("15:04"), zone)
	if s.Rule != "" {
		text += " lately, moving with daylight saving as in " + s.Rule
	}
	return text
}

// weekdays names the days of the week that usually trade.
func weekdays(dates []market.Time) string {
	if dates[len(dates)-1]-dates[0] < 6*market.Day {
		return "less than a week"
	}
	var counts [7]int
	for _, date := range dates {
		counts[date.UTC().Weekday()]++
	}
	var names []string
	for day, count := range counts {
		if count*4 > slices.Max(counts[:]) {
			names = append(names, time.Weekday(day).String()[:3])
		}
	}
	switch text := strings.Join(names, ", "); {
	case len(names) == len(counts):
		return "every day"
	case text == "Mon, Tue, Wed, Thu, Fri":
		return "weekdays"
	default:
		return text
	}
}
