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

// Ladder is a book whose deeper levels have been turned into their features.
// Those are packed, so that the matrix is never held beside the whole book.
type Ladder struct {
	Touch  *book.Book // the best level
	Levels int
	deep   []int16 // a row for each event, in steps of 1/deepScale
}

const deepScale = 1 << 10

// New makes the features of b's deeper levels, and keeps only its best.
func New(b *book.Book) Ladder {
	l := Ladder{Touch: b.Touch(), Levels: len(b.Bids)}
	if l.Levels == 1 {
		return l
	}
	var row []float32
	l.deep = make([]int16, 0, b.Len()*(len(Names(l.Levels, false))-len(Names(1, false))))
	walk(b, func(s *state, before, now int) {
		row = s.deeper(row[:0], before, now)
		for _, x := range row {
			l.deep = append(l.deep, int16(math.Round(float64(min(max(x*deepScale, math.MinInt16), math.MaxInt16)))))
		}
	})
	return l
}

// Names lists the features of so many levels, with or without times, in the order of the matrix's columns.
func Names(levels int, timed bool) []string {
	names := []string{"spread_bps", "spread", "microprice", "bid_move", "ask_move", "trend_10", "trend_50", "flow", "flow_10", "flow_50"}
	for level := 1; level <= levels; level++ {
		kinds := []string{"imbalance", "bid_size", "ask_size", "bid_gap", "ask_gap"}
		if level == 1 {
			kinds = kinds[:3]
		}
		for _, kind := range kinds {
			names = append(names, fmt.Sprintf("%s_%d", kind, level))
		}
	}
	if levels > 1 {
		names = append(names, "deep_flow_10")
	}
	if timed {
		names = append(names, "pause")
	}
	return names
}

// Matrix returns the features' names, and a row of finite values for each event.
func (l Ladder) Matrix() (names []string, matrix []float32) {
	b := l.Touch
	names, width := Names(l.Levels, b.Times != nil), len(l.deep)/b.Len()
	matrix = make([]float32, 0, b.Len()*len(names))
	walk(b, func(s *state, before, now int) {
		matrix = s.best(matrix, before, now)
		for _, x := range l.deep[now*width:][:width] {
			matrix = append(matrix, float32(x)/deepScale)
		}
		if b.Times != nil {
			matrix = append(matrix, squash(float64(b.Times[now]-b.Times[before])/float64(time.Microsecond)))
		}
	})
	return names, matrix
}

// walk visits each event, with the usual spread and depth up to it. The first of a stretch is its own predecessor.
func walk(b *book.Book, visit func(s *state, before, now int)) {
	for from, to := range b.Stretches {
		s := state{Book: b}
		for now := from; now < to; now++ {
			weight := 1 / float64(min(now-from+1, usualSpan)) // a plain mean until the span is full
			s.spread += weight * (b.Spread(now) - s.spread)
			s.depth += weight * ((float64(b.Bids[0].Size[now])+float64(b.Asks[0].Size[now]))/2 - s.depth)
			visit(&s, max(now-1, from), now)
		}
	}
}

// state is what a stretch remembers.
type state struct {
	*book.Book
	spread, depth float64 // the usual ones
	trend, flow   sums
}

// sums are totals in which each value fades by one part in the span at every event.
type sums struct{ short, long float64 }

func (s *sums) add(x float64) {
	s.short, s.long = s.short*(1-1.0/shortSpan)+x, s.long*(1-1.0/longSpan)+x
}

// best appends the features of an event's best level.
func (s *state) best(row []float32, before, now int) []float32 {
	bid, ask, spread, flow := s.Bids[0], s.Asks[0], s.Spread(now), s.flowAt(0, before, now)
	s.trend.add(s.Mid(now) - s.Mid(before))
	s.flow.add(flow)

	// The microprice, which weighs each price by the other side's size, lies this far above the mid.
	lean := spread / 2 * imbalance(float64(bid.Size[now]), float64(ask.Size[now]))
	row = append(row,
		squash(1e4*spread/s.Mid(now)), float32(spread/s.spread), squash(lean/s.spread),
		move((bid.Price[now]-bid.Price[before])/s.spread), move((ask.Price[now]-ask.Price[before])/s.spread),
		squash(s.trend.short/s.spread), squash(s.trend.long/s.spread),
		squash(flow/s.depth), squash(s.flow.short/s.depth), squash(s.flow.long/s.depth))
	return s.sizes(row, 0, now)
}

// deeper appends the features of an event's other levels.
func (s *state) deeper(row []float32, before, now int) []float32 {
	flow := 0.0
	for level := 1; level < len(s.Bids); level++ {
		flow += s.flowAt(level, before, now) / float64(len(s.Bids)-1)
		row = append(s.sizes(row, level, now),
			s.gap(s.Bids[level-1].Price[now]-s.Bids[level].Price[now]), s.gap(s.Asks[level].Price[now]-s.Asks[level-1].Price[now]))
	}
	s.flow.add(flow)
	return append(row, squash(s.flow.short/s.depth))
}

func (s *state) sizes(row []float32, level, now int) []float32 {
	bid, ask := float64(s.Bids[level].Size[now]), float64(s.Asks[level].Size[now])
	return append(row, float32(imbalance(bid, ask)), squash(bid/s.depth), squash(ask/s.depth))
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
