package cluster

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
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
	working.RegisterWorkflowWithOptions(runFits, workflow.RegisterOptions{Name: fitsWorkflow})
	working.RegisterActivityWithOptions(w.runFit, activity.RegisterOptions{Name: fitActivity})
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
