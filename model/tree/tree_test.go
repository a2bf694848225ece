package tree_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/modeltest"
	"github.com/assay/assay/model/tree"
)

var nan = float32(math.NaN())

// stump fits each leaf's mean outcome exactly.
var stump = tree.Learner{Rounds: 1, Leaves: 2, Bins: 255, Shrinkage: 1, MinLeaf: 1, RowShare: 1, ColumnShare: 1}

// rowsOf returns a row a bar, each labelled by the next.
func rowsOf(features int, matrix, outcomes []float32) model.Dataset {
	d := model.Dataset{Features: make([]string, features), Matrix: matrix, Outcome: outcomes}
	for row := range int32(len(matrix) / features) {
		d.Rows, d.Bar, d.Known = append(d.Rows, row), append(d.Bar, row), append(d.Known, row+1)
	}
	return d
}

func fit(t testing.TB, l tree.Learner, d model.Dataset) *tree.Model {
	t.Helper()
	m, err := l.Fit(t.Context(), d, 1)
	if err != nil {
		t.Fatal(err)
	}
	return m.(*tree.Model)
}

// forecasts returns those of a regression for rows laid end to end.
func forecasts(m *tree.Model, matrix ...float32) []float32 {
	scores := m.Predict(rowsOf(m.Features, matrix, nil)).Score
	for i := range scores {
		scores[i] += m.Scorer.Mean
	}
	return scores
}

func TestSuite(t *testing.T) {
	modeltest.Run(t, tree.New(model.Defaults()), func() model.Model { return new(tree.Model) })
}

func TestWorkedSplits(t *testing.T) {
	for name, c := range map[string]struct {
		change        func(*tree.Learner, *model.Dataset)
		x, y, queries []float32
		want          []float64
	}{
		"the threshold lies midway, and an unseen gap follows most rows": {
			x: []float32{1, 2, 3, 5, 6}, y: []float32{1, 2, 3, 10, 12},
			queries: []float32{-9, 4, 4.01, 99, nan}, want: []float64{2, 2, 11, 11, 2},
		},
		"the penalty and shrinkage both pull to the mean": { // 5 ± 0.5·10/(2+3)
			change: func(l *tree.Learner, _ *model.Dataset) { l.L2, l.Shrinkage = 3, 0.5 },
			x:      []float32{1, 2, 3, 4}, y: []float32{0, 0, 10, 10}, queries: []float32{1, 4}, want: []float64{4, 6},
		},
		"a leaf keeps its fewest rows": {
			change: func(l *tree.Learner, _ *model.Dataset) { l.MinLeaf = 2 },
			x:      []float32{1, 2, 3, 4, 5}, y: []float32{0, 0, 0, 0, 10}, queries: []float32{3, 4}, want: []float64{0, 5},
		},
		"the leaf with more to gain splits first": {
			change: func(l *tree.Learner, _ *model.Dataset) { l.Leaves = 3 },
			x:      []float32{1, 2, 3, 4}, y: []float32{0, 1, 20, 24}, queries: []float32{1, 2, 3, 4}, want: []float64{0.5, 0.5, 20, 24},
		},
		"weights count as repeats": {
			change: func(_ *tree.Learner, d *model.Dataset) { d.Weight = []float32{3e-9, 1e-9, 0, 4e-9} },
			x:      []float32{1, 1, 2, 2}, y: []float32{0, 4, 99, 7}, queries: []float32{1, 2}, want: []float64{1, 7},
		},
		"missing values join the low side": {
			x: []float32{1, 2, 3, 4, nan}, y: []float32{1, 7, 7, 7, 3}, queries: []float32{nan, 1, 2}, want: []float64{2, 2, 7},
		},
		"missing values join the high side": {
			x: []float32{1, 2, 3, 4, nan}, y: []float32{7, 7, 7, 1, 3}, queries: []float32{nan, 3, 4}, want: []float64{2, 7, 2},
		},
		"being missing is the signal": {
			x: []float32{1, 2, 3, nan}, y: []float32{7, 7, 7, 3}, queries: []float32{nan, -1e30, 1e30}, want: []float64{3, 7, 7},
		},
		"a feature that is always missing is not used": {
			x: []float32{nan, nan}, y: []float32{1, 3}, queries: []float32{nan, 0}, want: []float64{2, 2},
		},
		"categories split as sets, and a new one goes with the missing": {
			change: func(_ *tree.Learner, d *model.Dataset) { d.Categorical = []bool{true} },
			x:      []float32{10, 20, 30, 40, 50, nan}, y: []float32{0, 9, 1, 11, 2, 10},
			queries: []float32{10, 20, 30, 40, 50, nan, 25}, want: []float64{1, 10, 1, 10, 1, 10, 10},
		},
	} {
		l, d := stump, rowsOf(1, c.x, c.y)
		if c.change != nil {
			c.change(&l, &d)
		}
		near.All(t, name, forecasts(fit(t, l, d), c.queries...), c.want, 1e-5)
	}
}

// messy returns rows with numbers, ties, gaps and categories, over two groups of features.
func messy(rows, classes int, seed uint64) model.Dataset {
	const features = 11
	rng := rand.New(rand.NewPCG(seed, 0))
	d := rowsOf(features, make([]float32, rows*features), make([]float32, rows))
	d.Categorical, d.Classes = make([]bool, features), classes
	d.Categorical[9] = true
	for _, r := range d.Rows {
		x := d.Row(r)
		for j := range x {
			x[j] = float32(rng.NormFloat64())
		}
		x[2], x[9] = float32(rng.IntN(3)), float32(rng.IntN(300))
		y := x[0]*x[10] + x[1] + float32(int(x[9])%2) + float32(rng.NormFloat64())
		if rng.IntN(5) == 0 {
			x[1], x[9] = nan, nan
		}
		d.Outcome[r], d.Weight = y, append(d.Weight, rng.Float32())
		if classes > 0 {
			d.Class = append(d.Class, uint8(min(max(y+1, 0), float32(classes-1))))
		}
	}
	return d
}

func TestThreadsAndAssemblyChangeNoBit(t *testing.T) {
	for _, classes := range []int{0, 2, 3} {
		d, l := messy(50_000, classes, 1), tree.New(model.Defaults())
		l.Rounds, l.MinRounds, l.Bins = 3, 1, 255
		want := fit(t, l, d)
		l.Threads = 3
		if !reflect.DeepEqual(fit(t, l, d), want) {
			t.Errorf("%d classes: threads change the model", classes)
		}
		restore := tree.WithoutAssembly()
		if !reflect.DeepEqual(fit(t, l, d), want) {
			t.Errorf("%d classes: assembly changes the model", classes)
		}
		restore()
	}
}

// A leaf's value is the mean of the rows that training put there, so the means
// agree only if Predict, after saving, sends every row the same way.
func TestRowsAreSentWhereTheyWereInTraining(t *testing.T) {
	for seed := range uint64(20) {
		d, l := messy(2000, 0, seed), stump
		l.Leaves, l.Bins = 256>>(seed%5), 255>>(seed%7)
		saved, err := json.Marshal(fit(t, l, d))
		m := new(tree.Model)
		if err = errors.Join(err, json.Unmarshal(saved, m)); err != nil {
			t.Fatal(err)
		}
		misses := map[float32]float64{}
		for r, forecast := range forecasts(m, d.Matrix...) {
			misses[forecast] += float64(d.Weight[r] * (d.Outcome[r] - forecast))
		}
		if len(misses) != l.Leaves {
			t.Errorf("seed %d: %d forecasts from %d leaves", seed, len(misses), l.Leaves)
		}
		for forecast, miss := range misses {
			if math.Abs(miss) > 1e-3 {
				t.Fatalf("seed %d: the rows forecast at %v miss by %v in all", seed, forecast, miss)
			}
		}
	}
}

func TestProbabilitiesReachEachGroupsShares(t *testing.T) {
	for _, counts := range [][2][]int{{{90, 10}, {30, 70}}, {{60, 30, 10}, {20, 20, 60}}, {{99, 0, 1}, {0, 0, 100}}} {
		var x []float32
		var class []uint8
		var want []float64
		for group, byClass := range counts {
			for c, n := range byClass {
				x, class = append(x, slices.Repeat([]float32{float32(group)}, n)...), append(class, slices.Repeat([]uint8{uint8(c)}, n)...)
				want = append(want, float64(n)/100)
			}
		}
		d, l := rowsOf(1, x, x), stump
		d.Class, d.Classes, l.Rounds = class, len(counts[0]), 300
		near.All(t, "probabilities", fit(t, l, d).Predict(d.View([]int32{0, 199})).Probability, want, 0.01)
	}
}

func TestSampling(t *testing.T) {
	d, l := messy(1000, 0, 1), stump
	l.Rounds, l.Leaves, l.Shrinkage, l.ColumnShare = 100, 8, 0.01, 0.2
	used := map[int32]bool{}
	for _, grown := range fit(t, l, d).Trees {
		own := map[int32]bool{}
		for _, s := range grown.Splits {
			own[s.Feature], used[s.Feature] = true, true
		}
		if len(own) > 2 {
			t.Fatalf("one tree splits on features %v", own)
		}
	}
	if len(used) != 11 {
		t.Errorf("the trees split on features %v", used)
	}

	// With rows of +1 and -1 apart, a leaf's value n/(n+L2) tells how many it drew.
	x := slices.Repeat([]float32{1, -1}, 10_000)
	l = stump
	l.RowShare, l.L2 = 0.3, 3000
	near.All(t, "leaves", forecasts(fit(t, l, rowsOf(1, x, x)), 1, -1), []float64{0.5, -0.5}, 0.015)
}

func TestTheTailChoosesTheTrees(t *testing.T) {
	rng, l := rand.New(rand.NewPCG(3, 4)), tree.New(model.Defaults())
	d := rowsOf(3, make([]float32, 3*4000), make([]float32, 4000))
	for i := range d.Matrix {
		d.Matrix[i] = float32(rng.NormFloat64())
	}
	label := func(f func(x []float32, row int32) float32) *tree.Model {
		for _, r := range d.Rows {
			d.Outcome[r] = f(d.Row(r), r)
		}
		return fit(t, l, d)
	}
	m := label(func(x []float32, _ int32) float32 { return (1 + x[0]) * (1 + x[1]) * (1 + x[2]) })
	if len(m.Trees) < l.Rounds-l.Patience || len(m.Trees[0].Leaves) <= 4 {
		t.Errorf("a deep, clean signal got %d trees of %d leaves", len(m.Trees), len(m.Trees[0].Leaves))
	}
	m = label(func(x []float32, row int32) float32 { return x[0] * float32(1-2*(row/3200)) })
	if len(m.Trees) != l.MinRounds {
		t.Errorf("a signal that reverses in the tail got %d trees", len(m.Trees))
	}
	// The final trees learn from every row, those purged before the tail too.
	for _, r := range d.Rows {
		d.Known[r], d.Matrix[3*r] = r+500, float32(r)
	}
	m = label(func(_ []float32, row int32) float32 { return float32(min(row/2700, 1) - min(row/3200, 1)) })
	if got := forecasts(m, 2950, 0, 0, 1000, 0, 0); got[0] < got[1]+0.3 {
		t.Errorf("forecasts of %v for 1 and 0", got)
	}
}

func TestFewRowsAndFlatLabelsGiveTheMean(t *testing.T) {
	l := tree.New(model.Defaults())
	near.All(t, "two rows", forecasts(fit(t, l, rowsOf(1, []float32{1, 2}, []float32{3, 5})), 1, 2), []float64{4, 4}, 0.01)
	d := messy(500, 0, 1)
	d.Outcome = slices.Repeat([]float32{2}, 500)
	near.All(t, "flat", forecasts(fit(t, l, d), d.Row(0)...), []float64{2}, 0)
}

func TestBadSettingsAndWeightsAreRefused(t *testing.T) {
	d, l := rowsOf(1, []float32{1, 2}, []float32{1, 2}), stump
	l.Leaves = 257
	var mistake *setting.Error
	if _, err := l.Fit(t.Context(), d, 1); !errors.As(err, &mistake) || mistake.Key != "model.leaves" {
		t.Errorf("got %v", err)
	}
	for _, d.Weight = range [][]float32{{0, 0}, {1, -1}, {1, nan}, {1, float32(math.Inf(1))}} {
		if _, err := stump.Fit(t.Context(), d, 1); err == nil {
			t.Errorf("fitted weights %v", d.Weight)
		}
	}
	d.Features, d.Weight = nil, nil
	if _, err := stump.Fit(t.Context(), d, 1); !errors.As(err, &mistake) || mistake.Key != "features.use" {
		t.Errorf("got %v", err)
	}
}

func TestDamagedModelsAreRefused(t *testing.T) {
	const saved = `{"features":1,"scorer":{"mean":2},"base":[2],"trees":[{"splits":[{"feature":0,"threshold":1.5,"next":[-1,-2]}],"leaves":[-1,1]}]}`
	var m tree.Model
	if err := json.Unmarshal([]byte(saved), &m); err != nil {
		t.Fatal(err)
	}
	near.All(t, "forecasts", forecasts(&m, 1, 2), []float64{1, 3}, 0)
	for _, damage := range [][2]string{{"[-1,-2]", "[0,-2]"}, {"[-1,-2]", "[1,-2]"}, {"[-1,-2]", "[-1,-3]"}, {`"feature":0`, `"feature":1`}, {"[2]", "[]"}} {
		if json.Unmarshal([]byte(strings.Replace(saved, damage[0], damage[1], 1)), new(tree.Model)) == nil {
			t.Errorf("read a model with %s", damage[1])
		}
	}
}
