package trade

import (
	"cmp"
	"strconv"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// A schedule numbers the period that a bar lies in. Decisions are made on a
// period's first bar, since nobody can tell its last one at the time.
type schedule func(bar int, now market.Time) int

// scheduleOf returns the named schedule, or nil for every bar.
func scheduleOf(name string) (schedule, error) {
	const sundayOffset = 4 + 7*100_000 // weeks start on Sunday, when some markets do
	days := func(n int) schedule {
		return func(_ int, now market.Time) int { return (int(now.Midnight()/market.Day) + sundayOffset) / n }
	}
	months := func(n int) schedule {
		return func(_ int, now market.Time) int { return (now.UTC().Year()*12 + int(now.UTC().Month()) - 1) / n }
	}
	named := map[string]schedule{"daily": days(1), "weekly": days(7), "monthly": months(1), "quarterly": months(3), "yearly": months(12)}
	switch n, _ := strconv.Atoi(cmp.Or(name, "1")); {
	case n == 1 || named[name] != nil:
		return named[name], nil
	case n > 1:
		return func(bar int, _ market.Time) int { return bar / n }, nil
	}
	return nil, setting.Errorf("trade.rebalance", "%q is not known; give a number of bars, or daily, weekly, monthly, quarterly or yearly", name)
}

// due reports whether to decide on this bar, and if so notes who takes part.
// That is on a period's first bar, and again when a tenth of a bar's symbols have
// missed the decision: else stocks beside a coin that trades on Sundays would
// miss every week's. A few that are back from a halt wait for the next period.
func (a *Account) due(period int, quotes []Quote) bool {
	late := 0
	for i := range quotes {
		if a.Positions[quotes[i].Symbol].Period != period {
			late++
		}
	}
	if a.Memory.Started && 10*late < len(quotes) {
		return false
	}
	for i := range quotes {
		a.Positions[quotes[i].Symbol].Period = period
	}
	return true
}
