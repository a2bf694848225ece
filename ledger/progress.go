package ledger

import (
	"context"
	"database/sql"
	"math"

	"github.com/assay/assay/internal/database"
)

// Summary is how a run ended. An undefined figure is NaN.
type Summary struct {
	Verdict             string
	P, LedgerP          float64
	Sharpe, TimingRatio float64
	Folder              string // where its files went
	Result              []byte // JSON; lists of runs leave it out
}

// current selects the entry's run, given as ?1 and ?2, unless a rerun on
// another build has since replaced its statistic.
const current = "FROM runs WHERE id = ?1 AND statistic_bits = ?2"

// SaveDraw stores the statistic of one surrogate, so that a rerun can skip it.
func (l *Ledger) SaveDraw(ctx context.Context, entry Entry, index int, statistic float64) error {
	return l.transact(ctx, database.Jotting, func(tx txn) error {
		return tx.Exec("INSERT OR REPLACE INTO draws SELECT id, ?3, ?4 "+current,
			entry.ID, entry.statistic, index, int64(math.Float64bits(statistic)))
	})
}

// Draws returns the stored statistics of a run's surrogates, by index.
func (l *Ledger) Draws(ctx context.Context, entry Entry) (draws map[int]float64, err error) {
	err = l.transact(ctx, database.Reading, func(tx txn) error {
		draws, err = tx.draws(entry)
		return err
	})
	return draws, err
}

func (tx txn) draws(entry Entry) (map[int]float64, error) {
	draws := map[int]float64{}
	return draws, tx.Each(func(rows *sql.Rows) error {
		var index int
		var bits int64
		err := rows.Scan(&index, &bits)
		draws[index] = math.Float64frombits(uint64(bits))
		return err
	}, "SELECT number, statistic_bits FROM draws WHERE run = (SELECT id "+current+")", entry.ID, entry.statistic)
}

// Finish stores how a run ended, in place of any earlier summary. A run counts
// whether or not it finishes.
func (l *Ledger) Finish(ctx context.Context, entry Entry, s Summary) error {
	return l.transact(ctx, database.Jotting, func(tx txn) error {
		return tx.Exec("INSERT OR REPLACE INTO summaries SELECT id, ?3, ?4, ?5, ?6, ?7, ?8, ?9 "+current,
			entry.ID, entry.statistic, s.Verdict, s.P, s.LedgerP, s.Sharpe, s.TimingRatio, s.Folder, string(s.Result))
	})
}
