package ledger

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/market"
)

// day returns the time of bar i of every daily test series.
func day(i int) market.Time { return market.Date(2000, 1, 1) + market.Time(i)*market.Day }

// noise returns n log returns with a standard deviation of 1%.
func noise(seed uint64, n int) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	returns := make([]float64, n)
	for i := range returns {
		returns[i] = random.NormFloat64() / 100
	}
	return returns
}

// mix returns a series that correlates with x at about rho.
func mix(x []float64, rho float64, seed uint64) []float64 {
	y := noise(seed, len(x))
	for i := range y {
		y[i] = rho*x[i] + math.Sqrt(1-rho*rho)*y[i]
	}
	return y
}

func compound(name string, returns []float64) market.Series {
	s := market.Series{Symbol: name, Columns: []market.Column{{Name: market.Close}}}
	price := 100.0
	for i, r := range returns {
		price *= math.Exp(r)
		s.Times, s.Columns[0].Values = append(s.Times, day(i)), append(s.Columns[0].Values, price)
	}
	return s
}

// stock returns bars from up to end of the random walk with the given seed.
func stock(seed uint64, from, end int) market.Series {
	return keep(compound(fmt.Sprint("S", seed), noise(seed, end)), func(i int) bool { return i >= from })
}

func keep(s market.Series, bar func(int) bool) market.Series {
	out := market.Series{Symbol: s.Symbol, Columns: []market.Column{{Name: market.Close}}}
	for i, t := range s.Times {
		if bar(i) {
			out.Times, out.Columns[0].Values = append(out.Times, t), append(out.Columns[0].Values, s.Columns[0].Values[i])
		}
	}
	return out
}

func reprice(s market.Series, price func(i int, old float64) float64) market.Series {
	closes := slices.Clone(s.Columns[0].Values)
	for i := range closes {
		closes[i] = price(i, closes[i])
	}
	s.Columns = []market.Column{{Name: market.Close, Values: closes}}
	return s
}

// scale multiplies the closes of bars from up to end.
func scale(s market.Series, from, end int, by float64) market.Series {
	return reprice(s, func(i int, old float64) float64 {
		if i >= from && i < end {
			return old * by
		}
		return old
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// fixture is a ledger under test.
type fixture struct {
	*Ledger
	tb   testing.TB
	runs int
}

func fresh(tb testing.TB) *fixture { return openIn(tb, tb.TempDir()) }

func openIn(tb testing.TB, dir string) *fixture {
	tb.Helper()
	l, err := Open(tb.Context(), dir)
	check(tb, err)
	tb.Cleanup(func() { check(tb, l.Close()) })
	return &fixture{Ledger: l, tb: tb}
}

func (f *fixture) market(series ...market.Series) *Market {
	return must(f.Identify(f.tb.Context(), frameOf(series...)))
}

func frameOf(series ...market.Series) *market.Frame { return must(market.New(market.Dates, series...)) }

func (f *fixture) cut(share float64, series ...market.Series) Cut {
	return must(f.market(series...).Cut(f.tb.Context(), share))
}

// try records a run with settings of its own and a tenth locked.
func (f *fixture) try(series ...market.Series) Entry {
	return f.record(0.1, Run{}, f.market(series...))
}

// record records a run that scored all that it may, filling in what is left empty.
func (f *fixture) record(share float64, run Run, m *Market) Entry {
	f.tb.Helper()
	cut := must(m.Cut(f.tb.Context(), share))
	run = f.complete(run, m)
	if cut.Locked {
		run.LastScored = min(run.LastScored, cut.At-market.Day)
	}
	entry, err := m.Record(f.tb.Context(), cut, run)
	check(f.tb, err)
	return entry
}

func (f *fixture) complete(run Run, m *Market) Run {
	f.runs++
	if run.Key == "" {
		run.Key = fmt.Sprint("key ", f.runs)
	}
	if run.Settings == "" {
		run.Settings = "settings of " + run.Key
	}
	run.LastScored = m.frame.Times[len(m.frame.Times)-1]
	return run
}

// open opens the holdout for a study, whose answer is its name in quotes.
func (f *fixture) open(study string, m *Market) (Look, error) {
	look, err := m.Holdout(f.tb.Context(), study, 0.1)
	if err == nil && look.Answer == nil {
		_, err = m.Open(f.tb.Context(), look, f.complete(Run{Kind: "holdout", Settings: study, Label: study}, m), fmt.Appendf(nil, "%q", study))
	}
	return look, err
}

func (f *fixture) number(query string) (n int) {
	check(f.tb, f.transact(f.tb.Context(), database.Reading, func(tx txn) error { return tx.Row(query).Scan(&n) }))
	return n
}
