package load_test

import (
	"database/sql"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/market/load"
)

func realFile(t *testing.T, name string) load.Settings {
	t.Helper()
	return load.Settings{Files: []string{realdata.Path(t, name)}}
}

func TestVendorFormats(t *testing.T) {
	index, err := os.ReadFile(realdata.Path(t, "formats/expected.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(index))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range rows[1:] {
		s := realFile(t, "formats/"+want[0])
		data, err := load.Raw(t.Context(), s)
		if err != nil {
			t.Error(err)
			continue
		}
		f, closes := data.Frame, data.Frame.Column("close")
		got := []string{want[0], strconv.Itoa(f.Cells()), f.When(0), f.When(len(f.Times) - 1),
			strconv.FormatFloat(closes[0], 'f', -1, 64), strconv.FormatFloat(closes[len(closes)-1], 'f', -1, 64)}
		if !slices.Equal(got, want) || f.Column("open") == nil || f.Column("high") == nil || f.Column("low") == nil {
			t.Errorf("got %v from %v; want %v", got, data.Sources[0].Columns, want)
		}
		if _, err := load.Bars(t.Context(), s); err != nil {
			t.Error(err)
		}
	}
}

func TestRealBars(t *testing.T) {
	for name, want := range map[string]string{
		"daily":                                  "12 62533 1990-01-02",
		"daily/BTC-USD.csv":                      "1 3973 2014-09-17",
		"intraday/BTC-USD_1h.csv.gz":             "1 32659 2018-05-15T06:00:00Z",
		"intraday/SPY_1h_utc.csv":                "1 3491 2024-01-02T17:30:00Z",
		"intraday/SPY_5min.csv.gz":               "1 17463 2025-05-12T09:30:00",
		"panel/factor_etf_closes.csv.gz":         "5 11320 2014-01-02",
		"panel/sp500_20_closes_1990_2022.csv.gz": "20 166260 1990-01-02",
		"panel/sp500_index_1990_2022.csv.gz":     "1 8313 1990-01-02",
		"panel/us_stocks_2014_2024.csv.gz":       "117 299726 2014-01-02",
	} {
		data, err := load.Bars(t.Context(), realFile(t, name))
		if err != nil {
			t.Error(err)
		} else if f := data.Frame; fmt.Sprint(len(f.Symbols), f.Cells(), " ", f.When(0)) != want {
			t.Errorf("%s has %d symbols and %d bars from %s; want %s", name, len(f.Symbols), f.Cells(), f.When(0), want)
		}
	}
}

func TestRealSplitsAndCrashes(t *testing.T) {
	// Microsoft's split and dividend columns should give the vendor's adjusted close.
	s := realFile(t, "daily/MSFT_unadjusted.csv")
	vendor, err := load.Bars(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	s.Columns = map[string]string{"adj_close": ""}
	own, err := load.Bars(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"open", "close", "volume"} {
		for cell, want := range vendor.Frame.Column(name) {
			if got := own.Frame.Column(name)[cell]; math.Abs(got/want-1) > 1e-3 {
				t.Fatalf("%s on %s is %v; the vendor has %v", name, own.Frame.When(cell), got, want)
			}
		}
	}
	for name, want := range map[string]string{"daily/MSFT_unadjusted.csv": "2003-02-18 2:1", "daily/AAPL.csv": "", "panel/us_stocks_2014_2024.csv.gz": ""} {
		s := realFile(t, name)
		s.Columns = map[string]string{"adj_close": "", "split": ""}
		data, err := load.Survey(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, suspect := range data.Suspects {
			got += suspect.Date + " " + suspect.Ratio
		}
		if got != want {
			t.Errorf("%s has the suspects %v; want %q", name, data.Suspects, want)
		}
	}
}

func TestRealFactors(t *testing.T) {
	for name, want := range map[string]string{
		"F-F_Momentum_Factor_daily.csv":             "6517 2025-11-28 1 Mom -0.06",
		"F-F_Research_Data_5_Factors_2x3_daily.csv": "6517 2025-11-28 6 Mkt-RF -0.71",
	} {
		got, err := load.Timed(t.Context(), realdata.Path(t, "factors/"+name), load.Defaults())
		if err != nil {
			t.Fatal(err)
		}
		shown := fmt.Sprintln(len(got.Times), got.Stamp.Format(got.Times[len(got.Times)-1]), len(got.Columns), got.Columns[0].Name, got.Columns[0].Values[0])
		if shown != want+"\n" || len(got.Warnings) > 0 {
			t.Errorf("got %s with %q; want %s", shown, got.Warnings, want)
		}
	}
}

func TestDatabaseOfBarsWithIndicatorsAndFutureColumns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stocks.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec(`CREATE TABLE runs(id, date); INSERT INTO runs VALUES (1, '2024-01-01');
		CREATE TABLE daily_stock_bars(id INTEGER PRIMARY KEY, next_frame_event_datetime, event_datetime DATETIME, event_unix_timestamp,
			open_price, close_price, high_price, low_price, volume_weighted_price, volume, stock_symbol, fifty_day_sma, buy_or_sell, next_frame_price);
		INSERT INTO daily_stock_bars VALUES
			(1, '2024-03-11 04:00:00', '2024-03-08 05:00:00', 1709874000000, 5, 6, 7, 4, 5.5, 100, 'A', 0.0, 'buy', 6.5),
			(2, '2024-03-12 04:00:00', '2024-03-11 04:00:00', 1710129600000, 6, 6.5, 7, 5, 6.2, 200, 'A', 6.1, 'sell', 6)`)
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	data, err := load.Bars(t.Context(), load.Settings{Files: []string{path}})
	check(t, data, err, "A 03-08 5 7 4 6 100 5.5 0 6.5| A 03-11 6 7 5 6.5 200 6.2 6.1 6", "")
}
