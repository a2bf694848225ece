package assay

import (
	"context"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
)

// detail adds a look inside the subject's models, and the command that repeats
// the job. The bars from holdout on are locked, or have just been opened.
func (j *job) detail(ctx context.Context, r *result.Result, p *pipeline.Plan, out *pipeline.Outcome, holdout int) error {
	probe, err := p.Probe(ctx, out)
	if err != nil {
		return err
	}
	r.Model, r.Repeat = measure.Model(probe, out.Model), j.repeat(r.Command, programFlags(r.Program)...)
	if r.Timeline != nil {
		r.Timeline.Holdout = measure.Period(j.data.Frame, holdout, len(j.data.Frame.Times))
	}
	return nil
}
