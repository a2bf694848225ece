package tree_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/tree"
)

// generated returns the default features and label of ten years of a market.
func generated(t testing.TB, edge string, symbols int, sharpe float64) model.Dataset {
	t.Helper()
	s := synth.Defaults()
	s.Edge, s.Symbols, s.Sharpe = edge, symbols, sharpe
	f, err := synth.Market(s)
	if err != nil {
		t.Fatal(err)
	}
	set, err := feature.Compile(feature.Defaults().Use, f)
	if err != nil {
		t.Fatal(err)
	}
	l := label.Make(f, feature.Volatility(f), nil, label.Defaults())
	d := model.Dataset{Features: set.Names(), Matrix: set.Matrix(f), Bar: f.Bars, Known: l.Known, Outcome: l.Outcome}
	for _, cell := range f.ByTime() {
		if l.Usable[cell] && !slices.ContainsFunc(d.Row(int32(cell)), func(x float32) bool { return x != x }) {
			d.Rows = append(d.Rows, int32(cell))
		}
	}
	return d
}

func TestDefaultsFindPlantedEdgesAndInventNone(t *testing.T) {
	const cut = 1500
	for _, edge := range []string{"none", "ar", "product", "xor"} {
		d := generated(t, edge, 12, 2)
		test := d.Between(cut, math.MaxInt32)
		var scores, outcomes []float64
		for i, score := range fit(t, tree.New(model.Defaults()), d.Before(cut)).Predict(test).Score {
			scores, outcomes = append(scores, float64(score)), append(outcomes, float64(d.Outcome[test.Rows[i]]))
		}
		// The correlation has a standard error of about 0.01, and the truth's is about 0.1.
		ic, spread := stat.Correlation(scores, outcomes, nil), stat.StdDev(scores, nil)
		_, slope := stat.LinearRegression(scores, outcomes, nil, false)
		t.Logf("%s: correlation %.3f, slope %.2f, scores spread by %.3f", edge, ic, slope, spread)
		if edge == "none" && (math.Abs(ic) > 0.04 || spread > 0.04) || edge != "none" && !(ic > 0.04 && slope > 0.5 && slope < 2) {
			t.Errorf("%s is misjudged", edge)
		}
	}
}

// BenchmarkBaseline fits and scores the expanding folds of a default run.
func BenchmarkBaseline(b *testing.B) {
	for name, size := range map[string]struct{ symbols, step int32 }{"stock": {1, 200}, "panel": {110, 300}} {
		b.Run(name, func(b *testing.B) {
			d := generated(b, "ar", int(size.symbols), 1)
			for b.Loop() {
				for bar := int32(550); bar < 2500; bar += size.step {
					fit(b, tree.New(model.Defaults()), d.Before(bar)).Predict(d.Between(bar, bar+size.step))
				}
			}
		})
	}
}
