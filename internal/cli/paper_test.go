package cli_test

import (
	"strings"
	"testing"

	"github.com/assay/assay/result"
)

func TestAPaperAccountFromStartToHalt(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --bars 900 --edge ar --sharpe 3 -o all.csv")
	mustWrite(t, "all.csv", strings.ReplaceAll(mustRead(t, "all.csv"), ",SYN", ",<b>"))
	headOf(t, "all.csv", "bars.csv", 700)
	exits(t, 0, "run bars.csv"+quickRidge)
	opened := resultOf(t, "holdout bars.csv"+quickRidge).Holdout.Outcome

	p := jsonOf[result.Paper](t, 0, "paper start First bars.csv --max-drawdown 0.9 --ic-years 1000 --max-stale 7d"+quickRidge)
	if len(p.Checklist) != 4 || !strings.Contains(p.Checklist[3].Text, opened) || p.Limits[0].Limit != 0.9 || p.Limits[3].Limit != 168 || p.Bars != 0 {
		t.Errorf("status = %+v", p)
	}
	exits(t, 0, "paper start tight bars.csv --max-drawdown 0.001"+quickRidge)
	if runs := jsonOf[result.Ledger](t, 0, "trials").Runs; len(runs) != 2 {
		t.Errorf("starting a judged study was a try: %+v", runs)
	}
	exits(t, 1, "paper start first bars.csv --max-drawdown 0.95")
	exits(t, 2, "paper step first --set trade.gain=1")
	exits(t, 2, "paper start ../x bars.csv")
	exits(t, 2, "paper start none bars.csv --max-drawdown 0")
	exits(t, 2, "paper start none bars.csv --max-stale 0d")
	_, said := exits(t, 2, "paper start bars.csv")
	mentions(t, said, "paper start NAME META.csv")
	exits(t, 1, "paper step nobody")

	headOf(t, "all.csv", "bars.csv", 750)
	if step := jsonOf[result.Step](t, 0, "paper step first"); step.Bars != 50 || len(step.Orders) == 0 {
		t.Errorf("step = %+v", step)
	}
	text, _ := exits(t, 0, "paper step first all.csv --accept-gaps")
	mentions(t, text, "150 new bars", "refit")
	text, _ = exits(t, 0, "paper status first")
	mentions(t, text, "Sharpe", "Feature", "drawdown", "paper-first.html")
	if page := mustRead(t, "assay-out/paper-first.html"); !strings.Contains(page, "bottom of the band") || !strings.Contains(page, "&lt;b&gt;") {
		t.Error("the page lacks its band, or a symbol's name as text")
	}

	for _, line := range []string{"paper step tight", "paper step tight", "paper status tight", "paper run tight"} {
		text, _ = exits(t, 3, line)
		mentions(t, text, "HALTED")
	}
	text, _ = exits(t, 0, "paper list")
	mentions(t, text, "first", "halted: drawdown")
	if r := jsonOf[result.Retraining](t, 3, "paper retrain tight"); r.Replaced || r.Run.Runs != 3 { // 19 surrogates cannot pass a third try
		t.Errorf("retraining = %+v", r)
	}
}

func TestPaperTradingKeepsOrSpendsTheHoldout(t *testing.T) {
	locked := func(want bool) {
		t.Helper()
		if locks := jsonOf[result.Ledger](t, 0, "trials").Locks; len(locks) == 0 || (locks[0].Spent == "") != want {
			t.Fatalf("locks = %+v", locks)
		}
	}
	fresh(t)
	exits(t, 0, "synth --bars 500 --edge ar --sharpe 3 -o all.csv")
	exits(t, 0, "run all.csv"+quickRidge)
	before := jsonOf[result.Replay](t, 0, "paper replay all.csv --bars 90"+quickRidge)
	if locked(true); before.Bars != 90 || before.Orders == 0 || before.Mismatches != 0 || before.To >= before.LockedFrom {
		t.Errorf("replay = %+v", before)
	}
	after := jsonOf[result.Replay](t, 0, "paper replay all.csv --bars 60 --spend-holdout"+quickRidge)
	if locked(false); after.Mismatches != 0 || after.To <= before.LockedFrom {
		t.Errorf("replay = %+v", after)
	}

	// An account that starts on old bars is another way to look.
	t.Setenv("ASSAY_HOME", t.TempDir())
	exits(t, 0, "run all.csv"+quickRidge)
	headOf(t, "all.csv", "bars.csv", 440)
	for _, name := range []string{"peek", "other"} {
		text, _ := exits(t, 0, "paper start "+name+" bars.csv --max-drawdown 0.9 --json"+quickRidge)
		mentions(t, text, "will spend")
	}
	headOf(t, "all.csv", "bars.csv", 450)
	exits(t, 0, "paper step peek")
	locked(true)
	headOf(t, "all.csv", "bars.csv", 451)
	text, _ := exits(t, 0, "paper step peek")
	mentions(t, text, "spent")
	if text, _ = exits(t, 0, "paper status other --json"); strings.Contains(text, "will spend") {
		t.Errorf("the status threatens a holdout that is spent:\n%s", text)
	}
	locked(false)
}
