package diagnose_test

import (
	"math"
	"testing"

	"github.com/assay/assay/internal/diagnose"
	"github.com/assay/assay/model"
	"github.com/assay/assay/result"
)

func TestIntervalsByHand(t *testing.T) {
	// Two blocks of ten rows: the first is all class 0, and the second half and half.
	d := model.Dataset{Classes: 2, Class: make([]uint8, 20), Outcome: make([]float32, 20)}
	for row := range int32(20) {
		d.Rows, d.Bar, d.Class[row] = append(d.Rows, row), append(d.Bar, row), uint8(row/15)
	}
	whole, even := diagnose.NewBase(d, 0, 1), diagnose.NewBase(d.View(d.Rows[10:]), 0, 1)
	got := whole.Intervals([]model.Model{whole, even}, d)

	// With two blocks the margin is t, 12.706, times half their difference.
	first, second := -math.Log(0.75), -math.Log(0.75*0.25)/2
	for name, pair := range map[string][2]result.Estimate{
		"loss":     {got[0].Loss, result.Around((first+second)/2, 12.706*(second-first)/2)},
		"accuracy": {got[0].Accuracy, result.Around(0.75, 12.706*0.25)},
		"macro-F1": {got[0].MacroF1, result.Around(15.0/35, 12.706*(1-1.0/3)/2)},
		"behind":   {got[1].Behind, result.Around(math.Ln2-(first+second)/2, 12.706*(second-first)/2)},
	} {
		if !(math.Abs(float64(pair[0].Low-pair[1].Low))+math.Abs(float64(pair[0].High-pair[1].High)) < 1e-3) {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}
