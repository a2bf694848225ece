package trade

import (
	"sort"

	"github.com/assay/assay/market"
)

// Stage is a way of trading that takes over at a bar.
type Stage struct {
	From     int
	Policy   Policy
	Settings Settings // with the same costs as every other stage's
}

// Staged returns the policy that hands one account from stage to stage, with its
// positions. Each stage brings its own stops.
func Staged(stages []Stage) Policy { return staged(stages) }

type staged []Stage

func (s staged) Decide(orders []Order, now market.Time, quotes []Quote, a *Account) []Order {
	stage := &s[sort.Search(len(s)-1, func(i int) bool { return s[i+1].From > a.Bar })]
	a.Settings = stage.Settings
	return stage.Policy.Decide(orders, now, quotes, a)
}
