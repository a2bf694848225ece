package cluster

import (
	"context"
	"fmt"

	"go.temporal.io/api/enums/v1"

	"github.com/assay/assay"
	"github.com/assay/assay/verdict"
)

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
			if err := c.startTest(ctx, e, known); err != nil {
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

// startTest begins the workflow, or finds the one that an earlier client began, even if it has finished.
func (c *customer) startTest(ctx context.Context, e assay.Errand, counted []float64) (err error) {
	o := order{Test: e.Test, Statistic: e.Statistic, Bias: e.Unit.Bias, Parts: e.Plan.Parts(c.partWork), Batch: 1, History: c.history, Counted: pack(counted...)}
	if o.Test.Draws = min(o.Test.Draws, mostDraws); len(o.Parts) == 1 {
		o.Batch = max(int(batchWork/e.Plan.Work()), 1)
	}
	if o.Job, err = c.handOver(ctx, e.Plan); err != nil {
		return err
	}
	workers, err := c.polling(ctx, c.ownQueue())
	if err != nil {
		return err
	}
	for _, w := range workers {
		o.Seats += w.threads
	}
	return c.start(ctx, testWorkflow, o, enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY, o.Job, o.Test, o.Statistic, o.Bias)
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
		err := c.explain(ctx, c.run.Get(ctx, &all))
		send(report{values: all, err: err})
	})
	c.watching.Go(func() {
		c.follow(ctx, id, func() (bool, error) {
			var values statistics
			err := c.inquire(ctx, id, &values, countedQuery, from)
			if len(values) > 0 {
				send(report{from: from, values: values})
				from += len(values.unpack())
			}
			return len(values) > 0, err
		})
	})
	return news
}
