package prepare_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/prepare"
)

const hour = market.Time(time.Hour)

// write saves rows, which are parted by spaces, and returns the file's path.
func write(t *testing.T, name, rows string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.Join(strings.Fields(rows), "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string, s prepare.Settings) *prepare.Data {
	t.Helper()
	s.Files = []string{path}
	d, err := prepare.Bars(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func of(t *testing.T, f *market.Frame, s prepare.Settings) *prepare.Data {
	t.Helper()
	d, err := prepare.Of(t.Context(), f, s)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// frame returns one symbol whose closes count from 1, with a volume of 1 in each bar.
func frame(stamp market.Stamp, times []market.Time) *market.Frame {
	closes, volumes := make([]float64, len(times)), make([]float64, len(times))
	for i := range closes {
		closes[i], volumes[i] = float64(i+1), 1
	}
	f, err := market.New(stamp, market.Series{Symbol: "A", Times: times, Columns: []market.Column{
		{Name: market.Open, Values: closes}, {Name: market.Close, Values: closes}, {Name: market.Volume, Values: volumes},
	}})
	if err != nil {
		panic(err)
	}
	return f
}

// spaced returns n times a step apart.
func spaced(from, step market.Time, n int) (times []market.Time) {
	for i := range n {
		times = append(times, from+market.Time(i)*step)
	}
	return times
}

// exchange returns hourly bars on the weekdays among some days of 2024, from a local time of day.
func exchange(zone string, days, openMinute, bars int) (times []market.Time) {
	local, err := time.LoadLocation(zone)
	if err != nil {
		panic(err)
	}
	for day := 1; day <= days; day++ {
		if weekday := market.Date(2024, time.January, day).UTC().Weekday(); weekday != time.Saturday && weekday != time.Sunday {
			times = append(times, spaced(market.TimeOf(time.Date(2024, time.January, day, 0, openMinute, 0, 0, local)), hour, bars)...)
		}
	}
	return times
}

// rows returns standard bars without their header.
func rows(f *market.Frame) []string {
	var text strings.Builder
	if err := load.WriteCSV(&text, f); err != nil {
		panic(err)
	}
	return strings.Fields(text.String())[1:]
}
