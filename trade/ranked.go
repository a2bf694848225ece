package trade

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/market"
)

// Ranked returns the policy that holds the symbols with the highest scores and,
// if it may go short, sells those with the lowest. Each side gets an equal part
// of the account. A symbol with no score is not held, unless none has one.
func Ranked(s Settings) Policy { return &ranked{s} }

type ranked struct{ Settings }

func (r *ranked) Decide(orders []Order, _ market.Time, quotes []Quote, a *Account) []Order {
	byScore, away := make([]int, 0, len(quotes)), a.held()
	for i := range quotes {
		p := &a.Positions[quotes[i].Symbol]
		if away.count(p, -1); !math.IsNaN(quotes[i].Score) {
			byScore = append(byScore, i)
		}
	}
	if len(byScore) == 0 {
		return orders
	}
	slices.SortFunc(byScore, func(i, j int) int { return cmp.Or(cmp.Compare(quotes[j].Score, quotes[i].Score), i-j) })
	slots, sides := r.slots(len(byScore) + away.all)
	stances := make([]float64, len(quotes))
	long, short := slots-away.long, 0
	if r.Short {
		short = slots - away.short
	}
	r.choose(stances, 1, long, short > 0, byScore, quotes, a)
	slices.Reverse(byScore)
	r.choose(stances, -1, short, long > 0, byScore, quotes, a)
	for i := range quotes {
		p, share := &a.Positions[quotes[i].Symbol], 0.0
		if p.Listed {
			share = 1 / float64(slots*sides)
		}
		orders = p.amend(orders, Order{Symbol: quotes[i].Symbol, Stance: stances[i], Share: share})
	}
	return orders
}

// slots returns how many of n symbols each side holds, and the number of sides.
func (r *ranked) slots(n int) (slots, sides int) {
	slots, sides = r.Top, 1
	if r.Portfolio == Quantile {
		slots = int(math.Round(r.Quantile * float64(n)))
	}
	if r.Short {
		sides = 2
	}
	return max(min(slots, n/sides), 1), sides
}

// choose fills free slots on one side: first with holdings that are still inside
// the buffer, then from the best. A score that equals the worst says nothing
// about its symbol, so it earns a place only if there is room for all and the
// other side has no slot to fill.
func (r *ranked) choose(stances []float64, side float64, free int, contested bool, order []int, quotes []Quote, a *Account) {
	worst, reach := quotes[order[len(order)-1]].Score, int(float64(free)*(1+r.Buffer)+1e-9)
	crowded := contested || len(order) > free
	for _, incumbents := range []bool{true, false} {
		for rank, i := range order {
			score := quotes[i].Score
			if free <= 0 || incumbents && rank >= reach || score == worst && crowded || r.MinScore != nil && side*score < *r.MinScore {
				break
			}
			if stances[i] == 0 && (!incumbents || a.Positions[quotes[i].Symbol].Stance == side) {
				stances[i], free = side, free-1
			}
		}
	}
}

// holdings counts listed symbols.
type holdings struct{ all, long, short int }

// held counts them all. Those that have no bar today cannot be traded, so they keep their slots.
func (a *Account) held() (h holdings) {
	for i := range a.Positions {
		h.count(&a.Positions[i], 1)
	}
	return h
}

func (h *holdings) count(p *Position, by int) {
	if !p.Listed {
		return
	}
	switch h.all += by; {
	case p.Stance > 0:
		h.long += by
	case p.Stance < 0:
		h.short += by
	}
}
