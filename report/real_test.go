package report_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/report"
)

func TestThePagesOfRealCommands(t *testing.T) {
	const symbol = "</script><img src=x onerror=alert(1)>"
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("ASSAY_HOME", t.TempDir())
	assay := func(line string) string {
		var out, errs bytes.Buffer
		if cli.Main(t.Context(), strings.Fields(line), &out, &errs) != 0 {
			t.Fatalf("assay %s: %s", line, &errs)
		}
		return out.String()
	}
	// generate writes a market whose first symbol has the awkward name.
	generate := func(path, flags string) {
		bars := assay("synth --years 4 --edge ar --sharpe 2 " + flags)
		first := strings.Split(strings.SplitN(bars, "\n", 3)[1], ",")[1]
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(bars, ","+first+",", ","+symbol+",")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	generate("one.csv", "")
	generate("ten.csv", "--symbols 10 --ragged --seed 2")
	const quick = " --set model.seeds=1 --set verdict.surrogates=19"
	assay("run one.csv --out classes --set label.kind=direction --set split.embargo=5" + quick)
	assay("run ten.csv --out panel --set model.kind=ridge" + quick)
	assay("train one.csv --out train" + quick)
	assay("holdout one.csv --out holdout" + quick)
	assay("backtest one.csv --positions classes/predictions.csv --out backtest")
	assay("judge classes/returns.csv --trials 20 --out judge")
	assay("trials --out .")
	report.CheckInBrowser(t, dir, symbol,
		"classes/report.html", "panel/report.html", "train/report.html", "holdout/report.html", "backtest/report.html", "judge/report.html", "trials.html")
}
