package cluster

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/split"
	"github.com/assay/assay/verdict"
)

func environment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(discard))
	return suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
}

// simulate runs the workflow, and those that continue it, without a server.
func simulate(o order, run func(batch) answer) ([]float64, error) {
	for {
		env := environment()
		env.SetCurrentHistoryLength(1)
		env.RegisterWorkflowWithOptions(runTest, workflow.RegisterOptions{Name: testWorkflow})
		env.RegisterActivityWithOptions(func(b batch) (answer, error) { return run(b), nil }, activity.RegisterOptions{Name: batchActivity})
		env.ExecuteWorkflow(testWorkflow, o)
		var all statistics
		err := env.GetWorkflowResult(&all)
		next, continued := errors.AsType[*workflow.ContinueAsNewError](err)
		if !continued {
			return all.unpack(), err
		}
		if err := converter.GetDefaultDataConverter().FromPayloads(next.Input, &o); err != nil {
			return nil, err
		}
	}
}

func TestTheWorkflowCountsAsALocalTestDoes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		draws, parts := rapid.IntRange(1, 15).Draw(t, "draws"), rapid.IntRange(1, 3).Draw(t, "parts")
		table := rapid.SliceOfN(rapid.Float64Range(-3, 1), draws*parts, draws*parts).Draw(t, "values")
		failing := rapid.IntRange(0, 3*draws).Draw(t, "failing")
		o := order{
			Test:  verdict.Test{Draws: draws, Matches: rapid.IntRange(1, 6).Draw(t, "matches"), Fewest: rapid.IntRange(0, draws).Draw(t, "fewest")},
			Batch: 1, Seats: rapid.IntRange(0, 5).Draw(t, "seats"), History: rapid.IntRange(1, 2).Draw(t, "history"),
		}
		for i := range parts {
			o.Parts = append(o.Parts, split.Range{From: i, To: i + 1})
		}
		if parts == 1 {
			o.Batch = rapid.IntRange(1, 8).Draw(t, "batch")
		}
		want, failed := o.Test.Run(t.Context(), 0, func(_ context.Context, i int) (float64, error) {
			if i == failing {
				return 0, errors.New("diverged")
			}
			return slices.Max(table[i*parts:][:parts]), nil
		}, 1, nil)
		known := rapid.IntRange(0, max(len(want.Null)-1, 0)).Draw(t, "known")
		o.Counted = pack(want.Null[:known]...)

		var ran sync.Map
		got, err := simulate(o, func(b batch) (a answer) {
			time.Sleep(time.Duration((b.From+b.Trials.From)%3) * 200 * time.Microsecond) // out of order
			for i := b.From; i < b.To; i++ {
				if _, again := ran.LoadOrStore([2]int{i, b.Trials.From}, true); again || i < known {
					return answer{Failure: "drawn twice"}
				} else if i == failing {
					return answer{Statistics: a.Statistics, Failure: "diverged"}
				}
				a.Statistics = append(a.Statistics, pack(table[i*parts+b.Trials.From])...)
			}
			return a
		})
		if failed != nil && (err == nil || !strings.Contains(err.Error(), "diverged")) || failed == nil && (err != nil || !slices.Equal(got, want.Null)) {
			t.Fatalf("got %v, %v; want %v, %v", got, err, want.Null, failed)
		}
	})
}

func TestTheLongestTestFitsInAPayload(t *testing.T) {
	o := order{Counted: pack(make([]float64, mostDraws)...), Parts: slices.Repeat([]split.Range{{From: 1999, To: 2000}}, 2000)}
	if payload, err := converter.GetDefaultDataConverter().ToPayload(o); err != nil || payload.Size() >= 2_000_000 {
		t.Errorf("it takes %d bytes; %v", payload.Size(), err)
	}
	if odd := pack(math.NaN(), math.Inf(-1)).unpack(); !math.IsNaN(odd[0]) || !math.IsInf(odd[1], -1) {
		t.Errorf("got %v", odd)
	}
}
