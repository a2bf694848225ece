package cli_test

import (
	"encoding/csv"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const untested = " --set model.kind=ridge --set verdict.surrogates=0"

func TestOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows opens pages without a program on PATH")
	}
	fresh(t)
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	exits(t, 0, "synth --years 4 -o m.csv")
	_, warning := exits(t, 0, "run m.csv --open --out first"+untested)
	mentions(t, warning, "no browser opened", "report.html yourself")

	for _, name := range []string{"xdg-open", "open"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\nprintf %s \"$1\" > opened\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range []string{
		"run m.csv --out a#b%?" + untested, "train m.csv" + untested, "judge first/returns.csv", "backtest m.csv --positions first/predictions.csv",
		"trials", "trials compare 1 2",
	} {
		mustWrite(t, "opened", "")
		exits(t, 0, line+" --open")
		opened, err := url.Parse(mustRead(t, "opened"))
		if err != nil || opened.Scheme != "file" || !strings.HasPrefix(mustRead(t, opened.Path), "<!doctype html>") {
			t.Errorf("%s opened %v; %v", line, opened, err)
		}
	}
}

func TestTheComparisonLinksToEachRunsOwnReport(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o m.csv")
	exits(t, 0, "run m.csv --out javascript:a#1"+untested)
	exits(t, 0, "run m.csv --out reused --set label.horizon=2"+untested)
	exits(t, 0, "run m.csv --out reused --set label.horizon=3"+untested)
	for range 2 { // its own page may be replaced
		exits(t, 0, "trials --out .")
	}
	mentions(t, mustRead(t, "trials.html"),
		`<a href="./javascript:a%231/report.html">Run 1</a>`, `"row">Run 2<`, `<a href="./reused/report.html">Run 3</a>`, "label.horizon")

	mustWrite(t, "trials.html", "mine")
	if exits(t, 1, "trials --out ."); mustRead(t, "trials.html") != "mine" {
		t.Error("the user's file was replaced")
	}
}

func TestTheCommandOnThePageRepeatsTheResult(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 -o m.csv")
	exits(t, 0, "run m.csv --out first"+untested)
	for _, line := range []string{
		"run m.csv --set label.horizon=2 --factors first/returns.csv" + untested,
		"backtest m.csv --positions first/predictions.csv --set trade.cost_bps=1",
		"judge first/returns.csv --trials 9 --bars-per-year 250 --set data.decimal=.",
	} {
		t.Run(strings.Fields(line)[0], func(t *testing.T) {
			want := resultOf(t, line+" --out second")
			t.Chdir("second")
			again := strings.ReplaceAll(strings.TrimPrefix(want.Repeat, "assay "), `'\''`, `"`)
			resultOf(t, strings.ReplaceAll(again, "'", "")+" --out third")
			first, second := mustRead(t, "result.json"), mustRead(t, "third/result.json")
			paths := regexp.MustCompile(`"[^"]*(/|\.csv)[^"]*"`)
			if paths.ReplaceAllString(first, "") != paths.ReplaceAllString(second, "") {
				t.Errorf("%s gave\n%s\nand then\n%s", want.Repeat, first, second)
			}
		})
	}
}

func TestANameLikeAFormulaStaysTextInEveryCSV(t *testing.T) {
	fresh(t)
	bars, _ := exits(t, 0, "synth --years 4 --symbols 2")
	mustWrite(t, "m.csv", strings.ReplaceAll(bars, ","+strings.Split(strings.SplitN(bars, "\n", 3)[1], ",")[1]+",", ",=1+1,"))
	exits(t, 0, "run m.csv --out run"+untested)
	mustWrite(t, "returns.csv", strings.Replace(mustRead(t, "run/returns.csv"), "ridge", "=1+1", 1))
	exits(t, 0, "judge returns.csv --out judged")
	converted, _ := exits(t, 0, "convert m.csv")
	features, _ := exits(t, 0, "features m.csv --use=-close")
	for _, text := range []string{converted, features, mustRead(t, "run/predictions.csv"), mustRead(t, "run/trades.csv"), mustRead(t, "judged/returns.csv")} {
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || !strings.Contains(text, "'=1+1") || regexp.MustCompile(`(?m)(^|,)"?(=|-close)`).MatchString(text) {
			t.Errorf("the table of %v lets a formula through; %v", rows[0], err)
		}
	}
}

func TestEveryCommandIsInAGroupAndHasAnExample(t *testing.T) {
	var check func(path string)
	check = func(path string) {
		help, _ := exits(t, 0, path+" --help")
		if !strings.Contains(help, "Examples:\n") {
			t.Errorf("assay%s has no example", path)
		}
		offered, _ := exits(t, 0, "__complete"+path, "")
		for _, m := range regexp.MustCompile(`(?m)^(\S+)\t`).FindAllStringSubmatch(offered, -1) {
			if name := m[1]; name != "help" && path != " completion" && strings.Contains(help, "[command]") {
				check(path + " " + name)
			}
		}
	}
	check("")
	help, _ := exits(t, 0, "--help")
	if !regexp.MustCompile(`Additional Commands:\n  (help|completion) .*\n  (help|completion) .*\n\n`).MatchString(help) {
		t.Errorf("a command has no group:\n%s", help)
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"__complete init sh":              "shallow-classic",
		"__complete run --set model.hi":   "model.hidden=\t",
		"__complete trials --set data.fr": "data.from=\t",
		"__complete run --study=":         "toml",
		"completion bash":                 "__start_assay",
	} {
		out, _ := exits(t, 0, line)
		mentions(t, out, want)
	}
}
