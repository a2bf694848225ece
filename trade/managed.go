package trade

import (
	"cmp"
	"math"

	"github.com/assay/assay/market"
)

// Managed returns a policy that takes p's stances, but only on the settings'
// rebalancing schedule, and sized by their sizing, volatility target and cap on leverage.
// A scheduled decision also trades drifted weights back to their targets.
func Managed(p Policy, s Settings) Policy {
	period, _ := scheduleOf(s.Rebalance) // Validate has checked it
	if period == nil && s.Sizing != InverseVolatility && s.TargetVolatility == 0 && s.MaxLeverage == 0 {
		return p
	}
	return &managed{p, period, s}
}

type managed struct {
	stances Policy
	period  schedule
	Settings
}

// Memory is what a [Managed] policy keeps in its account.
type Memory struct {
	Started bool // it has placed an order
	Risk    Risk
}

func (m *managed) Decide(orders []Order, now market.Time, quotes []Quote, a *Account) []Order {
	if m.TargetVolatility > 0 {
		a.Memory.Risk.observe(now, a.Equity)
	}
	if m.period != nil && !a.due(m.period(a.Bar, now), quotes) {
		return orders
	}
	wanted := m.wanted(now, quotes, a)
	if m.Sizing == InverseVolatility {
		spreadRisk(wanted, quotes, m.Ranks())
	}
	scale := 1.0
	if m.TargetVolatility > 0 {
		scale = a.Memory.Risk.scaleFor(m.TargetVolatility)
	}
	gross := 0.0
	for _, o := range wanted {
		gross += math.Abs(o.Stance * o.Share)
	}
	if room := m.room(a); gross*scale > room {
		scale = room / gross
	}
	if a.Memory.Risk.InForce = scale; gross == 0 {
		a.Memory.Risk.InForce = 0
	}
	for _, o := range wanted {
		o.Share *= scale
		o.Reset = m.period != nil && o.Stance*o.Share != 0
		orders = a.Positions[o.Symbol].amend(orders, o)
	}
	a.Memory.Started = a.Memory.Started || len(orders) > 0
	return orders
}

// wanted returns an order for each quote, before any sizing. Where the inner
// policy is silent, the last order stands.
func (m *managed) wanted(now market.Time, quotes []Quote, a *Account) []Order {
	// The inner policy must see its own last shares, and not their sized forms.
	sized, wanted := make([]float64, len(quotes)), make([]Order, len(quotes))
	for i := range quotes {
		p := &a.Positions[quotes[i].Symbol]
		sized[i], p.Share = p.Share, p.Unsized
	}
	changes := m.stances.Decide(nil, now, quotes, a)
	for i := range quotes {
		p := &a.Positions[quotes[i].Symbol]
		wanted[i] = Order{Symbol: quotes[i].Symbol, Stance: p.Stance, Share: p.Share}
		if len(changes) > 0 && changes[0].Symbol == quotes[i].Symbol {
			wanted[i], changes = changes[0], changes[1:]
		}
		p.Share, p.Unsized = sized[i], wanted[i].Share
	}
	return wanted
}

// room returns the gross weight that the symbols on this bar may have.
func (m *managed) room(a *Account) float64 {
	if m.MaxLeverage == 0 {
		return math.Inf(1)
	}
	room := m.MaxLeverage
	for i := range a.Positions {
		if p := &a.Positions[i]; p.Listed && p.LastBar != a.Bar {
			room -= math.Abs(p.Target)
		}
	}
	return max(room, 0)
}

// spreadRisk makes shares inversely proportional to volatility and keeps their
// sum: that of each side if bySide, or else that of all. A symbol whose
// volatility is unknown keeps its share.
func spreadRisk(orders []Order, quotes []Quote, bySide bool) {
	var shares, weighted [3]float64
	group := func(o Order) int {
		if !bySide {
			return 0
		}
		return cmp.Compare(o.Stance, 0) + 1
	}
	for i, o := range orders {
		if v := quotes[i].Volatility; v > 0 {
			shares[group(o)] += o.Share
			weighted[group(o)] += o.Share / v
		}
	}
	for i, o := range orders {
		if v, g := quotes[i].Volatility, group(o); v > 0 && weighted[g] > 0 {
			orders[i].Share *= shares[g] / weighted[g] / v
		}
	}
}
