package assay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/verdict"
)

var errDeaf = gate.Errorf("the program ignores its input: it gave the same weights on other prices, so it cannot be audited; " +
	"make it read its bars from standard input")

func peekError(leak *result.Leak) error {
	return gate.Errorf("the program looks ahead: %s.\nA weight may use nothing after its own bar. Look for a shift the wrong way, a centred window, "+
		"a mean, scale or fit taken from all the bars, or special treatment of the last one", leak.Sentence)
}

// layOut lays the study out on f. A program is given only those of the user's
// columns that the study's features read, since only those are audited.
func (j *job) layOut(_ context.Context, f *market.Frame) (*pipeline.Plan, error) {
	p, err := pipeline.New(j.study, f, j.Program)
	if err != nil || j.Program == nil {
		return p, err
	}
	given, read := f.With(), slices.Concat(market.Standard(), market.Descriptive(), p.Columns())
	given.Columns = slices.DeleteFunc(given.Columns, func(c market.Column) bool { return !slices.Contains(read, c.Name) })
	return pipeline.New(j.study, given, j.Program)
}

// referee takes a first look at the job's program. It returns nil if there is none.
func (j *job) referee(ctx context.Context, p *pipeline.Plan, out *pipeline.Outcome) (*verdict.Referee, error) {
	if j.Program == nil {
		return nil, nil
	}
	referee, err := verdict.NewReferee(ctx, j.Program, p, out.Best)
	if err != nil {
		return nil, err
	}
	return referee, refusal(referee.Glance(ctx, j.Threads, j.auditing))
}

func refusal(leak *result.Leak, err error) error {
	if err == nil && leak != nil {
		return peekError(leak)
	}
	return err
}

// judgement tests the run. A program that beats its surrogates is then audited in full.
func (j *job) judgement(ctx context.Context, p *pipeline.Plan, out *pipeline.Outcome, entry ledger.Entry, referee *verdict.Referee) (*result.Judgement, error) {
	if referee == nil {
		return j.test(ctx, p, out, entry)
	}
	judged, err := verdict.Case{Evidence: verdict.Evidence{Statistic: out.Statistic}}.Judge(), error(nil)
	if !referee.Deaf {
		judged, err = j.test(ctx, p, out, entry)
	}
	if err == nil && (judged.Verdict == result.Edge || judged.Verdict == result.Unconfirmed) {
		err = refusal(referee.Search(ctx, j.Threads, j.auditing))
	}
	if gate.Closed(err) && j.ledger != nil {
		none := math.NaN()
		err = errors.Join(err, j.ledger.Finish(ctx, entry, ledger.Summary{Verdict: result.Leaked, P: none, LedgerP: none, Sharpe: none, TimingRatio: none}))
	}
	if err != nil {
		return nil, err
	}
	referee.Doubt(judged, p.Calendar.BarsPerYear)
	return judged, nil
}

// vetLocked audits the job's program, if it has one, on the plan's tested bars, before
// they are spent on it. weights are its own, in the symbols that out leaves out too.
func (j *job) vetLocked(ctx context.Context, p *pipeline.Plan, out pipeline.Outcome, weights []float64) error {
	out.Best.Score = weights
	referee, err := j.referee(ctx, p, &out)
	switch {
	case err != nil || referee == nil:
		return err
	case referee.Deaf:
		return errDeaf
	}
	if ceiling := verdict.Ceiling(p.Frame, p.Calendar.BarsPerYear); out.Statistic > ceiling {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"A timing ratio above %.1f is too good to be true: check that the program was not fitted on these dates, and reads no prices but its input.", ceiling))
	}
	return refusal(referee.Search(ctx, j.Threads, j.auditing))
}

// auditProgram fills in what cutting the program's input shows, and returns the cuts that it passed.
func (j *job) auditProgram(ctx context.Context, p *pipeline.Plan, a *result.Audit) ([]int, error) {
	out, err := j.fit(ctx, p)
	if err != nil {
		return nil, err
	}
	referee, err := verdict.NewReferee(ctx, j.Program, p, out.Best)
	if err != nil || referee.Deaf {
		return nil, err
	}
	a.Stages = []result.Stage{{Name: "weight", Series: 1}}
	a.Leak, err = referee.Search(ctx, j.Threads, j.auditing)
	return referee.Cuts(), err
}

// noteProgram says how to repeat a program's run, which its study file cannot: no file may name a command.
func (j *job) noteProgram(r *result.Result) {
	if j.Program == nil {
		return
	}
	r.Program = &result.Program{Command: j.Program.Name, TrainedUntil: "never"}
	if until := j.Program.TrainedUntil; until != pipeline.Never {
		stamp := j.data.Frame.Stamp
		if (until + 1).Midnight() == until+1 { // the end of a date
			stamp = market.Dates
		}
		r.Program.TrainedUntil = stamp.Format(until)
	}
	r.Study = "# This run judged an outside program. " + report.Printable(report.Repeat(r)) + "\n\n" + strings.TrimLeft(r.Study, "\n")
}
