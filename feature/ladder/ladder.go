// Package ladder makes the features of an order book. A row uses only its own
// event and earlier ones of the same stretch.
//
// Distances are measured in usual spreads and sizes in usual depths: running
// averages of the spread and of the size at the best prices. So a model meets
// the same numbers whatever the instrument's price or the time of day.
package ladder

import (
	"fmt"
	"math"
	"time"

	"github.com/assay/assay/market/book"
)

// The spans of the running averages, in events.
const usualSpan, shortSpan, longSpan = 500, 10, 50

// Names lists the features of a book, in the order of the matrix's columns.
func Names(b *book.Book) []string {
	names := []string{"spread_bps", "spread", "microprice", "bid_move", "ask_move", "trend_10", "trend_50", "flow", "flow_10", "flow_50"}
	for level := 1; level <= len(b.Bids); level++ {
		kinds := []string{"imbalance", "bid_size", "ask_size", "bid_gap", "ask_gap"}
		if level == 1 {
			kinds = kinds[:3]
		}
		for _, kind := range kinds {
			names = append(names, fmt.Sprintf("%s_%d", kind, level))
		}
	}
	if len(b.Bids) > 1 {
		names = append(names, "deep_flow_10")
	}
	if b.Times != nil {
		names = append(names, "pause")
	}
	return names
}

// Matrix returns a row of finite features for each event.
func Matrix(b *book.Book) []float32 {
	matrix := make([]float32, 0, b.Len()*len(Names(b)))
	for from, to := range b.Stretches {
		s := state{Book: b}
		for event := from; event < to; event++ {
			matrix = s.step(matrix, max(event-1, from), event)
		}
	}
	return matrix
}

// state is what a stretch remembers.
type state struct {
	*book.Book
	events        int
	spread, depth float64 // the usual ones
	trend, flow   sums
	deepFlow      sums
}

// sums are totals in which each value fades by one part in the span at every event.
type sums struct{ short, long float64 }

func (s *sums) add(x float64) {
	s.short, s.long = s.short*(1-1.0/shortSpan)+x, s.long*(1-1.0/longSpan)+x
}

// step appends the features of an event. The first of a stretch is its own predecessor.
func (s *state) step(row []float32, before, now int) []float32 {
	bid, ask, spread := s.Bids[0], s.Asks[0], s.Spread(now)
	bidSize, askSize := float64(bid.Size[now]), float64(ask.Size[now])

	s.events++
	weight := 1 / float64(min(s.events, usualSpan)) // a plain mean until the span is full
	s.spread += weight * (spread - s.spread)
	s.depth += weight * ((bidSize+askSize)/2 - s.depth)

	flow, deepFlow := s.flowAt(0, before, now), 0.0
	for level := 1; level < len(s.Bids); level++ {
		deepFlow += s.flowAt(level, before, now) / float64(len(s.Bids)-1)
	}
	s.trend.add(s.Mid(now) - s.Mid(before))
	s.flow.add(flow)
	s.deepFlow.add(deepFlow)

	// The microprice, which weighs each price by the other side's size, lies this far above the mid.
	lean := spread / 2 * imbalance(bidSize, askSize)
	row = append(row,
		squash(1e4*spread/s.Mid(now)), float32(spread/s.spread), squash(lean/s.spread),
		move((bid.Price[now]-bid.Price[before])/s.spread), move((ask.Price[now]-ask.Price[before])/s.spread),
		squash(s.trend.short/s.spread), squash(s.trend.long/s.spread),
		squash(flow/s.depth), squash(s.flow.short/s.depth), squash(s.flow.long/s.depth))
	for level, bid := range s.Bids {
		ask := s.Asks[level]
		bidSize, askSize := float64(bid.Size[now]), float64(ask.Size[now])
		row = append(row, float32(imbalance(bidSize, askSize)), squash(bidSize/s.depth), squash(askSize/s.depth))
		if level > 0 {
			row = append(row, s.gap(s.Bids[level-1].Price[now]-bid.Price[now]), s.gap(ask.Price[now]-s.Asks[level-1].Price[now]))
		}
	}
	if len(s.Bids) > 1 {
		row = append(row, squash(s.deepFlow.short/s.depth))
	}
	if s.Times != nil {
		row = append(row, squash(float64(s.Times[now]-s.Times[before])/float64(time.Microsecond)))
	}
	return row
}

// flowAt is the order-flow imbalance of Cont, Kukanov and Stoikov (2014) at one
// level: what buyers added and sellers withdrew, less the reverse.
func (s *state) flowAt(level, before, now int) float64 {
	return arrived(s.Bids[level], 1, before, now) - arrived(s.Asks[level], -1, before, now)
}

// arrived returns the size that came to a level. better is the sign of an improvement in its price.
func arrived(l book.Level, better float64, before, now int) float64 {
	switch change := better * (l.Price[now] - l.Price[before]); {
	case change > 0:
		return float64(l.Size[now])
	case change < 0:
		return -float64(l.Size[before])
	default: // the same price, or none
		return float64(l.Size[now]) - float64(l.Size[before])
	}
}

// gap is 0 for an empty level.
func (s *state) gap(distance float64) float32 {
	if math.IsNaN(distance) {
		return 0
	}
	return squash(distance / s.spread)
}

func imbalance(bid, ask float64) float64 {
	if bid+ask == 0 {
		return 0
	}
	return (bid - ask) / (bid + ask)
}

// squash is sign(x)·ln(1+|x|), which keeps a rare huge order from dwarfing all others.
func squash(x float64) float32 { return float32(math.Copysign(math.Log(1+math.Abs(x)), x)) }

// move is sign(x)·√|x|, which sets the smallest move well apart from none.
func move(x float64) float32 { return float32(math.Copysign(math.Sqrt(math.Abs(x)), x)) }
