package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// notice tells the user something, once.
func (c *customer) notice(text string) {
	if _, told := c.told.LoadOrStore(text, true); !told {
		c.tell(text)
	}
}

func (c *customer) noticeNoWorker() {
	c.notice(fmt.Sprintf("no worker is polling task queue %s at %s, so the surrogates will wait; start one with `assay-cluster worker`", c.Queue, c.Address))
}

// checkWorkers names the workers that are refused, and fails if there are no others.
func (c *customer) checkWorkers(ctx context.Context) error {
	all, err := c.polling(ctx, c.Queue)
	if err != nil {
		return err
	}
	usable, err := c.polling(ctx, c.ownQueue())
	if err != nil {
		return err
	}
	var refusals []string
	for _, worker := range all {
		if why := c.self.refusal(worker); why != "" {
			refusals = append(refusals, why)
		}
	}
	switch {
	case len(usable) > 0 || len(refusals) < len(all):
		for _, why := range refusals {
			c.notice(why)
		}
	case refusals != nil:
		return errors.New("there is no worker to use: " + refusals[0])
	default:
		c.noticeNoWorker()
	}
	return nil
}

// inquire returns what the workflow has counted from an index on, and tells the user what holds it up.
func (c *customer) inquire(ctx context.Context, id string, from int) (values statistics) {
	const handover = 20 * time.Second // for one worker to take a dead one's workflow over
	began := time.Now()
	asking, cancel := context.WithTimeout(ctx, handover)
	defer cancel()
	reply, err := c.temporal.QueryWorkflow(asking, id, "", countedQuery, from)
	if err == nil {
		err = reply.Get(&values)
	}
	if len(values) > 0 || ctx.Err() != nil {
		return values
	}
	unanswered := time.Since(began) > handover*3/4
	asking, cancel = context.WithTimeout(ctx, patience)
	defer cancel()
	described, unreachable := c.temporal.DescribeWorkflowExecution(asking, id, "")
	switch {
	case ctx.Err() != nil:
	case unreachable != nil:
		c.notice("Temporal at " + c.Address + " does not answer; still trying")
	case err != nil:
		if err := c.checkWorkers(ctx); err != nil && ctx.Err() == nil {
			c.notice(err.Error())
		}
		if unanswered { // only a worker can answer a query, and dead ones stay listed for a while
			c.noticeNoWorker()
		}
	}
	for _, pending := range described.GetPendingActivities() {
		if failure := pending.GetLastFailure(); failure.GetApplicationFailureInfo() != nil {
			c.notice("a batch will be tried again after failing on " + failure.GetMessage())
		}
	}
	return nil
}
