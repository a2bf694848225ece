// Package modeltest is the suite of checks that every learner must pass.
package modeltest

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/assay/assay/model"
)

const (
	bars, symbols = 600, 2
	cut           = 400 // the first test bar
)

// Run checks a learner on a regression and on two and three classes, or only on
// the given numbers of classes (0 for a regression). empty returns a value to
// decode a saved model into. A model with no parameters is not asked to learn.
func Run(t *testing.T, learner model.Learner, empty func() model.Model, classes ...int) {
	t.Helper()
	if len(classes) == 0 {
		classes = []int{0, 2, 3}
	}
	checks := map[string]func(*testing.T, subject){
		"learns a plain signal":                     learns,
		"later bars change no earlier prediction":   ignoresTheFuture,
		"a prediction ignores the rest of its view": ignoresTheView,
		"a refit repeats itself":                    repeats,
		"a saved model predicts the same":           survivesSaving,
		"inputs stay untouched":                     leavesInputs,
		"a constant feature does no harm":           copesWithConstants,
		"bad rows are refused":                      refusesBadRows,
		"a cancelled fit stops":                     stops,
	}
	for _, n := range classes {
		for name, check := range checks {
			t.Run(name, func(t *testing.T) { check(t, subject{learner, empty, Dataset(n)}) })
		}
	}
}

// Dataset returns two symbols' rows, whose outcome is the first feature's
// standard score less half the second's, plus noise. The third is irrelevant.
func Dataset(classes int) model.Dataset {
	rng := rand.New(rand.NewPCG(1, 2))
	d := model.Dataset{Features: []string{"a", "b", "c"}, Classes: classes}
	for row := range int32(bars * symbols) {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		y := a - b/2 + rng.NormFloat64()/2
		d.Matrix = append(d.Matrix, float32(50+15*a), float32(b), rng.Float32())
		d.Bar, d.Symbol, d.Known = append(d.Bar, row%bars), append(d.Symbol, row/bars), append(d.Known, row%bars+2)
		d.Rows = append(d.Rows, row%symbols*bars+row/symbols)
		d.Outcome = append(d.Outcome, float32(y))
		if classes > 0 {
			d.Class = append(d.Class, uint8(min(max(y+float64(classes)/2, 0), float64(classes-1))))
		}
	}
	return d
}

type subject struct {
	learner model.Learner
	empty   func() model.Model
	data    model.Dataset
}

func (s subject) fit(t *testing.T) model.Model {
	t.Helper()
	m, err := s.learner.Fit(t.Context(), s.data.Before(cut), 1)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (s subject) test() model.Dataset { return s.data.Between(cut, bars) }

func same(t *testing.T, got, want model.Prediction) {
	t.Helper()
	if len(want.Score) == 0 || !slices.Equal(got.Score, want.Score) || !slices.Equal(got.Probability, want.Probability) {
		t.Errorf("predictions differ: %v, want %v", got.Score[:min(len(got.Score), 4)], want.Score[:min(len(want.Score), 4)])
	}
}

func learns(t *testing.T, s subject) {
	m := s.fit(t)
	if m.Params() == 0 {
		return
	}
	p := m.Predict(s.test())
	var scores, outcomes []float64
	for i, r := range s.test().Rows {
		scores, outcomes = append(scores, float64(p.Score[i])), append(outcomes, float64(s.data.Outcome[r]))
	}
	if r := stat.Correlation(scores, outcomes, nil); !(r > 0.8) { // the truth reaches 0.91
		t.Errorf("scores correlate %.2f with outcomes", r)
	}
	for row := range slices.Chunk(p.Probability, max(s.data.Classes, 1)) {
		sum := float32(0)
		for _, v := range row {
			sum += v
		}
		if math.Abs(float64(sum)-1) > 1e-4 || slices.Min(row) < 0 {
			t.Fatalf("probabilities %v", row)
		}
	}
}

func ignoresTheFuture(t *testing.T, s subject) {
	const changed = 500
	early := s.data.Between(cut, changed)
	want := s.fit(t).Predict(early)
	for _, r := range s.data.Rows {
		if s.data.Bar[r] >= changed {
			clear(s.data.Row(r))
		}
		if s.data.Known[r] > cut {
			s.data.Outcome[r] = 99
			if s.data.Class != nil {
				s.data.Class[r] = 0
			}
		}
	}
	same(t, s.fit(t).Predict(early), want)
}

func ignoresTheView(t *testing.T, s subject) {
	m, test := s.fit(t), s.test()
	var got model.Prediction
	for rows := range slices.Chunk(test.Rows, 7) {
		p := m.Predict(test.View(rows))
		got.Score, got.Probability = append(got.Score, p.Score...), append(got.Probability, p.Probability...)
	}
	same(t, got, m.Predict(test))
	if n := len(m.Predict(test.View(nil)).Score); n != 0 {
		t.Errorf("%d scores for no rows", n)
	}
}

func repeats(t *testing.T, s subject) {
	want := s.fit(t).Predict(s.test())
	if _, err := s.learner.Fit(t.Context(), s.test(), 2); err != nil {
		t.Fatal(err)
	}
	same(t, s.fit(t).Predict(s.test()), want)
}

func survivesSaving(t *testing.T, s subject) {
	m, loaded := s.fit(t), s.empty()
	saved, err := json.Marshal(m)
	if err == nil {
		err = json.Unmarshal(saved, loaded)
	}
	if err != nil {
		t.Fatal(err)
	}
	same(t, loaded.Predict(s.test()), m.Predict(s.test()))
}

func leavesInputs(t *testing.T, s subject) {
	m, err := s.learner.Fit(t.Context(), s.data, 1)
	if err != nil {
		t.Fatal(err)
	}
	m.Predict(s.data)
	if !reflect.DeepEqual(s.data, Dataset(s.data.Classes)) {
		t.Error("the dataset was written to")
	}
}

func copesWithConstants(t *testing.T, s subject) {
	for _, r := range s.data.Before(cut).Rows {
		s.data.Row(r)[2] = 0.1
	}
	learns(t, s)
}

func refusesBadRows(t *testing.T, s subject) {
	if s.fit(t).Params() == 0 {
		return
	}
	if _, err := s.learner.Fit(t.Context(), s.data.View(nil), 1); err == nil {
		t.Error("fitted no rows")
	}
	_, takesMissing := s.learner.(model.MissingLearner)
	s.data.Row(5)[1] = float32(math.NaN())
	if _, err := s.learner.Fit(t.Context(), s.data, 1); (err == nil) != takesMissing {
		t.Errorf("a missing feature gave the error %v", err)
	}
	s.data.Row(5)[1] = float32(math.Inf(1))
	if _, err := s.learner.Fit(t.Context(), s.data, 1); err == nil {
		t.Error("fitted an infinite feature")
	}
}

func stops(t *testing.T, s subject) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.learner.Fit(ctx, s.data, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
