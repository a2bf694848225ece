package live_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"io"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/live"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// clock stands still until it is set or slept on.
type clock struct {
	now   time.Time
	woken func()
}

func (c *clock) Now() time.Time { return c.now }

func (c *clock) Sleep(ctx context.Context, d time.Duration) error {
	if c.now = c.now.Add(d); c.woken != nil {
		c.woken()
	}
	return ctx.Err()
}

func generated(bars, symbols int, change ...func(*synth.Settings)) *market.Frame {
	s := synth.Defaults()
	s.Bars, s.Symbols = bars, symbols
	for _, f := range change {
		f(&s)
	}
	return must(synth.Market(s))
}

func ragged(s *synth.Settings) { s.Ragged = true }

// small returns a quick study that refits every 40 bars.
func small(sets ...string) study.Study {
	s := study.Default()
	for _, set := range append([]string{
		"split.train=120", "split.test=40", "model.hidden=[4]", "model.epochs=6", "model.learning_rate=0.05", "model.seeds=1", "model.focus=false", "model.trees=5", "verdict.surrogates=0", "trade.gain=50",
	}, sets...) {
		if err := s.Set(set); err != nil {
			panic(err)
		}
	}
	return s
}

// loose keeps the kill-switch out of tests of other things.
var loose = watch.Limits{Drawdown: 0.99, ICYears: 1000, SlippageBps: 1000, Stale: 1000 * 24 * time.Hour}

// A desk is a home, a clock and a price file that grows.
type desk struct {
	testing.TB
	*live.Account
	env   live.Env
	clock *clock
	file  string
	study study.Study
}

func newDesk(t testing.TB, s study.Study) *desk {
	d := &desk{TB: t, clock: &clock{}, file: filepath.Join(t.TempDir(), "bars.csv"), study: s}
	d.env, d.study.Data.Files = live.Env{Home: t.TempDir(), Clock: d.clock}, []string{d.file}
	return d
}

func (d *desk) options() assay.Options { return assay.Options{Home: d.env.Home} }

// publish writes the file, on the morning after its last bar.
func (d *desk) publish(f *market.Frame) {
	d.clock.now = f.Times[len(f.Times)-1].UTC().Add(30 * time.Hour)
	d.write(f)
}

func (d *desk) write(f *market.Frame) {
	check(d.TB, atomicfile.Write(d.file, func(w io.Writer) error { return load.WriteCSV(w, f) }))
	check(d.TB, os.Chtimes(d.file, d.clock.now, d.clock.now))
}

func (d *desk) start(f *market.Frame, p assay.Paper) *desk {
	d.Helper()
	d.publish(f)
	p.Name, p.Env = "test", d.env
	_, err := assay.StartPaper(d.Context(), d.study, p, d.options())
	check(d.TB, err)
	d.Account = d.open()
	return d
}

// open opens the account as another process would.
func (d *desk) open() *live.Account {
	a := must(live.Open(d.Context(), d.env, "test"))
	d.Cleanup(func() { check(d.TB, a.Close()) })
	return a
}

func (d *desk) step(f *market.Frame) *result.Step {
	d.Helper()
	d.publish(f)
	step, err := d.Step(d.Context())
	check(d.TB, err)
	return step
}

// follow steps through bars from to to-1 of f, one at a time, and returns their orders.
func (d *desk) follow(f *market.Frame, from, to int) (orders []result.Signal) {
	d.Helper()
	for bar := from; bar < to; bar++ {
		orders = append(orders, d.step(f.Head(bar+1)).Orders...)
	}
	return orders
}

func (d *desk) status() *result.Paper { return must(d.Status(d.Context())) }

// scaled multiplies the prices and the volumes of bars from to to-1.
func scaled(f *market.Frame, from, to int, price, shares float64) *market.Frame {
	for _, c := range f.Columns {
		c.Values = slices.Clone(c.Values)
		for cell, bar := range f.Bars {
			switch {
			case int(bar) < from || int(bar) >= to:
			case c.Name == market.Volume:
				c.Values[cell] *= shares
			default:
				c.Values[cell] *= price
			}
		}
		f = f.With(c)
	}
	return f
}

// alwaysLong holds every symbol, so that the account's equity follows their prices.
func alwaysLong(sets ...string) study.Study {
	return small(append([]string{"model.kind=rule", "model.entry=close > 0", "trade.cost_bps=0"}, sets...)...)
}
