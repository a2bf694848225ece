package prepare

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// maxJoined keeps the joined values of all files within 4 GB.
const maxJoined = 500_000_000

// Joined is an account of one joined file.
type Joined struct {
	load.Source
	Names    []string `json:"names"` // of its columns of numbers, as expressions call them
	BySymbol bool     `json:"by_symbol"`
	Symbol   string   `json:"symbol,omitempty"` // the one that it names, if that serves all the bars
	Known    string   `json:"known"`            // from which bar a value is used
}

// join adds the columns of the files in s.Join.
func (d *Data) join(ctx context.Context, source timeline, s Settings) error {
	tables, count := make([]*load.Table, len(s.Join)), 0
	for i, path := range s.Join {
		var err error
		if tables[i], err = readJoined(ctx, path, s.Settings); err != nil {
			return fmt.Errorf("data.join: %w", err)
		}
		if count += len(tables[i].Columns); count > maxJoined/d.Frame.Cells() {
			return fmt.Errorf("data.join: %d columns for %d bars pass the limit of %d values; join fewer columns, or narrow the bars",
				count, d.Frame.Cells(), maxJoined)
		}
	}
	for i, names := range joinedNames(d.Frame.Columns, s.Join, tables) {
		if err := d.joinTable(ctx, tables[i], names, timingOf(tables[i], source, d.lasts)); err != nil {
			return fmt.Errorf("data.join: %s: %w", s.Join[i], err)
		}
	}
	return nil
}

// readJoined reads a file by itself. The settings describe the price files, so
// they are asked only about what it leaves open.
func readJoined(ctx context.Context, path string, s load.Settings) (*load.Table, error) {
	t, err := load.Timed(ctx, path, load.Defaults())
	if _, open := errors.AsType[*table.Ambiguity](err); open {
		t, err = load.Timed(ctx, path, load.Settings{DateOrder: s.DateOrder, Decimal: s.Decimal})
	}
	if undated, ok := errors.AsType[*load.UndatedError](err); ok {
		return nil, fmt.Errorf("%w; give it a column named date that says when each row became known. "+
			"An undated snapshot cannot be joined, since it would show today's figures to earlier bars", undated.Cause)
	}
	return t, err
}

func (d *Data) joinTable(ctx context.Context, t *load.Table, names []string, m timing) error {
	f := d.Frame
	groups, absent, err := groupsOf(t, f.Symbols)
	if err != nil {
		return err
	}
	columns, expired := make([]market.Column, len(names)), make([]int, len(names))
	held := make([]bool, len(names))
	err = parallel.For(ctx, 0, len(names), func(i int) error {
		var own timing
		own, held[i] = m.untilPublished(t, t.Columns[i].Values)
		columns[i].Name = names[i]
		columns[i].Values, expired[i] = own.spread(f, t, groups, t.Columns[i].Values)
		return nil
	})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(columns, func(c market.Column) bool { return slices.ContainsFunc(c.Values, isDefined) }) {
		return fmt.Errorf("its rows run from %s to %s, and give no value to the bars from %s to %s",
			t.Stamp.Format(slices.Min(t.Times)), t.Stamp.Format(slices.Max(t.Times)), f.When(0), f.When(len(f.Times)-1))
	}
	if at := slices.Index(held, true); at >= 0 {
		m.rule, m.doubt = m.rule+"; "+names[at]+" and its like once their month, quarter or year has ended and been reported", names[at]+" "+heldForPublication
	}
	d.Frame, d.Warnings = f.With(columns...), append(d.Warnings, t.Warnings...)
	account := Joined{Source: t.Source, Names: names, BySymbol: groups != nil, Known: m.rule}
	if groups == nil && t.Symbols != nil {
		account.Symbol = t.Symbols[0]
	}
	d.Joined = append(d.Joined, account)
	warn := func(text string) { d.Warnings = append(d.Warnings, t.Source.Path+": "+text) }
	if m.doubt != "" {
		warn(m.doubt)
	}
	if len(absent) > 0 {
		warn("it has no rows for " + phrase.Within(absent, 6))
	}
	if most := slices.Max(expired); most > 0 {
		warn(fmt.Sprintf("on %d of the bars, the latest %s is too old to use and counts as missing; the file ends on %s",
			most, names[slices.Index(expired, most)], t.Stamp.Format(slices.Max(t.Times))))
	}
	return nil
}

func isDefined(v float64) bool { return !math.IsNaN(v) }

// groupsOf returns the table's symbol for each of the bars', or -1. It returns
// nil if the table is one series for all: it names no symbol, or just one and
// is a market's bars or about none of these symbols.
func groupsOf(t *load.Table, symbols []string) (groups []int, absent []string, err error) {
	index := make(map[string]int, len(t.Symbols))
	for group, symbol := range t.Symbols {
		index[strings.ToLower(symbol)] = group
	}
	for _, symbol := range symbols {
		group, found := index[strings.ToLower(symbol)]
		if !found {
			group, absent = -1, append(absent, symbol)
		}
		groups = append(groups, group)
	}
	switch {
	case len(t.Symbols) <= 1 && (holdsBars(t) || len(absent) == len(symbols)):
		return nil, nil, nil
	case len(absent) < len(symbols):
		return groups, absent, nil
	}
	return nil, nil, fmt.Errorf("none of its symbols is among the bars', such as %q; its nearest is %q. A price file without a symbol column takes its own name",
		symbols[0], setting.Nearest(symbols[0], t.Symbols))
}

// spread gives each cell of f the latest of a column's values that its bar may
// use, and counts the cells for which that has expired.
func (m timing) spread(f *market.Frame, t *load.Table, groups []int, values []float64) (spread []float64, expired int) {
	spread = market.Missing(f.Cells())
	if groups == nil {
		byBar, stale, c := make([]float64, len(f.Times)), make([]bool, len(f.Times)), cursor{known: m.known, values: values}
		for bar, deadline := range m.deadlines {
			byBar[bar], stale[bar] = c.at(deadline)
		}
		for cell, bar := range f.Bars {
			if spread[cell] = byBar[bar]; stale[bar] {
				expired++
			}
		}
		return spread, expired
	}
	for s, group := range groups {
		if group < 0 {
			continue
		}
		from, to := t.Starts[group], t.Starts[group+1]
		c := cursor{known: m.known[from:to], values: values[from:to]}
		for cell, end := f.Span(s); cell < end; cell++ {
			var stale bool
			if spread[cell], stale = c.at(m.deadlines[f.Bars[cell]]); stale {
				expired++
			}
		}
	}
	return spread, expired
}

// A cursor walks forward through one series.
type cursor struct {
	known  []market.Time
	values []float64

	next, seen     int // rows passed, and values among them
	latest         float64
	since, longest market.Time // when it became known, and the longest wait for a value so far
}

// at returns the latest value known by a deadline. One that is long overdue for
// renewal is stale and missing. Only past waits decide that: to go by where the
// series ends would tell a bar that no more rows will come.
func (c *cursor) at(deadline market.Time) (value float64, stale bool) {
	const enoughSeen, patience, leastLife = 4, 3, 14 * market.Day
	for ; c.next < len(c.known) && c.known[c.next] <= deadline; c.next++ {
		if v := c.values[c.next]; isDefined(v) && !math.IsInf(v, 0) {
			if c.seen++; c.seen > 1 {
				c.longest = max(c.longest, c.known[c.next]-c.since)
			}
			c.latest, c.since = v, c.known[c.next]
		}
	}
	age := deadline - c.since
	if stale = c.seen >= enoughSeen && age > leastLife && age/patience > c.longest; stale || c.seen == 0 {
		return math.NaN(), stale
	}
	return c.latest, false
}
