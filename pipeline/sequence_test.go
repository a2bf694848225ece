package pipeline_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
)

// The echo repeats the return of three bars before, of which the last return
// says nothing. An oracle's correlation is about 0.25, and the standard error here 0.022.
func TestSequenceModelsFindAnEdgeThatNeedsMemory(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.World, s.Edge, s.Bars = "iid", "echo", 6000 })
	for _, kind := range []string{"rnn", "lstm", "gru", "tcn", "transformer"} {
		_, out := run(t, f, 1, "model.kind="+kind, "model.seeds=1", `features.use=["ret(1)"]`, "split.train=4000", "split.test=2000")
		network, ridge := correlation(out.Strategies[0]), correlation(out.Strategies[1])
		if out.Strategies[1].Name != pipeline.Ridge || !(network > 0.15) || !(math.Abs(ridge) < 0.07) {
			t.Errorf("%s correlates %.3f with what followed, and ridge %.3f", kind, network, ridge)
		}
	}
}

func correlation(s pipeline.Traded) float64 {
	var scores, outcomes []float64
	for cell, score := range s.Score {
		if y := float64(s.Outcome[cell]); !math.IsNaN(score + y) {
			scores, outcomes = append(scores, score), append(outcomes, y)
		}
	}
	return stat.Correlation(scores, outcomes, nil)
}

func TestWarmUpIncludesTheWindow(t *testing.T) {
	f := generated(t, nil)
	var starts, needs []int
	for _, kind := range []string{"mlp", "gru"} {
		keys := []string{"model.kind=" + kind, "model.window=30"}
		p, err := planned(f, keys...)
		if err != nil {
			t.Fatal(err)
		}
		_, err = planned(f.Head(70), keys...)
		short, ok := errors.AsType[*pipeline.TooFewBars](err)
		if !ok {
			t.Fatalf("%s on 70 bars gave %v", kind, err)
		}
		starts, needs = append(starts, p.Tested.From), append(needs, short.Need())
	}
	if starts[1]-starts[0] != 29 || needs[1]-needs[0] != 29 {
		t.Errorf("tests start at bars %v, and need %v", starts, needs)
	}
}
