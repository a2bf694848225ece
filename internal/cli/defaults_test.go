package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/assay/assay/result"
)

// rewrite copies a file of standard bars with one more column, whose cells follow from their rows.
func rewrite(t *testing.T, from, to, name string, cell func(row int, fields []string) any) {
	t.Helper()
	lines := strings.Fields(mustRead(t, from))
	for i, line := range lines[1:] {
		lines[i+1] += fmt.Sprint(",", cell(i, strings.Split(line, ",")))
	}
	lines[0] += "," + name
	mustWrite(t, to, strings.Join(lines, "\n")+"\n")
}

func TestAFigureAgainstAnAdjustedPriceIsRefused(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o bars.csv")
	rewrite(t, "bars.csv", "eps.csv", "eps", func(row int, _ []string) any { return 2 + row/60%3 })
	rewrite(t, "eps.csv", "vendor.csv", "adj_close", func(_ int, fields []string) any { return fields[5] + "e-1" })
	exits(t, 0, "convert vendor.csv -o converted.csv")
	exits(t, 0, "convert vendor.csv --raw -o raw.csv")
	rewrite(t, "eps.csv", "never.csv", "adj_close", func(_ int, fields []string) any { return fields[5] })
	rewrite(t, "bars.csv", "atr.csv", "ATR_14", func(row int, _ []string) any { return 2 + row/60%3 })
	for _, c := range []struct {
		line    string
		status  int
		message string
	}{
		{"run vendor.csv --set features.use=eps/close", 3, "raw_close"},
		{"train vendor.csv --set features.use=eps/close", 3, "raw_close"},
		{"audit vendor.csv --set features.use=eps/close", 3, "raw_close"},
		{"run converted.csv --set features.use=eps/close", 3, "convert --raw"},
		{"run converted.csv --set features.use=eps/raw_close", 1, "convert --raw"},
		{"run converted.csv --set features.use=eps/close --set features.adjusted=EPS", 0, ""},
		{"run vendor.csv --set features.use=eps/raw_close", 0, ""},
		{"run raw.csv --set features.use=eps/raw_close", 0, ""},
		{"run never.csv --set features.use=eps/close", 0, ""},
		{"run atr.csv --set features.use=ATR_14/close", 0, ""},
	} {
		_, stderr := exits(t, c.status, c.line+quickly)
		mentions(t, stderr, c.message)
	}
}

func TestAStoredHoldoutKeepsItsFiles(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o a.csv")
	exits(t, 0, "holdout a.csv --out o"+quickly)
	files := map[string]string{}
	for _, name := range []string{"trades.csv", "predictions.csv", "model.json", "study.toml"} {
		files[name] = mustRead(t, "o/"+name)
	}
	exits(t, 0, "holdout a.csv --out o"+quickly)
	for name, want := range files {
		if mustRead(t, "o/"+name) != want {
			t.Errorf("%s changed", name)
		}
	}
	exits(t, 0, "run a.csv --out other"+quickly)
	exits(t, 0, "holdout a.csv --out other"+quickly)
	if _, err := os.Stat("other/trades.csv"); err == nil || mustRead(t, "other/study.toml") != files["study.toml"] {
		t.Error("another run's files were left beside the holdout's result")
	}
}

func TestKeysThatCannotApplyAreNamed(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o a.csv")
	const brief = " --set model.epochs=1 --set model.seeds=1 --set verdict.surrogates=0"
	_, stderr := exits(t, 2, "run a.csv --set model.huber=1 --set label.kind=updown"+brief)
	mentions(t, stderr, "model.huber")
	mentions(t, strings.Join(resultOf(t, "run a.csv --set model.symbol_embedding=2"+brief).Warnings, " "), "symbol_embedding")
}

func TestARepeatCommandNamesNoAbsolutePath(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o a.csv")
	exits(t, 0, "run a.csv --out run"+quickly)
	for flags, want := range map[string]string{"": "run/returns.csv", "--out new/judged": "../../run/returns.csv"} {
		if got := resultOf(t, "judge run/returns.csv "+flags).Repeat; got != "assay judge "+want {
			t.Errorf("got %s", got)
		}
	}
}

func TestBacktestStopsBeforeLockedDates(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o a.csv")
	mustWrite(t, "p.csv", "time,weight\n2000-01-04,0.5\n")
	const backtest = "backtest a.csv --positions p.csv"
	whole, run := resultOf(t, backtest), resultOf(t, "run a.csv"+quickly)
	if r := resultOf(t, backtest); whole.Data.LockedBars != 0 || run.Runs != 1 || r.Data.ScoredTo != run.Data.To || r.Data.LockedFrom != run.Data.LockedFrom {
		t.Errorf("with the holdout locked from %s: %+v", run.Data.LockedFrom, r.Data)
	}
	mustWrite(t, "late.csv", "time,weight\n"+run.Data.LockedFrom+",0.5\n")
	_, stderr := exits(t, 3, "backtest a.csv --positions late.csv")
	mentions(t, stderr, "split.holdout")
	if r := resultOf(t, backtest+" --set split.holdout=0"); r.Data.ScoredTo != whole.Data.ScoredTo {
		t.Errorf("giving up the holdout priced up to %s", r.Data.ScoredTo)
	}
	exits(t, 3, "holdout a.csv"+quickly)
}

func TestASavedModelGoesOnFromItsBacktestsPositions(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --bars 900 --symbols 8 --edge ar --sharpe 3 -o a.csv")
	for _, sets := range []string{
		" --set trade.cost_bps=60",
		" --set trade.portfolio=top --set trade.top=2 --set trade.buffer=2 --set trade.rebalance=7 --set trade.trailing_stop=0.05 --set trade.target_volatility=0.1",
	} {
		sets += quickRidge + " --set split.holdout=0"
		exits(t, 0, "run a.csv --out out --set data.to=2003-03"+sets)
		for _, to := range []string{"2003-03", "2003-04"} {
			want := jsonOf[result.Prediction](t, 0, "predict a.csv --set data.to="+to+sets)
			got := jsonOf[result.Prediction](t, 0, "predict a.csv --model out --set data.to="+to)
			if got.Model != want.Model || fmt.Sprint(got.Signals) != fmt.Sprint(want.Signals) {
				t.Errorf("%s, up to %s:\n%v\nwant\n%v", sets, to, got, want)
			}
		}
	}
}
