package live

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
)

// WebhookVariable names the address that is told of a halt. Such addresses are secrets, so it is never stored or shown.
const WebhookVariable = "ASSAY_WEBHOOK_URL"

var errWebhook = errors.New("the webhook in " + WebhookVariable + " was not told")

// halt is a tripped kill-switch.
type halt struct {
	result.Halt
	// FlatFrom is the time from which the simulated account may know of it. Bars
	// that turn up later but began earlier are sat through, as they would have been.
	FlatFrom  market.Time
	At        time.Time // names the broker's closing orders
	Announced bool
	Closed    bool // the broker has gone flat, so what it holds from now on is somebody else's
}

func (h *halt) shown() *result.Halt {
	if h == nil {
		return nil
	}
	return &h.Halt
}

// age returns how stale the account's bars are.
func (b *book) age(now time.Time) time.Duration {
	switch {
	case b.Terms.Replay != "":
		return 0
	case b.Terms.Rehearsal:
		return now.Sub(b.Arrived)
	}
	return now.Sub(lastTime(b.history).UTC())
}

// check compares the account with its limits between bars.
func (b *book) check(now time.Time) error {
	from := market.TimeOf(now)
	if b.Terms.Rehearsal { // its bars keep a time of their own
		from = lastTime(b.history)
	}
	if err := b.trip(b.last(), from, b.Watch.Check(b.age(now))); err != nil || b.Halt == nil || b.Halt.FlatFrom > lastTime(b.history) {
		return err
	}
	return b.flatten(b.last())
}

// trip halts the account if a limit has tripped. A replay is compared with a backtest, which has no limits.
func (b *book) trip(bar int, flatFrom market.Time, found watch.Status) error {
	if found.Tripped == "" || b.Halt != nil || b.Terms.Replay != "" {
		return nil
	}
	b.Halt = &halt{Halt: result.Halt{Limit: found.Tripped, Reason: found.Reason, Bar: b.history.When(bar)}, FlatFrom: flatFrom, At: b.env.Now().UTC()}
	return b.note(bar, "Halted. %s", found.Reason)
}

// announce tells the webhook of a halt, unless it has been told. A failure is tried again by the next step.
func (a *Account) announce(ctx context.Context) error {
	address := os.Getenv(WebhookVariable)
	if address == "" {
		return nil
	}
	var failure error
	_, err := a.update(ctx, func(b *book) error {
		if b.Halt != nil && !b.Halt.Announced {
			failure = post(ctx, address, map[string]any{
				"account": a.Name, "halt": b.Halt.Halt, "equity": b.Trader.Equity,
				"text": fmt.Sprintf("assay halted paper account %s. %s", a.Name, b.Halt.Reason),
			})
			b.Halt.Announced = failure == nil
		}
		return nil
	})
	if failure != nil {
		failure = fmt.Errorf("%w: %w", errWebhook, failure)
	}
	return errors.Join(err, failure)
}

// insist repeats an announcement that ended in failure, since no later step will.
func (a *Account) insist(ctx context.Context, failure error, show func(*result.Step, error)) error {
	const first, retries = 5 * time.Second, 5
	for try := 0; try < retries && errors.Is(failure, errWebhook); try++ {
		if err := a.env.clock().Sleep(ctx, first<<try); err != nil {
			return err
		}
		if failure = a.announce(ctx); failure != nil {
			show(nil, failure)
		}
	}
	return nil
}

func post(ctx context.Context, address string, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("it is not a web address")
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if os.IsTimeout(err) {
		return fmt.Errorf("it did not answer within %v", client.Timeout)
	} else if err != nil { // its text names the host, which may be the secret
		return errors.New("the connection failed")
	}
	if response.StatusCode/100 != 2 {
		err = fmt.Errorf("it answered %d", response.StatusCode)
	}
	return errors.Join(err, response.Body.Close())
}
