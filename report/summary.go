package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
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
	Next, Warnings     []string
}

func summarise(r *result.Result) summary {
	s := summary{
		Headline: "No verdict",
		Sentence: "These figures say what happened. Only `assay run` can test whether it was skill.",
		Mood:     neutral, Reasons: reasons(r), Warnings: r.Warnings,
	}
	answer := r.Command
	switch {
	case r.Holdout != nil:
		answer, s.Sentence = r.Holdout.Outcome, r.Holdout.Sentence
	case r.Judgement != nil:
		answer, s.Sentence, s.Next = string(r.Verdict), r.Sentence, r.Next
	}
	if r.Holdout != nil || r.Judgement != nil {
		s.Headline, s.Mood = spoken(answer), cmp.Or(moods[answer], neutral)
	}
	if step := nextSteps[answer]; step != "" {
		s.Next = []string{step}
	}
	if r.Holdout != nil && len(r.Strategies) > 0 && r.Strategies[0].TotalReturn < 0 {
		s.Sentence += " After costs it lost money on those dates."
	}
	return s
}

// spoken turns a verdict into words.
func spoken(verdict string) string { return capital(strings.ReplaceAll(verdict, "-", " ")) }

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
	if d.LockedBars > 0 && r.Holdout == nil {
		add("Locked", "The last %s, from %s, are kept unseen for `assay holdout`.", phrase.Plural(d.LockedBars, "bar"), d.LockedFrom)
	}
	if h := r.Holdout; h != nil && h.Stored {
		add("Holdout", "It was opened before; this is the stored answer.")
	}
	if h := r.Holdout; h != nil && len(h.LeftOut) > 0 {
		add("Left out", "%s: an earlier run had scored the locked dates.", strings.Join(h.LeftOut, ", "))
	}
	if p := r.Program; p != nil {
		add("Program", "%s (declared as trained until: %s).", p.Command, p.TrainedUntil)
		add("Repeat", "%s", Repeat(r))
	}
	if d.ScoredFrom != "" {
		add("Scored", "%s to %s: %s at %s bars a year.", d.ScoredFrom, d.ScoredTo,
			years(result.Number(d.ScoredYears)), whole(result.Number(r.BarsPerYear)))
	}
	if c := r.Costs; c != nil {
		add("Trading", "Orders fill at %s and cost %s bp (%s%%) of what is traded.", c.Fills, brief(c.BPS), brief(c.BPS/100))
	}
	return append(notes, textNotes(r.Text)...)
}

// title names the data in a few words.
func title(d result.Data) string {
	switch len(d.Files) {
	case 0:
		return cmp.Or(phrase.First(d.Symbols, 3), "assay")
	case 1:
		return filepath.Base(d.Files[0])
	default:
		return filepath.Base(d.Files[0]) + " and " + phrase.Plural(len(d.Files)-1, "more file")
	}
}

// extent says how much data there was.
func extent(d result.Data) string {
	text := phrase.Plural(d.Bars, strings.TrimSpace(d.Interval+" bar"))
	if len(d.Symbols) > 1 {
		text += " of " + phrase.Plural(len(d.Symbols), "symbol")
	}
	if d.From != "" {
		text += ", " + d.From + " to " + d.To
	}
	return text
}

func years(n result.Number) string {
	if n < 0.1 {
		return fixed(n, 3) + " years"
	}
	return fixed(n, 1) + " years"
}

func capital(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
