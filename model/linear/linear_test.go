package linear_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay/assay/model"
	"github.com/assay/assay/model/linear"
	"github.com/assay/assay/model/modeltest"
)

func empty() model.Model { return new(linear.Model) }

func TestRidge(t *testing.T) { modeltest.Run(t, linear.Ridge{Scale: model.ZScore}, empty) }

func TestLogistic(t *testing.T) {
	modeltest.Run(t, linear.Logistic{Scale: model.ZScore, L2: 0.003}, empty, 2, 3)
}

func tiny() model.Dataset {
	return model.Dataset{
		Rows: []int32{0, 1, 2, 3, 4, 5}, Features: []string{"a", "b"},
		Matrix: []float32{1, 2, 2, 1, 3, 5, 4, 3, 5, 4, 6, 8},
		Bar:    []int32{0, 1, 2, 3, 4, 5}, Known: []int32{2, 3, 4, 5, 6, 7},
		Outcome: []float32{1, 3, 2, 5, 4, 4}, Class: []uint8{0, 1, 0, 2, 1, 2}, Classes: 3,
	}
}

func fit(t *testing.T, l model.Learner, d model.Dataset) *linear.Model {
	t.Helper()
	m, err := l.Fit(t.Context(), d, 0)
	if err != nil {
		t.Fatal(err)
	}
	return m.(*linear.Model)
}

// Expected values are scikit-learn's, with alpha = n·l2 and C = 1/(n·l2).
func TestAgreesWithScikitLearn(t *testing.T) {
	ridge := fit(t, linear.Ridge{Scale: model.Unscaled, L2: new(0.5)}, tiny())
	for j, want := range []float64{0.73908918, -0.25142315, 1.54364326} {
		if got := ridge.Weights[0][j]; math.Abs(got-want) > 1e-6 {
			t.Errorf("ridge weight %d is %v, want %v", j, got, want)
		}
	}
	p := fit(t, linear.Logistic{Scale: model.Unscaled, L2: 0.5}, tiny()).Predict(tiny())
	for k, want := range []float64{0.615936, 0.294948, 0.089117} {
		if got := float64(p.Probability[k]); math.Abs(got-want) > 1e-3 {
			t.Errorf("class %d has probability %v, want %v", k, got, want)
		}
	}
}

func TestRidgeShrinksNoiseAndSparesSignal(t *testing.T) {
	d := modeltest.Dataset(0)
	onSignal := fit(t, linear.Ridge{Scale: model.ZScore}, d).L2
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range d.Outcome {
		d.Outcome[i] = float32(rng.NormFloat64())
	}
	if onNoise := fit(t, linear.Ridge{Scale: model.ZScore}, d).L2; onSignal > 0.01 || onNoise < 0.1 {
		t.Errorf("penalties are %v on signal and %v on noise", onSignal, onNoise)
	}
}

func TestAWeightOfTwoEqualsARepeatedRow(t *testing.T) {
	weighted, repeated := tiny(), tiny().View([]int32{0, 1, 1, 2, 3, 4, 5})
	weighted.Weight = []float32{1, 2, 1, 1, 1, 1}
	for _, l := range []model.Learner{linear.Ridge{Scale: model.Unscaled, L2: new(0.1)}, linear.Logistic{Scale: model.Unscaled, L2: 0.1}} {
		if a, b := fit(t, l, weighted).Weights[0][0], fit(t, l, repeated).Weights[0][0]; math.Abs(a-b) > 1e-9 {
			t.Errorf("%T: %v and %v", l, a, b)
		}
	}
}
