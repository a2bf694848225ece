package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
	"github.com/assay/assay/verdict"
)

// The cost of an activity, in the units of pipeline.Plan.Work. Cheap surrogates are
// batched up to about a second of one core, and a long search is cut down to about half a minute.
const (
	batchWork = 2e10
	partWork  = 6e11
)

// Run is [assay.Run] with the surrogates drawn by the cluster's workers. tell is
// given what the user should know meanwhile. An interrupt stops the workers; if
// this process dies they go on, and the same run finds their results.
func Run(ctx context.Context, where Settings, s study.Study, o assay.Options, tell func(string)) (*result.Result, error) {
	c := &customer{tell: tell, partWork: partWork, history: longestHistory}
	return c.runStudy(ctx, where, s, o)
}

func (c *customer) runStudy(ctx context.Context, where Settings, s study.Study, o assay.Options) (_ *result.Result, err error) {
	if o.Program != nil {
		return nil, setting.Errorf("--command", "workers never run outside programs; judge this one with `assay run`")
	}
	if c.link, err = connect(ctx, where, o.Threads, slog.New(slog.DiscardHandler)); err != nil {
		return nil, err
	}
	defer c.temporal.Close()
	if err := c.checkWorkers(ctx); err != nil {
		return nil, err
	}
	o.Surrogates = c.draw
	r, err := assay.Run(ctx, s, o)
	return r, errors.Join(err, c.leave(ctx))
}

// A customer has a cluster draw the surrogates of a run.
type customer struct {
	*link
	tell     func(string)
	told     sync.Map
	partWork float64
	history  int
	run      client.WorkflowRun // nil until a surrogate is needed
	watching sync.WaitGroup
}

// A report is news of the workflow: its statistics from some index on, or why there will be no more.
type report struct {
	from   int
	values statistics
	err    error
}

func (c *customer) draw(e assay.Errand) verdict.Draw {
	var known []float64
	var news <-chan report
	return func(ctx context.Context, index int) (float64, error) {
		if index >= mostDraws {
			return 0, fmt.Errorf("a cluster draws at most %d surrogates; `assay run` will go on from there", mostDraws)
		}
		if news == nil {
			for i := range index {
				known = append(known, e.Finished[i])
			}
			if err := c.start(ctx, e, known); err != nil {
				return 0, err
			}
			news = c.watch(ctx, index)
		}
		for len(known) <= index {
			select {
			case <-ctx.Done():
				return 0, ctx.Err()
			case r := <-news:
				if r.err != nil {
					return 0, r.err
				}
				values := r.values.unpack()
				known = append(known, values[min(len(known)-r.from, len(values)):]...)
			}
		}
		return known[index], nil
	}
}

// start begins the workflow, or finds the one that an earlier client began: its id depends on the test alone.
func (c *customer) start(ctx context.Context, e assay.Errand, counted []float64) (err error) {
	o := order{Test: e.Test, Statistic: e.Statistic, Parts: e.Plan.Parts(c.partWork), Batch: 1, History: c.history, Counted: pack(counted...)}
	if o.Test.Draws = min(o.Test.Draws, mostDraws); len(o.Parts) == 1 {
		o.Batch = max(int(batchWork/e.Plan.Work()), 1)
	}
	unit, err := json.Marshal(e.Unit)
	if err != nil {
		return err
	}
	if o.Job.Unit, err = c.store.Put(ctx, unit); err != nil {
		return err
	}
	if o.Job.Bars, err = c.store.Put(ctx, e.Plan.Frame.Encode()); err != nil {
		return err
	}
	workers, err := c.polling(ctx, c.ownQueue())
	if err != nil {
		return err
	}
	for _, w := range workers {
		o.Seats += w.threads
	}
	c.run, err = c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       fmt.Sprintf("assay-%.16x", sha256.Sum256(fmt.Appendln(nil, c.ownQueue(), o.Job, o.Test, o.Statistic))),
		TaskQueue:                c.ownQueue(),
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
	}, testWorkflow, o)
	if err != nil {
		return fmt.Errorf("starting the test on Temporal at %s: %w", c.Address, err)
	}
	return nil
}

// watch reports on the workflow until ctx ends.
func (c *customer) watch(ctx context.Context, from int) <-chan report {
	news, id := make(chan report), c.run.GetID()
	send := func(r report) {
		select {
		case news <- r:
		case <-ctx.Done():
		}
	}
	c.watching.Go(func() {
		var all statistics
		err := c.run.Get(ctx, &all)
		send(report{values: all, err: c.explain(err)})
	})
	c.watching.Go(func() { c.follow(ctx, id, from, send) })
	return news
}

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (c *customer) explain(err error) error {
	_, ended := errors.AsType[*temporal.WorkflowExecutionError](err)
	cause, byWorker := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case err == nil:
		return nil
	case !ended:
		return fmt.Errorf("lost touch with Temporal at %s: %w; the workers go on, and the same command will rejoin them", c.Address, err)
	case !byWorker:
		return fmt.Errorf("the test ended early: %w; the same command will go on from the surrogates that were counted", err)
	case cause.Type() == failedUnit:
		return errors.New(cause.Message())
	default:
		return fmt.Errorf("a batch failed %d times, last on %s", mostAttempts, cause.Message())
	}
}

// leave stops the workers if the user has interrupted the run.
func (c *customer) leave(ctx context.Context) error {
	if c.watching.Wait(); ctx.Err() == nil || c.run == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	return c.temporal.TerminateWorkflow(ctx, c.run.GetID(), "", "interrupted")
}
