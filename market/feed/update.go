package feed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// overlap is how many stored bars are fetched again, to see whether history has changed.
const overlap = 5

// Result is stored bars after an update.
type Result struct {
	Frame    *market.Frame
	Changes  []Change // one for each symbol that was asked for
	Warnings []string
}

// Change says what an update did to one symbol.
type Change struct {
	Symbol    string `json:"symbol"`
	Bars      int    `json:"bars"`
	Added     int    `json:"added"`
	First     string `json:"first"`
	Last      string `json:"last"`
	Refetched bool   `json:"refetched"` // an adjustment or a correction had changed its history
}

// Update returns the stored bars, which may be nil, together with the source's
// for the request's symbols, or for all stored symbols if it names none.
//
// Nothing stored is dropped, whatever the request's dates. If a symbol's history
// has changed it is fetched again, and bars that the source can no longer give are
// scaled to match. A stored symbol that the source lacks is left with a warning,
// unless that goes for every symbol.
func Update(ctx context.Context, source Source, stored *market.Frame, r Request) (*Result, error) {
	if len(r.Symbols) == 0 && stored != nil {
		r.Symbols = stored.Symbols
	}
	r, err := r.clean()
	if err != nil {
		return nil, err
	}
	u := &updater{source: source, request: r, series: map[string]market.Series{}, fresh: map[string]History{}}
	if err := u.take(stored); err != nil {
		return nil, err
	}
	refetched, err := u.download(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	none := !slices.ContainsFunc(r.Symbols, func(s string) bool { return u.fresh[s].Absent == nil })
	for _, symbol := range r.Symbols {
		old, h := u.series[symbol], u.fresh[symbol]
		if h.Absent != nil && (none || len(old.Times) == 0) {
			return nil, h.Absent
		}
		s, warnings, err := u.join(ctx, old, h, refetched[symbol])
		if err != nil {
			return nil, err
		}
		u.series[symbol] = s
		result.Warnings = slices.Concat(result.Warnings, h.Warnings, warnings)
		result.Changes = append(result.Changes, Change{
			Symbol: s.Symbol, Bars: len(s.Times), Added: len(s.Times) - len(old.Times), Refetched: refetched[symbol],
			First: r.Interval.Stamp().Format(s.Times[0]), Last: r.Interval.Stamp().Format(lastOf(s.Times)),
		})
	}
	all := slices.SortedFunc(maps.Values(u.series), func(a, b market.Series) int { return cmp.Compare(a.Symbol, b.Symbol) })
	if result.Frame, err = market.New(r.Interval.Stamp(), all...); err != nil {
		return nil, err
	}
	return result, nil
}

type updater struct {
	source  Source
	request Request
	series  map[string]market.Series // by symbol in capitals
	fresh   map[string]History
}

func lastOf[T any](list []T) T { return list[len(list)-1] }

// take splits the stored bars by symbol, if they are of the size asked for.
func (u *updater) take(f *market.Frame) error {
	if f == nil {
		return nil
	}
	if size := u.request.Interval; !fits(f, size) {
		return setting.Errorf("--interval", "the stored bars are %s, and %s bars cannot be added to them; give their size, or another file", f.Calendar(), size)
	}
	for i, symbol := range f.Symbols {
		first, end := f.Span(i)
		s := market.Series{Symbol: symbol}
		for _, bar := range f.Bars[first:end] {
			s.Times = append(s.Times, f.Times[bar])
		}
		for _, c := range f.Columns {
			s.Columns = append(s.Columns, market.Column{Name: c.Name, Values: c.Values[first:end]})
		}
		if twin, ok := u.series[strings.ToUpper(symbol)]; ok {
			return fmt.Errorf("the stored symbols %s and %s differ only in letter case; rename one", twin.Symbol, symbol)
		}
		u.series[strings.ToUpper(symbol)] = s
	}
	return nil
}

// fits reports whether a frame's bars can be of that size.
func fits(f *market.Frame, size Interval) bool {
	if f.Stamp != size.Stamp() {
		return false
	}
	if size > Daily && slices.ContainsFunc(f.Times, func(t market.Time) bool { first, _ := size.period(t); return first != t }) {
		return false
	}
	var steps []Interval
	for s := range f.Symbols {
		for c, end := f.Span(s); c+1 < end; c++ {
			steps = append(steps, Interval(f.Times[f.Bars[c+1]]-f.Times[f.Bars[c]]))
		}
	}
	if len(steps) == 0 {
		return true
	}
	shortest := slices.Min(steps)
	if !size.intraday() {
		return shortest < size+6*Daily // a long weekend, or a long month
	}
	// Exchanges that reopen after a halt leave the odd short step.
	return shortest == size || shortest < size && Interval(f.Calendar().Interval) == size
}

// download gets each symbol's latest bars, or all of them where those are not
// enough. It returns the symbols whose history has changed.
func (u *updater) download(ctx context.Context) (map[string]bool, error) {
	r := u.request
	// Dates that were asked for before the stored ones often lie before the listing.
	heads, err := u.fetch(ctx, r.Symbols, func(stored []market.Time) (from, to time.Time, wanted bool) {
		if len(stored) == 0 || r.From.IsZero() {
			return from, to, false
		}
		return r.From, (stored[0] - 1).UTC(), r.From.Before(stored[0].UTC())
	})
	if err != nil {
		return nil, err
	}
	u.fresh, err = u.fetch(ctx, r.Symbols, func(stored []market.Time) (from, to time.Time, wanted bool) {
		if len(stored) == 0 {
			return r.From, r.To, true
		}
		return stored[max(len(stored)-overlap, 0)].UTC(), u.end(stored), true
	})
	if err != nil {
		return nil, err
	}
	refetched := map[string]bool{}
	var whole []string
	for _, symbol := range r.Symbols {
		refetched[symbol] = changed(u.series[symbol], u.fresh[symbol], r.Interval)
		if refetched[symbol] || len(heads[symbol].Times) > 0 {
			whole = append(whole, symbol)
		}
	}
	histories, err := u.fetch(ctx, whole, func(stored []market.Time) (from, to time.Time, wanted bool) {
		if from = stored[0].UTC(); !r.From.IsZero() {
			from = earlier(from, r.From)
		}
		return from, u.end(stored), true
	})
	if err != nil {
		return nil, err
	}
	for _, symbol := range whole {
		if u.fresh[symbol] = histories[symbol]; u.fresh[symbol].Absent != nil {
			return nil, u.fresh[symbol].Absent // it had some a moment ago
		}
	}
	return refetched, nil
}

// end returns the request's, moved if need be so that all stored bars stay on one scale.
func (u *updater) end(stored []market.Time) time.Time {
	if u.request.To.IsZero() {
		return time.Time{}
	}
	_, last := u.request.Interval.period(lastOf(stored))
	return later(u.request.To, last.UTC())
}

// fetch gets the dates that a function chooses from each symbol's stored times.
// Symbols with the same dates share a request.
func (u *updater) fetch(ctx context.Context, symbols []string, dates func(stored []market.Time) (from, to time.Time, wanted bool)) (map[string]History, error) {
	var requests []Request
	for _, symbol := range symbols {
		from, to, wanted := dates(u.series[symbol].Times)
		if !wanted {
			continue
		}
		i := slices.IndexFunc(requests, func(r Request) bool { return r.From.Equal(from) && r.To.Equal(to) })
		if i < 0 {
			i, requests = len(requests), append(requests, Request{Interval: u.request.Interval, From: from, To: to})
		}
		requests[i].Symbols = append(requests[i].Symbols, symbol)
	}
	bySymbol := map[string]History{}
	for _, r := range requests {
		histories, err := u.source.Bars(ctx, r)
		if err != nil {
			return nil, err
		}
		for i, h := range histories {
			bySymbol[r.Symbols[i]] = h
		}
	}
	return bySymbol, nil
}
