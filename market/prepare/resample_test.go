package prepare_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/prepare"
)

// Monday 15 January is a holiday, B lists late, and the last week has only begun.
const threeWeeks = `date,symbol,open,high,low,close,volume,trade_count,volume_ma
	2024-01-10,A,10,12,9,11,100,1,5   2024-01-11,A,11,14,10,13,200,2,6   2024-01-12,A,13,13,8,12,300,3,
	2024-01-16,A,12,13,11,12,400,4,7  2024-01-19,A,12,15,12,14,500,5,8   2024-01-17,B,20,21,19,20,10,1,1
	2024-01-18,B,20,,,22,,1,2         2024-01-22,A,14,14,13,13,600,6,9`

func TestWeeksByHand(t *testing.T) {
	d := read(t, write(t, "a.csv", threeWeeks), prepare.Settings{Resample: "1w"})
	want := []string{"2024-01-12,A,10,14,8,12,600,6,6", "2024-01-19,A,12,15,11,14,900,9,8", "2024-01-19,B,20,22,19,22,10,2,2"}
	if got := rows(d.Frame); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if d.Whole.Cells() != 8 {
		t.Errorf("Whole has %d cells, want the source's 8", d.Whole.Cells())
	}
	note := "CSV, oldest first, with open, high, low, close, volume; prices as given; daily bars resampled to 1w, less an unfinished last one."
	if got := d.Notes(); !slices.Equal(got, []string{note}) {
		t.Errorf("notes: %q", got)
	}
	for day, bars := range map[int]int{12: 0, 13: 1, 17: 1, 19: 1, 20: 2} {
		if got := len(d.Before(market.Date(2024, time.January, day)).Times); got != bars {
			t.Errorf("%d bars lie before 2024-01-%d, want %d", got, day, bars)
		}
	}
}

func TestADateRangeLeavesNoPartOfAPeriod(t *testing.T) {
	path := write(t, "a.csv", threeWeeks)
	for want, s := range map[string]load.Settings{"2024-01-12": {To: "2024-01-18"}, "2024-01-19": {From: "2024-01-11"}} {
		fromFile := read(t, path, prepare.Settings{Settings: s, Resample: "1w"})
		inMemory := of(t, fromFile.Whole, prepare.Settings{Settings: s, Resample: "1w"})
		if f := fromFile.Frame; len(f.Times) != 1 || f.When(0) != want || f.Hash() != inMemory.Frame.Hash() {
			t.Errorf("%+v: got %q and in memory %q, want only %s", s, rows(f), rows(inMemory.Frame), want)
		}
	}
	if d := of(t, read(t, path, prepare.Settings{}).Frame, prepare.Settings{Settings: load.Settings{Symbols: []string{"b"}}}); d.Whole.Cells() != 2 {
		t.Errorf("symbol b has %d cells, want 2", d.Whole.Cells())
	}
}

func TestSessionsAndDaylightSaving(t *testing.T) {
	newYork, sydney := exchange("America/New_York", 120, 570, 7), exchange("Australia/Sydney", 120, 600, 6)
	futures, crypto := exchange("America/Chicago", 120, -420, 23), spaced(market.Date(2024, time.January, 1)+6*hour, hour, 2400)
	for _, c := range []struct {
		times  []market.Time
		size   string
		volume map[string]float64 // the count of source bars in some resampled ones
	}{
		{newYork, "4h", map[string]float64{"2024-03-08T14:30:00Z": 4, "2024-03-08T18:30:00Z": 3, "2024-03-11T13:30:00Z": 4, "2024-03-11T17:30:00Z": 3}},
		{sydney, "1d", map[string]float64{"2024-01-01": 6, "2024-04-05": 6, "2024-04-08": 6, "2024-04-29": 6}},
		{sydney, "1mo", map[string]float64{"2024-01-31": 23 * 6, "2024-02-29": 21 * 6, "2024-03-29": 21 * 6}},
		{futures, "1d", map[string]float64{"2024-03-08": 23, "2024-03-11": 23}},
		{futures, "1w", map[string]float64{"2024-03-08": 115, "2024-03-15": 115}},
		{crypto, "4h", map[string]float64{"2024-01-01T04:00:00Z": 2, "2024-03-11T00:00:00Z": 4}},
		{crypto, "1w", map[string]float64{"2024-01-07": 162, "2024-03-17": 168}},
	} {
		f := of(t, frame(market.Instants, c.times), prepare.Settings{Resample: c.size}).Frame
		got := map[string]float64{}
		for bar, v := range f.Column(market.Volume) {
			got[f.When(bar)] = v
		}
		for when, want := range c.volume {
			if got[when] != want {
				t.Errorf("%s: the bar of %s holds %v source bars, want %v", c.size, when, got[when], want)
			}
		}
	}
}

func TestAppendingChangesNoBar(t *testing.T) {
	for name, times := range map[string][]market.Time{
		"New York": exchange("America/New_York", 130, 570, 7), "Sydney": exchange("Australia/Sydney", 130, 600, 6),
		"futures": exchange("America/Chicago", 130, -420, 23), "currencies": exchange("America/New_York", 130, -420, 24),
		"crypto": spaced(market.Date(2024, time.January, 3)+5*hour, hour, 3000),
	} {
		random, previous := rand.New(rand.NewPCG(1, 2)), times[0]
		whole := frame(market.Instants, slices.DeleteFunc(times, func(at market.Time) bool {
			opensWeek := at-previous > market.Day // for currencies, the only sign that the clocks have changed
			previous = at
			return random.IntN(50) == 0 && !opensWeek
		}))
		settled := whole.BarFrom(whole.Times[0] + 35*market.Day)
		for _, size := range []string{"2h", "5h", "1d", "1w", "2w", "1mo"} {
			all := of(t, whole, prepare.Settings{Resample: size})
			want := rows(all.Frame)
			for range 6 {
				n := settled + random.IntN(len(whole.Times)-settled)
				got, before := rows(of(t, whole.Head(n), prepare.Settings{Resample: size}).Frame), all.Before(whole.Times[n])
				if !slices.Equal(got, want[:len(got)]) || len(got) > len(before.Times) || len(got) < len(before.Times)-1 {
					t.Fatalf("%s, %s, up to %s: the bars end in %s; all bars have %s there", name, size, whole.When(n), got[len(got)-1], want[len(got)-1])
				}
				// A close counts the source bars so far.
				if drawn := int(before.Column(market.Close)[before.Cells()-1]); drawn > n || all.LastSource(before) != whole.Times[drawn-1] {
					t.Fatalf("%s, %s: the bars before source bar %d draw on %d", name, size, n, drawn)
				}
			}
		}
	}
}

func TestSizesThatCannotBeMade(t *testing.T) {
	hourly, daily := frame(market.Instants, spaced(0, hour, 100)), frame(market.Dates, spaced(0, market.Day, 100))
	for size, f := range map[string]*market.Frame{
		"weekly": daily, "0d": daily, "1M": daily, "3d": daily, "4h": daily, "99999999999999999999w": daily, "90m": hourly, "5m": hourly,
		"1mo": frame(market.Dates, spaced(0, 7*market.Day, 100)),
	} {
		_, err := prepare.Of(t.Context(), f, prepare.Settings{Resample: size})
		if _, ok := errors.AsType[*setting.Error](err); !ok {
			t.Errorf("%s: got %v, want a setting error", size, err)
		}
	}
	if _, err := prepare.Of(t.Context(), daily, prepare.Settings{Resample: "1y"}); err == nil || !strings.Contains(err.Error(), "do not finish one bar") {
		t.Errorf("a year from 100 days: %v", err)
	}
	if d := of(t, daily, prepare.Settings{Resample: "1D"}); d.Frame.Hash() != of(t, daily, prepare.Settings{}).Frame.Hash() {
		t.Error("daily bars were changed by resampling to a day")
	}
}

func TestRealFilesResampled(t *testing.T) {
	// The counts of dates are from pandas, less each file's unfinished last one.
	for name, days := range map[string]int{"SPY_1h_utc.csv": 502, "SPY_5min.csv.gz": 209, "BTC-USD_1h.csv.gz": 1361} {
		if d := read(t, realdata.Path(t, "intraday/"+name), prepare.Settings{Resample: "1d"}); len(d.Frame.Times) != days {
			t.Errorf("%s has %d days, want %d", name, len(d.Frame.Times), days)
		}
	}
}
