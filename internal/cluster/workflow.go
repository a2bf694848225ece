package cluster

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/assay/assay/split"
	"github.com/assay/assay/verdict"
)

// The names that Temporal knows.
const (
	testWorkflow  = "assay-test"
	batchActivity = "assay-batch"
	countedQuery  = "counted"
	fitsWorkflow  = "assay-fits"
	fitActivity   = "assay-fit"
	leftQuery     = "left"
	failedUnit    = "unit" // the type of the error of a study that cannot be run on some market
)

// By default a server refuses a payload of 2 MB, a 2,001st pending activity, and a
// history of 51,200 events. An activity adds up to six events, and up to 2,000 parts
// of one surrogate, and then those that are pending, may follow longestHistory events.
const (
	mostDraws      = 100_000
	mostPending    = 1800
	longestHistory = 20_000
)

// A worker that is silent for heartbeatTimeout loses its batch to another.
const (
	heartbeatInterval = 3 * time.Second
	heartbeatTimeout  = 15 * time.Second
	mostAttempts      = 10
)

func withRetries(ctx workflow.Context) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 30 * 24 * time.Hour, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 10 * time.Second, MaximumAttempts: mostAttempts},
	})
}

// An order is a test, and how far it has come.
type order struct {
	Job       job
	Test      verdict.Test
	Statistic float64
	Bias      float64       // see [pipeline.Unit]
	Parts     []split.Range // of the search
	Batch     int           // the most surrogates in an activity
	Seats     int           // how many surrogates the workers were last known to run at once
	History   int           // the count of events at which a run hands over to a new one
	Counted   statistics
}

// A job is the names of two objects in the store.
type job struct{ Subject, Bars string }

// A batch is a range of surrogates, on one part of the search.
type batch struct {
	Job      job
	Bias     float64
	From, To int
	Trials   split.Range
}

// An answer has a statistic for each surrogate of a batch, up to the first that failed.
type answer struct {
	Statistics statistics
	Failure    string
	Worker     string
	Seats      int
}

// statistics are packed bit for bit: JSON has no NaN, and takes twice the room.
type statistics []byte

func pack(values ...float64) (s statistics) {
	for _, v := range values {
		s = binary.LittleEndian.AppendUint64(s, math.Float64bits(v))
	}
	return s
}

func (s statistics) unpack() (values []float64) {
	for b := range slices.Chunk(s, 8) {
		values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(b)))
	}
	return values
}

// A sitting is one run of the workflow. It sends batches out in order, part by
// part, and counts them in that order however they come back.
type sitting struct {
	order
	evidence verdict.Evidence
	settled  bool

	next, end, part int // the surrogates of the next batch, and its part
	sent            []workflow.Future
	pending         int
	finished        workflow.Selector
	seats           map[string]int // by worker

	best  []float64 // of the parts counted so far, for the surrogates that come next
	parts int       // how many those are
}

// runTest is the workflow. It returns the statistics that settle the test. Its
// end cancels the batches that are still out, at their next heartbeat.
func runTest(ctx workflow.Context, o order) (statistics, error) {
	s := &sitting{order: o, evidence: verdict.Evidence{Statistic: o.Statistic}, finished: workflow.NewSelector(ctx), seats: map[string]int{}}
	s.count(o.Counted.unpack())
	s.next = len(s.evidence.Null)
	if err := workflow.SetQueryHandler(ctx, countedQuery, s.countedFrom); err != nil {
		return nil, err
	}
	ctx = withRetries(ctx)
	for !s.settled {
		if s.send(ctx); s.pending == 0 {
			s.Counted, s.Seats = pack(s.evidence.Null...), s.width()
			return nil, workflow.NewContinueAsNewError(ctx, testWorkflow, s.order)
		}
		s.finished.Select(ctx)
		if err := s.collect(ctx); err != nil {
			return nil, err
		}
	}
	return pack(s.evidence.Null...), nil
}

func (s *sitting) countedFrom(index int) (statistics, error) {
	return pack(s.evidence.Null[min(index, len(s.evidence.Null)):]...), nil
}

func (s *sitting) width() int {
	seen := 0
	for seats := range maps.Values(s.seats) {
		seen += seats
	}
	return max(seen, s.Seats, 1)
}

// send keeps a batch waiting for every seat. With more, the queue would run them
// far out of order, and a test that stops early would waste them. Once the history
// is long it stops, at the end of a surrogate, so that a new run can take over.
func (s *sitting) send(ctx workflow.Context) {
	width := s.width()
	for s.pending < min(2*width+2, mostPending) && s.next < s.Test.Draws {
		if s.part == 0 {
			if s.next > len(s.Counted)/8 && workflow.GetInfo(ctx).GetCurrentHistoryLength() >= s.History {
				return
			}
			left := s.Test.Draws - s.next // the last batches are smaller, so that workers finish together
			s.end = s.next + min(max(left/(2*width), s.Batch/4, 1), s.Batch, left)
		}
		future := workflow.ExecuteActivity(ctx, batchActivity, batch{s.Job, s.Bias, s.next, s.end, s.Parts[s.part]})
		s.sent, s.pending = append(s.sent, future), s.pending+1
		s.finished.AddFuture(future, func(workflow.Future) {
			var a answer
			if s.pending--; future.Get(ctx, &a) == nil {
				s.seats[a.Worker] = a.Seats
			}
		})
		if s.part++; s.part == len(s.Parts) {
			s.next, s.part = s.end, 0
		}
	}
}

// collect counts the answers whose turn has come. As in a local run, a failure
// matters only if the test needs that surrogate.
func (s *sitting) collect(ctx workflow.Context) error {
	for ; !s.settled && len(s.sent) > 0 && s.sent[0].IsReady(); s.sent = s.sent[1:] {
		var a answer
		if err := s.sent[0].Get(ctx, &a); err != nil {
			return err
		}
		values := a.Statistics.unpack()
		for i := range min(len(values), len(s.best)) {
			values[i] = max(values[i], s.best[i])
		}
		if s.best, s.parts = values, s.parts+1; s.parts == len(s.Parts) {
			s.count(s.best)
			s.best, s.parts = nil, 0
		}
		if a.Failure != "" && !s.settled {
			return temporal.NewNonRetryableApplicationError(a.Failure, failedUnit, nil)
		}
	}
	return nil
}

func (s *sitting) count(values []float64) {
	for _, v := range values {
		s.settled = s.settled || s.Test.Count(&s.evidence, v)
	}
}
