package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/market"
)

// ErrChanged means that another process changed a market's lock after it was
// asked for. Nothing was recorded: ask again, and compute again.
var ErrChanged = errors.New("another run changed the locked dates while this one was working; run it again")

// Lock is the state of a series' last dates.
type Lock struct {
	Symbol string
	Stamp  market.Stamp
	Cut    market.Time // the first locked time; it may lie outside the series' bars
	Spent  *Spending   // nil while the dates are locked
}

// Spending says when and why a lock was given up.
type Spending struct {
	Time   time.Time
	Reason string
	Run    int64  // the run that spent it, or 0
	Label  string // that run's
}

func (s *Spending) String() string {
	text := fmt.Sprintf("spent on %s UTC (%s)", s.Time.Format("2006-01-02 15:04"), s.Reason)
	if s.Run != 0 {
		text += fmt.Sprintf(" by run %d, %s", s.Run, s.Label)
	}
	return text
}

// Cut says which of a market's dates a run may use.
type Cut struct {
	Locked bool        // whether bars from At on must be dropped
	At     market.Time // it may lie before the market's first bar, or after its last
	Symbol string      // the member whose lock sets At
	Spent  *Spending   // the latest spending, if every member's lock was spent before now
	share  float64
}

// Cut returns the earliest cut of the members that are still locked, and
// records nothing: [Market.Record] does.
//
// A series that matches none in the ledger is locked for the last share of the
// frame's times, so a member that stopped trading long ago does not lock the
// others from then on. Any other keeps or inherits its cut. A share of 0 leaves
// all dates open, and recording the run then spends the lock.
func (m *Market) Cut(ctx context.Context, share float64) (cut Cut, err error) {
	if err := checkShare(share); err != nil {
		return Cut{}, err
	}
	err = m.transact(ctx, database.Reading, func(tx txn, st *standing) error {
		locks := st.locks(share)
		cut = st.cut(locks, share)
		if earliest(locks) < 0 {
			cut.Spent, err = tx.spending(latestSpending(locks))
		}
		return err
	})
	return cut, err
}

func checkShare(share float64) error {
	if share >= 0 && share < 1 {
		return nil
	}
	return fmt.Errorf("a share of %v cannot be locked; use 0 or more, and less than 1", share)
}

// locks returns each symbol's lock as it is, or would be on first sight, with
// the latest bar scored on any of its direct matches.
func (st *standing) locks(share float64) []state {
	times := st.frame.Times
	own := times[len(times)-1] + 1
	if share > 0 {
		own = times[len(times)-max(1, int(math.Round(share*float64(len(times)))))]
	}
	locks := make([]state, len(st.ids))
	for s, id := range st.ids {
		kin, scored := make([]state, len(st.matches[s])), never
		for i, other := range st.matches[s] {
			kin[i] = st.states[other]
			scored = max(scored, kin[i].scored)
		}
		switch first := earliest(kin); {
		case id != 0:
			locks[s] = st.states[id]
		case first >= 0:
			locks[s] = kin[first]
		case len(kin) > 0:
			locks[s] = state{cut: kin[0].cut, spent: latestSpending(kin)}
		default:
			locks[s].cut = own
		}
		locks[s].scored = scored
	}
	return locks
}

// earliest returns the index of the earliest lock that is not spent, or -1.
func earliest(locks []state) int {
	first := -1
	for i, lock := range locks {
		if lock.spent == 0 && (first < 0 || lock.cut < locks[first].cut) {
			first = i
		}
	}
	return first
}

func latestSpending(locks []state) (id int64) {
	for _, lock := range locks {
		id = max(id, lock.spent)
	}
	return id
}

func (st *standing) cut(locks []state, share float64) Cut {
	first := earliest(locks)
	if first < 0 || share == 0 {
		return Cut{share: share}
	}
	return Cut{Locked: true, At: locks[first].cut, Symbol: st.frame.Symbols[first], share: share}
}

// Spend gives up the market's locks for good, and counts all its bars as seen.
// Call it before showing any score past the cut, as a replay does.
func (m *Market) Spend(ctx context.Context, reason string) error {
	return m.transact(ctx, database.Writing, func(tx txn, st *standing) error {
		locks := st.locks(0)
		if err := st.storeSeries(tx, locks); err != nil {
			return err
		}
		if err := st.markScored(tx, math.MaxInt64); err != nil {
			return err
		}
		return st.spend(tx, locks, reason, 0, nil)
	})
}

// spend releases the members that are still locked, and their direct matches.
func (st *standing) spend(tx txn, locks []state, reason string, run int64, answer []byte) error {
	var series []int64
	for s, lock := range locks {
		if lock.spent == 0 {
			series = append(series, st.matches[s]...)
		}
	}
	if len(series) == 0 {
		return nil
	}
	var id int64
	err := tx.Row("INSERT INTO spendings (time, reason, run, answer) VALUES (?, ?, nullif(?, 0), nullif(?, '')) RETURNING id",
		time.Now().UnixNano(), reason, run, string(answer)).Scan(&id)
	if err != nil {
		return err
	}
	return tx.Exec("UPDATE series SET spent = ? WHERE spent IS NULL AND id IN (SELECT value FROM json_each(?))", id, list(series))
}

// spending returns a stored spending, or nil for 0.
func (tx txn) spending(id int64) (*Spending, error) {
	found, err := tx.spendings([]state{{spent: id}})
	return found[id], err
}

// spendings returns those of the given locks.
func (tx txn) spendings(locks []state) (map[int64]*Spending, error) {
	ids := make([]int64, len(locks))
	for i, lock := range locks {
		ids[i] = lock.spent
	}
	found := map[int64]*Spending{}
	return found, tx.Each(func(rows *sql.Rows) error {
		var id int64
		var when market.Time
		var s Spending
		err := rows.Scan(&id, &when, &s.Reason, &s.Run, &s.Label)
		s.Time = when.UTC()
		found[id] = &s
		return err
	}, `SELECT s.id, time, reason, ifnull(run, 0), ifnull(label, '') FROM spendings s LEFT JOIN runs r ON r.id = run
		WHERE s.id IN (SELECT value FROM json_each(?))`, list(distinct(ids)))
}

// Locks lists the locks by the names that their series had when recorded.
// Downloads that share a name and a lock appear once. If only is not nil, the
// list is of the series that match one of its own.
func (l *Ledger) Locks(ctx context.Context, only *Market) (locks []Lock, err error) {
	err = l.transact(ctx, database.Reading, func(tx txn) error {
		related, err := tx.filter(only)
		if err != nil {
			return err
		}
		locks = nil
		var states []state
		err = tx.Each(func(rows *sql.Rows) error {
			var lock Lock
			var s state
			err := rows.Scan(&lock.Symbol, &lock.Stamp, &lock.Cut, &s.spent)
			locks, states = append(locks, lock), append(states, s)
			return err
		}, `SELECT DISTINCT symbol, stamp, cut, ifnull(spent, 0) FROM series
			WHERE ?1 IS NULL OR id IN (SELECT value FROM json_each(?1)) ORDER BY 1, 3, 4`, related)
		if err != nil {
			return err
		}
		spendings, err := tx.spendings(states)
		for i, s := range states {
			locks[i].Spent = spendings[s.spent]
		}
		return err
	})
	return locks, err
}
