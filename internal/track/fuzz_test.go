package track_test

import (
	"math"
	"slices"
	"testing"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/internal/track"
	"github.com/assay/assay/market/load"
)

func FuzzRead(f *testing.F) {
	property.Seed(f,
		"date,a,b|2024-03-04,0.01,|2024-03-05,-0.02,0.01|2024-03-06,0.003,0.02|2024-03-07,0,-0.01|2024-03-08,0.01,0.01",
		"month;equity|2024-01;100|2024-02;101,5|2024-03;99|2024-04;104",
		"month;equity|2024-01;1e-320|2024-02;101,5|2024-03;99|2024-04;104",
		"date,strategy,return|2024-03-04,x,1%|2024-03-05,x,-2%|2024-03-06,x,3%|2024-03-04,y,1%|2024-03-05,y,0%|2024-03-06,y,2%")
	save := property.File(f, "returns.csv")
	f.Fuzz(func(t *testing.T, text string) {
		set, err := track.Read(t.Context(), save(t, text), load.Defaults(), "", 0)
		if err != nil {
			return
		}
		for _, r := range set.Records {
			if len(r.Returns) != len(r.Times) || !slices.IsSorted(r.Times) || slices.ContainsFunc(r.Returns, func(x float64) bool { return math.IsNaN(x - x) }) {
				t.Errorf("record = %+v", r)
			}
		}
	})
}
