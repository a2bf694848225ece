package report

import (
	"fmt"
	"io"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// Step writes what one step of a paper account did.
func Step(w io.Writer, step *result.Step, style Style) error {
	s, did := screen{Style: style}, "no new bar since "+step.Time
	if step.Bars > 0 {
		did = fmt.Sprintf("%s up to %s, %s", phrase.Plural(step.Bars, "new bar"), step.Time, phrase.Plural(len(step.Orders), "order"))
	}
	if step.Refits > 0 {
		did += ", " + phrase.Plural(step.Refits, "refit")
	}
	s.hang(bold, step.Account+":", columns(step.Account)+2, fmt.Sprintf("%s. It has made %s.", did, gain(step.Equity-1)))
	if shown := step.Orders[max(len(step.Orders)-dozen, 0):]; len(shown) > 0 {
		if s.signals(shown); len(shown) < len(step.Orders) {
			s.footnote("These are the last orders; --json lists them all.")
		}
	}
	if step.Halt != nil {
		s.headline(bad, "Halted", haltSentence(step.Account, step.Halt))
	}
	return s.finish(w, step.Warnings)
}

// Replay writes how a replay compared with the backtest.
func Replay(w io.Writer, r *result.Replay, style Style) error {
	s := screen{Style: style}
	s.note(faint, "Replayed", fmt.Sprintf("%s from %s to %s, in %s, with %s.", phrase.Plural(r.Bars, "bar"), r.From, r.To, phrase.Plural(r.Steps, "step"), phrase.Plural(r.Refits, "refit")))
	if r.LockedFrom != "" {
		s.note(faint, "Locked", fmt.Sprintf("The bars from %s are kept unseen for `assay holdout`.", r.LockedFrom))
	}
	if s.gap(); r.Mismatches == 0 {
		s.headline(good, "Identical", fmt.Sprintf("%s, 0 mismatches: every order and every return equals the backtest's.", phrase.Plural(r.Orders, "order")))
	} else {
		s.headline(bad, "Different", fmt.Sprintf("%s; mismatches: %s. First, %s.", phrase.Plural(r.Orders, "order"), phrase.Count(r.Mismatches), r.First))
	}
	return s.finish(w, r.Warnings)
}

// Retraining writes the run that judged a refit, and what came of it.
func Retraining(w io.Writer, r *result.Retraining, style Style) error {
	s := screen{Style: style}
	if err := Terminal(&s.text, r.Run, style); err != nil {
		return err
	}
	s.gap()
	cost := fmt.Sprintf("Switching trades %s of the account, at a cost of %s bp.", percent(r.Turnover), fixed(1e4*r.Cost, 1))
	switch {
	case r.Lifted:
		s.headline(good, "Resumed", "The new model takes over from the next bar, and the halt is lifted. "+cost)
	case r.Replaced:
		s.headline(good, "Replaced", "The new model takes over from the next bar. "+cost)
	case r.Halt != nil:
		s.headline(bad, "Still halted", "The refit did not show an edge. "+cost)
	default:
		s.headline(unsure, "Kept", "The refit did not show an edge, so the account keeps its model. "+cost)
	}
	return s.finish(w, nil)
}

// Accounts lists the paper accounts.
func Accounts(w io.Writer, list *result.Accounts, style Style) error {
	if len(list.Accounts) == 0 {
		_, err := io.WriteString(w, "No paper accounts yet; `assay paper start` opens one.\n")
		return err
	}
	table := Table{Columns: []Column{{Title: "Account"}, {Title: "Last bar", Right: true}, {Title: "Return", Right: true}, {Title: "State"}}}
	for _, a := range list.Accounts {
		table.Rows = append(table.Rows, []string{a.Name, a.Time, gain(a.Equity - 1), a.State})
	}
	return table.Write(w, style)
}
