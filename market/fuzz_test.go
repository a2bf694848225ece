package market_test

import (
	"testing"

	"github.com/assay/assay/market"
)

func FuzzParsePeriod(f *testing.F) {
	for _, text := range []string{"2015", "2015-01", "2015-01-31", "2015-01-31 09:30", "2015-01-31T09:30:00+01:00", "2262", "1677"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if start, end, ok := market.ParsePeriod(text); ok && end <= start {
			t.Errorf("%q runs from %d to %d", text, start, end)
		}
	})
}
