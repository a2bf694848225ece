package synth_test

import (
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/stats"
)

func TestAnEdgeHasTheStatedIC(t *testing.T) {
	s := synth.Defaults()
	s.World, s.Edge, s.IC, s.Symbols, s.Years = "iid", "ar", 0.05, 200, 4
	f, err := synth.Market(s)
	if err != nil {
		t.Fatal(err)
	}
	fills, closes := f.FillPrices(), f.Column("close")
	var ics []float64
	for bar := 1; bar+2 < len(f.Times); bar++ {
		var last, next []float64
		for _, first := range f.Starts[:s.Symbols] {
			c := first + bar
			last, next = append(last, closes[c]/closes[c-1]), append(next, fills[c+2]/fills[c+1])
		}
		ics = append(ics, stats.Correlation(last, next))
	}
	near.Equal(t, "the IC", stats.Mean(ics), 0.05, 0.007) // three standard errors
}
