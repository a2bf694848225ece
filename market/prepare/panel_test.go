package prepare_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/market/prepare"
)

// panel returns symbols with the same bars.
func panel(stamp market.Stamp, times []market.Time, symbols ...string) *market.Frame {
	var series []market.Series
	for _, symbol := range symbols {
		series = append(series, market.Series{Symbol: symbol, Times: times, Columns: frame(stamp, times).Columns})
	}
	f, err := market.New(stamp, series...)
	if err != nil {
		panic(err)
	}
	return f
}

func week() *market.Frame {
	return panel(market.Dates, spaced(market.Date(2024, 1, 22), market.Day, 5), "A", "BRK-B", "NA")
}

// members spells out each symbol's membership, a digit for each bar.
func members(f *market.Frame) string {
	var text strings.Builder
	for s := range f.Symbols {
		for cell, end := f.Span(s); cell < end; cell++ {
			fmt.Fprint(&text, f.Universe()[cell])
		}
		text.WriteByte(' ')
	}
	return strings.TrimSpace(text.String())
}

func TestAUniverseReadsTheSameHoweverItIsWritten(t *testing.T) {
	for _, rows := range []string{
		"symbol,from,to A,2024-01-22,2024-01-23 BRK-B,2024-01-24, A,2024-01-26, NA,,2024-01-25",
		"Ticker;StartDate;End_Date a;26.01.2024; A;22.01.2024;23.01.2024 ;; brk.b;24.01.2024; NA;01.01.2020;25.01.2024",
		"symbol,from,thru A,20240122,20240123 A,20240122,20240122 A,20240126,99991231 BRK/B,20240124,20991231 NA,20000101,20240125",
		"symbol,from,to A,2024-01-22,2024-01-23 BRK-B,2024-01-24,Present A,2024-01-26,9999-12-31 NA,,2024-01-25",
		"date,symbol 2024-01-01,A 2024-01-01,NA 2024-01-26,A 2024-01-26,BRK-B 2024-01-24,BRK-B 2024-01-24,NA",
		`date,tickers 2024-01-01,"A,NA" 2024-01-24,"BRK.B,NA" 2024-01-26,"A,BRK.B"`,
	} {
		d := of(t, week(), prepare.Settings{Universe: write(t, "u.csv", rows)})
		if got := members(d.Frame); got != "11001 00111 11110" || len(d.Warnings) > 0 {
			t.Errorf("%s gives %s, %q", rows, got, d.Warnings)
		}
	}
}

func TestIntradayBarsLearnOfMembershipTheDayAfter(t *testing.T) {
	f := panel(market.Instants, exchange("America/New_York", 5, 600, 2), "A")
	d := of(t, f, prepare.Settings{Universe: write(t, "u.csv", "symbol,from,to A,2024-01-02,2024-01-03 GONE,,")})
	if got, warned := members(d.Frame), strings.Join(d.Warnings, " "); got != "0000111100" ||
		!strings.Contains(warned, "without bars: GONE") || !strings.Contains(warned, "no members on the last bar") {
		t.Errorf("got %s, %q", got, warned)
	}
}

func TestLaterSnapshotsChangeNoEarlierMembership(t *testing.T) {
	f := panel(market.Dates, spaced(market.Date(2024, 1, 1), market.Day, 40), "A", "B", "C")
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		cut, all := 1+random.IntN(38), "date,symbol"
		var early string
		for bar := range f.Times {
			if bar == cut {
				early = all
			}
			for _, symbol := range f.Symbols {
				if bar == 0 || random.IntN(4) == 0 {
					all += " " + f.When(bar) + "," + symbol
				}
			}
		}
		then := of(t, f.Head(cut), prepare.Settings{Universe: write(t, "u.csv", early)}).Frame
		now := of(t, f, prepare.Settings{Universe: write(t, "u.csv", all)}).Frame.Head(cut)
		if members(then) != members(now) {
			t.Fatalf("seed %d: %s became %s", seed, members(then), members(now))
		}
	}
}

func TestSectorCodesDependOnTheNameAlone(t *testing.T) {
	one := of(t, week(), prepare.Settings{Sectors: write(t, "s.csv", "symbol,sector A,Energy BRK.B,Banks NA,Energy")})
	other := of(t, week(), prepare.Settings{Sectors: write(t, "s.csv", "Industry;Ticker Art;Z ENERGY;a")})
	// The first three bytes of the SHA-256 of "energy", plus 1.
	const energy = 0x381cfb + 1
	if a, b := one.Frame.Column(market.Sector), other.Frame.Column(market.Sector); a[0] != energy || a[14] != energy || a[5] == energy || b[0] != energy || b[5] != 0 {
		t.Errorf("the codes are %v and %v", a, b)
	}
	if got := one.Frame.Head(2).Sectors(); !slices.Equal(got, []string{"Energy", "Banks", "Energy"}) || len(one.Warnings) > 0 {
		t.Errorf("got %q, %q", got, one.Warnings)
	}
	if len(other.Warnings) != 1 || !strings.Contains(other.Warnings[0], "no sector for BRK-B, NA") {
		t.Errorf("warned %q", other.Warnings)
	}
}

func TestFaultyListingsAreExplained(t *testing.T) {
	sectors := func(rows string) prepare.Settings { return prepare.Settings{Sectors: write(t, "s.csv", rows)} }
	universe := func(rows string) prepare.Settings { return prepare.Settings{Universe: write(t, "u.csv", rows)} }
	for want, s := range map[string]prepare.Settings{
		"no column named sector":    sectors("symbol,size A,1"),
		"no column named symbol":    sectors("firm,sector A,Art"),
		"line 3 puts A":             sectors("symbol,sector A,Art A,Oil"),
		"none of the bars' symbols": sectors("symbol,sector AA,Art"),
		"An undated list":           universe("symbol,size A,1"),
		"line 2 ends before":        universe("symbol,from,to A,2024-02-01,2024-01-01"),
		"no symbol a member":        universe("symbol,from,to A,2020-01-01,2021-01-01"),
		"whole dates":               universe("symbol,from,to A,2020,2024"),
		"data.date_order":           universe("symbol,from,to A,01/02/2020,"),
		"leave the cell empty":      universe("symbol,from,to A,2020-01-01,2021-01-01 NA,2020-01-01,2021-01-01 A,2022-01-01,soon"),
		"column to does not":        universe("symbol,from,to A,2020-01-01,present NA,2020-01-01,soon"),
		"line 3 has no date":        universe("date,symbol 2020-01-01,A ,NA"),
	} {
		if _, err := prepare.Of(t.Context(), week(), s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSectorsAndAUniverseRaiseNoWarnings(t *testing.T) {
	f := panel(market.Dates, spaced(market.Date(2024, 1, 1), market.Day, 60), "A", "B")
	d := of(t, f, prepare.Settings{
		Sectors: write(t, "s.csv", "symbol,sector A,Art B,Art"), Universe: write(t, "u.csv", "symbol,from A,2024-01-20 B,2024-01-20"),
	})
	if got, want := check.Warnings(d.Frame, market.Descriptive()), check.Warnings(f, nil); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRealSectorTables(t *testing.T) {
	f := panel(market.Dates, week().Times, "AAPL", "MMM")
	for file, want := range map[string][]string{
		"sp500_esg.csv":        {"Information Technology", "Industrials"},
		"sp500_financials.csv": {"Technology Hardware, Storage & Peripherals", "Industrial Conglomerates"},
	} {
		if got := of(t, f, prepare.Settings{Sectors: realdata.Path(t, "fundamentals/"+file)}).Frame.Sectors(); !slices.Equal(got, want) {
			t.Errorf("%s gives %q", file, got)
		}
	}
}
