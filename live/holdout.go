package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
)

// graceBars is how far behind an account may start, as on a file that was not
// up to date. It counts back from the opening, and not on from the account's
// first bar, so that more accounts see no more of the holdout than one.
const graceBars = 20

// past reports whether a bar that ended then was history when the account opened.
func (t Terms) past(end time.Time) bool {
	const year = 365.25 * float64(day)
	return float64(t.Opened.Sub(end)) > graceBars*year/t.Calendar.BarsPerYear
}

// guardHoldout spends the holdout if any of the times just traded is locked and past.
func (b *book) guardHoldout(ctx context.Context, traded []market.Time, whole *market.Frame) error {
	if b.Terms.Locked == nil || b.Spent || !slices.ContainsFunc(traded, func(t market.Time) bool {
		return t >= *b.Terms.Locked && b.Terms.past(ending(t, b.history.Stamp, b.Terms.Calendar))
	}) {
		return nil
	}
	err := b.env.inLedger(ctx, whole, func(m *ledger.Market) error {
		return m.Spend(ctx, fmt.Sprintf("paper account %s traded its dates", b.Name))
	})
	if err != nil {
		return database.Refuse(err)
	}
	b.Spent = true
	return b.warn("The account has traded locked dates that were history before it opened, so the holdout is spent.")
}

// threatensHoldout reports whether later steps may spend the holdout. Only the
// ledger knows if something else has; if it cannot say, the threat stands.
func (b *book) threatensHoldout(ctx context.Context) bool {
	if b.Terms.Locked == nil || b.Spent || !b.Terms.past(due(b.history, b.Terms.Calendar)) {
		return false
	}
	whole := b.history
	if b.Study.Data.Resample != "" { // the ledger knows such bars by their source
		source, err := prepare.Survey(ctx, b.Study.Data)
		if err != nil {
			return true
		}
		whole = source.Whole
	}
	var cut ledger.Cut
	err := b.env.inLedger(ctx, whole, func(m *ledger.Market) (err error) {
		cut, err = m.Cut(ctx, b.Study.Split.Holdout)
		return err
	})
	return err != nil || cut.Locked
}

// inLedger gives work the ledger's view of the bars.
func (e Env) inLedger(ctx context.Context, whole *market.Frame, work func(*ledger.Market) error) (err error) {
	home, err := e.home()
	if err != nil {
		return err
	}
	l, err := ledger.Open(ctx, home)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	m, err := l.Identify(ctx, whole)
	if err != nil {
		return err
	}
	return work(m)
}
