package ledger

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market"
)

func TestWhichSeriesAreTheSame(t *testing.T) {
	original := stock(1, 200, 1200)
	renamed := original
	renamed.Symbol = "other"
	short := stock(1, 1140, 1300)
	cases := []struct {
		name   string
		series market.Series
		same   bool
	}{
		{"renamed", renamed, true},
		{"more bars", stock(1, 200, 1500), true},
		{"an earlier start", stock(1, 0, 1200), true},
		{"a shorter range", stock(1, 500, 700), true},
		{"a new dividend", scale(scale(original, 0, 1000, 0.5), 0, 700, 0.99), true},
		{"rounded to cents", reprice(original, func(_ int, p float64) float64 { return math.Round(p*100) / 100 }), true},
		{"missing days", keep(original, func(i int) bool { return i%7 < 5 }), true},
		{"weekly", keep(original, func(i int) bool { return i%7 == 0 }), true},
		{"two unadjusted splits", scale(scale(original, 0, 300, 2), 0, 600, 7), true},
		{"a wild tick", scale(original, 400, 401, 100), true},
		{"60 shared bars", short, true},
		{"60 shared bars with a split and a bad tick", scale(scale(short, 0, 20, 2), 40, 41, 1.05), true},
		{"59 shared bars", stock(1, 1141, 1300), false},
		{"another stock under the same name", compound("S1", noise(2, 1200)), false},
		{"a close relative", compound("S1", mix(noise(1, 1200), 0.98, 2)), false},
		{"its inverse", reprice(original, func(_ int, p float64) float64 { return 1 / p }), false},
		{"a constant", reprice(original, func(int, float64) float64 { return 1 }), false},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, order := range [][2]market.Series{{original, c.series}, {c.series, original}} {
				f := fresh(t)
				f.try(order[0])
				if got := f.try(order[1]).Runs == 2; got != c.same {
					t.Errorf("pooled = %v, want %v", got, c.same)
				}
			}
		})
	}
}

func TestSharingIsNotTransitive(t *testing.T) {
	f := fresh(t)
	early, late := stock(1, 0, 400), stock(1, 600, 1000)
	got := []int{f.try(early).Runs, f.try(stock(1, 0, 1000)).Runs, f.try(late).Runs, f.try(early).Runs}
	if want := []int{1, 2, 2, 3}; !slices.Equal(got, want) {
		t.Errorf("through a longer download: runs = %v, want %v", got, want)
	}
	a, b := stock(2, 0, 300), stock(3, 0, 300)
	got = []int{f.try(a).Runs, f.try(a, b).Runs, f.try(b).Runs, f.try(a, b).Runs}
	if want := []int{1, 2, 2, 4}; !slices.Equal(got, want) {
		t.Errorf("through a panel: runs = %v, want %v", got, want)
	}
}

func TestTwinsFirstSeenTogetherAreMatched(t *testing.T) {
	f := fresh(t)
	a := stock(1, 0, 300)
	twin, clone := compound("twin", mix(noise(1, 300), 0.999, 2)), a
	clone.Symbol = "clone"
	f.try(a, twin, clone)
	f.try(a)
	if got := f.try(twin).Runs; got != 3 {
		t.Errorf("runs = %d, want 3", got)
	}
}

func TestShortSeriesMatchOnlyThemselves(t *testing.T) {
	f := fresh(t)
	got := []int{f.try(stock(1, 0, 1)).Runs, f.try(stock(1, 0, 30)).Runs, f.try(stock(1, 0, 30)).Runs, f.try(stock(1, 0, 99)).Runs}
	if want := []int{1, 1, 2, 1}; !slices.Equal(got, want) {
		t.Errorf("runs = %v, want %v", got, want)
	}
}

func TestIntradayBarsAcross1970(t *testing.T) {
	f := fresh(t)
	hourly := func(s market.Series) *Market {
		for i, at := range s.Times {
			s.Times[i] = (at - day(200)) / market.Day * market.Time(time.Hour)
		}
		return must(f.Identify(t.Context(), must(market.New(market.Instants, s))))
	}
	f.record(0, Run{}, hourly(stock(1, 0, 400)))
	f.record(0, Run{}, hourly(stock(2, 0, 400)))
	if got := f.record(0, Run{}, hourly(stock(1, 100, 500))).Runs; got != 2 {
		t.Errorf("runs = %d, want 2", got)
	}
}

func TestSeriesStoredMeanwhileAreMatched(t *testing.T) {
	f := fresh(t)
	waiting := f.market(stock(1, 0, 300), stock(2, 0, 300))
	f.record(0, Run{}, f.market(stock(1, 0, 310)))
	f.record(0, Run{}, f.market(stock(2, 0, 300)))
	if got := f.record(0, Run{}, waiting).Runs; got != 3 {
		t.Errorf("runs = %d, want 3", got)
	}
}

func TestANewDownloadStoresOnlyItsNewBars(t *testing.T) {
	f := fresh(t)
	size := func() int { return f.number("SELECT sum(length(bars)) FROM paths") }
	f.try(stock(1, 0, 2000))
	whole := size()
	f.try(stock(1, 0, 2000))
	adjusted := reprice(stock(1, 100, 2100), func(_ int, p float64) float64 { return float64(float32(p * 0.97)) })
	f.try(adjusted)
	if grown := size() - whole; whole > 5*2000 || grown > 5*100 {
		t.Errorf("2000 bars took %d bytes and 100 more took %d; want at most 5 a bar", whole, grown)
	}
	// It shares 30 bars with the first download and 130 with the second.
	if got := f.try(stock(1, 1970, 2300)).Runs; got != 2 {
		t.Errorf("runs = %d, want 2", got)
	}
}

// Neither the sketch, the early exit nor the taming may change the answer of
// the plain correlation on ordinary returns.
func TestMatchingAgreesWithPearson(t *testing.T) {
	var c comparer
	for seed := range uint64(3000) {
		n := 60 + int(seed%5*seed%700)
		x := noise(seed, n)
		y := mix(x, []float64{0, 0.7, 0.97, 0.988, 0.992, 0.999}[seed%6], seed+1e6)
		sx, sy := compound("x", x), compound("y", y)
		a, b := newPath(sx.Times, sx.Columns[0].Values), newPath(sy.Times, sy.Columns[0].Values)
		sa, sb := newSketch(a), newSketch(b)
		r := stat.Correlation(x[1:], y[1:], nil)
		if got := !sa.opposes(&sb) && c.same(a, b); got != (r > 0.99) && math.Abs(r-0.99) > 1e-4 {
			t.Errorf("seed %d: same = %v at a correlation of %v over %d bars", seed, got, r, n)
		}
		if seed%6 == 0 && n > 200 && !sa.opposes(&sb) {
			t.Errorf("seed %d: the sketch cannot tell unrelated series apart", seed)
		}
	}
}

func TestIntegersSurviveEncoding(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Int64()).Draw(t, "values")
		got, rest, err := readIntegers[int64](append(appendIntegers(nil, values), 7))
		if err != nil || !slices.Equal(got, values) || !slices.Equal(rest, []byte{7}) {
			t.Fatalf("got %v, %v, %v", got, rest, err)
		}
	})
}

func TestACutBlobIsDamaged(t *testing.T) {
	s := stock(1, 0, 70)
	blob := newPath(s.Times, s.Columns[0].Values).encode()
	for n := range blob {
		if _, err := decodePath(blob[:n]); err == nil {
			t.Errorf("the first %d of %d bytes were accepted", n, len(blob))
		}
	}
}

func TestAMemberWithGapsKeepsItsOwnTimes(t *testing.T) {
	f := fresh(t)
	f.try(stock(1, 0, 300), keep(stock(2, 0, 300), func(i int) bool { return i%7 < 5 }))
	if got := f.try(stock(2, 0, 300)).Runs; got != 2 {
		t.Errorf("runs = %d, want 2", got)
	}
}
