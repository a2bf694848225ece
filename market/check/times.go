package check

import (
	"math"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market"
)

// longestHoliday is as long as exchanges shut for the lunar new year or a golden week.
const longestHoliday = 12 * market.Day

// gaps finds bars that the calendar expects and a symbol lacks.
func (b *bars) gaps() {
	var gaps tally
	missing := 0
	for s := range b.Symbols {
		for cell := b.Starts[s] + 1; cell < b.Starts[s+1]; cell++ {
			if n := b.missingBefore(cell); n > 0 {
				gaps.add(cell, float64(n))
				missing += n
			}
		}
	}
	if gaps.count > 0 {
		long := b.time(gaps.cell)-b.time(gaps.cell-1) > max(30*market.Day, 3*market.Time(b.calendar.Interval))
		b.add(Finding{Kind: "gaps", Count: gaps.count, Minor: b.rare(missing) && !long},
			"The times have %s of about %s in all; the longest runs from %s to %s. The move across a gap counts as one bar's.",
			phrase.Plural(gaps.count, "gap"), phrase.Plural(missing, "bar"), b.When(int(b.Bars[gaps.cell-1])), b.place(gaps.cell))
	}
	// Odd days that are missing pass for holidays, until there are too many.
	years := b.Years(b.calendar, 0, len(b.Times)-1)
	if short := years*b.calendar.BarsPerYear - float64(len(b.Times)+missing); years >= 1 && short > 0.1*years*b.calendar.BarsPerYear {
		b.add(Finding{Kind: "sparse", Count: int(short)}, "There are only %.0f bars a year, where a full calendar has %.0f, so yearly figures are overstated.",
			float64(len(b.Times))/years, b.calendar.BarsPerYear)
	}
}

// missingBefore estimates how many bars are missing between a cell and the one before it.
func (b *bars) missingBefore(cell int) int {
	step, interval := b.time(cell)-b.time(cell-1), market.Time(b.calendar.Interval)
	from, to := int(b.Bars[cell-1]), int(b.Bars[cell])
	switch {
	case step <= interval && to == from+1:
		return 0
	case b.calendar.NeverCloses, interval > market.Day && step > longestHoliday+interval:
		return int(math.Round(float64(step)/float64(interval))) - 1
	case interval <= market.Day && step > longestHoliday:
		return int(float64(step)/float64(market.Day)/365.25*b.calendar.BarsPerYear) - 1
	case b.sessions != nil:
		return b.sessions.Skipped(from, to)
	case to-from > 5: // others traded; fewer days could be its own exchange's holidays
		return to - from - 1
	}
	return 0
}

// strays finds bars outside the hours that most sessions keep.
func (b *bars) strays() {
	if b.sessions == nil {
		return
	}
	t := b.where(0, func(cell int) bool { return b.sessions.Outside(int(b.Bars[cell])) })
	b.add(Finding{Kind: "outside-hours", Count: t.count, Minor: b.rare(t.count)},
		"The usual trading hours leave out %s, the first on %s. Orders fill on them at the usual cost, however thin the trade.",
		phrase.Plural(t.count, "bar"), b.place(t.cell))
}

// survivors finds a panel from which nothing ever leaves. About one listed
// stock in 25 does each year, so 75 years of symbols without a loss are a 5% chance.
func (b *bars) survivors() {
	const fewestSymbols, fewestYears, grace = 10, 75, 30 * market.Day
	last, years := len(b.Times)-1, 0.0
	for s := range b.Symbols {
		first, end := b.Span(s)
		if b.time(end-1) < b.Times[last]-grace {
			return
		}
		years += b.Years(b.calendar, int(b.Bars[first]), last)
	}
	if len(b.Symbols) >= fewestSymbols && years >= fewestYears {
		b.add(Finding{Kind: "survivors", Count: len(b.Symbols)},
			"All %s last to the end, so the panel seems to hold only survivors. "+
				"That flatters every strategy that buys, above all one that buys losers, and no test here can allow for it.", phrase.Plural(len(b.Symbols), "symbol"))
	}
}
