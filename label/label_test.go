package label_test

import (
	"math"
	"slices"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
)

func labels(t *testing.T, s label.Settings, columns ...market.Column) label.Labels {
	t.Helper()
	series := market.Series{Symbol: "A", Columns: columns}
	for i := range columns[0].Values {
		series.Times = append(series.Times, market.Time(i)*market.Day)
	}
	f, err := market.New(market.Dates, series)
	if err != nil {
		t.Fatal(err)
	}
	return label.Make(f, slices.Repeat([]float64{0.1}, f.Cells()), nil, s)
}

func closes(values ...float64) market.Column {
	return market.Column{Name: market.Close, Values: values}
}

func TestALabelRunsFromFillToFill(t *testing.T) {
	opens := market.Column{Name: market.Open, Values: []float64{1, 100, 110, math.NaN(), 198}}
	l := labels(t, label.Defaults(), closes(5, 5, 5, 99, 5), opens)
	near.All(t, "outcomes", l.Outcome, []float64{1, -1, 4, math.NaN(), math.NaN()}, 1e-6)
	if !slices.Equal(l.Known[:3], []int32{2, 3, 4}) {
		t.Errorf("known at %v", l.Known)
	}
}

func TestAnUnknownFutureHasNoLabel(t *testing.T) {
	l := labels(t, label.Settings{Kind: label.UpDown, Horizon: 2}, closes(10, 11, 12, 13, 14))
	if !slices.Equal(l.Usable, []bool{true, true, false, false, false}) || l.Class[0] != label.Up {
		t.Errorf("usable %v, classes %v", l.Usable, l.Class)
	}
	near.Equal(t, "outcome", l.Outcome[0], (13.0/11-1)/(0.1*math.Sqrt2), 1e-6)
}

func TestTheDeadBand(t *testing.T) {
	prices := closes(1, 100, 101, 110, 100)
	l := labels(t, label.Settings{Kind: label.Direction, Horizon: 1, DeadBand: 0.25}, prices)
	if !slices.Equal(l.Class[:3], []uint8{label.Hold, label.Buy, label.Sell}) || !l.Usable[0] {
		t.Errorf("classes %v", l.Class)
	}
	l = labels(t, label.Settings{Kind: label.UpDown, Horizon: 1, DeadBand: 0.25}, prices)
	if !slices.Equal(l.Usable[:3], []bool{false, true, true}) || l.Class[2] != label.Down {
		t.Errorf("usable %v, classes %v", l.Usable, l.Class)
	}
}
