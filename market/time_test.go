package market_test

import (
	"testing"

	"github.com/assay/assay/market"
)

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string]string{
		"2024":                      "2024-01-01T00:00:00 2025-01-01T00:00:00",
		"2024-2":                    "2024-02-01T00:00:00 2024-03-01T00:00:00",
		" 2024-02-29 ":              "2024-02-29T00:00:00 2024-03-01T00:00:00",
		"2024-02-29 09:30":          "2024-02-29T09:30:00 2024-02-29T09:30:00.000000001",
		"2024-02-29T09:30:00+02:00": "2024-02-29T07:30:00 2024-02-29T07:30:00.000000001",
		"2023-02-29":                "",
		"9999":                      "",
	} {
		got := ""
		if start, end, ok := market.ParsePeriod(text); ok {
			got = market.WallClock.Format(start) + " " + market.WallClock.Format(end)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
