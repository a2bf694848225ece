package trade

import (
	"math"
	"slices"
	"sort"

	"github.com/assay/assay/market"
)

// tape reads a frame, which is ordered by symbol, in order of time. Its work
// grows with the cells, however little the symbols' calendars overlap.
type tape struct {
	frame                  *market.Frame
	open, high, low, close []float64
	signals                Signals
	universe               market.Universe

	present []stretch         // of the symbols that have the current bar, ascending
	quotes  []Quote           // one for each that is present
	waiting map[int][]stretch // the next stretch of each other symbol, by its first bar
}

// stretch is a symbol's cells on consecutive bars.
type stretch struct {
	symbol int
	offset int // a bar's cell is the bar plus this
	end    int // the first bar after it
}

func newTape(f *market.Frame, signals Signals, from int) *tape {
	t := &tape{
		frame: f, signals: signals, universe: f.Universe(), waiting: map[int][]stretch{}, quotes: make([]Quote, len(f.Symbols)),
		open: f.Column(market.Open), high: f.Column(market.High), low: f.Column(market.Low), close: f.Column(market.Close),
	}
	for symbol := range f.Symbols {
		t.await(symbol, f.CellFrom(symbol, from))
	}
	return t
}

// await queues the stretch that starts at cell, unless the symbol's cells have run out.
func (t *tape) await(symbol, cell int) {
	bars := t.frame.Bars[cell:t.frame.Starts[symbol+1]]
	if len(bars) == 0 {
		return
	}
	first := int(bars[0])
	length := sort.Search(len(bars), func(i int) bool { return int(bars[i]) > first+i })
	t.waiting[first] = append(t.waiting[first], stretch{symbol, cell - first, first + length})
}

// advance finds the symbols present at bar, and returns the bar at which it must next be called.
func (t *tape) advance(bar int) (next int) {
	t.present = slices.DeleteFunc(t.present, func(s stretch) bool {
		if s.end == bar {
			t.await(s.symbol, s.offset+bar)
		}
		return s.end == bar
	})
	if arriving, ok := t.waiting[bar]; ok {
		delete(t.waiting, bar)
		t.present = append(t.present, arriving...)
		slices.SortFunc(t.present, func(a, b stretch) int { return a.symbol - b.symbol })
	}
	t.quotes = t.quotes[:len(t.present)]
	next = len(t.frame.Times)
	if len(t.waiting) > 0 {
		next = bar + 1
	}
	for i, s := range t.present {
		t.quotes[i].Symbol, next = s.symbol, min(next, s.end)
	}
	return next
}

// at returns a cell of a column that may be absent.
func at(column []float64, cell int) float64 {
	if uint(cell) < uint(len(column)) {
		return column[cell]
	}
	return math.NaN()
}
