package prepare_test

import (
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
)

func TestRawClose(t *testing.T) {
	const days = " 2024-01-04,100,49 2024-01-05,102,50 2024-01-11,52,51 2024-01-12,53,53"
	for name, c := range map[string]struct {
		header, resample string
		want             []float64
	}{
		"adjusted":   {"date,close,adj_close", "", []float64{100, 102, 52, 53}},
		"resampled":  {"date,close,adj_close", "1w", []float64{102, 53}},
		"not told":   {"date,other,close", "", nil},
		"the user's": {"date,raw_close,close", "", []float64{100, 102, 52, 53}},
	} {
		f := read(t, write(t, "A.csv", c.header+days), prepare.Settings{Resample: c.resample}).Frame
		near.All(t, name, f.Column(market.RawClose), c.want, 0)
		near.All(t, name+", on a surrogate", f.Surrogate(1).Column(market.RawClose), c.want, 0)
	}
	var s prepare.Settings
	s.Files = []string{write(t, "A.csv", "date,close,adj_close"+days)}
	if d, err := prepare.Survey(t.Context(), s); err != nil || d.Frame.Column(market.RawClose) != nil {
		t.Errorf("bars to be converted have a raw close, or %v", err)
	}
}
