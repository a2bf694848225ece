package pipeline_test

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/trade"
)

// shifting returns a panel whose symbols list, delist, halt, keep their own
// holidays, fall in two sectors, and come and go from the universe.
func shifting(t *testing.T, seed uint64) *market.Frame {
	t.Helper()
	whole := generated(t, func(s *synth.Settings) { s.Symbols, s.Years, s.Ragged, s.Seed = 12, 3.5, true, seed })
	f := whole.Filter(func(s, cell int) bool {
		bar := whole.Bars[cell]
		return (s != 3 || bar < 650 || bar > 710) && (s%4 != 1 || bar%23 != 0)
	})
	random := rand.New(rand.NewPCG(seed, 1))
	members, sectors := make([]float64, f.Cells()), make([]float64, f.Cells())
	for s := range f.Symbols {
		in := 1.0
		for cell, end := f.Span(s); cell < end; cell++ {
			if s > 0 && random.IntN(60+int(in)*90) == 0 {
				in = 1 - in
			}
			members[cell], sectors[cell] = in, float64(1+s%2)
		}
	}
	f = f.With(market.Column{Name: market.InUniverse, Values: members}, market.Column{Name: market.Sector, Values: sectors})
	f.SectorNames = map[float64]string{1: "Art", 2: "Oil"}
	return f
}

var panelStudies = [][]string{
	{"model.kind=ridge"},
	{
		"model.kind=gbm", `features.use=["rank(ret(5))", "sma(cross_zscore(ret(1), sector), 3)", "sector"]`, "label.relative=sector", "label.horizon=3",
		"trade.portfolio=quantile", "trade.rebalance=monthly", "trade.buffer=0.5", "trade.sizing=inverse-volatility",
	},
	{"model.seeds=1", "model.epochs=3", "model.sector_embedding=2", "label.relative=date", "trade.max_leverage=0.5", "trade.stop_loss=0.02"},
}

func identical(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// sameWhere fails unless part, run on the cells of f that kept accepts, scored and traded them as all did.
func sameWhere(t *testing.T, f *market.Frame, all, part *pipeline.Outcome, kept func(cell int) bool) {
	t.Helper()
	for i, s := range all.Strategies {
		at := 0
		for cell := range f.Cells() {
			if !kept(cell) {
				continue
			}
			if other := part.Strategies[i]; !identical(s.Score[cell], other.Score[at]) || !identical(s.Target[cell], other.Target[at]) {
				t.Fatalf("%s differs on %s", s.Name, f.When(int(f.Bars[cell])))
			}
			at++
		}
	}
}

func TestAUniverseIsFollowedWithoutLookingAhead(t *testing.T) {
	for seed, keys := range panelStudies {
		f := shifting(t, uint64(seed))
		p, out := run(t, f, 2, keys...)
		for _, s := range out.Strategies {
			for cell, target := range s.Target {
				if f.Universe().Excludes(cell) && (math.Abs(target) > 0 || s.Outcome != nil && !math.IsNaN(s.Score[cell])) {
					t.Fatalf("%s scores or holds an outsider on %s", s.Name, f.When(int(f.Bars[cell])))
				}
			}
			if len(s.Trades) == 0 || math.IsNaN(s.Returns[len(s.Returns)-1]) {
				t.Errorf("%s did not trade", s.Name)
			}
		}
		if held := out.Strategies[len(out.Strategies)-1]; held.TimingRatio(f, 252) != 0 || held.Exposure < 0.9 {
			t.Errorf("buy and hold has timing %v and exposure %v", held.TimingRatio(f, 252), held.Exposure)
		}
		for _, cut := range []int{p.Tested.From + 40, p.Tested.From + 260} {
			_, early := run(t, f.Head(cut), 1, keys...)
			sameWhere(t, f, out, early, func(cell int) bool { return int(f.Bars[cell]) < cut })
		}
	}
}

func TestASymbolThatIsNeverAMemberChangesNothing(t *testing.T) {
	for seed, keys := range panelStudies {
		f := shifting(t, uint64(seed))
		first, end := f.Span(len(f.Symbols) - 1)
		clear(f.Universe()[first:end])
		_, with := run(t, f, 2, keys...)
		_, without := run(t, f.Filter(func(_, cell int) bool { return cell < first }), 2, keys...)
		sameWhere(t, f, with, without, func(cell int) bool { return cell < first })
	}
}

func TestALeaverIsSoldAtTheNextOpen(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.Years = 3 })
	members := slices.Repeat([]float64{1}, f.Cells())
	clear(members[700:720])
	f = f.With(market.Column{Name: market.InUniverse, Values: members})
	_, out := run(t, f, 1, "model.kind=rule", `model.entry="close > 0"`, "trade.rebalance=yearly")
	for _, s := range []pipeline.Traded{out.Strategies[0], out.Strategies[len(out.Strategies)-1]} {
		if trip := s.Trades[0]; trip.ExitBar != 701 || trip.ExitPrice != f.Column(market.Open)[701] || trip.Reason != trade.Signal || s.TimingRatio(f, 252) != 0 && s.Name != "rule" {
			t.Errorf("%s: %+v", s.Name, trip)
		}
	}
}

func TestOnlyTreesTakeSectorsAndGaps(t *testing.T) {
	f := shifting(t, 1)
	patchy := slices.Repeat([]float64{1, 2, math.NaN()}, f.Cells())[:f.Cells()]
	f = f.With(market.Column{Name: "patchy", Values: patchy})
	p, out := run(t, f, 2, "model.kind=ridge", `features.use=["ret(30)", "patchy", "sector"]`)
	if !slices.Equal(out.Model.Features, []string{"ret(30)", "patchy"}) || !strings.Contains(strings.Join(p.Warnings, ""), "only gbm") {
		t.Errorf("ridge took %q, with warnings %q", out.Model.Features, p.Warnings)
	}
	ridge, gbm := out.Strategies[0], out.Strategies[1]
	for s := range f.Symbols {
		for cell, end := f.CellFrom(s, p.Tested.From), f.Starts[s+1]; cell < end; cell++ {
			ready := !f.Universe().Excludes(cell) && cell >= f.Starts[s]+30
			if math.IsNaN(gbm.Score[cell]) == ready || math.IsNaN(ridge.Score[cell]) == (ready && cell%3 != 2) {
				t.Fatalf("cell %d has scores %v and %v", cell, gbm.Score[cell], ridge.Score[cell])
			}
		}
	}
}

func TestAStudyKeepsWithinMemory(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.Symbols = 100 })
	p, err := planned(f, "features.use=broad")
	if err != nil {
		t.Fatal(err)
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for limit, want := range map[int64][2]int{4 << 30: {4, 1}, 320 << 20: {1, 2}, 240 << 20: {1, 1}} {
		debug.SetMemoryLimit(limit)
		if units, each := p.Divide(4); [2]int{units, each} != want {
			t.Errorf("%d MiB: %d units on %d threads each, want %v", limit>>20, units, each, want)
		}
	}
	debug.SetMemoryLimit(100 << 20)
	if _, err := planned(f, "features.use=broad"); err == nil || !strings.Contains(err.Error(), "GOMEMLIMIT is 100 MiB") {
		t.Errorf("got %v", err)
	}
}
