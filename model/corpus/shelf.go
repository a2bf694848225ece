package corpus

import (
	"iter"
	"slices"

	"github.com/assay/assay/market"
)

// A place is where an entry belongs: to all symbols (group 0) or one, from a bar on.
type place struct {
	group int
	bar   int32
}

// A span is a half-open range of entries.
type span struct{ from, to int32 }

// Shelf numbers some entries, group after group and in time order within each. A nil one is empty.
type Shelf struct {
	Bars []int32 // when each entry was first known

	byTime []int32   // the entries, oldest first
	age    []int32   // the place of each among those
	fresh  [][2]span // for each cell, what is new since the one before: about all symbols, and about its own
	first  []int32   // for each cell, its symbol's first
}

// shelve takes entries in time order, and returns their shelf and them in its order.
func shelve[T any](f *market.Frame, places []place, entries []T) (*Shelf, []T) {
	if len(entries) == 0 {
		return nil, nil
	}
	starts := make([]int32, len(f.Symbols)+2)
	for _, p := range places {
		starts[p.group+1]++
	}
	for group := range len(starts) - 1 {
		starts[group+1] += starts[group]
	}
	s := &Shelf{
		byTime: make([]int32, len(entries)), age: make([]int32, len(entries)), Bars: make([]int32, len(entries)),
		fresh: make([][2]span, f.Cells()), first: make([]int32, f.Cells()),
	}
	next, shelved := slices.Clone(starts), make([]T, len(entries))
	for i, p := range places {
		at := next[p.group]
		s.byTime[i], s.age[at] = at, int32(i)
		s.Bars[at], shelved[at], next[p.group] = p.bar, entries[i], at+1
	}
	for symbol := range f.Symbols {
		first, end := f.Span(symbol)
		for k, group := range [...]int{0, symbol + 1} {
			from := func(bar int32) int32 {
				at, _ := slices.BinarySearch(s.Bars[starts[group]:starts[group+1]], bar)
				return starts[group] + int32(at)
			}
			read := from(f.Bars[first]) // what came before a symbol was listed is no news of it
			for cell := first; cell < end; cell++ {
				s.fresh[cell][k], s.first[cell] = span{read, from(f.Bars[cell] + 1)}, int32(first)
				read = s.fresh[cell][k].to
			}
		}
	}
	return s, shelved
}

// Len returns the number of entries.
func (s *Shelf) Len() int {
	if s == nil {
		return 0
	}
	return len(s.Bars)
}

// Page is the entries that one cell reads.
type Page [2]span

// Page returns what became known on a cell's bar and on those of its symbol before it, window in all.
func (s *Shelf) Page(cell int32, window int) Page {
	if s == nil {
		return Page{}
	}
	oldest, newest := s.fresh[max(cell-int32(window)+1, s.first[cell])], s.fresh[cell]
	return Page{{oldest[0].from, newest[0].to}, {oldest[1].from, newest[1].to}}
}

// Len returns the number of entries.
func (p Page) Len() int { return int(p[0].to - p[0].from + p[1].to - p[1].from) }

// Entries yields each of them.
func (p Page) Entries() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, s := range p {
			for entry := s.from; entry < s.to; entry++ {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// Period is all the entries of a stretch of time. Work on a fold keeps to its
// period, and so costs nothing for the rest of a long history.
type Period struct {
	Entries []int32 // oldest first

	age    []int32
	oldest int32
}

// Place returns where one of the period's entries is among them.
func (p Period) Place(entry int32) int { return int(p.age[entry] - p.oldest) }

// PeriodOf returns the shortest period that holds the pages of the cells.
func (s *Shelf) PeriodOf(cells []int32, window int) Period {
	oldest, end := int32(s.Len()), int32(0)
	for _, cell := range cells {
		for _, span := range s.Page(cell, window) {
			if span.from < span.to {
				oldest, end = min(oldest, s.age[span.from]), max(end, s.age[span.to-1]+1)
			}
		}
	}
	if end == 0 {
		return Period{}
	}
	return Period{s.byTime[oldest:end], s.age, oldest}
}

// ReadBy returns the entries on the page of any of the cells, oldest first.
func (s *Shelf) ReadBy(cells []int32, window int) []int32 {
	period := s.PeriodOf(cells, window)
	read, entries := make([]bool, len(period.Entries)), make([]int32, 0, len(period.Entries))
	for _, cell := range cells {
		for entry := range s.Page(cell, window).Entries() {
			read[period.Place(entry)] = true
		}
	}
	for i, entry := range period.Entries {
		if read[i] {
			entries = append(entries, entry)
		}
	}
	return entries
}
