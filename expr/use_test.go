package expr

import (
	"fmt"
	"slices"
	"testing"
)

func TestAPercentIsAFractionAndARemainderStaysOne(t *testing.T) {
	checkValues(t, plain, map[string]string{
		"a > 150%":               "0 0 0 1",
		"a<-50% && 1.1%==0.011":  "0 1 0 0",
		"(50 %) * a - 25% + 25%": "0.5 -1 0 2",
		"a + 10%3 + 10 % (4)":    "4 1 3 7",
		"max(a, 200%)":           "2 2 2 4",
	})
}

func TestAnInterpreterSeesEveryUseAndGivesWordsTheirNumbers(t *testing.T) {
	var uses []Use
	l := testLanguage.Interpreting(func(use Use) (float64, error) {
		uses = append(uses, use)
		return 4, nil
	})
	got, err := evaluate(l, plain, `a == "four"`, "four > A", "a >= -5%", "a != b", `!col("adj close")`)
	if err != nil || fmt.Sprint(got[:3]) != "[[0 0 0 1] [1 1 1 0] [1 0 1 1]]" {
		t.Errorf("got %v, %v", got, err)
	}
	want := []Use{
		{Column: "a", With: Quoted, Text: "four"}, {Column: "a", With: Bare, Text: "four", Ordered: true},
		{Column: "a", With: Percent, Number: -0.05, Ordered: true},
		{Column: "a", With: OtherColumn, Text: "b"}, {Column: "b", With: OtherColumn, Text: "a"}, {Column: "Adj Close"},
	}
	if !slices.Equal(uses, want) {
		t.Errorf("got %+v", uses)
	}
	if l.Check(`a == "four"`) != nil || l.Check(`a + "four"`) == nil || testLanguage.Check(`a == "four"`) == nil {
		t.Error("a word belongs only in a comparison, and only with an interpreter")
	}
}
