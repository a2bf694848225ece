package trade

import (
	"math"
	"slices"

	"github.com/assay/assay/market"
)

// Account is the whole state of trading, as plain data: one that is stored
// between steps and restored goes on exactly as if it had never been.
type Account struct {
	Settings  Settings
	Equity    float64    // at the last prices; 0 once ruined
	Ruined    bool       // it lost everything, which ended its trading
	Positions []Position // one a symbol
	Bar       int        // the number of the next bar
	Listed    int        // how many positions are listed
	Trades    []Trade    // those that have ended, in that order
	Turnover  float64    // the sum of each fill's value over the equity at the time
	Costs     float64    // the same sum of each fill's fee
	Refused   int        // orders to go short against the settings, or for no finite weight

	Reviewed market.Time // when the listed symbols were last checked for absence
	Accrued  market.Time // the bar up to which interest has been settled
	Memory   Memory

	// This is storage that steps reuse.
	orders  []Order
	members []Quote
}

// Position is an account's dealings in one symbol.
type Position struct {
	Stance, Share float64 // of the last order
	Unsized       float64 // its Share before [Managed] sized it
	Period        int     // of the last scheduled decision that it took part in
	Target        float64 // the weight wanted: Stance times Share, or 0 if that is ruled out
	Pending       bool    // Target has changed or is to be restored, and is traded at the symbol's next bar
	Stopped       bool    // a stop or profit target was hit, and Stance has not left that side since

	Cost   float64 // of trading, as a fraction of the value traded
	Shares float64 // negative when short
	Price  float64 // the last one seen
	Basis  float64 // the average price paid for the shares held, from which stops are measured

	// A symbol is listed from its first score until it leaves the universe or has had no bar for five weeks.
	Listed   bool
	LastBar  int
	LastTime market.Time

	// These are followed only while there are stops.
	Close, TrueRange float64 // of the last bar, and Wilder's average up to it
	Ranges           int     // the bars in that average

	// These describe the trade under way.
	EntryBar   int
	EntryPrice float64
	Proceeds   float64 // of sales, less purchases and fees
	Outlay     float64 // the most that the shares held ever cost
	Best       float64 // its most favourable price, up to the last bar
	EntryRange float64 // TrueRange when it began
}

// value returns what the shares are worth, long or short.
func (p *Position) value() float64 { return math.Abs(p.Shares * p.Price) }

// NewAccount returns a flat account with an equity of 1.
func NewAccount(symbols []string, s Settings) *Account {
	a := &Account{Settings: s, Equity: 1, Positions: make([]Position, 0, len(symbols))}
	a.Add(symbols...)
	return a
}

// Add gives the account a flat position in each of some further symbols.
func (a *Account) Add(symbols ...string) {
	for _, cost := range a.Settings.of(symbols) {
		a.Positions = append(a.Positions, Position{Cost: cost})
	}
}

// Step takes the account through the bar at now: it fills waiting orders,
// checks stops, marks positions, and places the policy's orders for the next
// bar. quotes holds the symbols that have this bar, in ascending order; the
// others keep their shares, prices and waiting orders.
func (a *Account) Step(now market.Time, quotes []Quote, policy Policy) {
	if a.Settings.accrues() {
		a.accrue(now)
	}
	// On most bars nothing trades and no symbol comes or goes; this pass finds out.
	busy, relist := a.Settings.stops(), len(quotes) != a.Listed
	for i := range quotes {
		q := &quotes[i]
		p := &a.Positions[q.Symbol]
		if q.hasOpen() {
			a.mark(p, q.Open)
		}
		p.LastBar, p.LastTime = a.Bar, now
		if p.Pending {
			busy = true
		}
		if !p.Listed || q.Outside {
			relist = true
		}
	}
	switch {
	case !(a.Equity > 0): // ruined at the open, whatever follows
	case busy:
		a.trade(quotes)
	default:
		a.markCloses(quotes)
	}
	if a.Equity > 0 {
		if relist {
			quotes = a.dismiss(quotes)
			a.relist(now, quotes)
		}
		if orders := policy.Decide(a.orders, now, quotes, a); len(orders) > 0 {
			for _, o := range orders {
				a.place(o)
			}
			a.orders = orders[:0]
		}
	} else if !a.Ruined {
		a.liquidate()
	}
	a.Bar++
}

// place sets a symbol's target, as far as the settings and its stops allow.
func (a *Account) place(o Order) {
	p, target := &a.Positions[o.Symbol], o.Stance*o.Share
	if math.IsNaN(target) || math.IsInf(target, 0) {
		a.Refused++
		return
	}
	if target < 0 && !a.Settings.Short {
		a.Refused++
		target = 0
	}
	p.Stopped = p.Stopped && sameSide(o.Stance, p.Stance)
	p.Stance, p.Share = o.Stance, o.Share
	if (target != p.Target || o.Reset && target != 0) && !p.Stopped {
		p.Target, p.Pending = target, true
	}
}

func sameSide(x, y float64) bool { return x > 0 && y > 0 || x < 0 && y < 0 }

// Nothing at the time tells a delisting from a holiday or a halt, so a symbol
// stays listed until it has been away for longer than both of these.
const (
	longestHoliday = 35 * market.Day
	mostBarsMissed = 5
)

// dismiss orders the sale of the symbols outside the universe, whatever the
// policy's schedule, and returns the quotes of the rest.
func (a *Account) dismiss(quotes []Quote) []Quote {
	if !slices.ContainsFunc(quotes, func(q Quote) bool { return q.Outside }) {
		return quotes
	}
	a.members = a.members[:0]
	for _, q := range quotes {
		if !q.Outside {
			a.members = append(a.members, q)
			continue
		}
		p := &a.Positions[q.Symbol]
		if p.Listed {
			a.Listed--
		}
		p.Listed, p.Unsized = false, 0
		a.place(Order{Symbol: q.Symbol})
	}
	return a.members
}

// relist keeps the count of listed symbols, from the bars up to now alone.
func (a *Account) relist(now market.Time, quotes []Quote) {
	present := 0
	for i := range quotes {
		p := &a.Positions[quotes[i].Symbol]
		if !p.Listed && (p.Share != 0 || !math.IsNaN(quotes[i].Score)) {
			p.Listed = true
			a.Listed++
		}
		if p.Listed {
			present++
		}
	}
	if present == a.Listed || now.Midnight() == a.Reviewed {
		return
	}
	a.Reviewed = now.Midnight()
	for i := range a.Positions {
		if p := &a.Positions[i]; p.Listed && now-p.LastTime > longestHoliday && a.Bar-p.LastBar > mostBarsMissed {
			p.Listed = false
			a.Listed--
		}
	}
}
