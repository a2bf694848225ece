package assay

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
)

// recorded returns the study's latest finished run on this market, if the
// ledger has one, and the number of tries since.
func (j *job) recorded(ctx context.Context) (_ *result.Result, later int, err error) {
	if j.ledger == nil {
		return nil, 0, nil
	}
	runs, err := j.ledger.Runs(ctx, j.market)
	if err != nil {
		return nil, 0, err
	}
	for _, listed := range runs {
		r, err := j.ownResult(ctx, listed)
		if err != nil || r != nil {
			return r, later, err
		}
		if listed.Kind != "holdout" {
			later++
		}
	}
	return nil, 0, nil
}

// contradicted reports whether the study's holdout was opened on this market, and went against it.
func (j *job) contradicted(ctx context.Context) (bool, error) {
	if j.ledger == nil {
		return false, nil
	}
	runs, err := j.ledger.Runs(ctx, j.market)
	return slices.ContainsFunc(runs, func(listed ledger.Listing) bool {
		return listed.Settings == j.identity() && listed.Summary != nil && listed.Summary.Verdict == result.Contradicted
	}), err
}

// ownResult returns a run's result if it judged this very study, on as many symbols.
func (j *job) ownResult(ctx context.Context, listed ledger.Listing) (*result.Result, error) {
	if listed.Kind != "run" || listed.Settings != j.pool() || listed.Summary == nil {
		return nil, nil
	}
	d, err := j.ledger.Get(ctx, listed.ID)
	if err != nil || !slices.Equal(d.Run.Seeds, []int64{j.study.Seed}) || d.Summary.Result == nil {
		return nil, err
	}
	r := new(result.Result)
	if err := json.Unmarshal(d.Summary.Result, r); err != nil {
		return nil, fmt.Errorf("the ledger's result of run %d is damaged: %w", listed.ID, err)
	}
	// A verdict on a panel says nothing of one member, nor the other way round. Symbols may have listed since.
	then, now := len(r.Data.Symbols), len(j.data.Frame.Symbols)
	if r.Judgement == nil || then > now || 2*then <= now {
		return nil, nil
	}
	return r, nil
}

func laterTries(n int) string {
	return fmt.Sprintf("The verdict does not allow for the %s made on this market since; `assay run` brings it up to date.", phrase.Plural(n, "run"))
}

// beats checks the subject's Sharpe ratio against a baseline's.
func beats(r *result.Result, baseline, called string) result.Check {
	c, subject := result.Check{Name: "beats " + called}, r.Strategies[0]
	at := slices.IndexFunc(r.Strategies, func(s result.Strategy) bool { return s.Name == baseline })
	if at <= 0 {
		c.Passed, c.Text = true, "It is that model itself."
		return c
	}
	other := r.Strategies[at].Sharpe
	c.Passed, c.Text = subject.Sharpe > other, fmt.Sprintf("Sharpe %s against %s.", report.Ratio(subject.Sharpe), report.Ratio(other))
	return c
}

func verdictCheck(r *result.Result, later int) result.Check {
	c := result.Check{Name: "verdict", Passed: r.Verdict == result.Edge, Text: fmt.Sprintf("It is %s", r.Verdict)}
	if r.LedgerPValue.Defined() {
		c.Text += fmt.Sprintf(", with p = %s after %s", report.Probability(r.LedgerPValue), phrase.Plural(r.Runs, "run"))
	}
	if c.Text += "."; later > 0 {
		c.Text += " " + laterTries(later)
	}
	return c
}

func (j *job) holdoutCheck(ctx context.Context, cut ledger.Cut) result.Check {
	c := result.Check{Name: "holdout", Text: "It has not been opened."}
	if j.ledger == nil || cut.Locked {
		return c
	}
	look, err := j.market.Holdout(ctx, j.identity(), j.study.Split.Holdout)
	var r *result.Result
	if err == nil && look.Answer != nil {
		r, err = storedAnswer(look.Answer)
	}
	if err != nil {
		c.Text = fmt.Sprintf("This study has no answer from it: %v.", err)
	} else if r != nil {
		c.Passed, c.Text = r.Holdout.Outcome != result.Contradicted, fmt.Sprintf("It was opened, and the outcome was: %s.", r.Holdout.Outcome)
	}
	return c
}
