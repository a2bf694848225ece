package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/internal/onnx/onnxtest"
)

const runToExport = "run a.csv --out o --set verdict.surrogates=0 --set model.epochs=2 --set model.seeds=2"

func TestAnExportRepeatsARunsPredictions(t *testing.T) {
	for name, settings := range map[string]string{
		"default":  "",
		"sequence": " --set model.kind=gru --set model.hidden=[4] --set model.symbol_embedding=2 --set label.kind=direction --set features.scale=rank",
	} {
		t.Run(name, func(t *testing.T) {
			fresh(t)
			exits(t, 0, "synth --years 4 --symbols 2 -o a.csv")
			exits(t, 0, runToExport+settings)
			exits(t, 0, "features a.csv --model o -o features.csv")
			exits(t, 0, "export o")
			got := onnxtest.Score(t, "features.csv", "model.onnx")[0]

			rows, err := csv.NewReader(strings.NewReader(mustRead(t, "o/predictions.csv"))).ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			// The saved model is the last fold's, which begins two bars after its last training row.
			rows = slices.DeleteFunc(rows[1:], func(row []string) bool { return row[0] <= got.Metadata["trained_to"] })[2:]
			if len(rows) < 20 {
				t.Fatalf("only %d predictions are the saved model's", len(rows))
			}
			for _, row := range rows {
				want, err := strconv.ParseFloat(row[2], 64)
				if err != nil {
					t.Fatal(err)
				}
				key := row[0] + " " + row[1]
				near.All(t, key, got.Outputs["score"][key], []float64{want}, 1e-6)
			}
		})
	}
}

func TestExportDescribesItsFile(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o a.csv")
	exits(t, 0, runToExport+" --set model.kind=logistic --set features.use=['rsi(14)']")
	screen, _ := exits(t, 0, "export o")
	mentions(t, screen, "model.onnx", "features float32[batch, 1]", "probability float32[batch, 2]", "rsi(14)", "down; up", "untested")

	text, _ := exits(t, 0, "export o/model.json -o again.ONNX --json")
	var e struct {
		File string
		assay.Exported
	}
	if err := json.Unmarshal([]byte(text), &e); err != nil || e.File != "again.ONNX" || e.Label != "updown" || e.Window != 1 || e.Interval != "daily" {
		t.Errorf("%v in %s", err, text)
	}
	if file := mustRead(t, "model.onnx"); file != mustRead(t, "again.ONNX") || strings.Contains(file, "a.csv") {
		t.Error("two exports differ, or name the data's file")
	}

	mustWrite(t, "model.onnx", "mine")
	mustWrite(t, "cut.json", mustRead(t, "o/model.json")[:99])
	for _, c := range []struct {
		status     int
		line, want string
	}{
		{2, "export o", "exists already"},
		{2, "export o -o o/model.json", ".onnx"},
		{2, "export o -o b.onnx --set seed=2", "its own settings"},
		{2, "export", "--help"},
		{1, "export . -o model.onnx", "model.json"},
		{1, "export cut.json -o model.onnx", "cut short"},
	} {
		_, complaint := exits(t, c.status, c.line)
		mentions(t, complaint, c.want)
	}
	if mustRead(t, "model.onnx") != "mine" {
		t.Error("a refused export replaced a file")
	}
	exits(t, 0, "export o -o model.onnx")
}

func TestExportRefusesTreesAndRules(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o a.csv")
	for _, kind := range []string{"gbm", "rsi"} {
		exits(t, 0, runToExport+" --set model.trees=2 --set model.kind="+kind)
		_, complaint := exits(t, 1, "export o")
		mentions(t, complaint, "kind is "+kind, "assay predict")
	}
	if _, err := os.Stat("model.onnx"); err == nil {
		t.Error("a file was written")
	}
}

func TestFeaturesOfASavedModel(t *testing.T) {
	fresh(t)
	writeWalk(t, "a.csv", 1500, fullBar...)
	writeWalk(t, "closes.csv", 1500, "close")
	// The study's own features are the default ones, and its bars are weeks.
	exits(t, 0, "train a.csv --out o --set data.resample=1w --set search.features.use=[['ret(2)','high/low']]"+quickTrain)
	want, _ := exits(t, 0, "features a.csv --set data.resample=1w --use ret(2) --use high/low")
	if got, _ := exits(t, 0, "features a.csv --model o/model.json"); got != want {
		t.Errorf("it begins %.80q, and should begin %.80q", got, want)
	}
	_, stderr := exits(t, 1, "features closes.csv --model o")
	mentions(t, stderr, "lack", "high")
	_, stderr = exits(t, 1, "features a.csv --model o --set data.resample=1d")
	mentions(t, stderr, "these are daily")
	exits(t, 2, "features a.csv --model o --use close")
	exits(t, 2, "features a.csv --model o --set features.use=close")
}
