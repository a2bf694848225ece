package label_test

import (
	"math"
	"slices"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
)

func frameOf(t *testing.T, symbols ...[][4]float64) *market.Frame {
	t.Helper()
	var all []market.Series
	for i, bars := range symbols {
		s := market.Series{Symbol: string(rune('A' + i))}
		for j, name := range market.Standard()[:4] {
			column := market.Column{Name: name}
			for _, bar := range bars {
				column.Values = append(column.Values, bar[j])
			}
			s.Columns = append(s.Columns, column)
		}
		for day := range bars {
			s.Times = append(s.Times, market.Time(day)*market.Day)
		}
		all = append(all, s)
	}
	f, err := market.New(market.Dates, all...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func flat(prices ...float64) (bars [][4]float64) {
	for _, p := range prices {
		bars = append(bars, [4]float64{p, p, p, p})
	}
	return bars
}

func TestTheFirstBarrierEndsALabel(t *testing.T) {
	// With σ = 5% and a horizon of 4, the barriers are 10% from the entry at 100.
	for name, c := range map[string]struct {
		second  [4]float64
		side    float64
		class   uint8
		outcome float64
		known   int32
	}{
		"target":     {[4]float64{100, 112, 95, 100}, 0, label.Buy, 1, 2},
		"a tie":      {[4]float64{100, 112, 88, 100}, 0, label.Sell, -1, 2},
		"a gap":      {[4]float64{80, 112, 80, 100}, 0, label.Sell, -2, 2},
		"time":       {[4]float64{100, 105, 95, 100}, 0, label.Hold, 0.3, 5},
		"short wins": {[4]float64{100, 105, 88, 100}, -1, label.Up, 1, 2},
		"short ties": {[4]float64{100, 112, 88, 100}, -1, label.Down, -1, 2},
	} {
		f := frameOf(t, slices.Concat(flat(100, 100), [][4]float64{c.second}, flat(100, 100, 103)))
		s, sides := label.Settings{Kind: label.Barrier, Horizon: 4, Target: 1, Stop: 1}, []float64(nil)
		if c.side != 0 {
			s.Kind, sides = label.Meta, []float64{c.side, 0, 0, 0, 0, 0}
		}
		l := label.Make(f, slices.Repeat([]float64{0.05}, 6), sides, s)
		if near.Equal(t, name, l.Outcome[0], c.outcome, 1e-6); l.Class[0] != c.class || l.Known[0] != c.known || l.Usable[2] {
			t.Errorf("%s: class %d, known at %d, usable %v", name, l.Class[0], l.Known[0], l.Usable)
		}
	}
}

func TestOverlappingLabelsShareTheirWeight(t *testing.T) {
	// The labels span bars 1-3, 2-4 and 6-8.
	f := frameOf(t, flat(1, 1, 1, 1, 1, 1, 1, 1, 1))
	l := label.Make(f, slices.Repeat([]float64{0.1}, 9), []float64{1, 1, 0, 0, 0, -1, 0, 0, 0}, label.Settings{Kind: label.Meta, Horizon: 2, Target: 1, Stop: 1})
	near.All(t, "weights", l.Weight[:6], []float64{2. / 3, 2. / 3, 0, 0, 0, 1}, 1e-6)
}

func TestRelativeLabels(t *testing.T) {
	f := frameOf(t, flat(1, 100, 110), flat(1, 100, 102), flat(1, 100, 97))
	f = f.With(market.Column{Name: market.Sector, Values: []float64{1, 1, 1, 1, 1, 1, 2, 2, 2}})
	for relative, want := range map[string][]float64{label.Date: {0.7, -0.1, -0.6}, label.Sector: {0.4, -0.4, math.NaN()}} {
		l := label.Make(f, slices.Repeat([]float64{0.1}, 9), nil, label.Settings{Kind: label.Return, Horizon: 1, Relative: relative})
		near.All(t, relative, []float32{l.Outcome[0], l.Outcome[3], l.Outcome[6]}, want, 1e-6)
	}
}

func TestPeersOnOneCalendarCountBesideASymbolOnAnother(t *testing.T) {
	f := frameOf(t, flat(1, 100, 1, 110), flat(1, 100, 1, 102), flat(1, 100, 97, 1))
	f = f.Filter(func(symbol, cell int) bool { return symbol == 2 || f.Bars[cell] != 2 })
	l := label.Make(f, slices.Repeat([]float64{0.1}, 10), nil, label.Settings{Kind: label.Return, Horizon: 1, Relative: label.Date})
	// The third's label ends a bar before its peers' do, so it has none.
	near.All(t, "outcomes", []float32{l.Outcome[0], l.Outcome[3], l.Outcome[6]}, []float64{0.7, -0.1, math.NaN()}, 1e-6)
}
