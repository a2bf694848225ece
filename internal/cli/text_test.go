package cli_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/result"
)

const withText = " prices.csv --study study.toml"

func plantWords(t *testing.T) {
	t.Helper()
	fresh(t)
	exits(t, 0, "synth --edge words --sharpe 7 --years 5 --text headlines.csv -o prices.csv")
	exits(t, 0, "init text")
}

func TestTheTextRecipeFindsPlantedWords(t *testing.T) {
	plantWords(t)
	r := resultOf(t, "run"+withText+" --set verdict.surrogates=19 --out out")
	if r.Verdict != result.Edge || r.Strategies[1].Name != "without-text" || !(r.Text.Margin.Low > 0) || r.Text.Covered != 1 {
		t.Errorf("%s, with %+v", r.Verdict, r.Text)
	}
	for _, term := range r.Text.Terms[:4] {
		if sign := map[string]result.Number{"upgrade": 1, "buyback": 1, "downgrade": -1, "lawsuit": -1}[term.Text]; sign*term.Score <= 0 {
			t.Errorf("it leaned on %+v", term)
		}
	}
	if r.Model.Importance[0].Feature != "text_score" {
		t.Errorf("the most important feature is %s", r.Model.Importance[0].Feature)
	}
	mentions(t, mustRead(t, "out/report.html"), "without-text", "clearly better", "upgrade")

	// A bar later the words are stale, and that is another try.
	late := resultOf(t, "run"+withText+" --set verdict.surrogates=0 --set data.closes_at=15:30")
	plain := resultOf(t, "run prices.csv --set model.kind=ridge --set verdict.surrogates=0")
	if late.Runs != 2 || late.Text.Margin.Low > 0 || plain.Runs != 3 || plain.Text != nil || plain.Strategies[0].Sharpe != r.Strategies[1].Sharpe {
		t.Errorf("runs %d and %d, with %+v", late.Runs, plain.Runs, late.Text)
	}

	_, refusal := exits(t, 1, "export out")
	mentions(t, refusal, "reads text")
	_, refusal = exits(t, 1, "predict prices.csv --model out")
	mentions(t, refusal, "data.text")
	// The model remembers when the bars close, or it would read each item a bar late.
	saved := jsonOf[result.Prediction](t, 0, "predict prices.csv --model out --set data.text=headlines.csv")
	told := jsonOf[result.Prediction](t, 0, "predict prices.csv --model out --set data.text=headlines.csv --set data.closes_at=16:00")
	if saved.Signals[0] != told.Signals[0] || !slices.Equal(saved.Warnings, told.Warnings) {
		t.Errorf("%+v, against %+v when told the close", saved, told)
	}
	trained, _ := exits(t, 0, "train"+withText)
	mentions(t, trained, "without-text")
	mustWrite(t, "headlines.csv", "")
	if _, refusal = exits(t, 1, "train"+withText); strings.Contains(refusal, "--label") {
		t.Errorf("a fault in the text was blamed on the prices: %s", refusal)
	}
}

func TestTheHoldoutHidesText(t *testing.T) {
	plantWords(t)
	const quick = "run" + withText + " --set verdict.surrogates=0"
	before := resultOf(t, quick)
	lines := strings.SplitAfter(mustRead(t, "headlines.csv"), "\n")
	locked := slices.IndexFunc(lines[1:], func(line string) bool { return line >= before.Data.LockedFrom }) + 1
	mustWrite(t, "headlines.csv", lines[0]+strings.Join(lines[locked:], ""))
	_, refusal := exits(t, 1, quick)
	mentions(t, refusal, "locked")
	mustWrite(t, "headlines.csv", strings.Join(lines[:locked], ""))
	if after := resultOf(t, quick); after.Runs != 1 || after.Text.Items != before.Text.Items || after.Strategies[0].Sharpe != before.Strategies[0].Sharpe {
		t.Errorf("without the locked text it is run %d, with %+v", after.Runs, after.Text)
	}
	mustWrite(t, "headlines.csv", strings.Join(lines, ""))
	if opened := resultOf(t, "holdout"+withText); opened.Holdout.Outcome != result.Confirmed {
		t.Errorf("%+v", opened.Holdout)
	}
	exits(t, 3, "holdout prices.csv --set model.kind=ridge")
}

func TestAShortTextIsToldWhichKeysSuitIt(t *testing.T) {
	const quick = "run" + withText + " --set verdict.surrogates=0 "
	for _, c := range []struct {
		from, to float64 // shares of the headlines
		status   int
	}{{0.6, 0.8, 0}, {0.91, 1, 1}} {
		plantWords(t)
		lines := strings.SplitAfter(mustRead(t, "headlines.csv"), "\n")
		mustWrite(t, "headlines.csv", lines[0]+strings.Join(lines[int(c.from*float64(len(lines))):int(c.to*float64(len(lines)))], ""))
		stdout, stderr := exits(t, c.status, quick)
		keys := regexp.MustCompile(`--set\s+\S+=\S+`).FindAllString(stdout+stderr, -1)
		if r := resultOf(t, quick+strings.Join(keys, " ")); r.Text.Covered != 1 {
			t.Errorf("with %q the text covers %v", keys, r.Text.Covered)
		}
	}
}

func TestWordsThatSayNothingAreReportedSo(t *testing.T) {
	plantWords(t)
	stdout, _ := exits(t, 0, "run"+withText+" --set verdict.surrogates=0 --set data.closes_at=15:30 --set text.luck=0.001")
	mentions(t, stdout, "No word stood out")
}

func TestTextPassesTheAuditAndReplaysOnPaper(t *testing.T) {
	plantWords(t)
	exits(t, 0, "paper replay"+withText+" --set text.window=3")
	// The first cuts then leave no text at all.
	lines := strings.SplitAfter(mustRead(t, "headlines.csv"), "\n")
	mustWrite(t, "headlines.csv", lines[0]+strings.Join(lines[len(lines)*6/10:], ""))
	exits(t, 0, "audit"+withText+" --set model.kind=mlp --set model.seeds=1 --set model.epochs=5 --set text.window=2")
}

func TestAPaperAccountReadsTheTextOfNewBars(t *testing.T) {
	plantWords(t)
	whole := mustRead(t, "prices.csv")
	lines := strings.SplitAfter(whole, "\n")
	mustWrite(t, "prices.csv", strings.Join(lines[:len(lines)-20], ""))
	exits(t, 0, "paper start words"+withText+" --set verdict.surrogates=0 --max-drawdown 0.9")
	mustWrite(t, "prices.csv", whole)
	step, want := jsonOf[result.Step](t, 0, "paper step words"), jsonOf[result.Prediction](t, 0, "predict"+withText).Signals
	if len(step.Orders) == 0 || step.Orders[len(step.Orders)-1] != want[0] {
		t.Errorf("the account ordered %+v, and the backtest %+v", step.Orders, want)
	}
}

func TestRealHeadlinesAreReadWithoutTheirSameDayColumns(t *testing.T) {
	prices, headlines := realdata.Path(t, "daily/SPY.csv"), realdata.Path(t, "text/sp500_headlines.csv.gz")
	fresh(t)
	r := resultOf(t, "run --set model.kind=ridge --set data.from=2008 --set verdict.surrogates=0", prices, "--set", "data.text="+headlines)
	mentions(t, r.Data.Notes[0], "not read: CP, Return, Return_log", "from the first bar after its date")
	if r.Text.Items < 10_000 || r.Strategies[0].IC > 0.1 {
		t.Errorf("%d items gave an IC of %v", r.Text.Items, r.Strategies[0].IC)
	}
}
