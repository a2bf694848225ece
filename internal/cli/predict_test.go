package cli_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/result"
)

const quickRidge = " --set model.kind=ridge --set model.trees=5 --set split.train=200 --set split.test=100 --set verdict.surrogates=19"

// jsonOf runs a command with --json, and checks its exit status.
func jsonOf[T any](t *testing.T, status int, line string) (value T) {
	t.Helper()
	text, _ := exits(t, status, line+" --json")
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err, text)
	}
	return value
}

// headOf writes the header and the first rows of a file to another.
func headOf(t *testing.T, from, to string, rows int) {
	t.Helper()
	mustWrite(t, to, strings.Join(strings.SplitAfter(mustRead(t, from), "\n")[:1+rows], ""))
}

func TestPredictWarnsOnceTheHoldoutHasContradictedTheStudy(t *testing.T) {
	fresh(t)
	random, rows := rand.New(rand.NewPCG(1, 2)), "time,open,close\n"
	price, move, follows := 100.0, 0.0, 0.6
	for day := range 1000 {
		if day == 900 { // the edge reverses with the first locked bar
			follows = -follows
		}
		open := price * (1 + random.NormFloat64()/1000)
		move = follows*move + random.NormFloat64()/100
		price = open * (1 + move)
		rows += fmt.Sprintf("%s,%v,%v\n", time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), open, price)
	}
	mustWrite(t, "bars.csv", rows)
	for _, step := range []string{"run", "holdout"} {
		exits(t, 0, step+" bars.csv"+quickRidge)
		if text, _ := exits(t, 0, "predict bars.csv"+quickRidge); strings.Contains(text, "holdout contradicted") != (step == "holdout") {
			t.Errorf("after %s:\n%s", step, text)
		}
	}
}

func TestPredictGivesTheBacktestsLastWeight(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --bars 650 --symbols 2 --edge ar --sharpe 3 -o bars.csv")
	if p := jsonOf[result.Prediction](t, 0, "predict bars.csv"+quickRidge); p.Verdict != result.Untested {
		t.Errorf("before any run the verdict is %s", p.Verdict)
	}
	if text, _ := exits(t, 0, "trials"); !strings.Contains(text, "No runs") {
		t.Errorf("predict left a trace:\n%s", text)
	}
	r := resultOf(t, "run bars.csv --out out"+quickRidge)
	decided := mustRead(t, "out/predictions.csv")
	for _, line := range []string{"predict bars.csv" + quickRidge, "predict bars.csv --model out/model.json"} {
		p := jsonOf[result.Prediction](t, 0, line+" --set data.to="+r.Data.To)
		if p.Verdict != r.Verdict || len(p.Signals) != 2 {
			t.Fatalf("%s: %+v, want the verdict %s", line, p, r.Verdict)
		}
		for _, s := range p.Signals {
			mentions(t, decided, fmt.Sprintf("%s,%s,%v,%v\n", r.Data.To, s.Symbol, s.Score, s.Weight))
		}
		if p = jsonOf[result.Prediction](t, 0, line); p.Signals[0].Time <= r.Data.LockedFrom {
			t.Errorf("%s stops at %s", line, p.Signals[0].Time)
		}
	}
	text, _ := exits(t, 0, "predict bars.csv --model out/model.json")
	mentions(t, text, "Weight", "days old")
	text, _ = exits(t, 0, "trials")
	mentions(t, text, "locked")
}

func TestPredictRefusesWhatItsModelCannotScore(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --bars 500 -o bars.csv")
	exits(t, 0, "synth --bars 500 --interval 1h -o hours.csv")
	exits(t, 0, "run bars.csv --out out"+quickRidge)
	headOf(t, "bars.csv", "short.csv", 30)
	mustWrite(t, "novolume.csv", strings.Replace(mustRead(t, "bars.csv"), "volume", "other", 1))
	mustWrite(t, "edited.json", strings.Replace(mustRead(t, "out/model.json"), `"rows":`, `"rows":1`, 1))
	for line, want := range map[string]string{
		"short.csv --model out/model.json": "need at least 64", "novolume.csv --model out/model.json": "lack: volume",
		"hours.csv --model out/model.json": "daily", "bars.csv --model edited.json": "checksum", "bars.csv --model out/result.json": "not a saved model",
	} {
		_, said := exits(t, 1, "predict "+line)
		mentions(t, said, want)
	}
	exits(t, 2, "predict bars.csv --model out/model.json --set trade.short=false")
}
