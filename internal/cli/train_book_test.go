package cli_test

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/result"
)

const quickBook = " --set model.seeds=1 --set model.epochs=5 --set model.window=7 --set model.hidden=[16] --set model.trees=40 --set model.learning_rate=0.01"

func behind(r *result.Training, name string) result.Estimate {
	return r.Models[slices.Index(modelsOf(r), name)].Intervals.Behind
}

func TestABooksPlantedEdgeIsFoundAndDoesNotPay(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --events 60000 --levels 2 --edge product -o book.csv")
	stdout, _ := exits(t, 0, "init orderbook")
	mentions(t, stdout, "assay train ORDERBOOK")
	r := trainingOf(t, "book.csv --study study.toml --out out"+quickBook)
	if got := fmt.Sprint(modelsOf(r), r.Classes, r.Verdict); got != "[tcn majority logistic gbm] [down flat up]untested" {
		t.Fatal(got)
	}
	// A linear model cannot see a product, only the trends that it leaves.
	if !(behind(r, "majority").Low > 0.03) || !(behind(r, "logistic").Low > 0) {
		t.Errorf("ahead of the majority by %v, and of logistic regression by %v", behind(r, "majority"), behind(r, "logistic"))
	}
	// Of 59,990 labelled events the first 47,992 train, less 6 without a window and 9 whose labels reach the rest.
	if r.Split.Training.Rows != 47_977 || r.Split.Purged != 9 || r.Split.Validation.Rows != 11_998 {
		t.Errorf("%+v", r.Split)
	}
	// The mid drifts by at most 1.6 ticks in ten events, and the spread is two or four.
	if c := r.Book.Crossings[0]; len(r.Book.Crossings) != 5 || !(c.Gross.Low > 0 && c.Net.High < 0) {
		t.Errorf("%+v", r.Book.Crossings)
	}
	mentions(t, mustRead(t, "out/report.html"), "After crossing the spread", "Untested", "Macro-F1", "100 ms", "<dt>Extent</dt><dd>60,000 events")
	shown, _ := exits(t, 0, "trials show 1")
	mentions(t, strings.Join(strings.Fields(shown), " "), "UNTESTED", "better than logistic", "With a delay of 1 ms, crossing the spread loses")
}

func TestABookOfShortStretchesBlamesTheWindow(t *testing.T) {
	fresh(t)
	rows := "time,bid_price_1,bid_size_1,ask_price_1,ask_size_1\n"
	for i := range 500 {
		rows += fmt.Sprintf("2024-01-%02d 10:00:%02d,%d,5,%d,9\n", 1+i/20, i%20, 400+i%7, 410+i%7)
	}
	mustWrite(t, "book.csv", rows)
	_, errs := exits(t, 1, "train book.csv")
	mentions(t, errs, "15 events for its window", "the longest unbroken stretch has 20", "model.window")
}

func TestNothingIsFoundInABookOfNoise(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --events 20000 --levels 2 -o book.csv")
	r := trainingOf(t, "book.csv"+quickBook)
	if c := r.Book.Crossings[0]; behind(r, "majority").Low > 0 || c.Gross.Low > 0 || !slices.Contains(codesOf(r), result.BaseRate) {
		t.Errorf("ahead of the majority by %v, with moves of %v and diagnoses %v", behind(r, "majority"), c.Gross, codesOf(r))
	}
}

func TestValidationEventsChooseNothingAndTriesArePooled(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --events 5000 --levels 1 --edge imbalance -o a.csv")
	lines := strings.SplitAfter(mustRead(t, "a.csv"), "\n")
	for i := 4000; i < 5000; i++ {
		stamp, _, _ := strings.Cut(lines[i], ",")
		lines[i] = fmt.Sprintf("%s,%d,5,%d,9\n", stamp, 400+i%7, 410+i%7)
	}
	mustWrite(t, "b.csv", strings.Join(lines, ""))
	const keys = quickBook + " --set book.examples=3000"
	a, b := trainingOf(t, "a.csv --out a"+keys), trainingOf(t, "b.csv --out b"+keys)
	sameThreshold := func(x, y result.Crossing) bool { return x.Threshold == y.Threshold }
	if mustRead(t, "a/model.json") != mustRead(t, "b/model.json") || !slices.EqualFunc(a.Book.Crossings, b.Book.Crossings, sameThreshold) ||
		a.Models[0].Validation.Loss == b.Models[0].Validation.Loss {
		t.Error("the validation events should change the loss, and neither the model nor a threshold")
	}
	again, other := trainingOf(t, "--study a/study.toml"), trainingOf(t, "a.csv --set label.horizon=3 --set model.kind=transformer"+keys)
	if a.Runs != 1 || b.Runs != 2 || again.Runs != 2 || other.Runs != 3 || a.Split.Training.Rows != 3000 {
		t.Errorf("runs %d, %d, %d and %d, on %d rows", a.Runs, b.Runs, again.Runs, other.Runs, a.Split.Training.Rows)
	}
}

func TestMisusedBooksAreExplained(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --events 300 -o book.csv")
	for _, c := range []struct {
		status     int
		line, want string
	}{
		{1, "run book.csv", "`assay train`"},
		{1, "inspect book.csv", "holds an order book"},
		{1, "train book.csv --set label.horizon=100", "lower label.horizon"},
		{2, "train book.csv --set model.kind=rsi", "model.kind"},
		{2, "train book.csv --set features.use=['ret(5)']", "its own features"},
		{2, "train book.csv --set book.delays=[-1]", "book.delays"},
		{2, "synth --events 10 --edge ar", "imbalance"},
	} {
		_, stderr := exits(t, c.status, c.line)
		mentions(t, stderr, c.want)
	}
}

func TestTheNetworkBeatsLogisticRegressionOnARealBook(t *testing.T) {
	path := realdata.Path(t, "orderbook/AMZN_2012-06-21_34200000_57600000_orderbook_1.csv.gz")
	fresh(t)
	if r := trainingOf(t, "", path); !(behind(r, "logistic").Value > 0) {
		t.Errorf("logistic regression is behind by %v", behind(r, "logistic"))
	}
}

func TestABookTooLargeForMemoryIsRefusedEarly(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --events 100000 --levels 10 -o book.csv")
	mustWrite(t, "book.csv", mustRead(t, "book.csv")+"\"never reached\n")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100 << 20))
	_, stderr := exits(t, 1, "train book.csv --set book.levels=10")
	mentions(t, stderr, "of 10 levels need", "GOMEMLIMIT is 100 MiB", "lower book.levels")
}
