package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
)

// Step trades the finished bars that the account has not seen: those in files
// or, if there are none, those of its own source. It then checks the limits,
// brings the broker into line, and announces a halt. Calling it again changes
// nothing until there is a new bar.
//
// Bars that cannot be read stop none of the rest, so a result may come with an
// error. A halt is no error: it is in the result.
func (a *Account) Step(ctx context.Context, files ...string) (*result.Step, error) {
	if a.Terms.Replay != "" {
		return nil, errReplay
	}
	var step *result.Step
	d, failure := a.read(ctx, files)
	if failure == nil {
		step, failure = a.take(ctx, d, a.env.Now())
	}
	if failure != nil {
		var err error
		if step, err = a.update(ctx, func(b *book) error { return b.check(a.env.Now()) }); err != nil {
			return nil, failure // what stopped both, most likely
		}
	}
	step.Orders, step.Warnings = append([]result.Signal{}, step.Orders...), append([]string{}, slices.Concat(d.warnings, step.Warnings)...)
	failure = errors.Join(failure, a.tellBroker(ctx, step))
	if step.Halt != nil {
		failure = errors.Join(failure, a.announce(ctx))
	}
	return step, failure
}

var errReplay = errors.New("this account holds a replay, and only that replay can feed it")

// take is the step proper, which a replay shares.
func (a *Account) take(ctx context.Context, d delivery, now time.Time) (*result.Step, error) {
	return a.update(ctx, func(b *book) error {
		if err := cmp.Or(b.accept(d.bars), b.refuseSplits(d)); err != nil {
			return database.Refuse(err)
		}
		added, err := b.splice(d.bars, complete(d.bars, a.Terms.Calendar, now))
		if err == nil && added != nil {
			b.Arrived, err = now, b.advance(ctx, added, d.whole)
		}
		if err != nil {
			return err
		}
		return b.check(now)
	})
}

func (b *book) advance(ctx context.Context, added, whole *market.Frame) error {
	first := b.Trader.Bar
	if err := b.extend(added); err != nil {
		return err
	}
	if err := b.catchUp(ctx); err != nil {
		return err
	}
	return b.guardHoldout(ctx, b.history.Times[first:], cmp.Or(whole, b.history))
}

// Run steps whenever the market's schedule says that a bar has ended, and shows
// each step and its error, or an error alone. It goes on after errors, since
// sources, brokers and webhooks recover. It returns the step on which a halt was
// carried out, or the context's error.
func (a *Account) Run(ctx context.Context, show func(*result.Step, error), files ...string) (*result.Step, error) {
	for {
		step, err := a.Step(ctx, files...)
		if ctx.Err() != nil || errors.Is(err, errReplay) {
			return nil, errors.Join(ctx.Err(), err)
		}
		if show(step, err); step != nil && step.Halt != nil && !errors.Is(err, errBroker) {
			return step, a.insist(ctx, err, show)
		}
		if err := a.env.clock().Sleep(ctx, a.pause()); err != nil {
			return nil, err
		}
	}
}

// pause returns the time to the next bar's end or, if that is overdue, to the
// next look. It is never so long that a broker's orders go unattended, or that a
// change of the clocks hides a session's start.
func (a *Account) pause() time.Duration {
	c := a.Terms.Calendar
	poll, longest := min(max(c.Interval/20, 5*time.Second), 15*time.Minute), time.Hour
	if a.cache.history == nil {
		return poll
	}
	wait := due(a.cache.history, c).Sub(a.env.Now())
	if a.Terms.Capital > 0 || c.Intraday() && wait < 2*time.Hour {
		longest = max(poll, min(c.Interval, 5*time.Minute))
	}
	if wait <= 0 {
		return min(poll, longest)
	}
	return min(wait, longest)
}
