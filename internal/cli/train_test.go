package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

const quickTrain = " --set model.seeds=1 --set model.epochs=3"

func trainingOf(t *testing.T, line string, more ...string) *result.Training {
	t.Helper()
	text, _ := exits(t, 0, "train "+line+" --json", more...)
	r := new(result.Training)
	if err := json.Unmarshal([]byte(text), r); err != nil {
		t.Fatal(err)
	}
	return r
}

func codesOf(r *result.Training) (codes []string) {
	for _, d := range r.Diagnoses {
		codes = append(codes, d.Code)
	}
	return codes
}

func modelsOf(r *result.Training) (names []string) {
	for _, m := range r.Models {
		names = append(names, m.Name)
	}
	return names
}

// writeWalk writes n daily bars of a random walk, with these columns after the date.
func writeWalk(t *testing.T, path string, n int, columns ...string) {
	t.Helper()
	price := 100.0
	writeExamples(t, path, n, "date,"+strings.Join(columns, ","), func(i int, normal func() float64) []any {
		open := price * (1 + 0.002*normal())
		price = open * (1 + 0.01*normal())
		all := map[string]any{
			"open": open, "high": max(open, price) * 1.003, "low": min(open, price) * 0.997, "close": price,
			"volume": 1000 + i*37%500, "volume_weighted_price": (open + price) / 2, "up": i % 3 % 2,
		}
		row := []any{dayOf(i)}
		for _, name := range columns {
			row = append(row, all[name])
		}
		return row
	})
}

var fullBar = []string{"open", "high", "low", "close", "volume"}

func TestDailyClassifierHasThePublishedSizes(t *testing.T) {
	fresh(t)
	writeWalk(t, "a.csv", 260, fullBar...)
	stdout, _ := exits(t, 0, "init daily-classifier")
	mentions(t, stdout, "assay train")
	mustWrite(t, "wider.toml", strings.ReplaceAll(mustRead(t, "study.toml"), `  # "`, `  "`))
	for keys, want := range map[string]int{
		"--set model.hidden=[128]":                                3_586,
		"--set model.hidden=[256]":                                7_170,
		"--set model.hidden=[256,256,256]":                        138_754,
		"--set model.hidden=[256,256,256] --set model.bias=false": 137_984,
		"--set model.hidden=[256,256,256,256,256,256,256]":        401_922,
		"--set model.hidden=[512,512] --set model.seeds=2":        276_994,
		"--set model.hidden=[512,512] --study wider.toml":         278_018,
	} {
		r, sum := trainingOf(t, "a.csv --study study.toml --set model.epochs=1 "+keys), 0
		for _, layer := range r.Layers {
			sum += layer.Params
		}
		if r.Params != want || sum != want || len(r.Epochs) != 1 {
			t.Errorf("%s: %d parameters, %d in its layers and %d epochs; want %d and 1", keys, r.Params, sum, len(r.Epochs), want)
		}
	}
}

func TestDailyClassifierTakesAnyBars(t *testing.T) {
	fresh(t)
	exits(t, 0, "init daily-classifier")
	check := func(t *testing.T, path string) *pipeline.SavedModel {
		t.Helper()
		r := trainingOf(t, "--study study.toml --set model.epochs=1 --out out", path)
		if len(r.Inputs) != 25 || r.Params != 7170 || !slices.Equal(modelsOf(r), []string{"mlp", "majority", "logistic"}) {
			t.Errorf("%s: %d inputs, %d parameters, models %v", path, len(r.Inputs), r.Params, modelsOf(r))
		}
		mentions(t, fmt.Sprint(codesOf(r)), result.BaseRate, result.PriceLevels, result.Duplicates)
		saved, err := pipeline.ReadModel(strings.NewReader(mustRead(t, "out/model.json")))
		if err != nil {
			t.Fatal(err)
		}
		if slices.Contains(codesOf(r), result.Constants) == slices.Contains(saved.Columns, "volume") {
			t.Errorf("an input should be constant just where there is no volume; %v give %v", saved.Columns, codesOf(r))
		}
		return saved
	}
	for _, columns := range [][]string{{"close"}, fullBar, append(slices.Clone(fullBar), "volume_weighted_price")} {
		writeWalk(t, "a.csv", 600, columns...)
		if read := check(t, "a.csv").Columns; !slices.Equal(read, columns) {
			t.Errorf("of %v it read %v", columns, read)
		}
	}
	t.Run("real panel", func(t *testing.T) { check(t, realdata.Path(t, "panel/us_stocks_2014_2024.csv.gz")) })
}

func TestTrainSplitsPurgesAndNeverSeesLockedBars(t *testing.T) {
	fresh(t)
	writeWalk(t, "a.csv", 1000, fullBar...)
	const line = "a.csv --set label.horizon=5 --set features.use=['ret(20)']" + quickTrain
	r := trainingOf(t, line)
	// 900 bars are open and 20 warm up, so validation starts on bar 20 + 704. A label ends 6 bars on.
	want := result.Split{
		Training: result.Part{Rows: 699, From: dayOf(20), To: dayOf(718)}, Purged: 5,
		Validation: result.Part{Rows: 170, From: dayOf(724), To: dayOf(893)},
	}
	if r.Split != want || r.Data.LockedFrom != dayOf(900) {
		t.Errorf("split %+v and lock %s, want %+v", r.Split, r.Data.LockedFrom, want)
	}
	if half := trainingOf(t, line+" --set split.train_share=0.5"); half.Split.Validation.From != dayOf(460) {
		t.Errorf("half of the bars end at %s", half.Split.Validation.From)
	}
	if banded := trainingOf(t, line+" --set label.kind=updown --set label.dead_band=0.5").Split; banded.Validation != want.Validation || banded.Training.Rows > 600 {
		t.Errorf("a dead band should thin only the training rows: %+v", banded)
	}

	// Other validation bars move no weight, although early stopping is on.
	trainingOf(t, line+" --out before")
	lines := strings.SplitAfter(mustRead(t, "a.csv"), "\n")
	for bar := 880; bar < 890; bar++ {
		lines[1+bar] = dayOf(bar) + strings.TrimPrefix(lines[880], dayOf(879))
	}
	mustWrite(t, "a.csv", strings.Join(lines, ""))
	if changed := trainingOf(t, line+" --out after"); changed.Models[0].Validation.Loss == r.Models[0].Validation.Loss || changed.Watched != 0.2 ||
		mustRead(t, "before/model.json") != mustRead(t, "after/model.json") {
		t.Error("the validation bars should change the validation loss, and not the model")
	}
}

func TestTrainIsCountedAndRepeats(t *testing.T) {
	fresh(t)
	writeWalk(t, "a.csv", 500, fullBar...)
	first := trainingOf(t, "a.csv --seed 7 --out out"+quickTrain)
	again := trainingOf(t, "--study out/study.toml")
	if first.Runs != 1 || again.Runs != 1 || first.Models[0].Validation.Loss != again.Models[0].Validation.Loss {
		t.Errorf("runs %d and %d, models %v and %v", first.Runs, again.Runs, first.Models[0], again.Models[0])
	}
	if last := first.Epochs[2]; last.ValidationLoss != first.Models[0].Validation.Loss || last.Training.Memory <= 0 {
		t.Errorf("the last epoch, %+v, should be the model", last)
	}
	l, err := ledger.Open(t.Context(), os.Getenv("ASSAY_HOME"))
	if err != nil {
		t.Fatal(err)
	}
	d, err := l.Get(t.Context(), 1)
	if closing := l.Close(); err != nil || closing != nil || d.Run.Checkpoints != 3 || !slices.Equal(d.Run.Seeds, []int64{7}) {
		t.Errorf("the ledger has %d checkpoints and seeds %v: %v", d.Run.Checkpoints, d.Run.Seeds, err)
	}
	if r := resultOf(t, "run a.csv --set verdict.surrogates=0 --set model.kind=ridge --set split.train=200"); r.Runs != 2 {
		t.Errorf("a later run counts %d runs, want 2", r.Runs)
	}
	shown, _ := exits(t, 0, "trials show 1")
	mentions(t, shown, "trained", "Parameters", "Validation loss", "Memory", "Minimum", "The validation rows had", "mean ", "ridge ")
}

func TestTrainTakesEveryKind(t *testing.T) {
	fresh(t)
	writeWalk(t, "a.csv", 500, fullBar...)
	for keys, want := range map[string]string{
		"gru":                                "gru mean ridge",
		"tcn --set label.kind=direction":     "tcn majority logistic",
		"gbm --set label.kind=barrier":       "gbm majority logistic",
		"ridge --set label.kind=updown":      "ridge mean",
		"logistic":                           "logistic majority",
		"logistic --set features.scale=rank": "logistic majority default logistic",
		"rsi":                                "rsi mean ridge",
	} {
		line := "a.csv --set model.kind=" + keys
		if keys[:3] == "gru" || keys[:3] == "tcn" {
			line += quickTrain
		}
		r := trainingOf(t, line)
		if got := strings.Join(modelsOf(r), " "); got != want || (len(r.Epochs) > 0) != (len(r.Layers) > 0) || !r.Models[1].Validation.Loss.Defined() {
			t.Errorf("%s: models %s, want %s; %d epochs, %+v", keys, got, want, len(r.Epochs), r.Models[0])
		}
		exits(t, 0, "train "+line)
	}
	_, stderr := exits(t, 1, "train a.csv --set data.to="+dayOf(100))
	mentions(t, stderr, "give a longer history")
	exits(t, 2, "train a.csv --set split.train=5000")
	r := trainingOf(t, "a.csv --set features.use=['log(ret(1)+0.01)']"+quickTrain)
	mentions(t, fmt.Sprint(r.Warnings), "log(ret(1)+0.01) is not finite")
}

func TestTrainSearchHasOneTable(t *testing.T) {
	fresh(t)
	writeWalk(t, "a.csv", 500, fullBar...)
	const line = "a.csv --set model.optimizer=sgd --set search.model.learning_rate=[0.001,0.01,1e6]" + quickTrain
	r := trainingOf(t, line)
	if len(r.Search) != 3 || r.Trials != 3 || !slices.Equal(r.Search[2].Diagnoses, []string{result.Diverged}) || r.Search[2].Params != r.Params {
		t.Fatalf("%d trials counted of %+v", r.Trials, r.Search)
	}
	if best := min(r.Search[0].Validation.Loss, r.Search[1].Validation.Loss); r.Models[0].Validation.Loss != best {
		t.Errorf("the subject's loss is %v, and the best %v", r.Models[0].Validation.Loss, best)
	}
	stdout, _ := exits(t, 0, "train "+line)
	mentions(t, stdout, "flatters it", "model.learning_rate=0.001", "ridge")

	text, _ := study.Recipe("daily-variants")
	variants, _ := study.Parse(text)
	text, _ = study.Recipe("daily-classifier")
	plain, _ := study.Parse(text)
	count := len(variants.Search.Variants)
	if variants.Search = plain.Search; count != 12 || !reflect.DeepEqual(variants, plain) {
		t.Errorf("daily-variants should be daily-classifier with 12 variants; it has %d", count)
	}
}

func TestImpossibleShapesAreRefusedBeforeTheFileIsRead(t *testing.T) {
	fresh(t)
	for keys, want := range map[string]string{
		"transformer --set model.heads=3":            "model.heads: 3 does not divide the width, 16",
		"transformer --set search.model.heads=[2,5]": "model.heads: 5",
		"transformer --set model.hidden=[8,16]":      "model.hidden: a transformer's layers",
		"gru --set model.hidden=[]":                  "model.hidden: gru needs",
	} {
		_, stderr := exits(t, 2, "run absent.csv --set model.kind="+keys)
		mentions(t, stderr, want)
	}
}

func TestFocusIsShownAndPlainNetworksHaveNone(t *testing.T) {
	fresh(t)
	writeWalk(t, "a.csv", 500, fullBar...)
	writeExamples(t, "table.csv", 200, "a,b,up", learnable)
	exits(t, 0, "init daily-classifier")
	for line, want := range map[string]bool{
		"a.csv": true, "a.csv --set model.focus=false": false, "a.csv --study study.toml": false,
		"table.csv --label up": false, "table.csv --label up --set model.focus=true": true,
	} {
		shown := trainingOf(t, line+" --out o"+quickTrain).Layers[0].Name == "model.focus"
		if saved := strings.Contains(mustRead(t, "o/model.json"), `"focus":`); shown != want || saved != want {
			t.Errorf("%s: a focus is shown: %v, and saved: %v", line, shown, saved)
		}
	}
}
