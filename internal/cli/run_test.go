package cli_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func TestARunsFolderRepeatsItFromAnywhere(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o a.csv")
	screen, stderr := exits(t, 0, "run a.csv --out first --seed 7 --threads 1 --set model.hidden=[4]")
	if mentions(t, screen, "ridge", "buy-and-hold", "p-value", "holdout", "report.html", "study.toml"); stderr != "" {
		t.Errorf("progress went to something that is no terminal: %q", stderr)
	}
	first, _ := filepath.Abs("first")
	t.Chdir(t.TempDir())
	r := resultOf(t, "run --threads 2", "--study", filepath.Join(first, "study.toml"))
	for _, name := range []string{"study.toml", "predictions.csv", "trades.csv", "returns.csv", "model.json"} {
		if mustRead(t, filepath.Join(first, name)) != mustRead(t, filepath.Join(r.Out, name)) {
			t.Errorf("%s differs", name)
		}
	}
	if r.Runs != 1 || r.BarsPerYear != 252 || r.PBO.Defined() || r.Surrogates < 20 || !strings.Contains(r.Out, "assay-out") {
		t.Errorf("got %+v", r)
	}
}

func TestBacktestRepeatsARunFromItsPredictions(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 --symbols 3 --ragged -o a.csv")
	run := resultOf(t, "run a.csv --out o --set split.holdout=0 --set verdict.surrogates=0 --set model.kind=ridge")
	priced := resultOf(t, "backtest a.csv --positions o/predictions.csv")
	near.Equal(t, "total return", priced.Strategies[0].TotalReturn, run.Strategies[0].TotalReturn, 1e-12)
	if run.Verdict != result.Untested || priced.Judgement != nil {
		t.Errorf("verdicts %v and %v", run.Verdict, priced.Judgement)
	}
}

func TestBuyAndHoldStartsAtTheFirstPossibleTrade(t *testing.T) {
	fresh(t)
	mustWrite(t, "A.csv", "date,close\n2024-01-02,50\n2024-01-03,80\n2024-01-04,100\n2024-01-05,105\n2024-01-08,110\n")
	mustWrite(t, "p.csv", "time,symbol,weight\n2024-01-03,A,-0.5\n")
	r := resultOf(t, "backtest A.csv --positions p.csv --set trade.cost_bps=0")
	near.Equal(t, "half short", r.Strategies[0].TotalReturn, -0.05, 1e-12)
	near.Equal(t, "buy and hold", r.Strategies[1].TotalReturn, 0.10, 1e-12)
}

func TestFeaturesAreEmptyWhileUndefined(t *testing.T) {
	fresh(t)
	mustWrite(t, "A.csv", "date,close\n2024-01-05,14\n2024-01-04,15\n2024-01-03,11\n2024-01-02,10\n")
	got, _ := exits(t, 0, "features A.csv --use ema(close,3) --use lag(close,1)")
	want := "time,symbol,\"ema(close,3)\",\"lag(close,1)\"\n2024-01-02,A,,\n2024-01-03,A,,10\n2024-01-04,A,12,11\n2024-01-05,A,13,15\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestBadInputEndsWithOneMessage(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o a.csv")
	exits(t, 0, "synth --bars 100 --seed 2 -o short.csv")
	exits(t, 0, "init")
	mustWrite(t, "noclose.csv", "date,open,volume\n2024-01-02,1,5\n2024-01-03,2,6\n")
	for _, c := range []struct {
		status     int
		line, want string
	}{
		{1, "run short.csv", "needs about 654 in all"},
		{1, "run missing.csv", "missing.csv"},
		{1, "run noclose.csv", "close"},
		{1, "run a.csv --set features.use=vwap/close", "vwap"},
		{1, "run a.csv --set model.optimizer=sgd --set model.learning_rate=1e4", "model.learning_rate"},
		{1, "run a.csv --out .", "would replace study.toml"},
		{1, "init", "there already"},
		{2, "run", "name a price file"},
		{2, "run a.csv --sed 3", "--sed"},
		{2, "run a.csv --set model.hiden=[4]", "model.hidden"},
		{2, "run a.csv --set features.use=rsii(14)", "rsi"},
		{2, "backtest a.csv", "positions"},
		{2, "init shallow", "shallow-classic"},
		{2, "rnu", "run"},
	} {
		stdout, stderr := exits(t, c.status, c.line+" --json")
		mentions(t, stderr, "assay: ", c.want)
		mentions(t, stdout, `"error": `)
	}
	if _, err := os.Stat("assay-out"); err == nil {
		t.Error("a failed run left a folder")
	}
}

func TestRequireEdge(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 --edge ar --sharpe 6 -o a.csv")
	exits(t, 0, "run a.csv --require-edge --set model.kind=ridge")
	stdout, _ := exits(t, 3, "run a.csv --require-edge --json --set model.kind=ridge --set verdict.surrogates=0")
	if mentions(t, stdout, `"untested"`); strings.Contains(stdout, `"error"`) {
		t.Error("a second JSON object was printed")
	}
}

func TestAnInterruptedRunWritesNothing(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth -o a.csv")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	status := cli.Main(ctx, []string{"run", "a.csv"}, io.Discard, io.Discard)
	if files, _ := os.ReadDir("."); status != 130 || len(files) != 1 {
		t.Errorf("status %d, files %v", status, files)
	}
}

func TestTheNetworkRecipesTrade(t *testing.T) {
	for _, recipe := range []string{study.DefaultRecipe, "shallow-classic", "search", "regularisation"} {
		fresh(t)
		exits(t, 0, "synth --years 5 -o a.csv")
		exits(t, 0, "init "+recipe)
		r := resultOf(t, "run a.csv --study study.toml --set verdict.surrogates=2")
		if r.Strategies[0].Trades == 0 || r.Surrogates != 2 {
			t.Errorf("%s: %+v", recipe, r.Strategies[0].Trading)
		}
		if recipe == "regularisation" && !(r.Search[0].Tax > r.Search[4].Tax && r.Search[0].InSampleSharpe > 2 && r.PBO.Defined()) {
			t.Errorf("on noise, the steps gave %+v", r.Search)
		}
	}
}

func TestTheDemoLeavesTheLedgerAlone(t *testing.T) {
	fresh(t)
	screen, _ := exits(t, 0, "demo --set model.kind=ridge --set verdict.surrogates=19")
	mentions(t, screen, "Energy Information Administration", "8,321", "This edge is unlikely to be luck")
	if files, _ := os.ReadDir(os.Getenv("ASSAY_HOME")); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func TestRealFilesGiveTheSameResultAtAnyThreadCount(t *testing.T) {
	for name, perYear := range map[string]float64{"META": 252, "SPY": 252, "BTC-USD": 365} {
		path := realdata.Path(t, "daily/"+name+".csv")
		for _, recipe := range []string{study.DefaultRecipe, "shallow-classic"} {
			var texts []string
			for _, threads := range []string{"1", "2"} {
				fresh(t)
				exits(t, 0, "init "+recipe)
				r := resultOf(t, "run --study study.toml --out o --set verdict.surrogates=4 --threads "+threads, path)
				near.Equal(t, "bars a year", r.BarsPerYear, perYear, 0)
				texts = append(texts, strings.Replace(mustRead(t, "o/result.json"), r.Out, "", 1)+mustRead(t, "o/predictions.csv"))
			}
			if !reflect.DeepEqual(texts[0], texts[1]) {
				t.Errorf("%s on %s differs", recipe, name)
			}
		}
	}
}

func TestExposureToFamaFrenchFactors(t *testing.T) {
	spy, factors := realdata.Path(t, "daily/SPY.csv"), realdata.Path(t, "factors/F-F_Research_Data_5_Factors_2x3_daily.csv")
	fresh(t)
	mustWrite(t, "p.csv", "time,weight\n2005-01-03,1\n")
	e := resultOf(t, "backtest --positions p.csv", spy, "--factors", factors).Diagnostics.Factors
	if len(e.Betas) != 5 || e.Betas[0].Name != "Mkt-RF" || e.RSquared < 0.97 {
		t.Fatalf("got %+v", e)
	}
	near.Equal(t, "an index fund's beta", e.Betas[0].Value, 1.0, 0.05)
	near.Equal(t, "an index fund's alpha", e.Alpha, 0.0, 0.01)
}
