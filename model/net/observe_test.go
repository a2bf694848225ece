package net

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/assay/assay/model"
)

func TestParameterCounts(t *testing.T) {
	for _, c := range []struct {
		inputs, layers, units int
		bias                  bool
		want                  int
	}{
		{25, 1, 128, true, 3586}, {25, 1, 256, true, 7170}, {25, 3, 256, true, 138_754}, {25, 3, 256, false, 137_984},
		{25, 7, 256, true, 401_922}, {25, 2, 512, true, 276_994}, {27, 2, 512, true, 278_018},
	} {
		s := model.Defaults()
		s.Hidden, s.Bias, s.Epochs, s.Seeds = slices.Repeat([]int{c.units}, c.layers), c.bias, 1, 2
		l, d, sum := New(s, model.MinMax), generated(20, c.inputs, 2, noise), 0
		for _, layer := range l.Layers(d) {
			sum += layer.Params
		}
		if m := fit(t, l, d); sum != c.want || m.Params() != c.want || len(m.Weights[1]) != c.want {
			t.Errorf("%+v: the layers have %d, and the model %d", c, sum, m.Params())
		}
	}
}

func TestObserverSeesEachEpochAndChangesNothing(t *testing.T) {
	s, train := model.Defaults(), generated(300, 3, 0, product)
	s.Seeds, s.Epochs, s.Validation = 2, 4, 0.25
	l := New(s, model.ZScore)
	_, watched := train.PurgedTail(s.Validation)
	want := fit(t, l, train)
	var seen []Epoch
	l.Observer = func(e Epoch) {
		m, loss := e.Model(), 0.0
		for i, score := range m.Predict(watched).Score {
			loss += math.Pow(float64(score/(1-m.Focus.Doubt)+m.Scorer.Mean-train.Outcome[watched.Rows[i]]), 2) / float64(2*watched.Len())
		}
		if seen = append(seen, e); !(math.Abs(loss-e.Validation) < 1e-5) {
			t.Errorf("epoch %d has a validation loss of %v, and its model %v", e.Number, e.Validation, loss)
		}
	}
	m := fit(t, l, train)
	if len(seen) != 8 || seen[6].Member != 2 || seen[6].Number != 3 || !reflect.DeepEqual(m.Weights, want.Weights) {
		t.Fatalf("it saw %+v", seen)
	}
	if c := m.Curves[1]; c.Kept != 4 || c.Training[2] != float32(seen[6].Loss) || c.Validation[2] != float32(seen[6].Validation) {
		t.Errorf("the curve is %+v", c)
	}
}

func TestDeadShare(t *testing.T) {
	d := generated(200, 3, 0, product)
	m := fit(t, with(func(s *model.Settings) { s.Seeds, s.Epochs = 1, 1 }), d)
	before := m.DeadShare(d)
	for unit := range 4 {
		m.Weights[0][4*unit+3] = -100
	}
	if after := m.DeadShare(d); before != 0 || after != 0.25 {
		t.Errorf("%v were dead, and then %v", before, after)
	}
	clear(m.Weights[0][4*16:])
	if cutOff := m.DeadShare(d); cutOff != 1 {
		t.Errorf("with no weight on any of them, %v are dead", cutOff)
	}
}

func TestUnshuffledRowsComeInTimeOrder(t *testing.T) {
	d := generated(200, 1, 0, noise)
	for i := range d.Outcome {
		d.Outcome[i] = float32(i / 150)
	}
	for shuffle, want := range map[bool]float64{false: 0.75, true: 0} {
		m := fit(t, with(func(s *model.Settings) {
			s.Hidden, s.Shuffle, s.Patience, s.Epochs, s.Batch = nil, shuffle, 0, 1, 10
			s.Optimizer, s.LearningRate, s.Momentum, s.Focus = "sgd", 0.5, 0, new(false)
		}), d)
		if got := m.Predict(d).Score[0]; math.Abs(float64(got)-want) > 0.2 {
			t.Errorf("with shuffle = %v the score is %v, want about %v", shuffle, got, want)
		}
	}
}

func TestNonFiniteLossNamesTheStep(t *testing.T) {
	d := generated(100, 2, 0, noise)
	d.Outcome[35] = 1e30
	_, err := with(func(s *model.Settings) { s.Shuffle, s.Batch = false, 10 }).Fit(t.Context(), d, 1)
	if err == nil || !regexp.MustCompile("epoch 1: .* not finite at step 4;").MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestDamagedModelsAreRefused(t *testing.T) {
	d := generated(50, 3, 2, noise)
	for name, damage := range map[string]func(*Model){
		"":            func(*Model) {},
		"empty":       func(m *Model) { *m = Model{} },
		"no weights":  func(m *Model) { m.Weights = nil },
		"few weights": func(m *Model) { m.Weights[1] = m.Weights[1][1:] },
		"scaler":      func(m *Model) { m.Scaler.Factor = nil },
		"knots":       func(m *Model) { m.Scaler.Knots = make([][]float32, 3) },
		"scorer":      func(m *Model) { m.Scorer.ByClass = nil },
		"activation":  func(m *Model) { m.Spec.Activation = "gelu" },
		"units":       func(m *Model) { m.Spec.Hidden[0] = -1 },
	} {
		m := fit(t, defaults, d)
		if damage(m); (m.Validate() == nil) != (name == "") {
			t.Errorf("%q: got %v", name, m.Validate())
		}
	}
}
