package study_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/study"
)

func with(t *testing.T, assignments ...string) study.Study {
	t.Helper()
	s := study.Default()
	for _, a := range assignments {
		if err := s.Set(a); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestSetTakesValuesAsShellsLeaveThem(t *testing.T) {
	s := with(t, "model.hidden=[8, 4]", "Model.Kind=ridge", "model.l2=0", "trade.short=false", "trade.cost_bps=1",
		"features.use=[compact, ema(volume, 20) / volume]", "data.from=2015-01-02", "data.symbols=7203",
		"data.columns.close=Last", "data.columns.time=When")
	if !slices.Equal(s.Model.Hidden, []int{8, 4}) || s.Model.Kind != "ridge" || *s.Model.L2 != 0 || s.Trade.Short || s.Trade.CostBps != 1 ||
		!slices.Equal(s.Features.Use, []string{"compact", "ema(volume, 20) / volume"}) || s.Data.From != "2015-01-02" ||
		!slices.Equal(s.Data.Symbols, []string{"7203"}) || len(s.Data.Columns) != 2 {
		t.Errorf("got %+v", s)
	}
	if got := with(t, "features.use=ema(volume, 20)", "model.hidden=[]"); len(got.Features.Use) != 1 || len(got.Model.Hidden) != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestMistakesSayWhatWhereAndWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		"[model]\nhiden = [4]":                     "model.hiden: no such key; did you mean model.hidden?",
		"[model]\nhorizon = 4":                     "did you mean label.horizon?",
		"[modle]":                                  "modle: no such key",
		"model = 'mlp'":                            "this is a table; set one of model.kind",
		"[model]\nepochs = 'many'":                 "model.epochs: 'many' does not fit; give a whole number",
		"[model]\nepochs = 1.5":                    "give a whole number",
		"[model]\nkind = mlp":                      "line 2",
		"[model]\nlearning_rate = nan":             "model.learning_rate: NaN is out of range",
		"[features]\nuse = ['close ^ 2']":          "^",
		"[search]\n'model.l2' = 0.1":               "give a list",
		"[search]\n'model.l2' = []":                "empty",
		"[search]\n'model.l3' = [1]":               "did you mean model.l2?",
		"[search]\n'model.dropout' = [0, 2]":       "model.dropout: 2 is out of range",
		"[search]\n'trade.cost_bps' = [0, 5]":      "cannot be searched",
		"[search]\n'split.test' = [10, 20]":        "cannot be searched",
		"[search]\n'split.kind' = ['single']":      "cannot be searched",
		"[search]\n'verdict.surrogates' = [1, 19]": "cannot be searched",
		"[[search.variants]]\ndata.to = '2020'":    "cannot be searched",
	} {
		s, err := study.Parse(text)
		if err == nil {
			err = s.Validate()
		}
		if _, ok := errors.AsType[*setting.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestARecipeKnowsItsCommand(t *testing.T) {
	for name, want := range map[string]string{
		"default": "run PRICES.csv", "gru": "run PRICES.csv", "daily-classifier": "train PRICES.csv",
		"orderbook": "train ORDERBOOK.csv", "screen": "screen STOCKS.csv", "hedge": "hedge",
	} {
		text, _ := study.Recipe(name)
		if got := study.RecipeCommand(name); got != want || !strings.HasPrefix(text, "# ") {
			t.Errorf("%s is for %q, and starts %.20q; want %q and a comment", name, got, text, want)
		}
	}
}

func TestEveryRecipeIsValidAndSurvivesBeingWritten(t *testing.T) {
	for _, name := range study.Recipes() {
		text, _ := study.Recipe(name)
		s, err := study.Parse(text)
		if err != nil || s.Validate() != nil {
			t.Fatalf("%s: %v, %v", name, err, s.Validate())
		}
		s.Data.Files = []string{`C:\it's "here"\a.csv`}
		again, err := study.Parse(s.TOML())
		if err != nil || again.TOML() != s.TOML() || again.Fingerprint() != s.Fingerprint() || !reflect.DeepEqual(again.Search, s.Search) {
			t.Errorf("%s changed: %v\n%s", name, err, again.TOML())
		}
	}
}

func TestLoadTakesPathsFromTheStudysFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.toml")
	if err := os.WriteFile(path, []byte("\ufeff[data]\r\nfiles = 'a.csv'\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := study.Load(path)
	if want := filepath.Join(filepath.Dir(path), "a.csv"); err != nil || !slices.Equal(s.Data.Files, []string{want}) {
		t.Errorf("got %v, %v", s.Data.Files, err)
	}
}

func TestAFingerprintIgnoresTheDataAndTheTest(t *testing.T) {
	base := study.Default().Fingerprint()
	if with(t, "data.files=b.csv", "data.to=2020-01-01", "verdict.surrogates=0", "split.holdout=0").Fingerprint() != base {
		t.Error("the fingerprint moved")
	}
	for _, change := range []string{"seed=2", "model.l2=0.1", "search.model.l2=[0.1]", "trade.cost_bps=1"} {
		if with(t, change).Fingerprint() == base {
			t.Errorf("%s left the fingerprint alone", change)
		}
	}
}

func ExampleStudy_Trials() {
	s, _ := study.Parse("[search]\n'label.horizon' = [1, 5]\nmodel.hidden = [[4], [8, 8]]")
	trials, _ := s.Trials()
	for _, trial := range trials {
		fmt.Println(trial.Name)
	}
	// Output:
	// label.horizon=1, model.hidden=[4]
	// label.horizon=1, model.hidden=[8, 8]
	// label.horizon=5, model.hidden=[4]
	// label.horizon=5, model.hidden=[8, 8]
}

func TestABudgetSamplesAGridTooLargeToList(t *testing.T) {
	s := study.Default()
	for _, key := range []string{"epochs", "batch", "seeds", "patience", "min_epochs", "clip", "l2", "learning_rate"} {
		if err := s.Set("search.model." + key + "=[1,2,3,4,5,6,7,8,9,10]"); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Validate(); err == nil || !strings.Contains(err.Error(), "100000000 trials") {
		t.Errorf("got %v", err)
	}
	s.Search.Budget = 30
	names := func(seed int64) (list []string) {
		s.Seed = seed
		trials, _ := s.Trials()
		for _, trial := range trials {
			list = append(list, trial.Name)
		}
		return slices.Compact(list)
	}
	if first := names(1); len(first) != 30 || !slices.Equal(first, names(1)) || slices.Equal(first, names(2)) {
		t.Errorf("sampled %v", first)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range study.Recipes() {
		text, _ := study.Recipe(name)
		f.Add(text)
	}
	f.Add("model.hidden=[[a,(]")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := study.Parse(text)
		if err == nil && s.Validate() == nil {
			if _, err := study.Parse(s.TOML()); err != nil {
				t.Errorf("cannot read its own file: %v", err)
			}
		}
		_ = s.Set(text) // must not panic
	})
}
