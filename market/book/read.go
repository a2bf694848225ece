package book

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market/load"
)

// longestPause is the most time between two events of one session.
const longestPause = int64(time.Hour)

// Data is a book, and how its files were understood.
type Data struct {
	*Book
	Files           []string // of snapshots
	Symbol          string   // empty if nothing names it
	Notes, Warnings []string
}

// Read reads the first levels of the book in some files, which follow one
// another in time. Either file of a LOBSTER pair stands for both. fits is
// asked, as soon as the book's size can be judged, whether there is room for it.
func Read(ctx context.Context, s load.Settings, levels int, fits func(events, levels int) error) (*Data, error) {
	if s.From != "" || s.To != "" {
		return nil, setting.Errorf("data.from", "an order book is used whole, so data.from and data.to do not apply; name the files of the days that you want")
	}
	files, err := snapshotFiles(s)
	if err != nil {
		return nil, err
	}
	d, left, events := &Data{}, omissions{}, 0
	sheets := make([]*sheet, len(files))
	for i, f := range files {
		sheets[i], err = readSheet(ctx, f, s, levels, func(rows, levels int) error { return fits(events+rows, levels) })
		if err != nil {
			return nil, table.Advise(err)
		}
		if err := sheets[i].clean(&left); err != nil {
			return nil, fmt.Errorf("%s: %w", f, err)
		}
		events += sheets[i].Len()
		if err := fits(events, len(sheets[i].Bids)); err != nil {
			return nil, err
		}
		d.Files = slices.Compact(append(d.Files, f.path))
		for _, warning := range sheets[i].warnings {
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s: %s.", f.name(), warning))
		}
	}
	if d.Book, err = join(sheets); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(d.Times, func(t int64) bool { return t%day != 0 }) {
		d.Times = nil // dates alone part the days, but can time no delay
	}
	d.Symbol = sheets[0].symbol
	d.describe(sheets[0].depth, left)
	return d, nil
}

var errNoQuotes = errors.New("no row has a bid below an ask, each with a size; is a column empty, or are the sides swapped?")

// omissions counts the rows that no one could have traded on.
type omissions struct{ halted, oneSided, crossed int }

// clean makes a [Book] of the sheet: oldest first, and only rows with a market.
func (s *sheet) clean(left *omissions) error {
	rows := make([]int32, 0, s.Len())
	for row := range s.Len() {
		if s.foreign == nil || !s.foreign[row] {
			rows = append(rows, int32(row))
		}
	}
	if s.Times != nil && s.Times[rows[0]] > s.Times[rows[len(rows)-1]] {
		slices.Reverse(rows)
	}
	kept, broken, before := rows[:0], false, -1
	for _, r := range rows {
		row := int(r)
		if s.Times != nil && before >= 0 {
			if s.Times[row] < s.Times[before] {
				return fmt.Errorf("time runs backwards on %s, from %s to %s; sort the events", s.where(row),
					stamp(s.Times[before], "15:04:05.999999999"), stamp(s.Times[row], "15:04:05.999999999"))
			}
			broken = broken || s.Times[row]-s.Times[before] > longestPause
		}
		before = row
		switch spread := s.Spread(row); {
		case s.halted != nil && s.halted[row]:
			left.halted, broken = left.halted+1, true
		case math.IsNaN(spread):
			left.oneSided++
		case spread <= 0:
			left.crossed++
		default:
			if err := s.checkOrder(row); err != nil {
				return err
			}
			if broken && len(kept) > 0 {
				s.Breaks = append(s.Breaks, len(kept))
			}
			kept, broken = append(kept, r), false
		}
	}
	if len(kept) == 0 {
		return errNoQuotes
	}
	s.keep(kept)
	return nil
}

func (s *sheet) checkOrder(row int) error {
	for level := 1; level < len(s.Bids); level++ {
		if s.Bids[level].Price[row] > s.Bids[level-1].Price[row] || s.Asks[level].Price[row] < s.Asks[level-1].Price[row] {
			return fmt.Errorf("on %s, level %d has a better price than level %d; number the levels from the best outwards", s.where(row), level+1, level)
		}
	}
	return nil
}

func (s *sheet) keep(rows []int32) {
	for _, side := range [][]Level{s.Bids, s.Asks} {
		for i, l := range side {
			side[i] = Level{pick(l.Price, rows), pick(l.Size, rows)}
		}
	}
	if s.Times != nil {
		s.Times = pick(s.Times, rows)
	}
}

// pick keeps some rows of a column, in its own storage. They ascend or descend.
func pick[T any](column []T, rows []int32) []T {
	first, step := int32(0), int32(1)
	if rows[0] > rows[len(rows)-1] {
		slices.Reverse(column)
		first, step = int32(len(column)-1), -1
	}
	for i, row := range rows {
		column[i] = column[first+step*row]
	}
	return column[:len(rows)]
}

// join puts the sheets end to end: by their dates or, without any, as given.
func join(sheets []*sheet) (*Book, error) {
	dated := !slices.ContainsFunc(sheets, func(s *sheet) bool { return s.Times == nil || !isDated(s.Times[0]) })
	if dated {
		slices.SortStableFunc(sheets, func(a, b *sheet) int { return cmp.Compare(a.Times[0], b.Times[0]) })
	}
	b, events := sheets[0].Book, sheets[0].Len()
	for i, s := range sheets[1:] {
		before := sheets[i]
		switch {
		case s.symbol != before.symbol && s.symbol != "" && before.symbol != "":
			return nil, fmt.Errorf("%s is the book of %s, and %s that of %s; train on one symbol at a time", before.name, before.symbol, s.name, s.symbol)
		case len(s.Bids) != len(b.Bids):
			return nil, fmt.Errorf("%s and %s differ in depth; set book.levels = %d", before.name, s.name, min(len(s.Bids), len(b.Bids)))
		case !dated:
			return nil, errors.New("several files need dates to be put in order, in a column of times or in names such as AMZN_2012-06-21_orderbook.csv")
		case s.Times[0] < before.Times[before.Len()-1]:
			return nil, fmt.Errorf("%s begins before %s ends; give each event once", s.name, before.name)
		}
		b.Breaks = append(b.Breaks, events)
		for _, at := range s.Breaks {
			b.Breaks = append(b.Breaks, events+at)
		}
		events += s.Len()
	}
	if events > math.MaxInt32/2 {
		return nil, fmt.Errorf("there are %d events, and the limit is %d; give fewer files", events, math.MaxInt32/2)
	}
	b.Times = gather(sheets, func(s *sheet) *[]int64 { return &s.Times })
	for i := range b.Bids {
		b.Bids[i] = Level{gather(sheets, func(s *sheet) *[]float64 { return &s.Bids[i].Price }), gather(sheets, func(s *sheet) *[]float32 { return &s.Bids[i].Size })}
		b.Asks[i] = Level{gather(sheets, func(s *sheet) *[]float64 { return &s.Asks[i].Price }), gather(sheets, func(s *sheet) *[]float32 { return &s.Asks[i].Size })}
	}
	return &b, nil
}

// gather takes one column out of every sheet, so that the book is never held twice.
func gather[T any](sheets []*sheet, column func(*sheet) *[]T) []T {
	parts := make([][]T, len(sheets))
	for i, s := range sheets {
		parts[i], *column(s) = *column(s), nil
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return slices.Concat(parts...)
}

func (d *Data) describe(depth int, left omissions) {
	if depth > len(d.Bids) {
		d.Notes = append(d.Notes, fmt.Sprintf("The best %d of its %d levels are used (book.levels).", len(d.Bids), depth))
	}
	for _, kind := range []struct {
		rows int
		why  string
	}{{left.halted, "in a halt"}, {left.oneSided, "with an empty side"}, {left.crossed, "with a crossed or locked book"}} {
		text := fmt.Sprintf("Rows left out %s: %s.", kind.why, phrase.Count(kind.rows))
		if kind.rows > d.Len()/20 {
			d.Warnings = append(d.Warnings, text)
		} else if kind.rows > 0 {
			d.Notes = append(d.Notes, text)
		}
	}
	if n := len(d.Breaks); n > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("Halts and closed hours part it into %d stretches; no feature or label spans two.", n+1))
	}
	if d.Times == nil {
		d.Notes = append(d.Notes, "It has no times of day, so a day's rows are taken to be in order, and delays are in events only.")
	}
}
