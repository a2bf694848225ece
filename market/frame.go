package market

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
)

// The standard columns. Any other is the user's own.
const (
	Open   = "open"
	High   = "high"
	Low    = "low"
	Close  = "close"
	Volume = "volume"
)

// RawClose is the close as it was traded, before any adjustment. A study's bars have
// it beside the close, if their files tell it. Like the user's own columns, it stays real on a surrogate.
const RawClose = "raw_close"

// Standard lists the standard columns in their usual order.
func Standard() []string { return []string{Open, High, Low, Close, Volume} }

// Column is a named value for each cell.
type Column struct {
	Name   string
	Values []float64
}

// Frame is time by symbol: named columns, and which cells exist.
type Frame struct {
	Times   []Time // every time at which some symbol has a cell, ascending
	Stamp   Stamp
	Symbols []string
	Starts  []int   // symbol s owns cells Starts[s] up to Starts[s+1]; never none
	Bars    []int32 // each cell's index into Times, ascending within a symbol
	Columns []Column

	SectorNames map[float64]string // what the codes in the [Sector] column stand for; may be nil
	Text        Text               // what was written about the symbols; may be nil
}

// Cells returns the number of cells.
func (f *Frame) Cells() int { return len(f.Bars) }

// Span returns the half-open range of cells that a symbol owns.
func (f *Frame) Span(symbol int) (first, end int) { return f.Starts[symbol], f.Starts[symbol+1] }

// CellFrom returns the symbol's first cell at or after bar, or the end of its
// span if it has none.
func (f *Frame) CellFrom(symbol, bar int) int {
	first, end := f.Span(symbol)
	at, _ := slices.BinarySearch(f.Bars[first:end], int32(bar))
	return first + at
}

// BarFrom returns the first bar at or after t, or len(f.Times) if there is none.
func (f *Frame) BarFrom(t Time) int {
	bar, _ := slices.BinarySearch(f.Times, t)
	return bar
}

// ByTime yields every symbol and cell in order of time, and of symbol within a time.
func (f *Frame) ByTime() iter.Seq2[int, int] {
	return func(yield func(symbol, cell int) bool) {
		next := make([]int, len(f.Times)+1)
		for _, bar := range f.Bars {
			next[bar+1]++
		}
		for bar := range f.Times {
			next[bar+1] += next[bar]
		}
		order := make([]struct{ symbol, cell int32 }, f.Cells())
		for s := range f.Symbols {
			for c, end := f.Span(s); c < end; c++ {
				at := &order[next[f.Bars[c]]]
				at.symbol, at.cell = int32(s), int32(c)
				next[f.Bars[c]]++
			}
		}
		for _, at := range order {
			if !yield(int(at.symbol), int(at.cell)) {
				return
			}
		}
	}
}

// When returns a bar's time as text.
func (f *Frame) When(bar int) string { return f.Stamp.Format(f.Times[bar]) }

// Column returns the values of the named column, or nil if there is none.
func (f *Frame) Column(name string) []float64 {
	if i := f.columnIndex(name); i >= 0 {
		return f.Columns[i].Values
	}
	return nil
}

func (f *Frame) columnIndex(name string) int {
	return slices.IndexFunc(f.Columns, func(c Column) bool { return c.Name == name })
}

// With returns a frame in which the given columns are added or replaced.
func (f *Frame) With(columns ...Column) *Frame {
	g := *f
	g.Columns = slices.Clone(f.Columns)
	for _, c := range columns {
		if i := g.columnIndex(c.Name); i >= 0 {
			g.Columns[i] = c
		} else {
			g.Columns = append(g.Columns, c)
		}
	}
	return &g
}

// Filter returns a frame of the cells that keep accepts. Symbols and times that
// are left with no cell disappear.
func (f *Frame) Filter(keep func(symbol, cell int) bool) *Frame {
	g := &Frame{Stamp: f.Stamp, Starts: []int{0}, SectorNames: f.SectorNames}
	cells := make([]int32, 0, f.Cells())
	used := make([]bool, len(f.Times))
	for s, name := range f.Symbols {
		for c, end := f.Span(s); c < end; c++ {
			if keep(s, c) {
				cells = append(cells, int32(c))
				used[f.Bars[c]] = true
			}
		}
		if len(cells) > g.Starts[len(g.Symbols)] {
			g.Symbols, g.Starts = append(g.Symbols, name), append(g.Starts, len(cells))
		}
	}
	if len(cells) == f.Cells() {
		return f
	}
	renumbered := make([]int32, len(f.Times))
	for bar, t := range f.Times {
		if used[bar] {
			renumbered[bar] = int32(len(g.Times))
			g.Times = append(g.Times, t)
		}
	}
	g.Bars = pick(renumbered, pick(f.Bars, cells))
	for _, c := range f.Columns {
		g.Columns = append(g.Columns, Column{c.Name, pick(c.Values, cells)})
	}
	g.Text = f.Text.within(g)
	return g
}

func pick[T any](values []T, at []int32) []T {
	out := make([]T, len(at))
	for i, j := range at {
		out[i] = values[j]
	}
	return out
}

// Head returns the frame as it stood after its first n bars.
func (f *Frame) Head(n int) *Frame {
	return f.Filter(func(_, cell int) bool { return int(f.Bars[cell]) < n })
}

// Hash identifies the frame's exact contents.
func (f *Frame) Hash() string {
	h := sha256.New()
	fmt.Fprintf(h, "%d %q %d %d", f.Stamp, f.Symbols, f.Starts, len(f.Times))
	// Writing fixed-size values to a hash cannot fail.
	_ = binary.Write(h, binary.LittleEndian, f.Times)
	_ = binary.Write(h, binary.LittleEndian, f.Bars)
	for _, c := range f.Columns {
		fmt.Fprintf(h, "%q", c.Name)
		_ = binary.Write(h, binary.LittleEndian, c.Values)
	}
	f.Text.hash(h)
	return hex.EncodeToString(h.Sum(nil))
}
