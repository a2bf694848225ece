package cluster

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/pipeline"
)

// A workshop runs the activities that come to one worker.
type workshop struct {
	*link
	log   *slog.Logger
	seats *seats

	mu   sync.Mutex
	kept []laidOut // the latest first
}

// A task is an activity's own work. It calls seated once all of that has begun, and fails
// only for what another attempt or worker might get past: the study's failure is an answer.
type task func(ctx context.Context, j laidOut, seated func()) (answer, error)

// attempt lays a job out and does a task on it, with heartbeats. what describes the task in the log.
func (w *workshop) attempt(ctx context.Context, wanted job, do task, what ...any) (a answer, err error) {
	const rest = 5 * time.Second
	pass, began := w.seats.heldTurn(), time.Now()
	ctx, done := context.WithCancel(ctx)
	defer done()
	go beat(ctx, done)
	log := w.log.With("job", fmt.Sprintf("%.8s", wanted.Subject)).With(what...)
	j, err := w.layOut(ctx, wanted)
	if err == nil {
		log.Info("began")
		a, err = do(ctx, j, pass)
	}
	switch {
	case ctx.Err() != nil:
		log.Info("dropped")
		benign := temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign} // not logged as a fault
		return answer{}, temporal.NewApplicationErrorWithOptions("worker "+w.self.process+": it was stopped", "", benign)
	case err != nil:
		pause(ctx, rest) // or a broken worker, being always free, would use up every batch's attempts
		return answer{}, fmt.Errorf("worker %s: %s", w.self.process, err.Error())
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

// runFit is the activity that fits a series on the real market, and leaves its models in the store.
func (w *workshop) runFit(ctx context.Context, f fitting) (answer, error) {
	return w.attempt(ctx, f.Job, func(ctx context.Context, j laidOut, seated func()) (answer, error) {
		atOnce, each := j.plan.Divide(w.self.threads)
		leave, err := w.seats.take(ctx, atOnce)
		if err != nil {
			return answer{}, err
		}
		defer leave()
		seated()
		models, failure := j.plan.FitSeries(ctx, f.Series, each)
		if failure != nil {
			return answer{Failure: failure.Error()}, ctx.Err()
		}
		var lines bytes.Buffer
		if slices.ContainsFunc(models, func(m *pipeline.SavedModel) bool { return m.Write(&lines) != nil }) {
			lines.Reset() // JSON has no NaN, so the client fits these itself
		}
		return answer{}, w.store.Keep(ctx, w.recipe(f), lines.Bytes())
	}, "series", f.Series+1)
}

// runBatch is the activity that draws surrogates.
func (w *workshop) runBatch(ctx context.Context, b batch) (answer, error) {
	return w.attempt(ctx, b.Job, func(ctx context.Context, j laidOut, seated func()) (answer, error) {
		return w.draw(ctx, j, b, seated), nil
	}, "surrogates", span(b.From, b.To), "trials", span(b.Trials.From, b.Trials.To))
}

// draw runs a batch's surrogates side by side.
func (w *workshop) draw(ctx context.Context, j laidOut, b batch, seated func()) answer {
	draw, atOnce := pipeline.Unit{Subject: j.subject, Bias: b.Bias, Trials: b.Trials}.Share(ctx, j.plan, w.self.threads)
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
