// Package remote holds what the clients of web services share: a clock, a rate
// limiter, and keys that come from the environment.
package remote

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// A Clock tells the time, and waits between requests.
type Clock interface {
	Now() time.Time
	// Sleep returns after d, or with the context's error.
	Sleep(ctx context.Context, d time.Duration) error
}

// System is the real clock.
var System Clock = systemClock{}

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

func (systemClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// longestWait is the most that a client pauses; told to wait longer, it fails.
const longestWait = 3 * time.Minute

// Limiter decides when the next request may go.
type Limiter struct {
	PerMinute int
	sent      []time.Time // the latest requests, PerMinute at most
	notBefore time.Time
}

// Wait returns when a request may be sent, and counts it.
func (l *Limiter) Wait(ctx context.Context, clock Clock) error {
	if len(l.sent) == l.PerMinute {
		l.Hold(l.sent[0].Add(time.Minute))
		l.sent = l.sent[1:]
	}
	pause := l.notBefore.Sub(clock.Now())
	if pause > longestWait {
		return fmt.Errorf("the rate limit is reached; try again in %v", pause.Round(time.Second))
	}
	if pause > 0 {
		if err := clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
	l.sent = append(l.sent, clock.Now())
	return nil
}

// Hold lets no request go before that time.
func (l *Limiter) Hold(until time.Time) {
	if until.After(l.notBefore) {
		l.notBefore = until
	}
}

// BackOff waits 1, 2, 4... seconds, and up to a quarter more so that clients
// which failed together do not return together.
func (l *Limiter) BackOff(now time.Time, attempt int) {
	pause := time.Second << (attempt - 1)
	l.Hold(now.Add(pause + rand.N(pause/4)))
}

// Observe heeds what a reply's headers say about the rate limit.
func (l *Limiter) Observe(reply *http.Response, now time.Time) {
	number := func(name string) int64 {
		n, _ := strconv.ParseUint(reply.Header.Get(name), 10, 32) // 0 if absent, the largest if too large
		return int64(n)
	}
	if date, err := http.ParseTime(reply.Header.Get("Retry-After")); err == nil {
		l.Hold(date)
	}
	l.Hold(now.Add(time.Duration(number("Retry-After")) * time.Second))
	if reply.StatusCode == http.StatusTooManyRequests || reply.Header.Get("X-RateLimit-Remaining") == "0" {
		l.Hold(time.Unix(number("X-RateLimit-Reset"), 0))
	}
}
