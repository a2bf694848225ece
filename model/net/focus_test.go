package net

import (
	"slices"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/model"
)

// Labels take 1 bar, so blocks hold 2. x is already standard, and x·y sums to
// 3, 1 and -2 in the blocks: 2²/14. x² is 1, and y sums to 1, -1 and 4: 4²/18.
func TestTermScoresByHand(t *testing.T) {
	d := model.Dataset{
		Features: []string{"x"}, Rows: []int32{0, 1, 2, 3, 4, 5}, Bar: []int32{0, 1, 2, 3, 4, 5}, Known: []int32{1, 2, 3, 4, 5, 6},
		Matrix: []float32{1, -1, 1, -1, 1, -1}, Outcome: []float32{2, -1, 0, -1, 1, 3},
	}
	scores := termScores(d, model.FitScaler(model.ZScore, d), 0)
	near.Equal(t, "the square", scores[0], 16.0/18, 1e-9)
	near.Equal(t, "the feature", scores[1], 4.0/14, 1e-9)
}

func TestFocusFindsWeakFeaturesAndPairs(t *testing.T) {
	for name, c := range map[string]struct {
		signal func(x []float32) float32
		causes []int
	}{
		"one":  {func(x []float32) float32 { return x[3] / 8 }, []int{3}},
		"pair": {func(x []float32) float32 { return x[1] * x[4] / 8 }, []int{1, 4}},
		"both": {func(x []float32) float32 { return x[0]/2 + x[2]*x[5]/8 }, []int{0, 2, 5}},
	} {
		f, squares := focused(generated(4000, 8, 0, c.signal)), 0.0
		for j, w := range f.Inputs {
			if squares += float64(w * w); w > 1 != slices.Contains(c.causes, j) {
				t.Errorf("%s: the weights are %v", name, f.Inputs)
			}
		}
		near.Equal(t, name+" mean square", squares/8, 1.0, 1e-5)
	}
}

func TestFewRowsAreDoubtedUnlessTheirEvidenceIsStrong(t *testing.T) {
	near.Equal(t, "1,000 rows of noise", float64(focused(generated(1000, 3, 0, noise)).Doubt), 0.5, 1e-6)
	near.Equal(t, "5,000 rows of noise", float64(focused(generated(5000, 3, 0, noise)).Doubt), 0.0, 0)
	plain := generated(1000, 3, 0, func(x []float32) float32 { return x[0] })
	if doubt := focused(plain).Doubt; !(doubt < 0.1) {
		t.Errorf("a plain signal is doubted by %v", doubt)
	}
	m := fit(t, defaults, plain)
	m.Focus.Doubt = 0
	whole := m.Predict(plain).Score[0]
	m.Focus.Doubt = 0.75
	near.Equal(t, "a doubted score", float64(m.Predict(plain).Score[0]), float64(whole)/4, 1e-7)
}

func TestWideInputsAreNotWeighed(t *testing.T) {
	if f := focused(generated(50, widestFocus+1, 0, noise)); f.Inputs != nil || f.Doubt != 0 {
		t.Errorf("got %+v", f)
	}
}

func focused(d model.Dataset) Focus { return focusOn(d, model.FitScaler(model.ZScore, d), 0) }
