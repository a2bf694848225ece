package live

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

const (
	overlap   = 5    // the stored bars of a symbol that are compared with its new ones
	unmoved   = 1e-9 // a ratio this near the last scale was not adjusted
	revision  = 1e-3 // prices that differ by less were only rounded differently
	rhythmAge = 20   // the bars from which a file's bar size can be told
)

// A scale turns a symbol's values, as its source now gives them, into the account's.
type scale struct{ Price, Volume float64 }

func (b *book) scaleOf(symbol string) scale {
	if s, ok := b.Scales[symbol]; ok {
		return s
	}
	return scale{1, 1}
}

// accept refuses bars that cannot follow the account's.
func (b *book) accept(fresh *market.Frame) error {
	h := b.history
	if size := fresh.Calendar().String(); fresh.Stamp != h.Stamp || len(fresh.Times) >= rhythmAge && size != b.Terms.Calendar.String() {
		return fmt.Errorf("the account trades %s bars stamped like %s, and these are %s bars stamped like %s", b.Terms.Calendar, b.when(), size, fresh.When(0))
	}
	if missing := slices.DeleteFunc(slices.Clone(b.Terms.Columns), func(name string) bool { return fresh.Column(name) != nil }); len(missing) > 0 {
		return fmt.Errorf("the new bars lack columns that the account uses: %s", strings.Join(missing, ", "))
	}
	if !slices.ContainsFunc(fresh.Symbols, func(symbol string) bool { _, known := slices.BinarySearch(h.Symbols, symbol); return known }) {
		return fmt.Errorf("the account trades %s, and the new bars are of %s; a file with no symbol column must keep its name", phrase.First(h.Symbols, named), phrase.First(fresh.Symbols, named))
	}
	if fresh.Times[0] > lastTime(h) {
		return fmt.Errorf("the new bars start on %s, after the account's last, %s, so a gap or a split between them would go unseen; give bars that overlap", fresh.When(0), b.when())
	}
	return nil
}

// refuseSplits stops at a new gap that looks like a split, even in adjusted
// prices: sources adjust late, and what has been traded cannot be undone.
func (b *book) refuseSplits(d delivery) error {
	if d.replayed {
		return nil
	}
	var gaps []string
	for _, s := range load.SuspectsAfter(cmp.Or(d.whole, d.bars), b.Study.Data.Settings, lastTime(b.history)) {
		gaps = append(gaps, fmt.Sprintf("%s on %s (%s)", s.Symbol, s.Date, s.Ratio))
	}
	if gaps == nil {
		return nil
	}
	return fmt.Errorf("nothing was traded, since a gap looks like a split that the prices do not allow for: %s; "+
		"step again once they are adjusted or, if the move is real, with `assay paper step %s --accept-gaps`", phrase.First(gaps, named), b.Name)
}

// splice returns the cells of fresh that the account lacks, before the time
// until and on its own scale. It returns nil if none is on a new bar.
func (b *book) splice(fresh *market.Frame, until market.Time) (*market.Frame, error) {
	h := b.history
	first, end := fresh.BarFrom(lastTime(h)+1), fresh.BarFrom(until)
	if first >= end {
		return nil, nil
	}
	// A symbol's late bar can join a time that has been traded, but cannot add one.
	wanted := make([]bool, len(fresh.Times))
	for bar, t := range fresh.Times[:end] {
		_, traded := slices.BinarySearch(h.Times, t)
		wanted[bar] = traded || bar >= first
	}
	var revised []string
	pairs := map[string][]pair{}
	from := slices.Clone(fresh.Starts) // each symbol's first cell that is new
	for s, symbol := range fresh.Symbols {
		if own, known := slices.BinarySearch(h.Symbols, symbol); known {
			from[s] = fresh.CellFrom(s, fresh.BarFrom(h.Times[h.Bars[h.Starts[own+1]-1]]+1))
			if pairs[symbol] = shared(h, own, fresh, s); b.rescale(symbol, pairs[symbol], fresh) {
				revised = append(revised, symbol)
			}
		}
	}
	added := b.scaled(fresh.Filter(func(s, cell int) bool { return cell >= from[s] && wanted[fresh.Bars[cell]] }), fresh, pairs)
	added.Text = added.Text.Between(lastTime(h)+1, until) // that of a traded bar is kept as it was seen
	if revised == nil {
		return added, nil
	}
	return added, b.warn("The source has revised recent bars of %s. The account keeps them as it saw them.", phrase.First(revised, named))
}

// A pair is the cells of one bar in the history and in the new bars.
type pair struct{ stored, fresh int }

// shared returns the latest bars that a symbol has in both frames, newest first.
func shared(h *market.Frame, own int, fresh *market.Frame, s int) (pairs []pair) {
	for cell := h.Starts[own+1] - 1; cell >= h.Starts[own] && len(pairs) < overlap; cell-- {
		t := h.Times[h.Bars[cell]]
		if at := fresh.CellFrom(s, fresh.BarFrom(t)); at < fresh.Starts[s+1] && fresh.Times[fresh.Bars[at]] == t {
			pairs = append(pairs, pair{cell, at})
		}
	}
	return pairs
}

// ratios returns a column's stored values over its fresh ones.
func (b *book) ratios(column string, pairs []pair, fresh *market.Frame) (list []float64) {
	stored, now := b.history.Column(column), fresh.Column(column)
	for _, p := range pairs {
		if stored != nil && now != nil && stored[p.stored]*now[p.fresh] > 0 {
			list = append(list, stored[p.stored]/now[p.fresh])
		}
	}
	return list
}

// rescale follows a split or a dividend, and reports whether any close was revised apart from that.
func (b *book) rescale(symbol string, pairs []pair, fresh *market.Frame) (revised bool) {
	old, closes := b.scaleOf(symbol), b.ratios(market.Close, pairs, fresh)
	if price := settle(old.Price, closes); price != old.Price {
		b.Scales[symbol] = scale{price, settle(old.Volume, b.ratios(market.Volume, pairs, fresh))}
	}
	return slices.ContainsFunc(closes, func(r float64) bool { return math.Abs(r/b.scaleOf(symbol).Price-1) > revision })
}

// settle returns the scale that ratios of stored values to new ones call for. An
// adjustment moves every earlier bar, so if any has stayed put, the rest were
// corrected, and the scale stands: a bad price that was marked is then undone by
// the next one.
func settle(old float64, ratios []float64) float64 {
	if len(ratios) == 0 || slices.ContainsFunc(ratios, func(r float64) bool { return math.Abs(r/old-1) <= unmoved }) {
		return old
	}
	return slices.Sorted(slices.Values(ratios))[len(ratios)/2]
}

// scaled returns f, a part of fresh, with the history's columns and on the history's scale.
func (b *book) scaled(f, fresh *market.Frame, pairs map[string][]pair) *market.Frame {
	g := *f
	g.Columns = nil
	for _, c := range f.Columns {
		if b.history.Column(c.Name) == nil {
			continue
		}
		c.Values = slices.Clone(c.Values)
		for s, symbol := range f.Symbols {
			by := b.scaleOf(symbol).of(c.Name, b.ratios(c.Name, pairs[symbol], fresh))
			for cell, end := f.Span(s); cell < end; cell++ {
				c.Values[cell] *= by
			}
		}
		g.Columns = append(g.Columns, c)
	}
	return &g
}

// of returns a column's factor. One of the user's own, such as a VWAP, follows
// the prices or the volume if its ratios show that it was adjusted with them.
func (s scale) of(column string, ratios []float64) float64 {
	switch {
	case column == market.Volume:
		return s.Volume
	case slices.Contains(market.Standard(), column):
		return s.Price
	}
	moved := settle(1, ratios)
	for _, by := range []float64{s.Price, s.Volume} {
		if moved != 1 && math.Abs(moved/by-1) <= revision {
			return by
		}
	}
	return 1
}

// named is how many symbols or files a message lists.
const named = 5
