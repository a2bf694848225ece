package pipeline_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

var savedKinds = map[string][]string{
	"mlp": {"model.hidden=[3]"}, "gru": {"model.kind=gru", "model.hidden=[3]", "model.window=4"},
	"ridge": {"model.kind=ridge", "features.scale=rank"}, "logistic": {"model.kind=logistic", "label.kind=direction"},
	"meta": {"model.kind=gbm", "model.trees=3", "label.kind=meta"}, "rsi": {"model.kind=rsi"},
}

func savedBars(t testing.TB) *market.Frame {
	t.Helper()
	s := synth.Defaults()
	s.Bars, s.Symbols = 400, 2
	f, err := synth.Market(s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// savedRun returns a small study's plan and outcome, and its model's file.
func savedRun(t testing.TB, f *market.Frame, sets ...string) (*pipeline.Plan, *pipeline.Outcome, []byte) {
	t.Helper()
	s := study.Default()
	for _, set := range append([]string{"split.train=150", "split.test=70", "model.epochs=2", "model.seeds=1", "model.focus=false"}, sets...) {
		if err := s.Set(set); err != nil {
			t.Fatal(err)
		}
	}
	p, err := pipeline.New(s, f, nil)
	if err != nil {
		t.Fatal(err)
	}
	out, err := p.WithoutBaselines().Run(t.Context(), 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := out.Model.Write(&file); err != nil {
		t.Fatal(err)
	}
	return p, out, file.Bytes()
}

func scoreWith(m *pipeline.SavedModel, f *market.Frame, bars split.Range) (*pipeline.Scores, error) {
	scorer, err := m.Scorer()
	if err != nil {
		return nil, err
	}
	return scorer.Score(f, bars)
}

func TestAReloadedModelScoresAsItsBacktestDid(t *testing.T) {
	f := savedBars(t)
	for name, sets := range savedKinds {
		p, out, file := savedRun(t, f, sets...)
		m, err := pipeline.ReadModel(bytes.NewReader(file))
		if err != nil {
			t.Fatal(name, err)
		}
		last := out.Windows[len(out.Windows)-1]
		scores, err := scoreWith(m, f, last.Test)
		if err != nil {
			t.Fatal(name, err)
		}
		scored := 0
		for cell, want := range out.Best.Score {
			if int(f.Bars[cell]) >= last.Test.From && !math.IsNaN(want) {
				if scored++; scores.Score[cell] != want {
					t.Fatalf("%s: cell %d scores %v, want %v", name, cell, scores.Score[cell], want)
				}
			}
		}
		if from, to := m.Trained(f); scored == 0 || (split.Range{From: from, To: to}) != last.Train {
			t.Errorf("%s: %d scores, trained on %d to %d, want %v", name, scored, from, to, last.Train)
		}
		alone, err := p.Refits().Fit(t.Context(), p.Study, f, 1)
		var again bytes.Buffer
		if err == nil {
			alone.Standing = out.Model.Standing // only a backtest has one
		}
		if err != nil || alone.Write(&again) != nil || !bytes.Equal(again.Bytes(), file) {
			t.Errorf("%s: fitting only the last window gives another model (%v)", name, err)
		}
	}
}

func TestAModelKeepsItsFeaturesOnRicherBarsAndRefusesPoorerOnes(t *testing.T) {
	rich := savedBars(t)
	poor := *rich
	poor.Columns = []market.Column{{Name: market.Close, Values: rich.Column(market.Close)}}
	all := split.Range{From: 100, To: 400}
	_, out, _ := savedRun(t, &poor, "model.kind=ridge")
	want, _ := scoreWith(out.Model, &poor, all)
	if got, err := scoreWith(out.Model, rich, all); err != nil || !slices.Equal(got.Score[100:400], want.Score[100:400]) {
		t.Errorf("more columns changed the scores (%v)", err)
	}
	_, out, _ = savedRun(t, rich, "model.kind=ridge")
	if _, err := scoreWith(out.Model, &poor, all); err == nil || !strings.Contains(err.Error(), "high, low, volume") {
		t.Errorf("err = %v", err)
	}
}

func TestModelFiles(t *testing.T) {
	file, err := os.ReadFile("testdata/model1.json")
	if err != nil {
		t.Fatal(err)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, file, "", "\t"); err != nil {
		t.Fatal(err)
	}
	m, err := pipeline.ReadModel(&indented)
	if err != nil {
		t.Fatal(err)
	}
	// Its one feature is ret(1), which it scales by 100, multiplies by 0.5 and adds 0.25 to.
	f, _ := market.New(market.Dates, market.Series{
		Symbol: "A", Times: []market.Time{0, market.Day}, Columns: []market.Column{{Name: market.Close, Values: []float64{100, 102}}},
	})
	if scores, err := scoreWith(m, f, split.Range{To: 2}); err != nil || math.Abs(scores.Score[1]-1.25) > 1e-6 || m.Verdict != "no-edge" {
		t.Errorf("scores = %v, err = %v", scores, err)
	}
	text := string(file)
	for spoiled, want := range map[string]string{
		"": "cut short", text[:len(text)/2]: "cut short", "time,close\n": "not a model", "[1]": "not a saved model",
		`{"format":1,"command":"run"}`:                       "not a saved model",
		strings.Replace(text, "no-edge", "edge", 1):          "checksum",
		strings.Replace(text, "0.25", "0.26", 1):             "checksum",
		strings.Replace(text, `"format":1`, `"format":2`, 1): "format 2",
	} {
		if _, err := pipeline.ReadModel(strings.NewReader(spoiled)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: err = %v, want %q", spoiled, err, want)
		}
	}
}

// FuzzSavedModel goes round the checksum, as somebody who writes a matching one would.
func FuzzSavedModel(f *testing.F) {
	bars := savedBars(f)
	for _, sets := range savedKinds {
		_, out, _ := savedRun(f, bars, sets...)
		out.Model.Study = changedKeys(f, out.Model.Study)
		text, _ := json.Marshal(out.Model)
		f.Add(text)
	}
	bars = bars.Head(90)
	f.Fuzz(func(t *testing.T, text []byte) {
		var m pipeline.SavedModel
		if m.UnmarshalJSON(text) != nil {
			return
		}
		if scores, err := scoreWith(&m, bars, split.Range{To: 90}); err == nil && len(scores.Score) != bars.Cells() {
			t.Errorf("%d scores for %d cells", len(scores.Score), bars.Cells())
		}
	})
}
