package feed

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/assay/assay/market"
)

// noise is the relative difference between two downloads of one single-precision
// price. The smallest dividends are several times larger.
const noise = 1e-5

// differ reports whether two known values are more than noise apart.
func differ(a, b float64) bool { return math.Abs(a-b) > noise*math.Abs(b) }

func valuesOf(s market.Series, name string) []float64 {
	if i := slices.IndexFunc(s.Columns, func(c market.Column) bool { return c.Name == name }); i >= 0 {
		return s.Columns[i].Values
	}
	return market.Missing(len(s.Times))
}

// A pair is the places of one bar among the stored and the fresh.
type pair struct{ stored, fresh int }

func shared(stored, fresh market.Series) []pair {
	var pairs []pair
	for i, t := range stored.Times {
		if j, ok := slices.BinarySearch(fresh.Times, t); ok {
			pairs = append(pairs, pair{i, j})
		}
	}
	return pairs
}

// changed reports whether the latest bars show that stored history is out of date.
func changed(stored market.Series, h History, size Interval) bool {
	if len(stored.Times) == 0 {
		return false
	}
	_, end := size.period(lastOf(stored.Times))
	if slices.ContainsFunc(h.Actions, func(a Action) bool { return a.Time > end }) {
		return true
	}
	pairs := shared(stored, h.Series)
	return slices.ContainsFunc(market.Standard()[:volume], func(name string) bool {
		was, is := valuesOf(stored, name), valuesOf(h.Series, name)
		return slices.ContainsFunc(pairs, func(p pair) bool { return differ(was[p.stored], is[p.fresh]) })
	})
}

// join returns a symbol's stored and fresh bars as one series, on the scale of the fresh.
func (u *updater) join(ctx context.Context, stored market.Series, h History, refetched bool) (s market.Series, warnings []string, err error) {
	switch {
	case len(stored.Times) == 0:
		return h.Series, nil, nil
	case len(h.Times) == 0:
		return stored, []string{fmt.Sprintf("the stored bars are left as they were: %v", h.Absent)}, nil
	}
	scale := func(int) Action { return Action{Price: 1, Volume: 1} }
	switch pairs := shared(stored, h.Series); {
	case len(pairs) == 0:
		since, err := u.bridge(ctx, stored, h)
		if err != nil {
			return s, nil, err
		}
		scale = func(int) Action { return since }
		stamp := u.request.Interval.Stamp()
		warnings = append(warnings, fmt.Sprintf("%s: the source's bars start at %s and do not reach back to the stored ones, which end at %s; any between are missing",
			stored.Symbol, stamp.Format(h.Times[0]), stamp.Format(lastOf(stored.Times))))
	case unrelated(stored, h.Series, pairs):
		return s, nil, fmt.Errorf("%s: the source's prices move quite differently from the stored ones, so it may be another instrument; check --source, or fetch to a new file", stored.Symbol)
	case refetched:
		scale = nearbyScale(stored, h.Series, pairs)
		if alone := len(stored.Times) - len(pairs); alone > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: stored bars that the source no longer has were scaled to its new prices: %d", stored.Symbol, alone))
		}
	}
	if s = merge(stored, h.Series, scale); refetched && len(s.Columns) > len(bar{}) {
		warnings = append(warnings, fmt.Sprintf("%s: past prices have changed, but not your own columns; recompute any that follow from prices", stored.Symbol))
	}
	return s, warnings, nil
}

// unrelated reports whether most returns disagree, which no adjustment can cause.
func unrelated(stored, fresh market.Series, pairs []pair) bool {
	const enough, apart = 20, 0.005
	was, is := valuesOf(stored, market.Close), valuesOf(fresh, market.Close)
	ratio := func(p pair) float64 { return is[p.fresh] / was[p.stored] }
	disagree := 0
	for i := 1; i < len(pairs); i++ {
		if math.Abs(ratio(pairs[i])/ratio(pairs[i-1])-1) > apart {
			disagree++
		}
	}
	return len(pairs) >= enough && 2*disagree > len(pairs)
}

// nearbyScale returns how the shared bars next after a stored one have changed. It
// takes the median, so that one corrected bar does not pass for an adjustment.
func nearbyScale(stored, fresh market.Series, pairs []pair) func(int) Action {
	median := func(name string) func([]pair) float64 {
		was, is := valuesOf(stored, name), valuesOf(fresh, name)
		return func(near []pair) float64 {
			var ratios []float64
			for _, p := range near {
				if ratio := is[p.fresh] / was[p.stored]; positive(ratio) {
					ratios = append(ratios, ratio)
				}
			}
			if slices.Sort(ratios); len(ratios) == 0 || !differ(ratios[len(ratios)/2], 1) {
				return 1
			}
			return ratios[len(ratios)/2]
		}
	}
	price, size := median(market.Close), median(market.Volume)
	return func(i int) Action {
		next := sort.Search(len(pairs), func(k int) bool { return pairs[k].stored >= i })
		end := min(next+overlap, len(pairs))
		near := pairs[max(end-overlap, 0):end]
		return Action{Price: price(near), Volume: size(near)}
	}
}

// bridge returns the adjustment since stored bars that share none with the fresh.
// Daily bars reach further back: they list the actions, and confirm the outcome.
func (u *updater) bridge(ctx context.Context, stored market.Series, h History) (Action, error) {
	const slack, jump = 1.02, 1.25
	since := Action{Price: 1, Volume: 1}
	_, end := u.request.Interval.period(lastOf(stored.Times).Midnight())
	histories, err := u.source.Bars(ctx, Request{Symbols: []string{h.Symbol}, From: (end - market.Day).UTC()})
	if err != nil {
		return since, err
	}
	days := histories[0]
	today := slices.DeleteFunc(slices.Clone(h.Actions), func(a Action) bool {
		return len(days.Times) > 0 && a.Time < lastOf(days.Times)+market.Day
	})
	for _, a := range slices.Concat(days.Actions, today) {
		if a.Time > end {
			since.Price, since.Volume = since.Price*a.Price, since.Volume*a.Volume
		}
	}
	// The last stored close must lie within its day's range or, lacking that, near the next close.
	bottom, top := valuesOf(h.Series, market.Close)[0]/jump, valuesOf(h.Series, market.Close)[0]*jump
	if n, _ := slices.BinarySearch(days.Times, end+market.Day+1); n > 0 {
		bottom, top = slices.Min(valuesOf(days.Series, market.Low)[:n])/slack, slices.Max(valuesOf(days.Series, market.High)[:n])*slack
	}
	if price := lastOf(valuesOf(stored, market.Close)) * since.Price; !(bottom <= price && price <= top) {
		return since, fmt.Errorf("%s: the source shares no bar with the stored ones, and its prices do not continue them; fetch to a new file", stored.Symbol)
	}
	return since, nil
}

// merge returns every time and column of either series. A fresh value replaces a
// stored one that differs; scale gives the adjustment for the stored bar at an index.
func merge(stored, fresh market.Series, scale func(int) Action) market.Series {
	s := market.Series{Symbol: stored.Symbol, Times: slices.Concat(stored.Times, fresh.Times)}
	slices.Sort(s.Times)
	s.Times = slices.Compact(s.Times)
	place := func(t market.Time) int { at, _ := slices.BinarySearch(s.Times, t); return at }

	names := market.Standard()
	for _, c := range stored.Columns {
		if !slices.Contains(market.Standard(), c.Name) {
			names = append(names, c.Name)
		}
	}
	var was, is [][]float64
	for _, name := range names {
		s.Columns = append(s.Columns, market.Column{Name: name, Values: market.Missing(len(s.Times))})
		was, is = append(was, valuesOf(stored, name)), append(is, valuesOf(fresh, name))
	}
	for i, t := range stored.Times {
		at, a := place(t), scale(i)
		for k, c := range s.Columns {
			switch c.Values[at] = was[k][i]; {
			case k < volume:
				c.Values[at] *= a.Price
			case k == volume:
				c.Values[at] *= a.Volume
			}
		}
	}
	for j, t := range fresh.Times {
		at := place(t)
		i, known := slices.BinarySearch(stored.Times, t)
		for k, c := range s.Columns {
			switch v := is[k][j]; {
			case math.IsNaN(v):
			case known && !math.IsNaN(was[k][i]) && !differ(was[k][i], v):
				c.Values[at] = was[k][i]
			default:
				c.Values[at] = v
			}
		}
	}
	return s
}
