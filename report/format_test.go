package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/result"
)

func TestFormats(t *testing.T) {
	for i, c := range [][2]string{
		{Ratio(-0.284), "-0.28"}, {Ratio(-0.001), "0.00"}, {Ratio(12345.6), "12,346"}, {Ratio(3e40), "3.0e+40"},
		{Ratio(result.Undefined()), "–"}, {percent(result.Number(math.Inf(1))), "–"}, {Probability(result.Undefined()), "–"},
		{percent(0.3124), "31.2%"}, {percent(0.9999), "100%"}, {percent(45), "4,500%"},
		{gain(0.02), "+2.0%"}, {gain(-0.02), "-2.0%"}, {gain(1e-6), "0.0%"},
		{Probability(0.41), "0.41"}, {Probability(0.005), "0.005"}, {Probability(0.05), "0.050"},
		{Probability(0.05004), "0.05004"}, {Probability(0.9498), "0.9498"}, {Probability(0.0002), "0.0002"},
		{Probability(1e-9), "<0.0001"}, {Probability(0.9999), ">0.999"},
		{phrase.Plural(1, "run"), "1 run"}, {phrase.Plural(1200, "bar"), "1,200 bars"}, {brief(5), "5"}, {brief(0.005), "0.005"},
		{Printable("a\x1b[2J\n\u009b\u202e日\xff"), `a\x1b[2J\n\u009b\u202e日` + "\ufffd"},
		{sparkline([]float64{1, 2, 4, 8, 16, 32, 64}, 7), "▁▂▃▄▅▆▇"}, {sparkline([]float64{1, 1, 0}, 7), "▄▄▁"},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %q, want %q", i, c[0], c[1])
		}
	}
}

func TestTicksAreRound(t *testing.T) {
	var labels []string
	for _, tick := range (span{-0.12, 0.31}).ticks(5, 100, "%") {
		labels = append(labels, tick.Label)
	}
	if want := []string{"-10%", "0%", "10%", "20%", "30%"}; !slices.Equal(labels, want) {
		t.Errorf("got %v, want %v", labels, want)
	}
}

func TestTableAlignsDropsAndWraps(t *testing.T) {
	table := Table{
		Columns: []Column{{Title: "Name"}, {Title: "Sharpe", Right: true}, {Title: "Trades", Right: true, Spare: 1}},
		Rows:    [][]string{{"日本", "0.50", "7"}, {"a name that is too long for a narrow terminal", "-10.25"}},
	}
	for width, want := range map[int]string{
		80: `
Name                                           Sharpe  Trades
日本                                             0.50       7
a name that is too long for a narrow terminal  -10.25
`, 40: `
Name                              Sharpe
日本                                0.50
a name that is too long for a     -10.25
narrow terminal
`} {
		var got strings.Builder
		if err := table.Write(&got, Style{Width: width}); err != nil || got.String() != want[1:] {
			t.Errorf("width %d: got %v\n%swant%s", width, err, &got, want)
		}
	}
}

func TestFoldingLosesNothing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text, width := rapid.StringOf(rapid.RuneFrom([]rune("ab  é日"))).Draw(t, "text"), rapid.IntRange(2, 20).Draw(t, "width")
		lines := fold(text, width)
		for _, line := range lines {
			if columns(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("%q became %q", text, lines)
		}
	})
}
