package cli_test

import (
	"strings"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/result"
)

const quickly = " --set model.kind=ridge --set verdict.surrogates=19"

func TestNothingResetsTheCount(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 6 -o a.csv")
	exits(t, 0, "synth --years 7 -o longer.csv")
	exits(t, 0, "synth --years 6 --seed 2 -o other.csv")
	exits(t, 0, "synth --years 6 --seed 3 -o unrelated.csv")
	mustWrite(t, "renamed.csv", strings.ReplaceAll(mustRead(t, "a.csv"), "SYNTH", "NEW"))
	first := resultOf(t, "run a.csv"+quickly)
	for _, c := range []struct {
		line         string
		runs, trials int
	}{
		{"run a.csv" + quickly, 1, 1},
		{"run renamed.csv" + quickly, 1, 1},
		{"run longer.csv" + quickly, 1, 1}, // the new bars are all locked
		{"run a.csv --seed 2" + quickly + " --set verdict.surrogates=0", 2, 2},
		{"run renamed.csv --set data.from=2001-01-01" + quickly, 3, 3},
		{"run other.csv" + quickly, 4, 4},
		{"run unrelated.csv --set label.horizon=2" + quickly, 1, 1},
		{"run a.csv --set search.label.horizon=[1,3,5] --trials 10" + quickly, 14, 16},
	} {
		r := resultOf(t, c.line)
		if r.Runs != c.runs || r.Trials != c.trials || r.Data.LockedFrom != first.Data.LockedFrom || r.Data.To >= r.Data.LockedFrom {
			t.Errorf("%s: %d runs and %d trials, up to %s, locked from %s", c.line, r.Runs, r.Trials, r.Data.To, r.Data.LockedFrom)
		}
	}
	again := resultOf(t, "run a.csv"+quickly)
	near.Equal(t, "p of a rerun", again.PValue, first.PValue, 0)
	near.Equal(t, "its ledger p", again.LedgerPValue, min(1, 2*15*first.PValue), 1e-12)
}

func TestTheHoldoutOpensOnce(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 12 --edge ar --sharpe 8 -o a.csv")
	run := resultOf(t, "run a.csv"+quickly)
	opened := resultOf(t, "holdout a.csv"+quickly)
	if h := opened.Holdout; h.Outcome != result.Confirmed || h.Stored || opened.Data.ScoredFrom != run.Data.LockedFrom {
		t.Errorf("got %+v from %s", h, opened.Data.ScoredFrom)
	}
	near.Equal(t, "the backtest's timing ratio", opened.Holdout.Backtest, run.Strategies[0].TimingRatio, 1e-12)
	if again := resultOf(t, "holdout a.csv"+quickly); !again.Holdout.Stored || again.Holdout.TimingRatio != opened.Holdout.TimingRatio {
		t.Errorf("asking again gave %+v", again.Holdout)
	}
	_, stderr := exits(t, 3, "holdout a.csv --seed 2"+quickly)
	mentions(t, stderr, "spent")
	if later := resultOf(t, "run a.csv"+quickly); later.Data.Bars != 12*252 || later.Data.LockedBars != 0 {
		t.Errorf("a later run saw %d bars", later.Data.Bars)
	}
}

func TestAPanelsHoldoutLeavesOutWhatHasBeenSeen(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 --symbols 3 -o a.csv")
	resultOf(t, "run a.csv --set data.symbols=S2 --set split.holdout=0"+quickly)
	exits(t, 3, "holdout a.csv --set data.symbols=S2"+quickly)
	r := resultOf(t, "holdout a.csv --out o"+quickly)
	if strings.Join(r.Holdout.LeftOut, ",") != "S2" || strings.Contains(mustRead(t, "o/trades.csv"), "S2") {
		t.Errorf("left out %v", r.Holdout.LeftOut)
	}
}
