package cli_test

import (
	"reflect"
	"testing"

	"github.com/assay/assay/result"
)

func TestTrialsListsShowsAndCompares(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o a.csv")
	exits(t, 0, "synth --years 5 --seed 2 -o b.csv")
	const quick = " --set model.kind=ridge --set verdict.surrogates=0"
	first := resultOf(t, "run a.csv"+quick)
	resultOf(t, "run a.csv --set label.horizon=5 --set search.trade.stop_loss=[0,0.02]"+quick)
	resultOf(t, "holdout b.csv"+quick)

	all := decoded[result.Ledger](t, 0, "trials")
	if len(all.Runs) != 3 || all.Runs[0].Command != "holdout" || all.Runs[1].Trials != 2 || all.Runs[2].Sharpe != first.Strategies[0].Sharpe {
		t.Errorf("got %+v", all.Runs)
	}
	if one := decoded[result.Ledger](t, 0, "trials a.csv"); len(one.Runs) != 2 || len(one.Locks) != 1 || !one.Locks[0].Locked || one.Locks[0].From != first.Data.LockedFrom {
		t.Errorf("got %+v", one)
	}
	if shown := decoded[result.Record](t, 0, "trials show 1"); shown.Verdict != "untested" || shown.Result.Strategies[0].CAGR != first.Strategies[0].CAGR {
		t.Errorf("got %+v", shown)
	}
	want := []result.Difference{{Key: "label.horizon", Values: []string{"1", "5"}}, {Key: "search.trade.stop_loss", Values: []string{"", "[0 0.02]"}}}
	if c := decoded[result.Comparison](t, 0, "trials compare 1 2"); !reflect.DeepEqual(c.Differences, want) {
		t.Errorf("got %+v", c.Differences)
	}
	for line, want := range map[string]string{"trials": "locked", "trials show 2": "horizon = 5", "trials compare 1 2 3": "data.files"} {
		out, _ := exits(t, 0, line)
		mentions(t, out, want)
	}
	exits(t, 1, "trials show 9")
	exits(t, 2, "trials show one")
	exits(t, 2, "trials compare 1")
}
