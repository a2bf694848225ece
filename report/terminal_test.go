package report

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/result"
)

func terminal(t *testing.T, r *result.Result, style Style) string {
	t.Helper()
	var b strings.Builder
	if err := Terminal(&b, r, style); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func unreported(r *result.Result) *result.Result {
	r.Out = ""
	return r
}

func TestALargePredictionListsThePortfolioInOrder(t *testing.T) {
	p := &result.Prediction{Signals: slices.Repeat([]result.Signal{{Symbol: "FLAT"}}, 20)}
	p.Signals[3], p.Signals[9] = result.Signal{Symbol: "SOLD", Weight: -0.5}, result.Signal{Symbol: "BOUGHT", Weight: 0.5}
	var b strings.Builder
	err := Prediction(&b, p, Style{})
	if text := b.String(); err != nil || strings.Contains(text, "FLAT") || !regexp.MustCompile(`BOUGHT.*\nSOLD.*\nAnd 18 symbols`).MatchString(text) {
		t.Error(text, err)
	}
}

func TestTerminalSaysWhatMatters(t *testing.T) {
	margin := func(low, high result.Number) *result.Result {
		return &result.Result{Margin: &result.Estimate{Value: (low + high) / 2, Low: low, High: high}}
	}
	for name, c := range map[string]struct {
		r         *result.Result
		want, not []string
	}{
		"run": {runResult(2500), []string{
			"ACME.csv: 3,030 daily bars", "adjusted by Adj Close", "last 336 bars, from 2024-06-04", "the next open and cost 5 bp (0.05%)",
			"0.48 -0.13 to 1.11 0.18", "TOO LITTLE DATA No edge was shown", "p-value 0.16", "1 run, 1 trial",
			"inside the noise (95%: -0.31 to 0.55)", "Smallest edge 0.70",
			"Warning Buying and holding", "Next Do not trade it", "report.html", "study.toml Give that file to holdout",
		}, []string{"PBO", "best trial", "Other views"}},
		"no report": {unreported(runResult(2500)), []string{"0.40 (needs 0.95)", "43 to 2,714 (193 parameters)"}, []string{"study.toml"}},
		"asked for": {searchResult(), []string{"-0.20 to 0.45 (5 paths)", "HML -0.11"}, []string{"ICIR"}},
		"search": {unreported(searchResult()), []string{
			"best trial *", "flatters", "model.l2=0.03 model.hidden=[4] * 1.68 0.56 1.12", "And 8 more",
			"p-value 0.936", "3 runs, 22 trials", "Alone it was 0.16", "0.61 (in 22 trials)", "(PBO) 0.43", "-0.20 to 0.45 (5 paths)", "HML -0.11",
			"ICIR 0.123", "Turnover a year 31.5×", "Highest Return a year -2.0% 0.0% +3.0% +5.0% +11.0%",
		}, []string{"model.l2=0.01 model.hidden=[16]"}}, // among the worst
		"backtest": {backtestResult(), []string{"NO VERDICT", "positions"}, []string{"p-value", "Locked"}},
		"judge":    {judgeResult(300), []string{"idea 0 ", "idea 44 ", "And 288 more", "300 trials"}, []string{"Trades", "Timing", "idea 3 "}},
		"holdout":  {holdoutResult(), []string{"INCONCLUSIVE On 1.3", "±0.87", "stored answer", "Left out BETA"}, []string{"kept unseen"}},
		"better":   {margin(0.1, 0.5), []string{"+0.30", "clearly better"}, []string{"noise"}},
		"worse":    {margin(-0.5, -0.1), []string{"-0.30", "clearly worse"}, []string{"noise"}},
	} {
		text := strings.Join(strings.Fields(terminal(t, c.r, Style{})), " ")
		for _, want := range c.want {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q:\n%s", name, want, text)
			}
		}
		for _, not := range c.not {
			if strings.Contains(text, not) {
				t.Errorf("%s has %q", name, not)
			}
		}
	}
}

func TestANarrowPassSaysSo(t *testing.T) {
	r := runResult(300)
	r.Null = []result.Number{r.Statistic}
	for p, narrow := range map[result.Number]bool{0.05: true, 0.005: false} {
		r.Verdict, r.PValue, r.LedgerPValue = result.Edge, p, p
		if text := luckReason(r).Text; strings.Contains(text, "narrow") != narrow {
			t.Errorf("p = %v: %s", p, text)
		}
	}
}

func TestBriefExplainsNamesAndLeavesOutDiagnostics(t *testing.T) {
	var b strings.Builder
	err := Brief(&b, runResult(300), Style{})
	if text := b.String(); err != nil || !strings.Contains(text, "mlp: a neural network") || !strings.Contains(text, "TOO LITTLE DATA") || strings.Contains(text, "Deflated") {
		t.Error(text, err)
	}
}

func TestTerminalFits(t *testing.T) {
	if lines := strings.Count(terminal(t, runResult(2500), Style{Width: 100}), "\n"); lines > 30 {
		t.Errorf("a default run takes %d lines", lines)
	}
	for _, r := range []*result.Result{searchResult(), judgeResult(20), holdoutResult()} {
		for _, width := range []int{50, 80, 100, 160} {
			for line := range strings.SplitSeq(terminal(t, r, Style{Width: width}), "\n") {
				if columns(line) > width {
					t.Errorf("wider than %d: %s", width, line)
				}
			}
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	r := searchResult()
	coloured, bare := terminal(t, r, Style{Colour: true}), terminal(t, r, Style{})
	if coloured == bare || regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, "") != bare {
		t.Errorf("with colour:\n%s\nwithout:\n%s", coloured, bare)
	}
}

func TestAHoldoutThatLostMoneySaysSo(t *testing.T) {
	for total, said := range map[result.Number]bool{-0.02: true, 0.02: false} {
		r := holdoutResult()
		r.Strategies[0].TotalReturn = total
		if sentence := summarise(r).Sentence; strings.Contains(sentence, "lost money") != said {
			t.Errorf("a return of %v gave %q", total, sentence)
		}
	}
}
