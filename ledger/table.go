package ledger

import (
	"context"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/market"
)

// RecordTable commits a run on rows that hold no prices, and so belong to no
// series. It is pooled by its Settings alone. Show nothing before it returns.
func (l *Ledger) RecordTable(ctx context.Context, run Run) (entry Entry, err error) {
	if err := run.check(); err != nil {
		return Entry{}, err
	}
	none := &Market{ledger: l, frame: &market.Frame{}}
	err = none.transact(ctx, database.Writing, func(tx txn, st *standing) error {
		entry, err = st.record(tx, nil, run)
		return err
	})
	return entry, err
}
