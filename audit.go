package assay

import (
	"context"
	"slices"

	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
	"github.com/assay/assay/verdict"
)

// Audit looks for leaks from the future: in the user's own columns, used or not,
// and in the study's features, predictions and orders, or the Program's weights.
// It sees no locked bar, gives no score and records nothing. Finding a leak is
// not an error: see the result's Passed.
func Audit(ctx context.Context, s study.Study, o Options) (*result.Audit, error) {
	return withLedger(ctx, s, o, (*job).audit)
}

func (j *job) audit(ctx context.Context) (*result.Audit, error) {
	p, cut, err := j.unlockedBy(ctx, j.layOut)
	if err == nil {
		err = refuseAdjusted(p)
	}
	if err != nil {
		return nil, err
	}
	r := j.blank("audit", p.Frame, p.Calendar, p.Tested)
	if cut.Locked {
		j.noteLock(r, p.Frame, cut)
	}
	j.noteProgram(r)
	a := &result.Audit{
		Format: r.Format, Command: r.Command, Cuts: []string{}, Stages: []result.Stage{},
		Warnings: append(r.Warnings, p.Warnings...), Program: r.Program, Data: r.Data,
	}
	f := j.data.Frame.Head(len(p.Frame.Times))
	if a.Columns, err = j.auditAllColumns(ctx, p, f); err != nil {
		return nil, err
	}
	var cuts []int
	if j.Program == nil {
		cuts = verdict.Cuts(p.Windows())
		trace := func(ctx context.Context, f *market.Frame, visit func(pipeline.Step)) error {
			return p.Trace(ctx, f, j.Threads, visit)
		}
		a.Stages, a.Leak, err = verdict.Audit(ctx, f, trace, cuts, j.auditing)
	} else {
		cuts, err = j.auditProgram(ctx, p, a)
	}
	if err != nil {
		return nil, err
	}
	for _, cut := range cuts {
		a.Cuts = append(a.Cuts, f.When(cut-1))
	}
	a.Passed = a.Leak == nil && len(a.Stages) > 0 && columnsError(a.Columns) == nil
	return a, nil
}

func (j *job) auditing(done, of int) { j.progress("Auditing", done, of) }

// auditAllColumns holds the used columns to the very test that a run would.
func (j *job) auditAllColumns(ctx context.Context, p *pipeline.Plan, f *market.Frame) ([]result.Column, error) {
	used, err := j.auditUsedColumns(ctx, p)
	if err != nil {
		return nil, err
	}
	var rest []string
	read := append(append(exempt(f), market.RawClose), p.Columns()...)
	for _, c := range f.Columns {
		if !slices.Contains(read, c.Name) {
			rest = append(rest, c.Name)
		}
	}
	traded, _ := pipeline.Tradable(f)
	unused, err := verdict.AuditColumns(ctx, traded, rest, j.Threads)
	return append(used, unused...), err
}

// AuditError returns the refusal that an audit calls for, or nil if it passed.
func AuditError(a *result.Audit) error {
	switch err := columnsError(a.Columns); {
	case a.Passed || err != nil:
		return err
	case a.Leak == nil:
		return errDeaf
	case a.Program != nil:
		return peekError(a.Leak)
	}
	return gate.Errorf("the %s stage looks ahead: %s", a.Leak.Stage, a.Leak.Sentence)
}
