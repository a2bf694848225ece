package cli_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
)

func dayOf(i int) string { return time.Date(2015, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

func writeExamples(t *testing.T, path string, n int, header string, row func(i int, normal func() float64) []any) {
	t.Helper()
	random, lines := rand.New(rand.NewPCG(1, 2)), []string{header}
	for i := range n {
		lines = append(lines, strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(row(i, random.NormFloat64)...)), " ", ","))
	}
	mustWrite(t, path, strings.Join(lines, "\n")+"\n")
}

func above(x, level float64) int {
	if x > level {
		return 1
	}
	return 0
}

// learnable has a label that only a nonlinear model can tell from its two features.
func learnable(_ int, normal func() float64) []any {
	a, b := normal(), normal()
	return []any{a, b, above(a*b+0.3*normal(), 0)}
}

func TestEachDiagnosisHasItsCause(t *testing.T) {
	fresh(t)
	writeExamples(t, "good.csv", 2000, "a,b,up", learnable)
	writeExamples(t, "number.csv", 2000, "a,b,up", func(_ int, n func() float64) []any {
		a, b := n(), n()
		return []any{a, b, 5000 + 1000*(a*b+0.5*n())}
	})
	writeExamples(t, "noise.csv", 4000, "a,b,up", func(_ int, n func() float64) []any { return []any{n(), n(), above(n(), 0)} })
	writeExamples(t, "rare.csv", 4000, "a,b,up", func(_ int, n func() float64) []any { a := n(); return []any{a, n(), above(0.4*a+n(), 1.3)} })
	writeExamples(t, "few.csv", 150, "a,b,c,d,e,f,up", func(_ int, n func() float64) []any { return []any{n(), n(), n(), n(), n(), n(), above(n(), 0)} })
	price := 100.0
	writeExamples(t, "inputs.csv", 2000, "price,twice,a,b,up", func(i int, n func() float64) []any {
		row := learnable(i, n)
		price *= 1 + 0.01*n()
		return append([]any{price, 2 * row[0].(float64)}, row...)
	})
	const unchecked = " --set model.hidden=[64] --set model.l2=0 --set model.patience=0"
	for line, want := range map[string][]string{
		"good.csv":                      nil,
		"good.csv --set model.kind=gbm": nil,
		"good.csv" + unchecked:          nil,
		"number.csv":                    nil,
		"noise.csv --set model.l2=0":    {result.BaseRate},
		"rare.csv":                      {result.OneClass},
		"inputs.csv":                    {result.PriceLevels, result.Duplicates},
		"few.csv --set model.epochs=300" + unchecked: {result.Overfitting, result.BaseRate},
	} {
		if r := trainingOf(t, line+" --label up --set model.seeds=1"); !slices.Equal(codesOf(r), want) {
			t.Errorf("%s: got %+v, want %v", line, r.Diagnoses, want)
		}
	}
	r := trainingOf(t, "good.csv --label up --set model.seeds=1 --set model.learning_rate=2")
	mentions(t, fmt.Sprint(codesOf(r)), result.Diverged)
	// Min-max scaled inputs are all positive, so one large step turns a unit off for good.
	r = trainingOf(t, "good.csv --label up --set model.seeds=1 --set model.learning_rate=0.5 --set features.scale=minmax"+unchecked)
	mentions(t, fmt.Sprint(codesOf(r)), result.DeadUnits)
	// Heavy decay cuts off units that still fire.
	r = trainingOf(t, "good.csv --label up --set model.seeds=1 --set model.l2=5 --set model.patience=0")
	mentions(t, fmt.Sprint(r.Diagnoses), "No hidden unit has any effect", "model.l2")
	_, stderr := exits(t, 1, "train number.csv --label up --set model.optimizer=sgd --set model.learning_rate=1000")
	mentions(t, stderr, "diverged in epoch 1", "at step", "model.learning_rate")
}

func TestTableIsSplitInOrderOrAsGiven(t *testing.T) {
	fresh(t)
	writeExamples(t, "all.csv", 1000, "a,b,up", learnable)
	lines := strings.SplitAfter(mustRead(t, "all.csv"), "\n")
	mustWrite(t, "early.csv", strings.Join(lines[:801], ""))
	mustWrite(t, "late.csv", lines[0]+strings.Join(lines[801:], ""))
	one := trainingOf(t, "all.csv --label UP --out out")
	two := trainingOf(t, "early.csv late.csv --label up")
	if one.Split.Training.Rows != 800 || one.Split.Validation.Rows != 200 || one.Models[0].Validation.Loss != two.Models[0].Validation.Loss || two.Runs != 2 {
		t.Errorf("one table gives %+v and %+v, and two %+v after %d runs", one.Split, one.Models[0], two.Models[0], two.Runs)
	}
	if network, logistic := one.Models[0].Validation, one.Models[2].Validation; network.Accuracy < 0.7 || math.Abs(float64(logistic.Loss)-math.Ln2) > 0.02 {
		t.Errorf("the network has %+v, and logistic regression %+v", network, logistic)
	}
	saved, err := pipeline.ReadModel(strings.NewReader(mustRead(t, "out/model.json")))
	if err != nil || !slices.Equal(saved.Features, []string{"a", "b"}) || !slices.Equal(saved.Label.Classes, []string{"0", "1"}) {
		t.Errorf("saved %+v: %v", saved, err)
	}
	if r := trainingOf(t, "all.csv --label up --set label.horizon=5 --set model.kind=gru"+quickTrain); r.Split.Purged != 4 {
		t.Errorf("labels of five rows purge %d", r.Split.Purged)
	}
	listed, _ := exits(t, 0, "trials")
	mentions(t, listed, "train: mlp on all.csv", "trained")
}

func TestTableWithDatesAndClassNames(t *testing.T) {
	fresh(t)
	writeExamples(t, "a.csv", 300, ",date,ticker,note,a,call", func(i int, n func() float64) []any {
		return []any{i, dayOf(99 - i%100), "S" + fmt.Sprint(i/100), "x", n(), []string{"Buy", "hold", "SELL", "ｂuy."}[i%7%4]}
	})
	r := trainingOf(t, "a.csv --label call"+quickTrain)
	if !slices.Equal(r.Classes, []string{"buy", "hold", "sell"}) || !slices.Equal(r.Inputs, []string{"a"}) ||
		r.Split.Validation != (result.Part{Rows: 60, From: dayOf(80), To: dayOf(99)}) {
		t.Errorf("classes %v, inputs %v, split %+v", r.Classes, r.Inputs, r.Split)
	}

	// Prices make it a series, whose lock holds.
	writeWalk(t, "bars.csv", 1000, "close")
	writeWalk(t, "made.csv", 1000, "close", "up")
	locked := trainingOf(t, "bars.csv"+quickTrain).Data.LockedFrom
	if r = trainingOf(t, "made.csv --label up"+quickTrain); r.Data.LockedFrom != locked || r.Split.Validation.To != dayOf(898) || r.Runs != 2 {
		t.Errorf("locked from %s: %+v, %+v, %d runs", locked, r.Data, r.Split, r.Runs)
	}
}

func TestIgnoredColumnsUnlockNothing(t *testing.T) {
	fresh(t)
	prices := []float64{100, 50}
	writeExamples(t, "a.csv", 2000, "date,symbol,close,a,up", func(i int, n func() float64) []any {
		prices[i%2] *= 1 + 0.01*n()
		return []any{dayOf(i / 2), "S" + fmt.Sprint(i%2), prices[i%2], n(), above(n(), 0)}
	})
	want := trainingOf(t, "a.csv --label up"+quickTrain)
	for _, name := range []string{"close", "symbol"} {
		r := trainingOf(t, "a.csv --label up --ignore "+name+quickTrain)
		if r.Data.LockedFrom == "" || r.Split != want.Split || slices.Contains(r.Inputs, name) {
			t.Errorf("without %s: inputs %v, split %+v, locked from %q", name, r.Inputs, r.Split, r.Data.LockedFrom)
		}
	}
}

func TestWindowsNeverMixUnnamedSymbols(t *testing.T) {
	fresh(t)
	writeExamples(t, "a.csv", 400, "date,company,a,up", func(i int, n func() float64) []any {
		return []any{dayOf(i / 2), "S" + fmt.Sprint(i%2), n(), above(n(), 0)}
	})
	exits(t, 0, "train a.csv --label up"+quickTrain)
	_, stderr := exits(t, 1, "train a.csv --label up --set model.kind=gru"+quickTrain)
	mentions(t, stderr, dayOf(0), "symbol")
	mustWrite(t, "a.csv", strings.Replace(mustRead(t, "a.csv"), "company", "symbol", 1))
	exits(t, 0, "train a.csv --label up --set model.kind=gru"+quickTrain)
}

func TestTableThatGivesItsLabelAway(t *testing.T) {
	fresh(t)
	writeExamples(t, "a.csv", 1000, "a,next_close,innocent,hint,up", func(_ int, n func() float64) []any {
		move := n()
		return []any{n(), n(), move, move + 0.3*n(), above(move, 0)}
	})
	_, stderr := exits(t, 3, "train a.csv --label up")
	mentions(t, stderr, `"next_close" is named like`, `"innocent" alone explains 100% of up`, "--ignore")
	r := trainingOf(t, "a.csv --label up --ignore innocent --keep next_close"+quickTrain)
	if mentions(t, fmt.Sprint(r.Warnings), "next_close", "hint"); !slices.Equal(r.Inputs, []string{"a", "next_close", "hint"}) || r.Runs != 1 {
		t.Errorf("inputs %v after %d runs", r.Inputs, r.Runs)
	}
}

func TestBadTablesAreNamed(t *testing.T) {
	fresh(t)
	for cell, want := range map[string]string{"NaN": "column b", "inf": "column b", "": "column b", "1e300": "column b", "oops": `"oops"`} {
		writeExamples(t, "a.csv", 100, "a,b,up", func(i int, n func() float64) []any {
			row := learnable(i, n)
			if i == 40 {
				row[1] = cell
			}
			return row
		})
		_, stderr := exits(t, 1, "train a.csv --label up")
		mentions(t, stderr, "line 42", want)
	}
	writeExamples(t, "a.csv", 100, "a,b,up", learnable)
	mustWrite(t, "slip.csv", mustRead(t, "a.csv")+"0.5,0.5,11\n")
	mentions(t, fmt.Sprint(trainingOf(t, "slip.csv --label up"+quickTrain).Warnings), `"11"`, "line 102")
	_, stderr := exits(t, 1, "train a.csv")
	mentions(t, stderr, "--label")
	writeExamples(t, "other.csv", 100, "a,c,up", learnable)
	writeExamples(t, "flat.csv", 100, "a,up", func(_ int, n func() float64) []any { return []any{n(), 1} })
	mustWrite(t, "tiny.csv", "a,up\n0.5,1\n")
	for line, want := range map[string]string{"a.csv other.csv": "no numbers for b", "flat.csv": "same label", "tiny.csv": "give more rows"} {
		_, stderr := exits(t, 1, "train --label up "+line)
		mentions(t, stderr, want)
	}
	for _, line := range []string{
		"--label upp", "--ignore a", "--label up --ignore z", "--label up --label-as words", "a.csv --label up",
		"--label up --set model.kind=rsi", "--label up --set model.kind=ridge", "--label a --set model.kind=logistic",
	} {
		exits(t, 2, "train a.csv "+line)
	}
}

func TestEveryEpochIsListed(t *testing.T) {
	fresh(t)
	writeExamples(t, "table.csv", 200, "a,b,up", learnable)
	stdout, _ := exits(t, 0, "train table.csv --label up --set model.seeds=1 --set model.epochs=40 --set model.patience=0")
	if rows := regexp.MustCompile(`(?m)^ *\d+ +\d\.\d{4} `).FindAllString(stdout, -1); len(rows) != 40 {
		t.Errorf("%d of 40 epochs are in:\n%s", len(rows), stdout)
	}
}

func TestTrainingRowsNeverReachTheValidationTablesDates(t *testing.T) {
	fresh(t)
	for name, days := range map[string][2]int{"early.csv": {0, 400}, "longer.csv": {0, 450}, "late.csv": {400, 500}, "mixed.csv": {5, 500}} {
		writeExamples(t, name, days[1]-days[0], "date,a,b,up", func(i int, n func() float64) []any {
			return append([]any{dayOf(days[0] + i)}, learnable(i, n)...)
		})
	}
	want, got := trainingOf(t, "early.csv late.csv --label up"+quickTrain), trainingOf(t, "longer.csv late.csv --label up"+quickTrain)
	if got.Split != want.Split || got.Models[0].Validation.Loss != want.Models[0].Validation.Loss {
		t.Errorf("got %+v, want %+v", got.Split, want.Split)
	}
	mentions(t, fmt.Sprint(got.Warnings), "50 training rows", dayOf(400))
	for _, files := range []string{"early.csv mixed.csv", "late.csv early.csv"} {
		_, stderr := exits(t, 3, "train --label up "+files)
		mentions(t, stderr, "split them by date")
	}
}

func TestTheLinearBaselineMayHaveRanksToo(t *testing.T) {
	fresh(t)
	// The label follows the logarithm of a, whose long tail hides that from z-scores.
	writeExamples(t, "a.csv", 2000, "a,up", func(_ int, n func() float64) []any { x := n(); return []any{math.Exp(5 * x), above(x+n(), 0)} })
	plain, ranked := trainingOf(t, "a.csv --label up"+quickTrain), trainingOf(t, "a.csv --label up --set model.kind=logistic --set features.scale=rank")
	if z, rank := plain.Models[2].Validation.Loss, ranked.Models[2].Validation.Loss; !(rank < z-0.05) {
		t.Errorf("its loss is %v beside z-scores, and %v beside ranks", z, rank)
	}
	// Here ranks would only bend a straight line.
	writeExamples(t, "b.csv", 2000, "a,b,y", func(_ int, n func() float64) []any { a, b := n(), n(); return []any{a, b, a + b + 0.1*n()} })
	r := trainingOf(t, "b.csv --label y --set model.kind=ridge --set features.scale=rank")
	if got := fmt.Sprint(modelsOf(r)); got != "[ridge mean default ridge]" || !(r.Models[2].Validation.Loss < r.Models[0].Validation.Loss/2) {
		t.Errorf("%+v", r.Models)
	}
}
