package net

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/modeltest"
)

func with(change func(*model.Settings)) model.Learner {
	s := model.Defaults()
	change(&s)
	return New(s, model.ZScore)
}

var defaults = with(func(*model.Settings) {})

func fit(t *testing.T, l model.Learner, train model.Dataset) *Model {
	t.Helper()
	m, err := l.Fit(t.Context(), train, 1)
	if err != nil {
		t.Fatal(err)
	}
	return m.(*Model)
}

func product(x []float32) float32 { return x[0] * x[1] }

func TestCommonChecks(t *testing.T) {
	for name, learner := range map[string]model.Learner{
		"defaults": defaults,
		"deep": with(func(s *model.Settings) {
			s.Hidden, s.Activation, s.Dropout, s.Seeds, s.Patience = []int{8, 5}, "tanh", 0.1, 2, 0
		}),
		"sgd": with(func(s *model.Settings) {
			s.Activation, s.Optimizer, s.LearningRate, s.Clip, s.Batch, s.Seeds = "sigmoid", "sgd", 0.05, 1, 50, 1
		}),
	} {
		t.Run(name, func(t *testing.T) { modeltest.Run(t, learner, func() model.Model { return new(Model) }) })
	}
}

// No linear model correlates with a product of independent features.
func TestLearnsAProduct(t *testing.T) {
	for _, classes := range []int{0, 3} {
		d := generated(3000, 4, classes, product)
		test := d.Between(2500, 3000)
		var both, scores, truths float64
		for i, score := range fit(t, defaults, d.Before(2500)).Predict(test).Score {
			s, truth := float64(score), float64(product(test.Row(test.Rows[i])))
			both, scores, truths = both+s*truth, scores+s*s, truths+truth*truth
		}
		if r := both / math.Sqrt(scores*truths); !(r > 0.8) {
			t.Errorf("with %d classes the correlation with the signal is %.2f", classes, r)
		}
	}
}

func TestAveragesItsSeeds(t *testing.T) {
	d := generated(200, 3, 0, product)
	m := fit(t, defaults, d)
	if want := 4*16 + 17; m.Params() != want || slices.Equal(m.Weights[0], m.Weights[1]) {
		t.Fatalf("%d parameters, want %d in each of five different networks", m.Params(), want)
	}
	rest := m.Predict(d).Score
	for _, weights := range m.Weights {
		one := *m
		one.Weights = [][]float32{weights}
		for i, score := range one.Predict(d).Score {
			rest[i] -= score / 5
		}
	}
	if !(slices.Max(rest) < 1e-6 && slices.Min(rest) > -1e-6) {
		t.Errorf("the scores differ from the seeds' mean by %v to %v", slices.Min(rest), slices.Max(rest))
	}
}

// Of 100 rows whose labels take 2 bars, 80 to 99 validate and 79 is purged.
func TestTailIsNotLearnedFrom(t *testing.T) {
	for _, c := range []struct {
		patience, row int
		learned       bool
	}{{10, 78, true}, {10, 79, false}, {10, 80, false}, {0, 79, true}, {0, 99, true}} {
		learner := with(func(s *model.Settings) { s.Patience, s.Epochs, s.Focus = c.patience, 5, new(false) })
		d := generated(100, 3, 0, product)
		before := fit(t, learner, d)
		d.Outcome[c.row] += 3
		if learned := !reflect.DeepEqual(fit(t, learner, d).Weights, before.Weights); learned != c.learned {
			t.Errorf("%+v: learned is %v", c, learned)
		}
	}
}

func TestWeightlessRowsAreIgnored(t *testing.T) {
	d := generated(100, 3, 0, product)
	d.Weight = append(slices.Repeat([]float32{2}, 60), make([]float32, 40)...) // which leaves no tail to watch
	before := fit(t, defaults, d)
	d.Outcome[70] += 3
	if !reflect.DeepEqual(fit(t, defaults, d), before) {
		t.Error("the label of a row with no weight changed the model")
	}
}

func TestFewRows(t *testing.T) {
	for rows := 2; rows <= 12; rows++ {
		for _, classes := range []int{0, 3} {
			d := generated(rows, 2, classes, noise)
			m := fit(t, with(func(s *model.Settings) { s.Validation = 0.5 }), d)
			if scores := m.Predict(d).Score; len(scores) != rows || !(slices.Max(scores) < 10) {
				t.Errorf("%d rows, %d classes: the scores are %v", rows, classes, scores)
			}
		}
	}
}

func TestSameAtAnyThreadCount(t *testing.T) {
	d, models := generated(300, 5, 3, product), make([]model.Model, 6)
	err := parallel.For(t.Context(), len(models), len(models), func(i int) (err error) {
		models[i], err = defaults.Fit(t.Context(), d, 1)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	alone := fit(t, defaults, d)
	for _, m := range models {
		if !reflect.DeepEqual(m, alone) {
			t.Fatal("a fit changed when others ran beside it")
		}
	}
}

func TestDivergenceSaysWhatToDo(t *testing.T) {
	d := generated(1000, 4, 0, product)
	steep := func(s *model.Settings) { s.Optimizer, s.LearningRate = "sgd", 10 }
	_, err := with(steep).Fit(t.Context(), d, 1)
	for _, want := range []string{"epoch 1", "model.learning_rate", "model.clip"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to mention %s", err, want)
		}
	}
}

func TestDivergenceOnRawLevelsSuggestsScaling(t *testing.T) {
	d := generated(1000, 4, 0, product)
	for i := range d.Matrix {
		d.Matrix[i] *= 1e7
	}
	if _, err := New(model.Defaults(), model.Unscaled).Fit(t.Context(), d, 1); err == nil || !strings.Contains(err.Error(), "features.scale") {
		t.Errorf("got %v", err)
	}
}

func TestBadSettingsNameTheirKey(t *testing.T) {
	d := generated(100, 4, 0, noise)
	for key, change := range map[string]func(*model.Settings){
		"model.hidden":    func(s *model.Settings) { s.Hidden = []int{4096, 4096, 4096} },
		"model.seeds":     func(s *model.Settings) { s.Hidden, s.Seeds = []int{2048, 2048}, 100 },
		"model.optimizer": func(s *model.Settings) { s.Optimizer = "lion" },
		"ASSAY_SIMD":      func(*model.Settings) { t.Setenv("ASSAY_SIMD", "mmx") },
	} {
		_, err := with(change).Fit(t.Context(), d, 1)
		if mistake, ok := errors.AsType[*setting.Error](err); !ok || mistake.Key != key {
			t.Errorf("got %v, want a mistake in %s", err, key)
		}
	}
}
