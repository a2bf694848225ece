package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/assay/assay/result"
)

// The marks that figures are held against. The verdict applies them; here they are only quoted.
const (
	passMark     = 0.05 // for a p-value
	deflatedMark = 0.95 // for the deflated Sharpe ratio
)

// mood is how good the news is. Its values are the page's class names.
type mood string

const (
	good    mood = "good"
	bad     mood = "bad"
	unsure  mood = "unsure"
	neutral mood = "neutral"
)

var moods = map[string]mood{
	string(result.Edge): good, result.Confirmed: good,
	string(result.NoEdge): bad, result.Contradicted: bad,
	string(result.Unconfirmed): unsure, string(result.TooLittleData): unsure, result.Inconclusive: unsure,
}

// summary is the answer, and the few figures that matter most to it.
type summary struct {
	Headline, Sentence string
	Mood               mood
	Reasons            []reason
	Next               []string
}

// reason is a figure with a sentence that says what to make of it.
type reason struct{ Label, Figure, Text string }

func summarise(r *result.Result) summary {
	s := summary{
		Headline: "No verdict",
		Sentence: "These figures say what happened. Only `assay run` can test whether it was skill.",
		Mood:     neutral,
	}
	answer := func(name, sentence string) {
		s.Headline, s.Sentence = capital(strings.ReplaceAll(name, "-", " ")), sentence
		s.Mood = cmp.Or(moods[name], neutral)
	}
	switch {
	case r.Holdout != nil:
		answer(r.Holdout.Outcome, r.Holdout.Sentence)
		s.Reasons = holdoutReasons(r.Holdout)
	case r.Judgement != nil:
		answer(string(r.Verdict), r.Sentence)
		s.Next = r.Next
		s.Reasons = luckReasons(r)
	case len(r.Strategies) > 0 && r.Strategies[0].DSR.Defined() && r.Trials > 1:
		s.Reasons = []reason{deflatedReason(r)}
	}
	if r.Margin != nil && r.Margin.Value.Defined() {
		s.Reasons = append(s.Reasons, marginReason(*r.Margin))
	}
	if r.Judgement != nil && r.SmallestEdge.Defined() {
		s.Reasons = append(s.Reasons, reason{"Smallest edge", Ratio(r.SmallestEdge),
			fmt.Sprintf("The least timing ratio that this data could have shown. This study's: %s.", Ratio(r.Statistic))})
	}
	return s
}

func luckReasons(r *result.Result) []reason {
	ledger := fmt.Sprintf("%s, %s", Plural(r.Runs, "run"), Plural(r.Trials, "trial"))
	switch {
	case !r.PValue.Defined() && r.Runs == 0:
		return nil
	case !r.PValue.Defined():
		return []reason{{"Tries so far", Count(r.Runs), "The ledger counts untested runs too: " + ledger + "."}}
	case r.Runs > 1:
		return []reason{{"p-value", Probability(r.LedgerPValue), fmt.Sprintf(
			"How often luck does this well, given all your tries (ledger: %s). Alone it was %s. A pass is %v or less.",
			ledger, Probability(r.PValue), passMark)}}
	}
	text := fmt.Sprintf("How often luck does this well; %v or less passes.", passMark)
	if r.Runs == 1 {
		text += " Ledger: " + ledger + "."
	}
	return []reason{{"p-value", Probability(r.PValue), text}}
}

func marginReason(m result.Estimate) reason {
	meaning := "inside the noise"
	switch {
	case !m.Low.Defined() || !m.High.Defined():
		return reason{"Over ridge", signed(Ratio(m.Value)), "Its Sharpe less a linear model's; too few bars to tell it from noise."}
	case m.Low > 0:
		meaning = "clearly better"
	case m.High < 0:
		meaning = "clearly worse"
	}
	return reason{"Over ridge", signed(Ratio(m.Value)),
		fmt.Sprintf("Its Sharpe less a linear model's: %s (95%%: %s).", meaning, interval(m.Low, m.High))}
}

func deflatedReason(r *result.Result) reason {
	subject, meaning := r.Strategies[0], "Luck could explain it"
	if subject.DSR > deflatedMark {
		meaning = "Picking the best does not explain it, though a rising market could"
	}
	return reason{"Deflated Sharpe", Probability(subject.DSR), fmt.Sprintf(
		"The chance that %s beats the luckiest of %s; over %v passes. %s.",
		subject.Name, Plural(r.Trials, "trial"), deflatedMark, meaning)}
}

func holdoutReasons(h *result.Holdout) []reason {
	return []reason{
		{"Locked dates", Ratio(h.TimingRatio), "The timing ratio on dates that the study had never seen."},
		{"Backtest", Ratio(h.Backtest), "The timing ratio that the earlier dates promised."},
		{"Noise", "±" + Ratio(h.StandardError), "How far luck alone moves the ratio in so short a time."},
	}
}

// note is a labelled sentence about the data or the rules.
type note struct{ Label, Text string }

// provenance says how the data was read, what was locked, and what was scored.
func provenance(r *result.Result) []note {
	var notes []note
	add := func(label, format string, args ...any) {
		notes = append(notes, note{label, fmt.Sprintf(format, args...)})
	}
	d := r.Data
	if len(d.Notes) > 0 {
		add("Read", "%s", strings.Join(d.Notes, " "))
	}
	if r.Program != nil {
		add("Program", "%s", Repeat(r))
	}
	if d.LockedBars > 0 && r.Holdout == nil {
		add("Locked", "The last %s, from %s, are kept unseen for `assay holdout`.", Plural(d.LockedBars, "bar"), d.LockedFrom)
	}
	if h := r.Holdout; h != nil && h.Stored {
		add("Holdout", "It was opened before; this is the stored answer.")
	}
	if h := r.Holdout; h != nil && len(h.LeftOut) > 0 {
		add("Left out", "%s: an earlier run had scored the locked dates.", strings.Join(h.LeftOut, ", "))
	}
	if p := r.Program; p != nil {
		add("Program", "%s (declared as trained until: %s).", p.Command, p.TrainedUntil)
	}
	if d.ScoredFrom != "" {
		add("Scored", "%s to %s: %s at %s bars a year.", d.ScoredFrom, d.ScoredTo,
			years(result.Number(d.ScoredYears)), whole(result.Number(r.BarsPerYear)))
	}
	if c := r.Costs; c != nil {
		add("Trading", "Orders fill at %s and cost %s bp (%s%%) of what is traded.", c.Fills, brief(c.BPS), brief(c.BPS/100))
	}
	return notes
}

// title names the data in a few words.
func title(d result.Data) string {
	switch len(d.Files) {
	case 0:
		return cmp.Or(some(d.Symbols, 3), "assay")
	case 1:
		return filepath.Base(d.Files[0])
	default:
		return filepath.Base(d.Files[0]) + " and " + Plural(len(d.Files)-1, "more file")
	}
}

// extent says how much data there was.
func extent(d result.Data) string {
	text := Plural(d.Bars, strings.TrimSpace(d.Interval+" bar"))
	if len(d.Symbols) > 1 {
		text += " of " + Plural(len(d.Symbols), "symbol")
	}
	if d.From != "" {
		text += ", " + d.From + " to " + d.To
	}
	return text
}

// some lists at most n names, and counts the rest.
func some(names []string, n int) string {
	if len(names) <= n {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:n], ", ") + " and " + Count(len(names)-n) + " more"
}

func years(n result.Number) string {
	if n < 0.1 {
		return Fixed(n, 3) + " years"
	}
	return Fixed(n, 1) + " years"
}

func capital(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
