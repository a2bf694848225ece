package trade

import (
	"math"
	"slices"

	"github.com/assay/assay/market"
)

// tape reads a frame, which is ordered by symbol, in order of time. Its work
// grows with the cells, however little the symbols' calendars overlap.
type tape struct {
	frame                  *market.Frame
	open, high, low, close []float64
	signals                Signals

	cells   []int           // each symbol's cell on this bar, or its next
	present []int           // the symbols that have this bar
	waiting map[int32][]int // the others, by their next bar
	quotes  []Quote
}

func newTape(f *market.Frame, signals Signals, from int) *tape {
	t := &tape{
		frame: f, signals: signals,
		open: f.Column(market.Open), high: f.Column(market.High), low: f.Column(market.Low), close: f.Column(market.Close),
		cells: make([]int, len(f.Symbols)), waiting: map[int32][]int{}, quotes: make([]Quote, len(f.Symbols)),
	}
	for symbol := range f.Symbols {
		t.cells[symbol] = f.CellFrom(symbol, from)
		t.wait(symbol)
	}
	return t
}

func (t *tape) wait(symbol int) {
	if cell := t.cells[symbol]; cell < t.frame.Starts[symbol+1] {
		t.waiting[t.frame.Bars[cell]] = append(t.waiting[t.frame.Bars[cell]], symbol)
	}
}

// read returns the quotes of a bar, valid until the next call. Bars are read in order, none skipped.
func (t *tape) read(bar int) []Quote {
	staying := t.present[:0]
	for _, symbol := range t.present {
		t.cells[symbol]++
		if cell := t.cells[symbol]; cell < t.frame.Starts[symbol+1] && int(t.frame.Bars[cell]) == bar {
			staying = append(staying, symbol)
		} else {
			t.wait(symbol)
		}
	}
	t.present = staying
	if len(t.waiting) > 0 {
		t.admit(int32(bar))
	}
	quotes := t.quotes[:len(t.present)]
	for i, symbol := range t.present {
		q, cell := &quotes[i], t.cells[symbol]
		q.Symbol, q.Close, q.Score = symbol, t.close[cell], at(t.signals.Score, cell)
		q.Open, q.High, q.Low, q.Volatility = at(t.open, cell), at(t.high, cell), at(t.low, cell), at(t.signals.Volatility, cell)
	}
	return quotes
}

func (t *tape) admit(bar int32) {
	if arriving, ok := t.waiting[bar]; ok {
		delete(t.waiting, bar)
		t.present = append(t.present, arriving...)
		slices.Sort(t.present)
	}
}

// at returns a cell of a column that may be absent.
func at(column []float64, cell int) float64 {
	if uint(cell) < uint(len(column)) {
		return column[cell]
	}
	return math.NaN()
}
