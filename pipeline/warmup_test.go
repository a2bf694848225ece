package pipeline_test

import (
	"slices"
	"testing"

	"github.com/assay/assay/market"
)

func TestTheWarmUpWaitsForALateColumn(t *testing.T) {
	f := generated(t, nil)
	for _, start := range []int{30, 119, 120, 121, 400} { // within the opening bars, and beyond them
		late := slices.Concat(market.Missing(start), f.Column(market.Close)[start:])
		p, err := planned(f.With(market.Column{Name: "late", Values: late}), "features.use=['late']")
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Refits().WarmUp; got != start {
			t.Errorf("a column that starts on bar %d gave a warm-up of %d", start, got)
		}
	}
}
