package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.temporal.io/api/enums/v1"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/cluster/clustertest"
	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
	"github.com/assay/assay/verdict"
)

var discard = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) {
	clustertest.Isolate()
	m.Run()
}

func settings(t *testing.T, store string) Settings {
	address, queue := clustertest.Temporal(t)
	return Settings{address, "default", queue, store, "cpu"}
}

// hire runs a worker until the test ends, and returns its log.
func hire(ctx context.Context, t *testing.T, where Settings, threads int) *clustertest.Log {
	t.Helper()
	var log clustertest.Log
	var working sync.WaitGroup
	working.Go(func() {
		if err := Work(ctx, where, threads, &log); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(working.Wait)
	log.Await(t, "ready")
	return &log
}

func example(t *testing.T, edge string, keys ...string) (study.Study, assay.Options) {
	t.Helper()
	world, s := synth.Defaults(), study.Default()
	if world.Years, world.Edge, world.Text = 5, edge, edge == "words"; edge != "none" {
		world.Sharpe = 5
	}
	for _, key := range keys {
		if err := s.Set(key); err != nil {
			t.Fatal(err)
		}
	}
	return s, assay.Options{Frame: must(synth.Market(world)), NoLedger: true}
}

func equalsLocal(t *testing.T, got *result.Result, s study.Study, o assay.Options) {
	t.Helper()
	want := must(assay.Run(t.Context(), s, o))
	if a, b := must(json.Marshal(got)), must(json.Marshal(want)); string(a) != string(b) || fmt.Sprint(got.Null) != fmt.Sprint(want.Null) {
		t.Errorf("the cluster found\n%s\nand this machine\n%s", a, b)
	}
}

func TestASearchWithTextIsDividedByTrialThroughABucket(t *testing.T) {
	where := settings(t, "s3://bars/assay")
	clustertest.S3(t)
	var fitted atomic.Bool
	log := hire(gauge.Count(t.Context(), 1, func(int, int) { fitted.Store(true) }), t, where, 2)
	s, o := example(t, "words", "model.hidden=[24]", "search.label.horizon=[1, 2]", "search.trade.gain=[2, 5.5]", "verdict.surrogates=19")
	c := &customer{tell: func(string) {}, partWork: 1, seriesWork: 1, history: 50}
	got, err := c.runStudy(t.Context(), where, s, o)
	if err != nil {
		t.Fatal(err)
	}
	equalsLocal(t, got, s, o)
	said := log.String()
	if got.Text == nil || len(got.Null) != 19 || strings.Count(said, "surrogates=") != 2*38 || !strings.Contains(said, "series=") || strings.Count(said, "fetched") != 1 || !strings.Contains(said, "trials=3-4") {
		t.Errorf("%d surrogates, text %v, from\n%s", len(got.Null), got.Text, said)
	}
	if !fitted.Load() {
		t.Error("the fits did not see the worker's context")
	}

	l := must(connect(t.Context(), where, 1, discard))
	defer l.temporal.Close()
	runs := 0
	for id := c.run.GetRunID(); id != ""; runs++ {
		events := l.temporal.GetWorkflowHistory(t.Context(), c.run.GetID(), id, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for id = ""; events.HasNext(); {
			event := must(events.Next())
			id += event.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
			if text := event.String(); len(text) > 4000 || strings.Contains(text, clustertest.SecretKey) || strings.Contains(text, "horizon") {
				t.Fatalf("the history has %s", text)
			}
		}
	}
	if runs < 2 {
		t.Errorf("the workflow never continued as new")
	}
}

func TestTheLastWorkersEndIsToldAndAnInterruptCancelsTheBatches(t *testing.T) {
	where := settings(t, t.TempDir())
	employed, dismiss := context.WithCancel(t.Context())
	defer dismiss()
	first := hire(employed, t, where, 1)
	s, o := example(t, "none", "model.hidden=[256, 256]", "model.epochs=100000", "model.patience=0") // hours on any machine
	p := must(pipeline.New(s, o.Frame, nil))
	var told clustertest.Log
	c := &customer{tell: func(notice string) { fmt.Fprintln(&told, notice) }, partWork: partWork, history: longestHistory}
	c.link = must(connect(t.Context(), where, 1, discard))
	defer c.temporal.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := make(chan error, 1)
	go func() {
		_, err := c.draw(assay.Errand{Plan: p, Unit: p.Unit(new(pipeline.Outcome), 0, 19), Test: verdict.Test{Draws: 19, Matches: 1}})(ctx, 0)
		ended <- err
	}()
	first.Await(t, "began")
	dismiss()
	told.Await(t, "no worker is polling")

	second := hire(t.Context(), t, where, 1)
	second.Await(t, "began")
	interrupt()
	if err := <-ended; !errors.Is(err, context.Canceled) || c.leave(ctx) != nil {
		t.Fatal(err)
	}
	second.Await(t, "dropped")
}

func TestATestStopsEarlyAndABrokenWorkerOnlyDelaysIt(t *testing.T) {
	where := settings(t, t.TempDir())
	astray := where
	astray.Store = t.TempDir()
	hire(t.Context(), t, astray, 1)
	s, o := example(t, "none", "verdict.surrogates=9999")
	var told clustertest.Log
	var got *result.Result
	var running sync.WaitGroup
	running.Go(func() { got = must(Run(t.Context(), where, s, o, func(notice string) { fmt.Fprintln(&told, notice) })) })
	told.Await(t, "must share one store")
	log := hire(t.Context(), t, where, 1)
	running.Wait()
	equalsLocal(t, got, s, o)
	if len(got.Null) > 999 || strings.Contains(log.String(), "-9999 ") {
		t.Errorf("%d surrogates, from\n%v", len(got.Null), log)
	}
}
