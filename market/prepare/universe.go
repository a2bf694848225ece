package prepare

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// A spell is the dates on which a symbol is a member, both ends included.
type spell struct{ from, to market.Time }

const (
	always  = market.Time(table.NoTime)
	forever = market.Time(math.MaxInt64)
)

// addUniverse marks the cells that lie in a spell of their symbol's.
func (d *Data) addUniverse(ctx context.Context, source timeline, s Settings) error {
	l, err := readListing(ctx, s.Universe, s.DateOrder)
	if err != nil {
		return err
	}
	f, dates, file := d.Frame, d.knownDates(source), filepath.Base(s.Universe)
	spells, roster, unpriced := make([][]spell, len(f.Symbols)), rosterOf(f.Symbols), map[string]bool{}
	err = l.spells(ctx, func(symbol string, sp spell) {
		if at, found := roster.find(symbol); found {
			spells[at] = append(spells[at], sp)
		} else if sp.from <= dates[len(dates)-1] && sp.to >= dates[0] {
			unpriced[table.Excerpt(symbol)] = true
		}
	})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(spells, func(own []spell) bool { return own != nil }) {
		return l.strangers(f.Symbols)
	}
	members, counts := membership(f, dates, spells)
	if slices.Max(counts) == 0 {
		return fmt.Errorf("%s makes no symbol a member on any bar from %s to %s", l.Name, f.When(0), f.When(len(f.Times)-1))
	}
	d.Frame = f.With(market.Column{Name: market.InUniverse, Values: members})
	d.described = append(d.described, fmt.Sprintf("universe from %s (up to %d members)", file, slices.Max(counts)))
	if len(unpriced) > 0 && len(s.Symbols) == 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s has members without bars: %s. If they are the ones that failed, the result is flattered.",
			file, phrase.Within(slices.Sorted(maps.Keys(unpriced)), 6)))
	}
	if counts[len(counts)-1] == 0 {
		d.Warnings = append(d.Warnings, file+" has no members on the last bar, so nothing is held at the end. Leave a spell's end empty while it lasts.")
	}
	return nil
}

// knownDates returns the latest date whose membership each bar may know. A
// date's can depend on its close, which its intraday bars have not seen.
func (d *Data) knownDates(source timeline) []market.Time {
	dates, intraday := make([]market.Time, len(d.lasts)), d.Frame.Stamp != market.Dates && d.Frame.Calendar().Intraday()
	for bar, last := range d.lasts {
		if dates[bar] = source.date(min(source.BarFrom(last), len(source.Times)-1)); intraday {
			dates[bar] -= market.Day
		}
	}
	return dates
}

// membership returns 1 or 0 for each cell, and the count of members on each bar.
func membership(f *market.Frame, dates []market.Time, spells [][]spell) (members []float64, counts []int) {
	members, counts = make([]float64, f.Cells()), make([]int, len(f.Times))
	for symbol, own := range spells {
		slices.SortFunc(own, func(a, b spell) int { return cmp.Compare(a.from, b.from) })
		until := always
		for cell, end := f.Span(symbol); cell < end; cell++ {
			bar := f.Bars[cell]
			for ; len(own) > 0 && own[0].from <= dates[bar]; own = own[1:] {
				until = max(until, own[0].to)
			}
			if dates[bar] <= until {
				members[cell] = 1
				counts[bar]++
			}
		}
	}
	return members, counts
}

// spells visits those of the table, which holds either spells or snapshots.
func (l *listing) spells(ctx context.Context, visit func(symbol string, sp spell)) error {
	anything := func(*table.Column) bool { return true }
	from, to := l.column(fromWords, anything), l.column(toWords, anything)
	if from == nil && to == nil {
		date := l.column(dateWords, anything)
		if date == nil {
			return fmt.Errorf("%w. An undated list would show today's members to earlier bars; give that as data.symbols", l.lacks("from, to or date"))
		}
		return l.snapshots(date, visit)
	}
	starts, err := l.dates(cmp.Or(from, l.column(dateWords, func(c *table.Column) bool { return c != to })), always)
	if err != nil {
		return err
	}
	if to != nil && to.Kind != table.Empty && (to.AsTime() == nil || to.Unread.Count > 0) {
		if to, err = l.withoutOpenEnds(ctx, to); err != nil {
			return err
		}
	}
	ends, err := l.dates(to, forever)
	if err != nil {
		return err
	}
	for row := range l.Rows {
		if ends[row] < starts[row] {
			return fmt.Errorf("%s: the spell on %s ends before it starts", l.Name, l.Where(row))
		}
		if symbol := textAt(l.symbols, row); symbol != "" {
			visit(symbol, spell{starts[row], ends[row]})
		}
	}
	return nil
}

// openEnd matches the ways to say that a spell has not ended.
var openEnd = regexp.MustCompile(`(?i)^(present|current|now|today|ongoing|active|open)$|[2-9]999`)

// withoutOpenEnds reads a column of end dates again, with those cells left empty.
func (l *listing) withoutOpenEnds(ctx context.Context, ends *table.Column) (*table.Column, error) {
	written, err := readListing(ctx, l.path, l.dateOrder, ends.Name)
	if err != nil {
		return nil, err
	}
	cells := written.Columns[slices.Index(l.Columns, ends)].AsText()
	if cells == nil || written.Rows != l.Rows {
		return ends, nil
	}
	var text bytes.Buffer
	out := table.NewWriter(&text, "row", ends.Name)
	for row := range l.Rows {
		cell := textAt(cells, row)
		if openEnd.MatchString(cell) {
			cell = ""
		}
		out.Number(float64(row)).Text(cell).End()
	}
	if err := out.Flush(); err != nil {
		return nil, err
	}
	tables, err := table.Read(ctx, l.Name, &text, table.Options{DateOrder: l.dateOrder, Known: func(string) bool { return true }})
	if err != nil || tables[0].Rows != l.Rows || len(tables[0].Columns) != 2 {
		return ends, err
	}
	return tables[0].Columns[1], nil
}

// snapshots takes each date's symbols, one a row or a list in a cell, as the members until the next date.
func (l *listing) snapshots(column *table.Column, visit func(symbol string, sp spell)) error {
	dates, err := l.dates(column, always)
	if err != nil {
		return err
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(dates)))
	for row, date := range dates {
		sp := spell{date, forever}
		if at, _ := slices.BinarySearch(distinct, date); at+1 < len(distinct) {
			sp.to = distinct[at+1] - market.Day
		}
		for symbol := range strings.FieldsFuncSeq(textAt(l.symbols, row), func(r rune) bool { return r == ',' || r == ';' }) {
			if date == always {
				return fmt.Errorf("%s: %s has no date; fill it in or remove the row", l.Name, l.Where(row))
			}
			visit(strings.TrimSpace(symbol), sp)
		}
	}
	return nil
}

// dates returns a column's dates, with blank for its empty cells, or for all if there is no column.
func (l *listing) dates(c *table.Column, blank market.Time) ([]market.Time, error) {
	const advice = "write a date such as 2020-01-31, or leave the cell empty where a spell has no start or no end"
	dates := slices.Repeat([]market.Time{blank}, l.Rows)
	if c == nil || c.Kind == table.Empty {
		return dates, nil
	}
	times := c.AsTime()
	switch {
	case c.Doubt != nil:
		return nil, fmt.Errorf("%s: column %s: %w; write dates as 2020-01-31, or set data.date_order", l.Name, c.Name, c.Doubt)
	case times == nil || strings.HasSuffix(times.Form, "YYYY") && c.Kind == table.Number || times.Form == "YYYYMM":
		return nil, fmt.Errorf("%s: column %s does not hold whole dates; %s", l.Name, c.Name, advice)
	case c.Unread.Count > 0:
		return nil, fmt.Errorf("%s: %s has %q in column %s; %s", l.Name, l.Where(c.Unread.Row), c.Unread.Text, c.Name, advice)
	}
	for row, t := range times.Times {
		if t != table.NoTime {
			dates[row] = market.Time(t).Midnight()
		}
	}
	return dates, nil
}
