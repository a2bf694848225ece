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
	c.notice(fmt.Sprintf("no worker is polling task queue %s at %s, so the run will wait; start one with `assay-cluster worker`", c.Queue, c.Address))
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

// follow asks a workflow for news until ctx ends, and tells the user what holds it up.
func (c *customer) follow(ctx context.Context, id string, ask func() (news bool, err error)) {
	const handover = 15 * time.Second // for one worker to take a dead one's workflow over
	began, silentSince := time.Now(), time.Time{}
	// A query takes a worker's time, so a long test is asked less often.
	for pause(ctx, min(max(time.Since(began)/20, time.Second), 30*time.Second)) {
		asked := time.Now()
		news, err := ask()
		if err == nil {
			silentSince = time.Time{}
		} else if silentSince.IsZero() {
			silentSince = asked
		}
		if !news {
			c.diagnose(ctx, id, err != nil && time.Since(silentSince) > handover)
		}
	}
}

func (c *customer) inquire(ctx context.Context, id string, into any, query string, args ...any) error {
	reply, err := c.temporal.QueryWorkflow(ctx, id, "", query, args...)
	if err != nil {
		return err
	}
	return reply.Get(into)
}

// diagnose looks for a reason why nothing was counted. Only a worker can answer a
// query, so silence is a surer sign that there is none than the list, where dead ones linger.
func (c *customer) diagnose(ctx context.Context, id string, silent bool) {
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	described, err := c.temporal.DescribeWorkflow(asking, id, "")
	switch {
	case ctx.Err() != nil:
		return
	case err != nil:
		c.notice("Temporal at " + c.Address + " does not answer; still trying")
		return
	case silent:
		c.noticeNoWorker()
		if err := c.checkWorkers(ctx); err != nil && ctx.Err() == nil {
			c.notice(err.Error())
		}
	}
	for _, pending := range described.RawResponse.GetPendingActivities() {
		if failure := pending.GetLastFailure(); failure.GetApplicationFailureInfo() != nil {
			c.notice("a batch will be tried again after failing on " + failure.GetMessage())
		}
	}
}
