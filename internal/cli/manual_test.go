package cli_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/manual"
	"github.com/assay/assay/study"
)

// repository is found before any test leaves this package's folder.
var repository, _ = filepath.Abs("../..")

// notRun says, by how they start, which of the manual's commands cannot run in
// this test, and why. Their flags, keys and paths are checked all the same.
var notRun = map[string]string{
	"assay fetch BTCUSDT": "only Yahoo has a stand-in here; market/feed tests every source",
	"assay hedge surface": "it first trains a network of a fixed size; hedge_test.go runs it",
	"assay-cluster ":      "it needs a Temporal server; cmd/assay-cluster parses these lines",
	"temporal ":           "another project's server",
	"mkdir /tmp/":         "it writes outside the test's folder",
	"go install ":         "it installs",
	"go test ":            "it would run this test",
	".ci/run":             "it installs, and would run this test",
	"go run ./bench ":     "a benchmark",
	"bench/":              "a benchmark, which needs its peers installed",
}

func TestEveryCommandInTheManualRuns(t *testing.T) {
	files := standIns(t)
	for _, page := range manual.Pages(t, repository) {
		t.Run(filepath.Base(page.Path), func(t *testing.T) {
			enter(t, files)
			for _, block := range page.Blocks {
				switch block.Language {
				case "toml":
					adopt(t, block.Text)
				case "":
					t.Errorf("name the language of this block, so that it is checked:\n%s", block.Text)
				}
				for _, words := range block.Commands(t) {
					obey(t, words)
				}
			}
		})
	}
}

// Each recipe runs as its own comments say, or else as init advises.
func TestEveryRecipeRuns(t *testing.T) {
	files, advice := standIns(t), regexp.MustCompile(`assay \w+ .*--study study\.toml`)
	for _, recipe := range study.Recipes() {
		t.Run(recipe, func(t *testing.T) {
			enter(t, files)
			said, _ := exits(t, 0, "init", recipe)
			obey(t, strings.Fields(cmp.Or(advice.FindString(mustRead(t, "study.toml")), advice.FindString(said))))
		})
	}
}

func TestCommandsAndFlagsInTheManualsProseExist(t *testing.T) {
	mention, flag := regexp.MustCompile("`assay((?: [a-z]+)+)([^`]*)`"), regexp.MustCompile(`--[a-z-]+`)
	for _, page := range manual.Pages(t, repository) {
		for _, match := range mention.FindAllStringSubmatch(page.Prose, -1) {
			help, _ := exits(t, 0, match[1], "--help")
			mentions(t, help, flag.FindAllString(match[2], -1)...)
		}
	}
}

// enter starts a test in a copy of the stand-in files, with an empty ledger and no way to a real data source.
func enter(t *testing.T, files string) {
	t.Helper()
	local := fakeYahoo(t)
	for _, source := range []string{"BINANCE", "ALPACA", "TIINGO"} {
		t.Setenv("ASSAY_"+source+"_URL", local)
	}
	if err := os.CopyFS(".", os.DirFS(files)); err != nil {
		t.Fatal(err)
	}
}

// adopt checks a study, and saves it if its first line names a file.
func adopt(t *testing.T, text string) {
	t.Helper()
	s, err := study.Parse(text)
	if err == nil {
		err = s.Validate()
	}
	if err != nil {
		t.Errorf("%v in\n%s", err, text)
	}
	if name := regexp.MustCompile(`^# (\w+\.toml)\n`).FindStringSubmatch(text); name != nil {
		mustWrite(t, name[1], text)
	}
}

// obey runs one command of the manual, which must succeed.
func obey(t *testing.T, words []string) {
	t.Helper()
	line := strings.Join(words, " ")
	if rest, ok := strings.CutPrefix(line, "go run ./cmd/assay "); ok {
		words, line = append([]string{"assay"}, words[3:]...), "assay "+rest
	}
	for start := range notRun {
		if strings.HasPrefix(line, start) {
			parse(t, words)
			return
		}
	}
	if _, err := exec.LookPath("python3"); err != nil && strings.Contains(line, "python3") {
		parse(t, words)
		return
	}
	switch words[0] {
	case "assay":
		if words[1] == "init" {
			_ = os.Remove("study.toml") // a page's earlier example may have left one
		}
		exits(t, 0, "", slices.Concat(words[1:], thrift(words))...)
	case "export":
		name, value, _ := strings.Cut(words[1], "=")
		t.Setenv(name, value)
	case "unset":
		t.Setenv(words[1], t.TempDir()) // never the real ledger
	default:
		t.Errorf("%s: run it in obey, or say in notRun why not", line)
	}
}

// thrift returns flags that overrule a command's own, so that it takes the same path through less work.
func thrift(words []string) []string {
	has, flags := func(word string) bool { return slices.Contains(words, word) }, ""
	switch {
	case has("--events"):
		flags = "--events 2000"
	case has("--symbols"):
		flags = "--years 5 --symbols 10"
	case has("synth"):
		flags = "--years 5"
	case words[1] == "hedge":
		flags = "--set hedge.paths=1000 --set hedge.test_paths=5000 --set hedge.epochs=1"
	case slices.Contains([]string{"demo", "run", "train", "audit", "holdout", "predict"}, words[1]) || has("replay") || has("start"):
		flags = "--set verdict.surrogates=1 --set model.epochs=2 --set model.seeds=1"
	}
	if has("--open") {
		flags += " --open=false"
	}
	return strings.Fields(flags)
}

// parse checks what it can of a command without running it.
func parse(t *testing.T, words []string) {
	t.Helper()
	if words[0] == "assay" {
		exits(t, 0, "", append(slices.Clone(words[1:]), "--help")...)
	}
	s := study.Default()
	for i, word := range words {
		var err error
		if word == "--set" {
			err = cmp.Or(s.Set(words[i+1]), s.Validate())
		} else if ours := strings.HasPrefix(word, "./") || i == 0 && strings.Contains(word, "/"); ours && !strings.Contains(word, "/env/") {
			_, err = os.Stat(filepath.Join(repository, strings.TrimSuffix(word, "...")))
		}
		if err != nil {
			t.Errorf("%s: %v", words, err)
		}
	}
}
