package assay_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/internal/onnx/onnxtest"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/linear"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/study"
)

const exportBars, exportCut = 40, 25

// exportRows returns three symbols' rows. Their features are smooth, tied, and
// constant until the cut; the last bars have a missing value.
func exportRows(classes int) model.Dataset {
	random := rand.New(rand.NewPCG(1, 2))
	d := model.Dataset{
		Features: []string{"a", `max(b, "é")`, "tied", "still"}, Classes: classes,
		Symbols: []string{"B", "Ä", "NEW"}, Sectors: []string{"sun", "", "rain"},
	}
	for row := range int32(3 * exportBars) {
		a, b, still := random.NormFloat64(), random.NormFloat64(), 1
		if row%exportBars >= exportCut {
			still = random.IntN(3)
		}
		d.Matrix = append(d.Matrix, float32(2+3*a), float32(b/10), float32(random.IntN(3)), float32(still))
		d.Bar, d.Symbol, d.Known = append(d.Bar, row%exportBars), append(d.Symbol, row/exportBars), append(d.Known, row%exportBars+1)
		d.Rows, d.Outcome = append(d.Rows, row%3*exportBars+row/3), append(d.Outcome, float32(0.3+a/2-b/2+random.NormFloat64()))
		if classes > 0 {
			d.Class = append(d.Class, uint8(min(max(d.Outcome[row]+float32(classes)/2, 0), float32(classes-1))))
		}
	}
	d.Row(exportBars - 3)[1] = float32(math.NaN())
	return d
}

type exportCase struct {
	name    string
	classes int
	learner model.Learner
	sectors []string // of the training rows, if they are not the usual ones
}

func exportCases() (cases []exportCase) {
	scales := []model.Scale{model.ZScore, model.MinMax, model.Rank, model.Unscaled}
	variants := map[string]func(*model.Settings){
		"plain":      func(*model.Settings) {},
		"stacked":    func(s *model.Settings) { s.Hidden, s.Activation, s.Dropout = []int{6, 6, 6}, "tanh", 0.2 },
		"no biases":  func(s *model.Settings) { s.Hidden, s.Bias, s.LayerNorm = []int{6, 6}, false, true },
		"layer norm": func(s *model.Settings) { s.Hidden, s.LayerNorm, s.Kernel, s.Heads = []int{6, 6}, true, 2, 3 },
		"causal": func(s *model.Settings) {
			s.Hidden, s.Causal, s.Residual, s.Activation = []int{4, 4}, true, false, "sigmoid"
		},
		"embeddings": func(s *model.Settings) { s.SymbolEmbedding, s.SectorEmbedding, s.Seeds = 3, 2, 3 },
		"one step":   func(s *model.Settings) { s.Window, s.Seeds = 1, 2 },
		"widening": func(s *model.Settings) {
			if s.Hidden, s.Heads = []int{3, 7, 5}, 1; s.Kind == "transformer" {
				s.Hidden = []int{7}
			}
		},
	}
	add := func(name string, classes int, l model.Learner) {
		cases = append(cases, exportCase{name: fmt.Sprintf("%s, %d classes", name, classes), classes: classes, learner: l})
	}
	settings := func(kind string) model.Settings {
		s := model.Defaults()
		s.Kind, s.Hidden, s.Window, s.Seeds, s.Epochs = kind, []int{6}, 6, 1, 1
		return s
	}
	for k, kind := range []string{"mlp", "rnn", "lstm", "gru", "tcn", "transformer"} {
		for v, name := range slices.Sorted(maps.Keys(variants)) {
			s, scale := settings(kind), scales[(k+v)%len(scales)]
			variants[name](&s)
			add(fmt.Sprintf("%s, %s, %s", kind, name, scale), []int{0, 2, 3}[(k+v)%3], net.New(s, scale))
		}
	}
	for _, scale := range scales {
		add("ridge, "+string(scale), 0, linear.Ridge{Scale: scale, L2: new(0.1)})
		add("logistic, "+string(scale), 2, linear.Logistic{Scale: scale, L2: 0.01})
		add("logistic, "+string(scale), 3, linear.Logistic{Scale: scale, L2: 0.01})
	}
	s := settings("mlp")
	s.Hidden, s.SectorEmbedding = nil, 2
	return append(cases, exportCase{"no hidden layer, and no known sector", 0, net.New(s, model.ZScore), make([]string, 3)})
}

// fit leaves the last symbol unseen. A network's weights are then shaken, so that each one shows in its scores.
func (c exportCase) fit(t *testing.T) model.Model {
	t.Helper()
	d := exportRows(c.classes).Before(exportCut)
	d.Rows = slices.DeleteFunc(d.Rows, func(row int32) bool { return d.Symbol[row] == 2 })
	if c.sectors != nil {
		d.Sectors = c.sectors
	}
	m, err := c.learner.Fit(t.Context(), d, 1)
	if err != nil {
		t.Fatal(c.name, err)
	}
	if network, ok := m.(*net.Model); ok {
		random := rand.New(rand.NewPCG(3, 4))
		for _, weights := range network.Weights {
			for i := range weights {
				weights[i] += random.Float32() - 0.5
			}
		}
	}
	return m
}

func exportTo(t *testing.T, path string, m *pipeline.SavedModel) string {
	t.Helper()
	e, err := assay.Export(m)
	if err == nil {
		err = atomicfile.Write(path, e.Write)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func exportFeatures(t *testing.T) string {
	t.Helper()
	d, path := exportRows(0), filepath.Join(t.TempDir(), "features.csv")
	err := atomicfile.Write(path, func(w io.Writer) error {
		out := table.NewWriter(w, append([]string{"time", "symbol", "sector"}, d.Features...)...)
		for _, row := range d.Rows {
			out.Text(fmt.Sprint(d.Bar[row]), d.Symbols[d.Symbol[row]], d.Sectors[d.Symbol[row]])
			for _, x := range d.Row(row) {
				out.Number(float64(x))
			}
			out.End()
		}
		return out.Flush()
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnnxruntimeAgreesWithEveryModel(t *testing.T) {
	cases, dir := exportCases(), t.TempDir()
	var models []model.Model
	var paths []string
	for i, c := range cases {
		models = append(models, c.fit(t))
		saved := &pipeline.SavedModel{Kind: "any", Features: exportRows(0).Features, Model: models[i]}
		paths = append(paths, exportTo(t, filepath.Join(dir, c.name+".onnx"), saved))
	}
	for i, got := range onnxtest.Score(t, exportFeatures(t), paths...) {
		t.Run(cases[i].name, func(t *testing.T) {
			const tolerance = 1e-5
			classes := cases[i].classes
			d := exportRows(classes).Between(5, exportBars) // from the first whole window
			want, low, high := models[i].Predict(d), float32(math.Inf(1)), float32(math.Inf(-1))
			for j, row := range d.Rows {
				key := fmt.Sprint(d.Bar[row], " ", d.Symbols[d.Symbol[row]])
				score, chances := want.Score[j:j+1], want.Probability[j*classes:][:classes]
				if missing := d.Row(row)[1]; missing != missing { // a study never asks a model about such a row
					score, chances = []float32{missing}, slices.Repeat([]float32{missing}, classes)
				}
				near.All(t, "the score of "+key, got.Outputs["score"][key], score, tolerance)
				near.All(t, "the probability of "+key, got.Outputs["probability"][key], chances, tolerance)
				if !math.IsNaN(float64(score[0])) {
					low, high = min(low, score[0]), max(high, score[0])
				}
			}
			if high-low < 100*tolerance {
				t.Errorf("scores from %v to %v are too alike to tell graphs apart", low, high)
			}
		})
	}
}

func TestAnExportFromATableForecastsInItsUnits(t *testing.T) {
	saved := &pipeline.SavedModel{
		Kind: "ridge", Verdict: "untested", Study: study.Default("/private/rows.csv").TOML(), Features: []string{"tied"},
		Label: &pipeline.Label{Column: "yield", Mean: 100, SD: 4}, Horizon: 1, TrainedFrom: "row 1", TrainedTo: "row 9",
		Model: &linear.Model{Scaler: model.Scaler{Shift: []float32{1}, Factor: []float32{2}}, Weights: [][]float64{{0.25, 3}}},
	}
	var file bytes.Buffer
	if e, err := assay.Export(saved); err != nil || e.Write(&file) != nil || bytes.Contains(file.Bytes(), []byte("private")) {
		t.Fatalf("%v, or a path is in the file", err)
	}
	got := onnxtest.Score(t, exportFeatures(t), exportTo(t, filepath.Join(t.TempDir(), "m.onnx"), saved))[0]
	tied := exportRows(0).Row(0)[2]
	near.All(t, "forecast", got.Outputs["forecast"]["0 B"], []float32{100 + 4*((tied-1)*2*0.25+3)}, 0)
	want := map[string]string{
		"format": "1", "kind": "ridge", "verdict": "untested", "features": `["tied"]`, "window": "1", "interval": "",
		"label": "yield", "horizon": "1", "classes": "[]", "trained_from": "row 1", "trained_to": "row 9",
	}
	if !maps.Equal(got.Metadata, want) {
		t.Errorf("the metadata is %v", got.Metadata)
	}
}
