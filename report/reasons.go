package report

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// reason is a figure with a sentence that says what to make of it.
type reason struct{ Label, Figure, Text string }

// reasons returns the three figures that matter most to the answer: first what
// decided it, and then what would most change a reader's mind about it.
func reasons(r *result.Result) []reason {
	var ranked []reason
	switch {
	case r.Holdout != nil:
		return holdoutReasons(r.Holdout)
	case r.Judgement == nil:
		ranked = []reason{deflatedReason(r), sharpeReason(r), overfitReason(r), costReason(r), marginReason(r), fallReason(r)}
	case r.Verdict == result.Edge:
		ranked = []reason{luckReason(r), costReason(r), marginReason(r), sharpeReason(r)}
	case r.Verdict == result.Unconfirmed && r.Statistic > 0:
		ranked = []reason{luckReason(r), hurdleReason(r), marginReason(r), costReason(r), sharpeReason(r)}
	case r.Verdict == result.Unconfirmed:
		ranked = []reason{costReason(r), luckReason(r), marginReason(r), sharpeReason(r)}
	default:
		ranked = []reason{luckReason(r), marginReason(r), smallestReason(r), sharpeReason(r), costReason(r)}
	}
	ranked = slices.DeleteFunc(slices.Insert(ranked, 1, textReason(r.Text)), func(why reason) bool { return why.Label == "" })
	return ranked[:min(3, len(ranked))]
}

// Each of these is the zero reason if r lacks its figure.

func luckReason(r *result.Result) reason {
	ledger := fmt.Sprintf("%s, %s", phrase.Plural(r.Runs, "run"), phrase.Plural(r.Trials, "trial"))
	switch {
	case !r.PValue.Defined() && r.Runs == 0:
		return reason{}
	case !r.PValue.Defined():
		return reason{"Tries so far", phrase.Count(r.Runs), "The ledger counts untested runs too: " + ledger + "."}
	case r.Runs > 1:
		return reason{"p-value", Probability(r.LedgerPValue), fmt.Sprintf(
			"How often luck does this well, given all your tries (ledger: %s). Alone it was %s. A pass is %v or less.",
			ledger, Probability(r.PValue), result.PassMark) + narrowly(r)}
	}
	text := fmt.Sprintf("How often luck does this well; %v or less passes.", result.PassMark)
	if r.Runs == 1 {
		text += " Tried so far: " + ledger + "."
	}
	return reason{"p-value", Probability(r.PValue), text + narrowly(r)}
}

// narrowly keeps a pass by a hair from reading like a clear one. If no surrogate
// matched it, the p-value is only as high as it is for want of draws.
func narrowly(r *result.Result) string {
	matched := func(v result.Number) bool { return v >= r.Statistic }
	if r.Verdict != result.Edge || !(r.LedgerPValue > result.PassMark/2) || !slices.ContainsFunc(r.Null, matched) {
		return ""
	}
	return " This is a narrow pass, which another seed could undo."
}

func hurdleReason(r *result.Result) reason {
	i := slices.IndexFunc(r.Hurdles, func(h result.Hurdle) bool { return h.Tries == r.Runs && h.Ratio > r.Statistic })
	if i < 0 {
		return reason{}
	}
	return reason{"Hurdle", Ratio(r.Hurdles[i].Ratio), fmt.Sprintf(
		"About the timing ratio that passes after %s. %s", phrase.Plural(r.Runs, "run"), tested(r))}
}

// tested gives the ratio that the verdict rests on, which in a search is not the first strategy's.
func tested(r *result.Result) string {
	if r.BestTrial != nil {
		return "Its best trial's: " + Ratio(r.Statistic) + "."
	}
	return "This study's: " + Ratio(r.Statistic) + "."
}

func smallestReason(r *result.Result) reason {
	if r.Judgement == nil || !r.SmallestEdge.Defined() {
		return reason{}
	}
	return reason{"Smallest edge", Ratio(r.SmallestEdge),
		"The least timing ratio that this much data would reliably show. " + tested(r)}
}

func marginReason(r *result.Result) reason {
	m, meaning := r.Margin, "inside the noise"
	switch {
	case m == nil || !m.Value.Defined():
		return reason{}
	case !m.Low.Defined() || !m.High.Defined():
		return reason{"Over ridge", signed(Ratio(m.Value)), "Its Sharpe minus a simple linear model's; too few bars to tell it from noise."}
	case m.Low > 0:
		meaning = "clearly better"
	case m.High < 0:
		meaning = "clearly worse"
	}
	return reason{"Over ridge", signed(Ratio(m.Value)),
		fmt.Sprintf("Its Sharpe minus a simple linear model's: %s (95%%: %s).", meaning, interval(m.Low, m.High))}
}

func costReason(r *result.Result) reason {
	if r.Diagnostics == nil || r.Costs == nil || !r.Diagnostics.BreakEvenBPS.Defined() {
		return reason{}
	}
	text := "The trading cost that would take all of its return. It pays " + brief(r.Costs.BPS) + " bp (" + brief(r.Costs.BPS/100) + "%)."
	if r.Diagnostics.BreakEvenBPS <= 0 {
		text = "It would lose money even if trading were free."
	}
	return reason{"Break-even cost", tenths(r.Diagnostics.BreakEvenBPS) + " bp", text}
}

func sharpeReason(r *result.Result) reason {
	if len(r.Strategies) == 0 || !r.Strategies[0].Sharpe.Defined() {
		return reason{}
	}
	s, meaning := r.Strategies[0], "it could be 0"
	if s.SharpeLow > 0 {
		meaning = "clearly above 0"
	} else if s.SharpeHigh < 0 {
		meaning = "clearly below 0"
	}
	return reason{"Sharpe", Ratio(s.Sharpe), fmt.Sprintf("Yearly return for each unit of risk: %s (95%%: %s).", meaning, interval(s.SharpeLow, s.SharpeHigh))}
}

func fallReason(r *result.Result) reason {
	if len(r.Strategies) == 0 || !r.Strategies[0].MaxDrawdown.Defined() {
		return reason{}
	}
	return reason{"Worst fall", percent(r.Strategies[0].MaxDrawdown), "The deepest drop from a peak that its owner would have sat through."}
}

func overfitReason(r *result.Result) reason {
	if !r.PBO.Defined() || r.Trials < 2 {
		return reason{}
	}
	return reason{"Overfit chance", Probability(r.PBO), "How often the best on half of the dates falls to the bottom half on the rest. A coin toss is 0.5."}
}

func deflatedReason(r *result.Result) reason {
	if len(r.Strategies) == 0 || !r.Strategies[0].DSR.Defined() || r.Trials < 2 {
		return reason{}
	}
	subject, meaning := r.Strategies[0], "Luck could explain it"
	if subject.DSR > result.DeflatedMark {
		meaning = "Picking the best does not explain it, though a rising market could"
	}
	return reason{"Deflated Sharpe", Probability(subject.DSR), fmt.Sprintf(
		"The chance that %s beats the luckiest of %s; over %v passes. %s.",
		subject.Name, phrase.Plural(r.Trials, "trial"), result.DeflatedMark, meaning)}
}

func holdoutReasons(h *result.Holdout) []reason {
	return []reason{
		{"Locked dates", Ratio(h.TimingRatio), "The timing ratio on dates never seen: what trading in and out added to just holding, for each unit of risk."},
		{"Backtest", Ratio(h.Backtest), "The timing ratio that the earlier dates promised."},
		{"Noise", "±" + Ratio(h.StandardError), "How far luck alone moves the ratio in so short a time."},
	}
}

// nextSteps is the advice for answers that bring none of their own, by outcome or command.
var nextSteps = map[string]string{
	result.Confirmed:    "Trade it on paper (`assay paper start`) before you risk money. These dates are now spent, so only new bars can test a change.",
	result.Inconclusive: "These dates are now spent. Trade it on paper (`assay paper start`), unchanged, to gather new evidence.",
	result.Contradicted: "Do not trade it. These dates are now spent, so a study tuned to them would prove nothing.",
	"backtest":          "To test it for skill, give the program that made it to `assay run --command`.",
	"judge":             "Count every variant that was tried in `--trials`. To test for skill, give the strategy to `assay run --command`.",
}
