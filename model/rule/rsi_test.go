package rule_test

import (
	"slices"
	"testing"

	"github.com/assay/assay/model"
	"github.com/assay/assay/model/modeltest"
	"github.com/assay/assay/model/rule"
)

func TestRSI(t *testing.T) {
	modeltest.Run(t, rule.RSI{Oversold: 30, Overbought: 70}, func() model.Model { return new(rule.RSI) }, 0)
}

func TestRSIHoldsFromAnExtremeToTheMiddle(t *testing.T) {
	d := model.Dataset{
		Features: []string{rule.RSIFeature},
		Matrix:   []float32{40, 25, 45, 55, 45, 75, 60, 20, 40},
		Symbol:   []int32{0, 0, 0, 0, 0, 0, 0, 0, 1},
		Rows:     []int32{0, 1, 2, 3, 4, 5, 6, 7, 8},
	}
	got := (&rule.RSI{Oversold: 30, Overbought: 70}).Predict(d).Score
	if want := []float32{0, 1, 1, 0, 0, -1, -1, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
