package prepare_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/prepare"
)

var newYear = market.Date(2024, time.January, 1)

func TestWhenAValueIsKnown(t *testing.T) {
	daily, hourly := frame(market.Dates, spaced(newYear, market.Day, 5)), frame(market.Instants, spaced(newYear+21*hour, hour, 5))
	for name, c := range map[string]struct {
		bars             *market.Frame
		file, want, warn string
	}{
		"a date, on the next bar":   {daily, "date,x 2024-01-01,1 2024-01-02, 2024-01-04,4", "[NaN 1 1 1 4]", ""},
		"a date, on the next date":  {frame(market.Instants, spaced(newYear, 12*hour, 5)), "date,x 2023-12-31,1 2024-01-01,2", "[1 1 2 2 2]", ""},
		"a time, against dates":     {daily, "time,x 2024-01-02T09:00:00Z,1 2024-01-02T23:10:00Z,2 2024-01-03T00:05:00Z,3", "[NaN NaN 2 3 3]", ""},
		"an event":                  {hourly, "time,x 2024-01-01T17:00:00-05:00,1 2024-01-01T18:20:00-05:00,2", "[NaN 1 1 2 2]", ""},
		"bars of the same size":     {hourly, "time,x 2024-01-01T22:00:00Z,1 2024-01-01T23:00:00Z,2 2024-01-02T00:00:00Z,3", "[NaN 1 2 3 3]", ""},
		"longer bars":               {hourly, "time,x 2024-01-01T16:00:00Z,1 2024-01-01T20:00:00Z,2 2024-01-02T00:00:00Z,3", "[1 1 2 2 2]", ""},
		"no zone against a zone":    {hourly, "time,x 2024-01-01T09:00:00,1 2024-01-01T21:30:00,2", "[NaN NaN 1 1 1]", "time zone"},
		"a week dated by its start": {daily, "date,x,close 2023-12-18,1,9 2023-12-25,2,9 2024-01-01,3,9", "[2 2 2 2 2]", ""},
		"a week dated by its end":   {daily, "date,x,close 2023-12-21,1,9 2023-12-28,2,9 2024-01-04,3,9", "[2 2 2 2 3]", ""},
		"a month's bar":             {daily, "date,x,close 2023-11-01,1,9 2023-12-01,2,9 2024-01-01,3,9", "[2 2 2 2 2]", ""},
		"months by their first day": {daily, "date,x 2023-09-01,1 2023-10-01,2 2023-11-01,3", "[2 2 2 2 2]", "publication"},
		"months by name":            {daily, "date,x 2023-09,1 2023-10,2 2023-11,3", "[2 2 2 2 2]", "publication"},
		"quarters likewise":         {daily, "date,x 2023-04-01,1 2023-07-01,2 2023-10-01,3", "[2 2 2 2 2]", "publication"},
		"months among days":         {daily, "date,x,z 2023-10-01,2,1 2023-10-27,,1 2023-11-01,3,1 2023-11-02,,1 2024-01-03,,1", "[2 2 2 2 2]", "publication"},
		"quarter ends":              {daily, "date,x 2023-06-30,1 2023-09-30,2 2023-12-31,3", "[2 2 2 2 2]", "publication"},
		"last working days":         {daily, "date,x 2023-09-29,1 2023-10-31,2 2023-11-30,3", "[2 2 2 2 2]", "publication"},
		"fiscal quarters":           {daily, "date,x 2023-04-01,0 2023-07-01,1 2023-09-30,2 2023-12-30,3", "[2 2 2 2 2]", "publication"},
		"year ends":                 {daily, "date,x 2021-09-30,1 2022-09-30,2 2023-09-30,3", "[2 2 2 2 2]", "publication"},
		"days of publication":       {daily, "date,x 2023-10-12,1 2023-11-14,2 2024-01-02,3", "[2 2 3 3 3]", ""},
		"said to be so":             {daily, "published,x 2023-11-01,1 2023-12-01,2 2024-01-02,3", "[2 2 3 3 3]", ""},
		"another market's symbol":   {daily, "date,ticker,x 2024-01-02,^VIX,1", "[NaN NaN 1 1 1]", ""},
	} {
		d := of(t, c.bars, prepare.Settings{Join: []string{write(t, "f.csv", c.file)}})
		if got := fmt.Sprint(d.Frame.Column(d.Joined[0].Names[0])); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if warned := strings.Join(d.Warnings, ""); !strings.Contains(warned, c.warn) || c.warn == "" && warned != "" {
			t.Errorf("%s: warned %q", name, warned)
		}
	}
}

func TestADateWaitsForTheNextSession(t *testing.T) {
	// New York's evening bars run past midnight in UTC.
	bars := frame(market.Instants, exchange("America/New_York", 3, 17*60, 3))
	d := of(t, bars, prepare.Settings{Join: []string{write(t, "f.csv", "date,x 2024-01-01,1 2024-01-02,2")}})
	if got := fmt.Sprint(d.Frame.Column("x")); got != "[NaN NaN NaN 1 1 1 2 2 2]" {
		t.Errorf("got %s", got)
	}
}

func TestJoinBySymbol(t *testing.T) {
	bars := write(t, "p.csv", "date,A,B,C 2024-01-01,5,6,7 2024-01-02,5,6,7 2024-01-03,5,6,7")
	d := read(t, bars, prepare.Settings{Join: []string{write(t, "f.csv", "date,symbol,eps 2024-01-02,b,2 2024-01-01,a,1 2024-01-01,z,9")}})
	if got := fmt.Sprint(d.Frame.Column("eps")); got != "[NaN 1 1 NaN NaN 2 NaN NaN NaN]" {
		t.Errorf("got %s", got)
	}
	if len(d.Warnings) != 1 || !strings.HasSuffix(d.Warnings[0], "no rows for C") || d.Whole.Column("eps") != nil {
		t.Errorf("warnings %q, and Whole has %d columns", d.Warnings, len(d.Whole.Columns))
	}
}

func TestAMembersBarsServeTheWholePanel(t *testing.T) {
	bars := write(t, "p.csv", "date,A,B 2024-01-01,5,6 2024-01-02,7,8")
	d := read(t, bars, prepare.Settings{Join: []string{write(t, "index.csv", "date,symbol,close 2024-01-01,A,5")}})
	if got := fmt.Sprint(d.Frame.Column("index_close")); got != "[NaN 5 NaN 5]" || !strings.HasSuffix(d.Notes()[0], "joined A from index.csv (index_close).") {
		t.Errorf("got %s and %q", got, d.Notes())
	}
}

func TestJoinedNames(t *testing.T) {
	bars := write(t, "a.csv", "date,close,vix_close,score 2024-01-02,5,1,2 2024-01-03,6,1,2")
	d := read(t, bars, prepare.Settings{Join: []string{
		write(t, "VIX.csv", "DATE,OPEN,CLOSE,vwap 2024-01-01,1,2,3"),
		write(t, "vectors.csv", "date,emb_3,Score,totalEsg,P/E,52wLow,value,shared,range,fwdReturn 2024-01-01,1,1,1,1,1,1,1,1,1"),
		write(t, "600519.csv", "date,shared 2024-01-01,1"),
	}})
	var got []string
	for _, c := range d.Frame.Columns {
		got = append(got, c.Name)
	}
	want := "close vix_close score vix_open vix_close_2 vix_vwap emb_3 vectors_score totalEsg p_e vectors_52w_low vectors_value vectors_shared vectors_range fwdReturn x600519_shared"
	if !slices.Equal(got, strings.Fields(want)) || d.Frame.Column(market.Close)[0] != 5 {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestAValueExpiresByThePastAlone(t *testing.T) {
	const early = "date,x 2024-01-01,1 2024-01-02,2 2024-01-03,3 2024-01-04,4"
	bars := frame(market.Dates, spaced(newYear, market.Day, 60))
	for _, file := range []string{early, early + " 2024-02-20,5"} {
		d := of(t, bars, prepare.Settings{Join: []string{write(t, "f.csv", file)}})
		// It is known from 5 January, and lives 14 days.
		if x := d.Frame.Column("x"); x[18] != 4 || !math.IsNaN(x[19]) || len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], "too old") {
			t.Errorf("got %v, and warnings %q", x[17:21], d.Warnings)
		}
	}
}

func TestFilesThatCannotBeJoined(t *testing.T) {
	for file, want := range map[string]string{
		"symbol,pe A,12.5 B,30.5":                         "undated snapshot",
		"date,x 2030-01-01,1":                             "give no value",
		"date,symbol,x 2024-01-01,AA,1 2024-01-01,ZZZ,1":  `nearest is "AA"`,
		"date,x 01/02/2023,1 03/04/2023,2":                "data.date_order",
		"date,headline 2024-01-01,up 2024-01-02,sideways": "no column of numbers",
	} {
		_, err := prepare.Of(t.Context(), frame(market.Dates, spaced(newYear, market.Day, 5)), prepare.Settings{Join: []string{write(t, "f.csv", file)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func TestThePriceFilesSettingsOnlySettleDoubts(t *testing.T) {
	d := of(t, frame(market.Dates, spaced(newYear+31*market.Day, market.Day, 2)), prepare.Settings{
		Settings: load.Settings{DateOrder: "dmy"},
		Join:     []string{write(t, "open.csv", "date,x 01/02/2024,1"), write(t, "plain.csv", "date,z 01/31/2024,2")},
	})
	if got := fmt.Sprint(d.Frame.Column("x"), d.Frame.Column("z")); got != "[NaN 1] [2 2]" {
		t.Errorf("got %s", got)
	}
}

// Each joined value is the true hour at which it became known, and each close the
// earliest hour at which its bar may really have closed.
func TestNoValueIsSeenBeforeItWasKnown(t *testing.T) {
	random, stamps := rand.New(rand.NewPCG(3, 4)), []market.Stamp{market.Dates, market.Instants, market.WallClock}
	for trial := range 120 {
		barStamp, rowStamp := stamps[random.IntN(3)], stamps[random.IntN(3)]
		zone := market.Time(random.IntN(27)-12) * hour // of whichever side has none, if the other has
		barZone, rowZone := market.Time(0), market.Time(0)
		if barStamp == market.WallClock && rowStamp == market.Instants {
			barZone = zone
		} else if barStamp == market.Instants && rowStamp == market.WallClock {
			rowZone = zone
		}
		times, lasts, sizes := spaced(newYear, market.Day, 60), market.Time(0), []string{"", "1w"}
		if barStamp != market.Dates {
			times, lasts, sizes = exchange("UTC", 60, 60*random.IntN(24), 2+random.IntN(22)), hour, []string{"", "3h", "1d", "1w"}
		}
		bars := frame(barStamp, times)
		for i, at := range times {
			bars.Column(market.Close)[i] = float64((at + lasts - barZone) / hour)
		}

		file, length := "time,x", []market.Time{0, hour, 4 * hour}[random.IntN(3)] // 0 for events
		if rowStamp == market.Dates {
			length = market.Day
		}
		for at := newYear - 2*market.Day; at < newYear+62*market.Day; at += length {
			if length == 0 {
				at += market.Time(1+random.IntN(18)) * hour
			}
			file += fmt.Sprintf(" %s,%d", rowStamp.Format(at), (at+length-rowZone)/hour)
		}
		f := of(t, bars, prepare.Settings{Join: []string{write(t, "f.csv", file)}, Resample: sizes[random.IntN(len(sizes))]}).Frame
		for cell, known := range f.Column("x") {
			if age := f.Column(market.Close)[cell] - known; !(age >= 0 && age <= 60) {
				t.Fatalf("trial %d, stamps %d and %d: the bar of %s has a value that is %v hours old", trial, barStamp, rowStamp, f.When(cell), age)
			}
		}
	}
}
