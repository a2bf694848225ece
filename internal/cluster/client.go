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
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// The cost of an activity, in the units of pipeline.Plan.Work. Cheap surrogates are
// batched up to about a second of one core, and a long search is cut down to about half a minute.
// A series of fits on the real market is worth an activity from a quarter of a second.
const (
	batchWork  = 2e10
	partWork   = 6e11
	seriesWork = batchWork / 4
)

// Run is [assay.Run] with the costly fits and the surrogates left to the workers. tell is
// given what the user should know meanwhile. An interrupt stops the workers; if
// this process dies they go on, and the same run finds their results.
func Run(ctx context.Context, where Settings, s study.Study, o assay.Options, tell func(string)) (*result.Result, error) {
	c := &customer{tell: tell, partWork: partWork, seriesWork: seriesWork, history: longestHistory}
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
	o.Fits, o.Surrogates = c.fit, c.draw
	r, err := assay.Run(ctx, s, o)
	return r, errors.Join(err, c.leave(ctx))
}

// A customer has a cluster do the work of a run.
type customer struct {
	*link
	tell       func(string)
	told       sync.Map
	partWork   float64
	seriesWork float64
	history    int
	run        client.WorkflowRun // the latest; nil until the workers are needed
	watching   sync.WaitGroup
}

// handOver puts what a worker needs to lay the plan out in the store.
func (c *customer) handOver(ctx context.Context, p *pipeline.Plan) (j job, err error) {
	subject, err := json.Marshal(p.Subject())
	if err != nil {
		return j, err
	}
	if j.Subject, err = c.store.Put(ctx, subject); err != nil {
		return j, err
	}
	j.Bars, err = c.store.Put(ctx, p.Frame.Encode())
	return j, err
}

// start begins a workflow, or joins the one that is running. Its id depends on identity
// alone, and reuse says whether one that has ended is to be found or begun again.
func (c *customer) start(ctx context.Context, name string, input any, reuse enums.WorkflowIdReusePolicy, identity ...any) error {
	run, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       fmt.Sprintf("%s-%.16x", name, sha256.Sum256(fmt.Appendln(nil, c.ownQueue(), identity))),
		TaskQueue:                c.ownQueue(),
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowIDReusePolicy:    reuse,
	}, name, input)
	if err != nil {
		return fmt.Errorf("starting the work on Temporal at %s: %w", c.Address, err)
	}
	c.run = run
	return nil
}

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (c *customer) explain(ctx context.Context, err error) error {
	_, ended := errors.AsType[*temporal.WorkflowExecutionError](err)
	cause, byWorker := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !ended:
		return fmt.Errorf("lost touch with Temporal at %s: %w; the workers go on, and the same command will rejoin them", c.Address, err)
	case !byWorker:
		return fmt.Errorf("the work on the cluster ended early: %w; the same command will go on from what was finished", err)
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
	err := c.temporal.TerminateWorkflow(ctx, c.run.GetID(), "", "interrupted")
	if _, over := errors.AsType[*serviceerror.NotFound](err); over {
		return nil
	}
	return err
}
