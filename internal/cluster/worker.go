package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
)

// Work runs batches on so many threads until ctx ends, and logs each. They see ctx's values.
func Work(ctx context.Context, where Settings, threads int, log io.Writer) error {
	l, err := connect(ctx, where, threads, slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	if err != nil {
		return err
	}
	defer l.temporal.Close()
	w := &workshop{link: l, log: slog.New(slog.NewTextHandler(log, nil)), seats: newSeats()}
	usual, err := worker.NewFixedSizeTuner(worker.FixedSizeTunerOptions{})
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	working := worker.New(l.temporal, l.ownQueue(), worker.Options{
		Tuner: tuner{usual, w.seats}, BackgroundActivityContext: context.WithoutCancel(ctx), OnFatalError: fail,
		MaxHeartbeatThrottleInterval: heartbeatInterval, WorkerStopTimeout: patience,
		DeadlockDetectionTimeout: time.Minute, // the workflow shares its cores with fits
	})
	working.RegisterWorkflowWithOptions(runTest, workflow.RegisterOptions{Name: testWorkflow})
	working.RegisterActivityWithOptions(w.runBatch, activity.RegisterOptions{Name: batchActivity})
	seen := worker.New(l.temporal, l.Queue, worker.Options{LocalActivityWorkerOnly: true})
	for _, poller := range []worker.Worker{working, seen} {
		if err := poller.Start(); err != nil {
			return err
		}
		defer poller.Stop()
	}
	w.log.Info("ready", "queue", l.Queue, "build", l.self.build, "kernels", l.self.kernels, "threads", l.self.threads)
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

type tuner struct {
	worker.WorkerTuner
	seats *seats
}

func (t tuner) GetActivityTaskSlotSupplier() worker.SlotSupplier { return t.seats }

// A workshop runs the batches that come to one worker.
type workshop struct {
	*link
	log   *slog.Logger
	seats *seats

	mu   sync.Mutex
	kept []laidOut // the latest first
}

// laidOut is a job that is ready to run.
type laidOut struct {
	job   job
	unit  pipeline.Unit
	plan  *pipeline.Plan
	bytes int // of its bars
}

// runBatch is the activity. It fails only for what another attempt or worker might get past.
func (w *workshop) runBatch(ctx context.Context, b batch) (answer, error) {
	const rest = 5 * time.Second
	pass, began := w.seats.heldTurn(), time.Now()
	ctx, done := context.WithCancel(ctx)
	defer done()
	go beat(ctx, done)
	log := w.log.With("job", fmt.Sprintf("%.8s", b.Job.Unit), "surrogates", span(b.From, b.To), "trials", span(b.Trials.From, b.Trials.To))
	j, err := w.layOut(ctx, b.Job)
	if err != nil {
		pause(ctx, rest) // or a broken worker, being always free, would use up every batch's attempts
		return answer{}, fmt.Errorf("worker %s: %s", w.self.process, err.Error())
	}
	log.Info("began")
	a := w.run(ctx, j, b, pass)
	if ctx.Err() != nil {
		log.Info("dropped")
		benign := temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign} // not logged as a fault
		return answer{}, temporal.NewApplicationErrorWithOptions("worker "+w.self.process+": it was stopped", "", benign)
	}
	log.Info("finished", "took", time.Since(began).Round(time.Millisecond))
	return a, nil
}

// beat tells the server that a batch is alive, and so learns if it is no longer
// needed. A worker that is stopping drops it at once, for another to take.
func beat(ctx context.Context, drop func()) {
	for ctx.Err() == nil {
		select {
		case <-time.After(heartbeatInterval):
			activity.RecordHeartbeat(ctx)
		case <-activity.GetWorkerStopChannel(ctx):
			drop()
		case <-ctx.Done():
		}
	}
}

func span(from, to int) string { return fmt.Sprintf("%d-%d", from+1, to) }

// run draws a batch's surrogates side by side, and calls seated once the last has begun.
func (w *workshop) run(ctx context.Context, j laidOut, b batch, seated func()) answer {
	j.unit.Trials = b.Trials
	draw, atOnce := j.unit.Share(ctx, j.plan, w.self.threads)
	values, drawn := make([]float64, b.To-b.From), make([]bool, b.To-b.From)
	var begun atomic.Int64
	err := parallel.For(ctx, atOnce, len(values), func(i int) error {
		leave, err := w.seats.take(ctx, atOnce)
		if err != nil {
			return err
		}
		defer leave()
		if int(begun.Add(1)) == len(values) {
			seated()
		}
		values[i], err = draw(ctx, b.From+i)
		drawn[i] = err == nil
		return err
	})
	a := answer{Worker: w.self.process, Seats: atOnce}
	if err != nil {
		values, a.Failure = values[:slices.Index(drawn, false)], err.Error()
	}
	a.Statistics = pack(values...)
	return a
}

// layOut returns a job's plan. The last few are kept, as far as memory is to spare, so that bars are fetched once.
func (w *workshop) layOut(ctx context.Context, wanted job) (j laidOut, err error) {
	const mostKept, spare = 4, 1.0 / 16
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.IndexFunc(w.kept, func(k laidOut) bool { return k.job == wanted }); i >= 0 {
		j = w.kept[i]
		w.kept = slices.Insert(slices.Delete(w.kept, i, i+1), 0, j)
		return j, nil
	}
	held := 0
	for i, k := range w.kept {
		if held += k.bytes; i+1 == mostKept || float64(held) > spare*memory.Available().Bytes {
			w.kept = slices.Delete(w.kept, i, len(w.kept))
			break
		}
	}
	if j, err = w.fetch(ctx, wanted); err == nil {
		w.kept = slices.Insert(w.kept, 0, j)
	}
	return j, err
}

func (w *workshop) fetch(ctx context.Context, wanted job) (j laidOut, err error) {
	unit, err := w.store.Get(ctx, wanted.Unit)
	if err != nil {
		return j, err
	}
	if err := json.Unmarshal(unit, &j.unit); err != nil {
		return j, err
	}
	bars, err := w.store.Get(ctx, wanted.Bars)
	if err != nil {
		return j, err
	}
	j.job, j.bytes = wanted, len(bars)
	w.log.Info("fetched", "bars", wanted.Bars, "bytes", j.bytes)
	f, err := market.Decode(bars)
	if err != nil {
		return j, err
	}
	j.plan, err = j.unit.Plan(f)
	return j, err
}
