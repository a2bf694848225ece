package feature

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
)

func TestNamesAndColumns(t *testing.T) {
	f := walk(1, 50)
	f = f.With(market.Column{Name: "emb_1", Values: f.Column("low")}, market.Column{Name: "Emb 2", Values: f.Column("high")})
	s := compile(t, f, "Close/ SMA(5)", "emb_1", `cols("emb*")`, `lag(cols("emb*"))`, "Close/ SMA(5)")
	if want := []string{"Close/ SMA(5)", "emb_1", "Emb 2", "lag(emb_1)", `lag(col("Emb 2"))`}; !slices.Equal(s.Names(), want) {
		t.Errorf("names %q, want %q", s.Names(), want)
	}
	if want := []string{"Emb 2", "close", "emb_1"}; !slices.Equal(s.Columns(), want) {
		t.Errorf("columns %q, want %q", s.Columns(), want)
	}
	near(t, "Emb 2", s.Values(f)[2], f.Column("high"), 0)
}

func TestMistakes(t *testing.T) {
	f := walk(1, 50)
	f.Columns = []market.Column{{Name: "close", Values: f.Column("close")}, {Name: "ret_1", Values: f.Column("close")}}
	for _, c := range []struct {
		use       []string
		want      string
		inSetting bool
	}{
		{nil, "no features", true},
		{[]string{"compcat"}, "did you mean compact?", true},
		{[]string{"rsii(14)"}, "the nearest is rsi", true},
		{[]string{"rsi"}, "needs brackets", true},
		{[]string{"fast_k(14)"}, "there is no function", true},
		{[]string{"lag(close, -1)"}, "nothing can look ahead", true},
		{[]string{"ret(-5)"}, "nothing can look ahead", true},
		{[]string{"ema(12, 26)"}, "too many arguments", true},
		{[]string{"cci(5000)"}, "from 1 to 2000", true},
		{[]string{"classic", "ret_1"}, `col("ret_1")`, true},
		{[]string{"atr(14)"}, "`atr(14)` needs the column \"high\", which the data lacks; its columns are close, ret_1", false},
		{[]string{"vix"}, `needs the column "vix"`, false},
	} {
		_, err := Compile(c.use, f)
		mistake, inSetting := errors.AsType[*setting.Error](err)
		if err == nil || !strings.Contains(err.Error(), c.want) || inSetting != c.inSetting || inSetting && mistake.Key != useKey {
			t.Errorf("%q gave %v (a setting error: %v), want %q", c.use, err, inSetting, c.want)
		}
	}
}

func TestValidateNeedsNoData(t *testing.T) {
	for _, c := range []struct {
		settings Settings
		valid    bool
	}{
		{Defaults(), true},
		{Settings{Use: []string{"classic", "sma(vix, 5)", `cols("x*")`}, Scale: model.Rank}, true},
		{Settings{Use: []string{"compact"}, Scale: "robust"}, false},
		{Settings{Use: []string{"sma(0)"}, Scale: model.ZScore}, false},
		{Settings{Use: []string{"close +"}, Scale: model.ZScore}, false},
	} {
		if err := c.settings.Validate(); (err == nil) != c.valid || err != nil && !errors.As(err, new(*setting.Error)) {
			t.Errorf("%v gave %v", c.settings, err)
		}
	}
}

func TestMatrixLeavesOverflowUndefined(t *testing.T) {
	f := flatBars(1, 1e39)
	if got, want := fmt.Sprint(compile(t, f, "close", "-close", "2").Matrix(f)), "[1 -1 2 NaN NaN 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMatrixNeedsLittleMoreThanItsResult(t *testing.T) {
	f := walk(1, slices.Repeat([]int{500}, 200)...)
	s := compile(t, f, "compact")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	size := uint64(4 * len(s.Matrix(f)))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > size+size/10 {
		t.Errorf("allocated %d bytes for a result of %d", used, size)
	}
}

func TestOneSetServesManyGoroutines(t *testing.T) {
	s := compile(t, walk(0, 10), "classic", "rank(rsi())")
	var all sync.WaitGroup
	for seed := range uint64(4) {
		f := spoilt(seed)
		want := slices.Concat(s.Values(f)...)
		all.Go(func() {
			for range 10 {
				near(t, "values", slices.Concat(s.Values(f)...), want, 0)
			}
		})
	}
	all.Wait()
}

func FuzzCompile(f *testing.F) {
	for _, text := range append(everyFunction(), "close / sma(50) - 1", "rank(ret(5))<-1 || !high", `ema(cols("?o*"), 3) % 2`, "macd(9, 2, 1)") {
		f.Add(text)
	}
	bars := spoilt(1)
	const cut = 101
	head := bars.Head(cut)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Compile([]string{text}, bars)
		if err != nil {
			return
		}
		early := s.Values(head)
		for i, values := range s.Values(bars) {
			if slices.ContainsFunc(values, func(x float64) bool { return math.IsInf(x, 0) }) {
				t.Error("an infinity came out")
			}
			near(t, text, early[i][:cut], values[:cut], 0)
		}
	})
}

var update = flag.Bool("update", false, "rewrite the tables of docs/features.md")

func TestDocsListEveryFunctionAndPreset(t *testing.T) {
	const path = "../docs/features.md"
	otherWindows := regexp.MustCompile(`_(5|10|63|126)$`)
	tables := map[string]string{"functions": "| Function | Value |\n|---|---|\n"}
	for _, f := range language.Functions() {
		tables["functions"] += fmt.Sprintf("| `%s` | %s |\n", f.Usage(), f.Doc)
	}
	for name, preset := range presets {
		tables[name] = "| Name | Expression |\n|---|---|\n"
		for _, feature := range preset {
			if name == "broad" && otherWindows.MatchString(feature.Name) {
				continue
			}
			tables[name] += fmt.Sprintf("| `%s` | `%s` |\n", feature.Name, feature.Text)
		}
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	have := strings.ReplaceAll(string(raw), "\r\n", "\n")
	want := have
	for name, table := range tables {
		start, end := "<!-- "+name+" -->\n", "<!-- end -->"
		before, rest, _ := strings.Cut(want, start)
		_, after, _ := strings.Cut(rest, end)
		want = before + start + "\n" + table + "\n" + end + after
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if have != want {
		t.Errorf("%s is out of date; run `go test ./feature -run TestDocs -update`", path)
	}
}

func TestThreadsChangeNoValue(t *testing.T) {
	f := walk(70, 1000) // enough cells to be shared out
	s := compile(t, f, "compact", "rank(ret(5))", "sma(demean(ret(1), ret(2) > 0), 3)")
	same := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
	if !slices.EqualFunc(s.Matrix(f), s.On(3).Matrix(f), same) {
		t.Error("three threads gave other values than one")
	}
}

func TestVolatilityStartsAfterItsWindow(t *testing.T) {
	first := slices.IndexFunc(Volatility(walk(1, 50)), func(v float64) bool { return v > 0 })
	if first != 20 || VolatilityWindow() != first {
		t.Errorf("the first is on bar %d, and the window is %d; want 20", first, VolatilityWindow())
	}
}
