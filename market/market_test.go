package market

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/near"
)

func days(numbers ...int) (times []Time) {
	for _, n := range numbers {
		times = append(times, Date(2024, time.January, n))
	}
	return times
}

func firstDays(n int) (times []Time) {
	for i := range n {
		times = append(times, days(i+1)...)
	}
	return times
}

func build(t *testing.T, series ...Series) *Frame {
	t.Helper()
	f, err := New(Dates, series...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func raggedPair(t *testing.T) *Frame {
	t.Helper()
	return build(t,
		Series{"A", days(2, 3, 5), []Column{{Close, []float64{10, 11, 12}}}},
		Series{"B", days(4, 5), []Column{{Close, []float64{20, 21}}, {Open, []float64{19, 0}}}})
}

func TestAFrameStoresOnlyTheCellsThatExist(t *testing.T) {
	f := raggedPair(t)
	if !slices.Equal(f.Times, days(2, 3, 4, 5)) || !slices.Equal(f.Bars, []int32{0, 1, 3, 2, 3}) {
		t.Errorf("times %v, bars %v", f.Times, f.Bars)
	}
	near.All(t, "fills", f.FillPrices(), []float64{10, 11, 12, 19, 21}, 0)
	if got := f.CellFrom(0, 2); got != 2 {
		t.Errorf("A's first cell from bar 2 is %d", got)
	}
	head := f.Head(2)
	if !slices.Equal(head.Symbols, []string{"A"}) || len(head.Times) != 2 || head.Validate() != nil || head.Hash() == f.Hash() {
		t.Errorf("head is %+v", head)
	}
}

func TestNewRefusesImpossibleBars(t *testing.T) {
	closes := func(values ...float64) []Column { return []Column{{Close, values}} }
	for want, series := range map[string][]Series{
		"no bars":      nil,
		"out of order": {{"A", days(3, 2), closes(1, 2)}},
		"above zero":   {{"A", days(2, 3), closes(1, 0)}},
		"2 times":      {{"A", days(2, 3), closes(1)}},
		"no close":     {{"A", days(2), nil}},
		"twice":        {{"A", days(2), closes(1)}, {"A", days(2), closes(1)}},
	} {
		if _, err := New(Dates, series...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestYearLength(t *testing.T) {
	every := func(step time.Duration, n int, open func(time.Time) bool) (times []Time) {
		for at := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); len(times) < n; at = at.Add(step) {
			if open(at) {
				times = append(times, TimeOf(at))
			}
		}
		return times
	}
	always := func(time.Time) bool { return true }
	weekday := func(at time.Time) bool { return at.Weekday()%6 != 0 }
	session := func(at time.Time) bool {
		minute := at.Hour()*60 + at.Minute()
		return weekday(at) && minute >= 570 && minute < 960
	}
	for _, c := range []struct {
		name        string
		times       []Time
		perYear     float64
		neverCloses bool
	}{
		{"daily", every(24*time.Hour, 300, weekday), 252, false},
		{"daily", every(24*time.Hour, 300, always), 365, true},
		{"hourly", every(time.Hour, 900, always), 8760, true},
		{"hourly", every(time.Hour, 30, always), 8760, true},
		{"15-minute", every(15*time.Minute, 900, session), 252 * 26, false},
		{"weekly", every(7*24*time.Hour, 60, always), 52, false},
		{"monthly", every(24*time.Hour, 60, func(at time.Time) bool { return at.Day() == 1 }), 12, false},
	} {
		if got := CalendarOf(c.times); got.String() != c.name || got.BarsPerYear != c.perYear || got.NeverCloses != c.neverCloses {
			t.Errorf("%s: got %s, %v a year, never closes %v", c.name, got, got.BarsPerYear, got.NeverCloses)
		}
	}
}

func TestCopiedOpensCountAsMissing(t *testing.T) {
	const n = 40
	opens, closes := make([]float64, n), make([]float64, n)
	for i := range n {
		opens[i], closes[i] = float64(99+i), float64(100+i)
	}
	opens[25] += 0.3                                // a dividend adjustment
	opens[30], opens[31] = opens[30]+1, opens[31]+1 // real opens begin
	f := build(t, Series{"A", firstDays(n), []Column{{Open, opens}, {Close, closes}}})
	cleaned, count := f.WithoutCopiedOpens(Calendar{})
	for i, open := range cleaned.Column(Open) {
		if want := i >= 20 && i <= 30; math.IsNaN(open) != want || count != 11 {
			t.Errorf("open %d is %v, of %d marked", i, open, count)
		}
	}
	if _, count := f.WithoutCopiedOpens(Calendar{NeverCloses: true}); count != 0 {
		t.Errorf("%d opens marked in a market that never closes", count)
	}
}
