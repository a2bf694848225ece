package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"github.com/assay/assay/internal/cluster/clustertest"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/study"
)

func TestOnlyACostlySearchLeavesTheClient(t *testing.T) {
	for _, c := range []struct {
		work []float64
		want []int
	}{
		{[]float64{30, 0.5, 10, 0}, []int{0, 2}},
		{[]float64{30, 0.5, 9.9}, nil},
		{[]float64{1000, 0.5}, nil},
		{slices.Repeat([]float64{0.5}, 200), nil},
	} {
		if got := worthSending(c.work, 1); !slices.Equal(got, c.want) {
			t.Errorf("of %v it sends %v", c.work, got)
		}
	}
}

func TestARunOnACardFitsItsOwnRealMarket(t *testing.T) {
	s, o := example(t, "none", "search.model.l2=[0.1, 0.01]")
	p := must(pipeline.New(s, o.Frame, nil))
	c := &customer{link: &link{Settings: Settings{Device: "gpu"}}, seriesWork: 1}
	if same, err := c.fit(t.Context(), p, nil); same != p || err != nil {
		t.Errorf("the plan was sent away; %v", err)
	}
}

func TestTheFitsFailAtTheFirstSeriesThatDoes(t *testing.T) {
	env := environment()
	env.RegisterWorkflowWithOptions(runFits, workflow.RegisterOptions{Name: fitsWorkflow})
	env.RegisterActivityWithOptions(func(f fitting) (a answer, _ error) {
		if f.Series > 2 {
			a.Failure = fmt.Sprint("series ", f.Series, " diverged")
		}
		return a, nil
	}, activity.RegisterOptions{Name: fitActivity})
	env.ExecuteWorkflow(fitsWorkflow, commission{Series: []int{0, 2, 5, 7}})
	if err := new(customer).explain(t.Context(), env.GetWorkflowError()); err == nil || err.Error() != "series 5 diverged" {
		t.Errorf("got %v", err)
	}
	left := -1
	if err := must(env.QueryWorkflow(leftQuery)).Get(&left); err != nil || left < 0 || left > 1 { // the last may be out still
		t.Errorf("%d are left; %v", left, err)
	}
	const contenders, eventsEach, limit = 3, 6, 51_200 // the subject, ridge and the subject without text
	if (contenders*study.MaxTrials+10)*eventsEach > limit {
		t.Error("the largest search outgrows a history")
	}
}

func TestTheStoreKeepsTheFitsOfTheRealMarket(t *testing.T) {
	where := settings(t, t.TempDir())
	log := hire(t.Context(), t, where, 2)
	s, o := example(t, "ar", "search.model.l2=[0.1, 0.01]", "verdict.surrogates=1")
	var told clustertest.Log
	run := func(wantFitted int) {
		t.Helper()
		c := &customer{tell: func(notice string) { fmt.Fprintln(&told, notice) }, partWork: partWork, seriesWork: 1, history: longestHistory}
		equalsLocal(t, must(c.runStudy(t.Context(), where, s, o)), s, o)
		if got := strings.Count(log.String(), "series=") / 2; got != wantFitted || strings.Count(log.String(), "fetched") != 1 {
			t.Fatalf("%d series, want %d, from\n%v", got, wantFitted, log)
		}
	}
	run(4) // two trials, ridge and gbm
	run(4)
	if strings.Contains(told.String(), "here") {
		t.Fatal(&told)
	}
	made := must(filepath.Glob(filepath.Join(where.Store, "made-*")))
	changed := strings.Replace(string(must(os.ReadFile(made[1]))), `"mean":`, `"mean": 1,"x":`, 1)
	if err := errors.Join(os.Remove(made[0]), os.WriteFile(made[1], []byte(changed), 0o600), os.Truncate(made[2], 100)); err != nil {
		t.Fatal(err)
	}
	run(5)
	if strings.Count(told.String(), "is damaged") != 2 {
		t.Error(&told)
	}

	// The workflow of the fits has ended, so an interrupt finds nothing to stop.
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	o.Progress = func(stage string, _, _ int) {
		if stage == "Fitting" {
			interrupt()
		}
	}
	s.Seed++
	c := &customer{tell: func(string) {}, seriesWork: 1}
	if _, err := c.runStudy(ctx, where, s, o); err == nil || err.Error() != context.Canceled.Error() {
		t.Errorf("got %v", err)
	}
}
