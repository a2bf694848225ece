package live_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/feed"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/result"
)

func sameOrders(a, b []result.Signal, tolerance result.Number) bool {
	return slices.EqualFunc(a, b, func(x, y result.Signal) bool {
		return x.Symbol == y.Symbol && x.Time == y.Time && max(x.Weight-y.Weight, y.Weight-x.Weight) <= tolerance
	})
}

func TestCatchingUpEqualsSteppingDailyAndRepeatsNothing(t *testing.T) {
	f, s := generated(335, 12, ragged), small("label.horizon=3")
	daily := newDesk(t, s).start(f.Head(300), assay.Paper{Limits: loose})
	orders := daily.follow(f, 300, 335)
	late := newDesk(t, s).start(f.Head(300), assay.Paper{Limits: loose})
	step := late.step(f)
	if step.Bars != 35 || step.Refits == 0 || len(orders) == 0 || !sameOrders(step.Orders, orders, 0) {
		t.Errorf("%d bars, %d refits and %d orders, against %d daily", step.Bars, step.Refits, len(step.Orders), len(orders))
	}
	if again := late.step(f); again.Bars != 0 || len(again.Orders) != 0 || again.Equity != step.Equity {
		t.Errorf("a second step did %+v", again)
	}
	if a, b := daily.status(), late.status(); !slices.Equal(a.Curve, b.Curve) || a.Live.IC != b.Live.IC || !reflect.DeepEqual(a.Limits, b.Limits) || !reflect.DeepEqual(a.Events, b.Events) {
		t.Errorf("daily %+v\nlate %+v", a, b)
	}
}

func TestAdjustmentsChangeNoDecisionAndNoReturn(t *testing.T) {
	f := generated(330, 2, strongEdge)
	f = f.With(market.Column{Name: "vwap", Values: f.Column(market.Open)})
	s := small("trade.trailing_stop=0.03", "features.use=['compact', 'close / 100', 'vwap / close']")
	plain := newDesk(t, s).start(f.Head(300), assay.Paper{Limits: loose})
	want := plain.follow(f, 300, 330)

	adjusted := newDesk(t, s).start(f.Head(300), assay.Paper{Limits: loose})
	split := scaled(f, 0, 330, 0.25, 4)
	recent := func(f *market.Frame) *market.Frame {
		return f.Filter(func(_, cell int) bool { return f.Bars[cell] >= 315 })
	}
	got := slices.Concat(adjusted.follow(f, 300, 310), adjusted.follow(split, 310, 320), adjusted.step(recent(scaled(split, 0, 330, 0.98, 1))).Orders)
	a, b := plain.status(), adjusted.status()
	if len(want) == 0 || !sameOrders(got, want, 1e-4) || math.Abs(float64(a.Equity-b.Equity)) > 1e-6 || !reflect.DeepEqual(a.Events, b.Events) {
		t.Errorf("equity %v, want %v; orders %v, want %v", b.Equity, a.Equity, got, want)
	}
}

func TestWhatAHolderEarns(t *testing.T) {
	f := generated(310, 1)
	opens, closes := f.Column(market.Open), f.Column(market.Close)
	held := closes[309] / opens[300]
	cases := []struct {
		name        string
		first, then *market.Frame // the file up to bar 304, and afterwards
		want        float64
		warns       bool
	}{
		{"nothing happens", f, f, held, false},
		// The price falls by the dividend on bar 305, and the earlier ones are marked down to match.
		{"dividend", f, scaled(f, 0, 310, 0.97, 1), held, false},
		{"the same fall with no dividend", f, scaled(f, 305, 310, 0.97, 1), held * 0.97, false},
		{"a bad last bar is corrected", scaled(f, 304, 305, 1.2, 1), f, held, true},
		{"an old bar is revised", f, scaled(f, 302, 303, 1.2, 1), held, true},
		{"a correction and a split at once", scaled(f, 304, 305, 1.2, 1), scaled(f, 0, 310, 0.5, 2), held, true},
	}
	for _, c := range cases {
		d := newDesk(t, alwaysLong()).start(f.Head(300), assay.Paper{Limits: loose})
		d.step(c.first.Head(305))
		before := d.status().Curve
		step := d.step(c.then)
		if math.Abs(float64(step.Equity)/c.want-1) > 1e-9 || len(step.Warnings) > 0 != c.warns || !slices.Equal(d.status().Curve[:len(before)], before) {
			t.Errorf("%s: equity %v, want %v; warnings %q", c.name, step.Equity, c.want, step.Warnings)
		}
	}
}

func TestAGapLikeASplitWaitsToBeAdjustedOrAccepted(t *testing.T) {
	full := generated(310, 1)
	closes, adjusted := *full, full.With(market.Column{Name: "adj_close", Values: full.Column(market.Close)})
	closes.Columns = []market.Column{{Name: market.Close, Values: full.Column(market.Close)}}
	for name, f := range map[string]*market.Frame{"bars": full, "closes": &closes, "adjusted late": adjusted} {
		d := newDesk(t, alwaysLong()).start(f.Head(300), assay.Paper{Limits: loose})
		before := d.step(f.Head(303)).Equity
		gapped := scaled(f, 303, 310, 10, 0.1)
		d.publish(gapped.Head(304))
		if step, err := d.Step(t.Context()); err == nil || !strings.Contains(err.Error(), "1:10") || step.Equity != before {
			t.Fatalf("%s: step = %+v, err = %v", name, step, err)
		}
		d.Study.Data.AcceptGaps = true
		must(d.Step(t.Context()))
		d.Account = d.open() // once is enough
		if step := d.step(gapped); step.Bars != 6 || step.Equity < 5 {
			t.Errorf("%s: step = %+v", name, step)
		}
	}
}

func TestOnlyFinishedBarsAreTraded(t *testing.T) {
	f := generated(302, 2)
	d := newDesk(t, alwaysLong()).start(f.Head(300), assay.Paper{Limits: loose})
	date := f.Times[300].UTC()
	steps := func(at time.Duration, bars *market.Frame, want int) {
		t.Helper()
		if d.clock.now = date.Add(at); bars != nil {
			d.write(bars)
		}
		if step := must(d.Step(t.Context())); step.Bars != want {
			t.Fatalf("at %v: %+v, want %d bars", at, step, want)
		}
	}
	steps(17*time.Hour, f.Head(301), 0) // midday in New York
	steps(22*time.Hour, nil, 0)         // the file is still that of midday
	steps(22*time.Hour, f.Head(301).Filter(func(s, cell int) bool { return s == 0 || cell < 301+300 }), 0)
	steps(22*time.Hour, f, 1) // all symbols are in, and tomorrow's bar cannot be
}

func TestEachFileOfAFolderIsJudgedByItsOwnTime(t *testing.T) {
	f := generated(302, 2)
	d := newDesk(t, alwaysLong()).start(f.Head(300), assay.Paper{Limits: loose})
	folder, date := t.TempDir(), f.Times[300].UTC()
	write := func(name string, symbol, bars int, at time.Time) {
		d.file, d.clock.now = filepath.Join(folder, name), at
		d.write(f.Head(bars).Filter(func(s, _ int) bool { return s == symbol }))
	}
	steps := func(want int, leftOut string) {
		t.Helper()
		step := must(d.Step(t.Context(), folder))
		if said := strings.Join(step.Warnings, " "); step.Bars != want || strings.Contains(said, "left out") != (leftOut != "") || !strings.Contains(said, leftOut) {
			t.Fatalf("%+v, want %d bars and %q left out", step, want, leftOut)
		}
	}
	write("a.csv", 0, 301, date.Add(17*time.Hour)) // midday in New York
	write("b.csv", 1, 301, date.Add(22*time.Hour))
	steps(0, "of "+f.Symbols[0]+" from")
	write("c.csv", 0, 301, date.Add(22*time.Hour)) // takes the place of a's last bar
	steps(1, "")

	// A file that stays unfinished holds the others up only as long as a missing bar would.
	date = f.Times[301].UTC()
	write("c.csv", 0, 302, date.Add(17*time.Hour))
	write("b.csv", 1, 302, date.Add(30*time.Hour))
	steps(1, "of "+f.Symbols[0]+" from")
}

func TestSymbolsComeAndGo(t *testing.T) {
	f := generated(360, 3)
	only := func(bars int, symbols ...int) *market.Frame {
		return f.Head(bars).Filter(func(s, _ int) bool { return slices.Contains(symbols, s) })
	}
	d := newDesk(t, alwaysLong()).start(only(300, 1, 2), assay.Paper{Limits: loose})
	if step := d.step(only(301, 0, 1, 2)); len(step.Orders) != 3 || step.Orders[0].Symbol != f.Symbols[0] || step.Orders[0].Weight != 1./3 {
		t.Errorf("orders = %v, want thirds", step.Orders)
	}
	if step := d.step(only(360, 0, 2)); len(step.Orders) != 2 || step.Orders[1].Symbol != f.Symbols[2] || step.Orders[1].Weight != 0.5 {
		t.Errorf("orders = %v, want halves once the second has been away for five weeks", step.Orders)
	}
}

func TestBarsThatCannotFollowAreRefused(t *testing.T) {
	f := generated(330, 1)
	d := newDesk(t, small()).start(f.Head(300), assay.Paper{Limits: loose})
	renamed, closesOnly := *f, *f
	renamed.Symbols, closesOnly.Columns = []string{"OTHER"}, []market.Column{{Name: market.Close, Values: f.Column(market.Close)}}
	for want, bars := range map[string]*market.Frame{
		"OTHER": &renamed, "volume": &closesOnly, "overlap": f.Filter(func(_, cell int) bool { return cell > 310 }),
		"hourly": generated(330, 1, func(s *synth.Settings) { s.Interval = time.Hour }),
	} {
		d.clock.now = time.Now()
		d.write(bars)
		d.clock.now = f.Times[329].UTC().Add(48 * time.Hour)
		if step, err := d.Step(t.Context()); err == nil || !strings.Contains(err.Error(), want) || step.Bars != 0 {
			t.Errorf("err = %v, want %q", err, want)
		}
	}
	if step := d.step(f); step.Bars != 30 {
		t.Errorf("then %+v", step)
	}
}

// vendor serves a frame's bars as they finish.
type vendor struct {
	*market.Frame
	clock *clock
}

func (v *vendor) Bars(_ context.Context, r feed.Request) ([]feed.History, error) {
	from, to := v.BarFrom(market.TimeOf(r.From)), v.BarFrom(market.TimeOf(v.clock.now.Add(-21*time.Hour)))
	h := feed.History{Series: market.Series{Symbol: r.Symbols[0], Times: v.Times[from:to]}}
	for _, c := range v.Columns {
		h.Columns = append(h.Columns, market.Column{Name: c.Name, Values: c.Values[from:to]})
	}
	return []feed.History{h}, nil
}

func TestRunFollowsASourceUntilItDriesUp(t *testing.T) {
	f := generated(310, 1)
	d := newDesk(t, alwaysLong())
	source := &vendor{Frame: f, clock: d.clock}
	d.env.Source = source
	d.start(f.Head(300), assay.Paper{Source: "yahoo"})
	bars := 0
	last := must(d.Run(t.Context(), func(step *result.Step, err error) {
		check(t, err)
		if bars += step.Bars; step.Bars > 0 {
			if late := d.clock.now.Sub(f.Times[299+bars].UTC().Add(21 * time.Hour)); step.Bars != 1 || late > 20*time.Minute {
				t.Errorf("%d bars up to %s were traded %v late", step.Bars, step.Time, late)
			}
		}
	}))
	if bars != 10 || last.Halt.Limit != "stale" {
		t.Errorf("%d bars, then %+v", bars, last.Halt)
	}

	ctx, stop := context.WithCancel(t.Context())
	d = newDesk(t, alwaysLong()).start(f, assay.Paper{})
	d.clock.woken = stop
	if _, err := d.Run(ctx, func(*result.Step, error) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}
