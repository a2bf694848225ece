package model_test

import (
	"slices"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/model"
)

// nextOpen returns n rows whose labels end at the open of bar i+1+horizon.
func nextOpen(n, horizon int32) (d model.Dataset) {
	for i := range n {
		d.Rows, d.Bar, d.Known = append(d.Rows, i), append(d.Bar, i), append(d.Known, i+1+horizon)
	}
	return d
}

func TestPurge(t *testing.T) {
	d := nextOpen(12, 2)
	if got := d.Before(8).Rows; !slices.Equal(got, []int32{0, 1, 2, 3, 4, 5}) {
		t.Errorf("trains on %v", got)
	}
	head, tail := d.PurgedTail(1.0 / 3)
	if head.Len() != 6 || !slices.Equal(tail.Rows, []int32{8, 9, 10, 11}) {
		t.Errorf("head %v, tail %v", head.Rows, tail.Rows)
	}
	if got := nextOpen(2100, 10).Before(2000 - 5).Len(); got != 1985 {
		t.Errorf("an embargo of 5 leaves %d rows", got)
	}
}

func TestScalersSeeOnlyTheTrainingFeatures(t *testing.T) {
	d := model.Dataset{
		Rows: []int32{0, 1, 2}, Features: []string{"x", "constant"},
		Matrix: []float32{10, 0.1, 12, 0.1, 14, 0.1, 24, 0.1}, Outcome: []float32{24, 24, 24, 24},
	}
	for scale, want := range map[model.Scale][]float64{
		model.ZScore:   {-1.224745, 0, 0, 0, 1.224745, 0, 7.348469, 0},
		model.MinMax:   {0, 0, 0.5, 0, 1, 0, 3.5, 0},
		model.Rank:     {-0.515625, 0, 0.484375, 0, 1, 0, 1, 0},
		model.Unscaled: {10, 0.1, 12, 0.1, 14, 0.1, 24, 0.1},
	} {
		scaler, got := model.FitScaler(scale, d), make([]float32, 8)
		for row := range int32(4) {
			scaler.Apply(got[2*row:], d.Row(row))
		}
		near.All(t, string(scale), got, want, 1e-5)
	}
}

func TestAClassifierScoresTheOutcomeThatItExpects(t *testing.T) {
	d := model.Dataset{Rows: []int32{0, 1, 2}, Outcome: []float32{-1, 1, 3}, Class: []uint8{0, 1, 1}, Classes: 2}
	near.All(t, "scores", model.FitScorer(d).Prediction([]float32{0.5, 0.5, 0, 1}).Score, []float64{-0.5, 1}, 1e-6)
	d.Classes = 0
	near.All(t, "scores", model.FitScorer(d).Prediction([]float32{3}).Score, []float64{2}, 1e-6)
}
