package pipeline_test

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

func TestAUnitGivesTheSameAfterATripAsJSON(t *testing.T) {
	f := generated(t, nil)
	f = f.With(market.Column{Name: "level", Values: f.Column(market.Close)})
	p, out := run(t, f, 0, "data.files=['/private/bars.csv']", "features.use=['ret(1)', 'level']", "model.epochs=2",
		"search.model.hidden=[[2], [3, 2]]", "search.model.l2=[1, 0.5]")
	unit := p.Unit(out, 1, 3)
	want, err := unit.Run(t.Context(), p, 1)
	if err != nil || unit.Bias == 0 {
		t.Fatalf("the bias is %v; %v", unit.Bias, err)
	}
	text, _ := json.Marshal(unit)
	var arrived pipeline.Unit
	if err := json.Unmarshal(text, &arrived); err != nil || strings.Contains(string(text), "private") {
		t.Fatalf("%s; %v", text, err)
	}
	bars, _ := market.Decode(p.Frame.Encode())
	again, err := arrived.Plan(bars)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := arrived.Run(t.Context(), again, 2); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v; %v", got, want, err)
	}
	arrived.Bias = 0
	if bare, _ := arrived.Run(t.Context(), again, 1); bare[0]+unit.Bias != want[0] {
		t.Errorf("%v with a bias of %v gave %v", bare[0], unit.Bias, want[0])
	}
}

func TestAUnitRefusesAnotherPlan(t *testing.T) {
	f := generated(t, nil)
	p, _ := planned(f)
	reseeded, _ := planned(f, "seed=2")
	moved, _ := planned(f.Surrogate(0))
	outside, err := pipeline.New(study.Default(), f, &pipeline.Program{TrainedUntil: pipeline.Never,
		Weights: func(_ context.Context, f *market.Frame) ([]float64, error) { return market.Missing(f.Cells()), nil }})
	if err != nil {
		t.Fatal(err)
	}
	for i, other := range []*pipeline.Plan{reseeded, moved, outside} {
		if _, err := other.Unit(new(pipeline.Outcome), 0, 1).Run(t.Context(), p, 1); err == nil {
			t.Errorf("the unit of plan %d ran", i)
		}
	}
	if _, err := outside.Unit(new(pipeline.Outcome), 0, 1).Plan(f); err == nil {
		t.Error("a program's unit was laid out without the program")
	}
}

func TestTheBestOfThePartsIsTheWhole(t *testing.T) {
	f := generated(t, nil)
	p, out := run(t, f, 0, "model.hidden=[24]", "search.label.horizon=[1, 2, 5]", "search.trade.gain=[2, 5]")
	parts := p.Parts(1)
	if want := []split.Range{{From: 0, To: 2}, {From: 2, To: 4}, {From: 4, To: 6}}; !slices.Equal(parts, want) {
		t.Fatalf("the parts are %v", parts)
	}
	unit, best := p.Unit(out, 4, 5), math.Inf(-1)
	whole, _ := unit.Run(t.Context(), p, 1)
	for _, unit.Trials = range parts {
		part, _ := unit.Run(t.Context(), p, 1)
		best = max(best, part[0])
	}
	if best != whole[0] {
		t.Errorf("%v in parts, and %v whole", best, whole[0])
	}
	cheap, _ := planned(f, "model.kind=ridge", "search.model.l2=[1, 2, 3, 4]")
	if len(p.Parts(p.Work())) != 1 || len(cheap.Parts(1)) != 1 {
		t.Errorf("cut into %v where one part was asked for, and %v where features cost as much as fits", p.Parts(p.Work()), cheap.Parts(1))
	}
}
