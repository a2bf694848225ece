// Package cross prices signals on an order book by crossing the spread.
//
// A trade is one share at the best price, bought at the ask and sold at the bid
// or the reverse. It is held for the horizon, and only one is open at a time.
package cross

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/assay/assay/market/book"
)

// Rule says how signals are filled.
type Rule struct {
	Book    *book.Book
	Horizon int           // events from the entry to the exit
	Events  int           // that pass between a signal and its fill
	Wait    time.Duration // the same as a time, on a book that has times
	FeeBPS  float64       // on each fill
}

// Signals are forecasts of the mid-price's move, in basis points, at some events in order.
type Signals struct {
	Events []int32
	Moves  []float32
}

// Trades holds what each trade made, in basis points of the mid-price at its entry.
type Trades struct {
	Gross []float64 // from mid to mid
	Net   []float64 // from quote to quote, less fees
}

// strength is a forecast's size in spreads, which is what a round trip costs.
func (r Rule) strength(s Signals, i int) float64 {
	event := int(s.Events[i])
	return math.Abs(float64(s.Moves[i])) / (1e4 * r.Book.Spread(event) / r.Book.Mid(event))
}

// fill returns the event whose quotes an order meets.
func (r Rule) fill(signal int) int {
	if r.Wait == 0 {
		return signal + r.Events
	}
	later := r.Book.Times[signal:]
	return signal - 1 + sort.Search(len(later), func(i int) bool { return later[i] > later[0]+int64(r.Wait) })
}

// Trade acts on each signal of at least that strength that comes while it is
// flat. It reads no event from end on or past the signal's stretch, and starts
// no trade that would.
func (r Rule) Trade(s Signals, threshold float64, end int) (t Trades) {
	b, free := r.Book, 0
	for i, event := range s.Events {
		if int(event) < free || s.Moves[i] == 0 || r.strength(s, i) < threshold {
			continue
		}
		entry := r.fill(int(event))
		if entry+r.Horizon >= min(end, b.StretchEnd(int(event))) {
			continue
		}
		free = entry + r.Horizon
		gross := math.Copysign(1, float64(s.Moves[i])) * (b.Mid(free) - b.Mid(entry))
		net, bps := gross-(b.Spread(entry)+b.Spread(free))/2, 1e4/b.Mid(entry)
		t.Gross, t.Net = append(t.Gross, gross*bps), append(t.Net, net*bps-2*r.FeeBPS)
	}
	return t
}

// Threshold returns the strength that nets the most in all on these signals, of
// a few that trade often enough to be judged.
func (r Rule) Threshold(s Signals, end int) (threshold float64) {
	const fewestTrades = 30
	strengths := make([]float64, len(s.Events))
	for i := range strengths {
		strengths[i] = r.strength(s, i)
	}
	slices.Sort(strengths)
	most := math.Inf(-1)
	for _, skipped := range []float64{0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99} {
		candidate := 0.0
		if n := int(skipped * float64(len(strengths))); n > 0 {
			candidate = strengths[n]
		}
		nets, total := r.Trade(s, candidate, end).Net, 0.0
		for _, net := range nets {
			total += net
		}
		if len(nets) >= fewestTrades && total > most {
			threshold, most = candidate, total
		}
	}
	return threshold
}
