package cluster

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/assay/assay/internal/cluster/store"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/pipeline"
)

// A commission is the series of fits on the real market that the store lacks.
type commission struct {
	Job    job
	Series []int
}

// A fitting is one of those.
type fitting struct {
	Job    job
	Series int
}

// recipe says all that decides a fitting's models, and so finds them in the store.
func (l *link) recipe(f fitting) string { return fmt.Sprintln(l.self.build, l.self.kernels, f) }

// worthSending returns the series that cost least or more, if together they repay starting a workflow.
func worthSending(work []float64, least float64) (series []int) {
	const repaid = 40
	sum := 0.0
	for i, w := range work {
		if w >= least {
			series, sum = append(series, i), sum+w
		}
	}
	if len(series) < 2 || sum < repaid*least { // the client fits one as soon as a worker would
		return nil
	}
	return series
}

// fit has the workers put the plan's costly fits in the store. Those that an
// earlier client had made are there already.
func (c *customer) fit(ctx context.Context, p *pipeline.Plan, progress func(done, of int)) (*pipeline.Plan, error) {
	sent := worthSending(p.SeriesWork(), c.seriesWork)
	if sent == nil || c.Device != nn.CPU { // the ledger names the card that the client fitted on
		return p, nil
	}
	j, err := c.handOver(ctx, p)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(sent), func(series int) bool { return c.store.Made(ctx, c.recipe(fitting{j, series})) })
	if len(missing) > 0 {
		if err := c.await(ctx, commission{j, missing}, func(left int) { progress(max(len(sent)-left, 0), len(sent)) }); err != nil {
			return nil, err
		}
	}
	return p.WithFitted(func(ctx context.Context, series int) []*pipeline.SavedModel {
		if !slices.Contains(sent, series) {
			return nil
		}
		models, err := c.recall(ctx, fitting{j, series})
		if err != nil && ctx.Err() == nil {
			c.notice(fmt.Sprintf("fitting a trial here, as its models in the store %s cannot be used: %v", c.Store, err))
		}
		return models
	}), nil
}

// await runs a commission, or joins the one that is running for its job. One that
// has ended says nothing of what the store holds now, so its id is used again.
func (c *customer) await(ctx context.Context, o commission, progress func(left int)) error {
	progress(len(o.Series))
	if err := c.start(ctx, fitsWorkflow, o, enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE, o.Job); err != nil {
		return err
	}
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	id, left := c.run.GetID(), len(o.Series)
	following.Go(func() {
		c.follow(ctx, id, func() (news bool, err error) {
			before := left
			err = c.inquire(ctx, id, &left, leftQuery)
			progress(left)
			return left != before, err
		})
	})
	return c.explain(ctx, c.run.Get(ctx, nil))
}

// recall reads a fitting's models. Each has a line, with its own format and checksum.
func (l *link) recall(ctx context.Context, f fitting) (models []*pipeline.SavedModel, err error) {
	lines, err := l.store.Recall(ctx, l.recipe(f))
	for line := range bytes.Lines(lines) {
		m, err := pipeline.ReadModel(bytes.NewReader(line))
		if err != nil {
			return nil, fmt.Errorf("object %s is damaged; delete it", store.NameFor(l.recipe(f)))
		}
		models = append(models, m)
	}
	return models, err
}

// runFits is the workflow. It looks at answers in order, so it fails as a local run
// would. A search has few enough series that its history needs no second run.
func runFits(ctx workflow.Context, o commission) error {
	var sent []workflow.Future
	left := func() (int, error) {
		out := slices.DeleteFunc(slices.Clone(sent), workflow.Future.IsReady)
		return len(o.Series) - len(sent) + len(out), nil
	}
	if err := workflow.SetQueryHandler(ctx, leftQuery, left); err != nil {
		return err
	}
	ctx = withRetries(ctx)
	for done := range o.Series {
		for len(sent) < min(done+mostPending, len(o.Series)) {
			sent = append(sent, workflow.ExecuteActivity(ctx, fitActivity, fitting{o.Job, o.Series[len(sent)]}))
		}
		var a answer
		if err := sent[done].Get(ctx, &a); err != nil {
			return err
		}
		if a.Failure != "" {
			return temporal.NewNonRetryableApplicationError(a.Failure, failedUnit, nil)
		}
	}
	return nil
}
