package expr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/setting"
)

var nan = math.NaN()

// total is a running sum, here to stand for any function with a window.
var total = Function{
	Name: "total", Params: []Param{Series("x", "a"), Window("n", 2, 1, MaxWindow)}, Doc: "Sum of n values.",
	Reach: Past, Warmup: "n - 1",
	Kernel: func(c *Call) {
		for i := c.Int(0) - 1; i < len(c.Out); i++ {
			c.Out[i] = 0
			for _, x := range c.In[0][i+1-c.Int(0) : i+1] {
				c.Out[i] += x
			}
		}
	},
}

var (
	testLanguage = NewLanguage(total)
	plain        = Table{
		Columns: map[string][]float64{
			"a": {1, -2, 0, 4}, "b": {2, nan, 0, math.Inf(1)}, "Adj Close": {5, 6, 7, 8}, "pe": {1, 1, 1, 1}, "PE": {2, 2, 2, 2},
		},
		Starts: []int{0, 4}, Times: make([]int32, 4),
	}
	plainColumns = []string{"a", "b", "Adj Close", "pe", "PE"}
)

func evaluate(l *Language, table Table, texts ...string) ([][]float64, error) {
	p, err := l.Compile(texts, plainColumns)
	if err != nil {
		return nil, err
	}
	results := make([][]float64, len(texts))
	p.Run(table, func(i, _ int, values []float64) { results[i] = append(results[i], values...) })
	return results, nil
}

func checkValues(t *testing.T, table Table, wants map[string]string) {
	t.Helper()
	// Alone, and all in one program, where they share steps and buffers.
	texts := slices.Sorted(maps.Keys(wants))
	together, err := evaluate(testLanguage, table, texts...)
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range texts {
		alone, _ := evaluate(testLanguage, table, text)
		if want := "[" + wants[text] + "]"; fmt.Sprint(alone[0]) != want || fmt.Sprint(together[i]) != want {
			t.Errorf("%s = %v alone and %v with others, want %s", text, alone[0], together[i], want)
		}
	}
}

func TestValues(t *testing.T) {
	checkValues(t, plain, map[string]string{
		"1 + 2*3 - 010/4":       "4.5 4.5 4.5 4.5",
		"-a":                    "-1 2 0 -4",
		"+A\n- 1":               "0 -3 -1 3",
		"a--1":                  "2 -1 1 5",
		"a<-1":                  "0 1 0 0",
		"a % 3":                 "1 -2 0 1",
		"b":                     "2 NaN 0 NaN",
		"a + b":                 "3 NaN 0 NaN",
		"1 / a":                 "1 -0.5 NaN 0.25",
		"1 / (1 / a)":           "1 -2 NaN 4",
		"1 / (1 / 0)":           "NaN NaN NaN NaN",
		"a * 1e308":             "1e+308 NaN 0 NaN",
		"a < b":                 "1 NaN 0 NaN",
		"a <= b":                "1 NaN 1 NaN",
		"a >= b":                "0 NaN 1 NaN",
		"a != b":                "1 NaN 0 NaN",
		"!b":                    "0 NaN 1 NaN",
		"a && b":                "1 NaN 0 NaN",
		"1 || b":                "1 NaN 1 NaN",
		"a > 0 || a == -2":      "1 1 0 1",
		"log(a) == 0":           "1 NaN NaN 0",
		"SQRT(a)":               "1 NaN 0 2",
		"exp(1000 * abs(a))":    "NaN NaN 1 NaN",
		"sign(a) + sign(b)":     "2 NaN 0 NaN",
		"pow(b, 0) * pow(a, 2)": "1 NaN 0 NaN",
		"min(a, b) + max(a, 1)": "2 NaN 1 NaN",
		"clip(a, -1, 2)":        "1 -1 0 2",
		"clip(a, -1, b)":        "1 NaN 0 NaN",
		"ratio(8, a)":           "8 -4 0 2",
		"ratio(b, 0, 7)":        "7 NaN 7 NaN",
		"where(b, 1, 2)":        "1 NaN 2 NaN",
		"where(a == 1, b, 9)":   "2 9 9 9",
		"coalesce(b, a)":        "2 -2 0 4",
		`col("adj close")`:      "5 6 7 8",
		"pe + 10*PE":            "21 21 21 21",
		"total()":               "NaN -1 -2 4",
		"total(1 + 2)":          "NaN NaN -1 2",
		"total(total(2), 2)":    "NaN NaN -3 2",
		"total(b, 2)":           "NaN NaN 2 NaN",
		"total(5)":              "NaN NaN NaN NaN",
		"3 * rank(a)":           "2 0 1 3",
	})
}

func TestGroupsAndTimes(t *testing.T) {
	panel := Table{
		Columns: map[string][]float64{"a": {1, 5, 3, 2, 5, nan, 4, 0}},
		Starts:  []int{0, 3, 6, 8}, Times: []int32{0, 1, 2, 0, 1, 2, 1, 3},
	}
	checkValues(t, panel, map[string]string{
		"total(2)":                "NaN 6 8 NaN 7 NaN NaN 4",
		"rank(a)":                 "0 0.75 0.5 1 0.75 NaN 0 0.5",
		"rank(total(rank(a), 2))": "NaN 0 0.5 NaN 1 NaN NaN 0.5",
		"rank(-a) + rank(a)":      "1 1 1 1 1 NaN 1 1",
		"b":                       "NaN NaN NaN NaN NaN NaN NaN NaN",
	})
}

func TestSharedPartsAreComputedOnce(t *testing.T) {
	calls := 0
	counted := total
	counted.Kernel = func(c *Call) { calls++; total.Kernel(c) }
	twice := Function{Name: "twice", Params: oneValue, Doc: "Twice the total.", Formula: "2 * total(x, 2)"}
	if _, err := evaluate(NewLanguage(counted, twice), plain, "total()", "total(A, 1+1) / total(2)", "twice(a)"); err != nil || calls != 1 {
		t.Errorf("%d calls, %v", calls, err)
	}
}

func TestMistakesArePointedAt(t *testing.T) {
	for marked, want := range map[string]string{ // § marks the place
		"a §^ 2":               "pow(x, 2)",
		"a §** 2":              "pow(x, 2)",
		"a §// 2":              "// is not an operator",
		"a §= 2":               "compare with ==",
		"a §AND b":             "&&",
		"a §<< 2":              "not an operator",
		"§*a":                  "expected a number",
		"a§[1]":                "lag(x, 1)",
		"§range / a":           "bar_range()",
		"§type":                `col("type")`,
		"1 < a §< 3":           "do not chain",
		"a +§":                 "ends too soon",
		"abs(a§":               "ends too soon",
		"a §b":                 "expected an operator",
		"2§(a)":                "operator missing",
		"§1e999":               "not a usable",
		`§"a"`:                 `col("a")`,
		"col(§'a b')":          "double quotes",
		"col(§a)":              "double quotes",
		"a<-1 && b<-§totl(2)":  "the nearest is total",
		`col("é") + §clock()`:  "no function clock",
		"abs(§)":               "needs a value for x",
		"abs(a, §b)":           "too many arguments",
		"total(§-1)":           "nothing can look ahead",
		"total(a, §b)":         "fixed number",
		"total(§2.5)":          "whole number",
		"total(§0/0)":          "whole number",
		"total(§1e9)":          "from 1 to 100000",
		"rank(§1)":             "must be a series",
		`cols("a")+§cols("b")`: "only one pattern",
	} {
		before, after, _ := strings.Cut(marked, "§")
		pointer := "\n    " + before + after + "\n    " + strings.Repeat(" ", len([]rune(before))) + "^"
		err := testLanguage.Check(before + after)
		if !errors.As(err, new(*setting.Error)) || !strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), pointer) {
			t.Errorf("%s gave: %v\nwant %q", marked, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		" ":                                 "empty",
		strings.Repeat("(", 1<<20):          "the limit is 4096",
		strings.Repeat("-", maxDepth) + "a": "nested more than 200 deep",
	} {
		if err := testLanguage.Check(text); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 400 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestColumnMistakes(t *testing.T) {
	_, err := evaluate(testLanguage, plain, "a", `1 + col("Adj Clos")`)
	want := "`1 + col(\"Adj Clos\")` needs the column \"Adj Clos\", which the data lacks; " +
		`its columns are a, b, Adj Close, pe, PE; did you mean "Adj Close"?`
	if err == nil || err.Error() != want || errors.As(err, new(*setting.Error)) {
		t.Errorf("got %v", err)
	}
	if _, err := evaluate(testLanguage, plain, "Pe"); err == nil || !strings.Contains(err.Error(), "letter case") {
		t.Errorf("an ambiguous name gave %v", err)
	}
	if _, err := Expand(`cols("z*")`, plainColumns); !errors.As(err, new(*MissingColumnError)) {
		t.Errorf("a pattern with no match gave %v", err)
	}
}

func TestExpand(t *testing.T) {
	got, err := Expand(`x<-cols("P/?*") * COLS("P/?*")`, []string{"p/e", "p/", "P/B (ttm)", "up/e"})
	want := []string{`x<-col("p/e") * col("p/e")`, `x<-col("P/B (ttm)") * col("P/B (ttm)")`}
	if err != nil || !slices.Equal(got, []Named{{want[0], want[0]}, {want[1], want[1]}}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"a<-1 || !b", `total(col("Adj Close"), 2) % 3`, `rank(cols("p*"))`, "where(a, 1e3, -.5)", "a ^ /*"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checked := testLanguage.Check(text)
		if checked != nil && !errors.As(checked, new(*setting.Error)) {
			t.Fatalf("not a setting error: %v", checked)
		}
		expanded, _ := Expand(text, plainColumns)
		for _, one := range expanded {
			values, err := evaluate(testLanguage, plain, one.Text)
			if err == nil && (checked != nil || slices.ContainsFunc(values[0], func(x float64) bool { return math.IsInf(x, 0) })) {
				t.Fatalf("the check gave %v and the run %v", checked, values)
			}
		}
	})
}

func ExampleProgram_Run() {
	program, err := NewLanguage().Compile([]string{"price / earnings < 15"}, []string{"Price", "Earnings"})
	if err != nil {
		fmt.Println(err)
		return
	}
	program.Run(Table{
		Columns: map[string][]float64{"Price": {100, 50, 20}, "Earnings": {10, 2, 0}},
		Starts:  []int{0, 3}, Times: make([]int32, 3),
	}, func(_, _ int, values []float64) { fmt.Println(values) })
	// Output: [1 0 NaN]
}
