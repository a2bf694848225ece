// Package check finds what is wrong with bars that could be read: gaps, stale
// prices, spikes, suspect columns, and panels that hold only survivors.
//
// It changes nothing, takes time in proportion to the bars, and would rather
// miss a small fault than doubt a real move.
package check

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/internal/session"
)

// Finding is one kind of fault, however often it occurs.
type Finding struct {
	Kind    string   `json:"kind"`
	Text    string   `json:"text"`
	Count   int      `json:"count"`             // of the bars, places, columns or symbols that the text speaks of
	Columns []string `json:"columns,omitempty"` // if it matters only to a study that reads one of them
	Minor   bool     `json:"minor,omitempty"`   // too small to change a result
}

// Bars returns all that is wrong with f.
func Bars(f *market.Frame) []Finding {
	b := &bars{Frame: f, calendar: f.Calendar(), closes: f.Column(market.Close)}
	if f.Stamp != market.Dates && b.calendar.Intraday() && !b.calendar.NeverCloses {
		b.sessions = session.Of(f.Times, b.calendar.Interval)
	}
	checks := []func(*bars){
		(*bars).survivors, (*bars).gaps, (*bars).strays, (*bars).stale, (*bars).repeated, (*bars).copiedOpens,
		(*bars).flat, (*bars).spikes, (*bars).idle, (*bars).volumeShifts, (*bars).columns,
	}
	found := make([][]Finding, len(checks))
	parallel.Each(len(checks), func(i int) {
		own := *b
		checks[i](&own)
		found[i] = own.found
	})
	return slices.Concat(found...)
}

// Warnings returns, as sentences, the findings that bear on trading f by the given columns.
func Warnings(f *market.Frame, used []string) (warnings []string) {
	read := *f // the other own columns need not be looked at
	read.Columns = slices.DeleteFunc(slices.Clone(f.Columns), func(c market.Column) bool {
		return isOwn(c.Name) && !slices.Contains(used, c.Name)
	})
	for _, found := range Bars(&read) {
		bears := found.Columns == nil || slices.ContainsFunc(found.Columns, func(name string) bool { return slices.Contains(used, name) })
		if bears && !found.Minor {
			warnings = append(warnings, found.Text)
		}
	}
	return warnings
}

func isOwn(column string) bool { return !slices.Contains(market.Standard(), column) }

// bars is a frame being checked.
type bars struct {
	*market.Frame
	calendar market.Calendar
	sessions *session.Sessions // nil unless the bars are intraday and the market closes
	closes   []float64
	found    []Finding
}

// add keeps a finding, if it counts anything.
func (b *bars) add(found Finding, format string, args ...any) {
	if found.Count > 0 {
		found.Text = fmt.Sprintf(format, args...)
		b.found = append(b.found, found)
	}
}

// rare reports whether so many cells are under one in a hundred.
func (b *bars) rare(cells int) bool { return cells*100 < b.Cells() }

func (b *bars) time(cell int) market.Time { return b.Times[b.Bars[cell]] }

// place names a cell.
func (b *bars) place(cell int) string {
	when := b.When(int(b.Bars[cell]))
	if len(b.Symbols) == 1 {
		return when
	}
	next, _ := slices.BinarySearch(b.Starts, cell+1)
	return when + " in " + b.Symbols[next-1]
}

// A tally counts faults and remembers the worst, or else the first.
type tally struct {
	count, cell int
	size        float64
}

func (t *tally) add(cell int, size float64) {
	if t.count++; t.count == 1 || size > t.size {
		t.cell, t.size = cell, size
	}
}

// where counts the cells for which a test holds, less the first skip of each symbol.
func (b *bars) where(skip int, test func(cell int) bool) (t tally) {
	for s := range b.Symbols {
		for cell := b.Starts[s] + skip; cell < b.Starts[s+1]; cell++ {
			if test(cell) {
				t.add(cell, 0)
			}
		}
	}
	return t
}
