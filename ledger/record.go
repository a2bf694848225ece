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

// Run is one try: a study scored on a market.
type Run struct {
	Kind     string // the command: "run", "train", "holdout" ...
	Key      string // hash of the study and the scored data; reruns share it, and count once
	Settings string // hash of the study less its data; runs that share it are pooled
	Study    string // TOML
	Label    string // a name to show
	Files    []string

	// LastScored is the time of the last bar whose prices reach a score. For
	// resampled bars, it is that of the last source bar.
	LastScored market.Time
	Times      []market.Time // of the trials' returns
	Trials     []Trial

	Seeds       []int64 // looked at
	Checkpoints int     // how many were looked at
	Declared    int     // tries made elsewhere
	Statistic   float64 // the real one, which the surrogates' are compared with
}

// Trial is one combination of settings within a run.
type Trial struct {
	Name    string
	Sharpe  float64   // annual
	Returns []float64 // one for each of the run's times, or none; stored in single precision
}

// Entry is a recorded run, with the tally at the time of asking. The tally
// covers the runs that share a series or their settings with it, itself
// included, and the most tries that any of them declared.
type Entry struct {
	ID       int64
	Runs     int       // distinct runs plus Declared: the k of the ledger p-value
	Trials   int       // their trials (at least one each) plus Declared
	Declared int       // tries made elsewhere
	Sharpes  []float64 // annual, of those trials that have one

	statistic int64 // its bits
}

const mostDeclared = 1_000_000_000

func (r *Run) check() error {
	if r.Key == "" || r.Settings == "" {
		return errors.New("a run needs a key and a settings hash to be recorded")
	}
	if r.Declared < 0 || r.Declared > mostDeclared {
		return fmt.Errorf("%d tries cannot be declared; use 0 to %d", r.Declared, mostDeclared)
	}
	for _, trial := range r.Trials {
		if n := len(trial.Returns); n != 0 && n != len(r.Times) {
			return fmt.Errorf("trial %q has %d returns for %d times", trial.Name, n, len(r.Times))
		}
	}
	return nil
}

// Record commits a run together with the cut that it kept to. Show nothing
// before it returns. The error is [ErrChanged] if the cut no longer holds.
//
// A rerun gets its earlier entry. If its statistic differs in any bit, as on
// another build or processor, its stored trials, draws and summary are dropped.
func (m *Market) Record(ctx context.Context, cut Cut, run Run) (entry Entry, err error) {
	if err := run.check(); err != nil {
		return Entry{}, err
	}
	if cut.Locked && run.LastScored >= cut.At {
		return Entry{}, fmt.Errorf("the run scored %s, but dates are locked from %s",
			m.frame.Stamp.Format(run.LastScored), m.frame.Stamp.Format(cut.At))
	}
	err = m.transact(ctx, database.Writing, func(tx txn, st *standing) error {
		locks := st.locks(cut.share)
		if now := st.cut(locks, cut.share); now.Locked != cut.Locked || now.At != cut.At {
			return database.Refuse(ErrChanged)
		}
		if entry, err = st.record(tx, locks, run); err != nil || cut.share > 0 {
			return err
		}
		return st.spend(tx, locks, "split.holdout = 0", entry.ID, nil)
	})
	return entry, err
}

func (st *standing) record(tx txn, locks []state, run Run) (Entry, error) {
	if err := st.storeSeries(tx, locks); err != nil {
		return Entry{}, err
	}
	if err := st.markScored(tx, run.LastScored); err != nil {
		return Entry{}, err
	}
	entry := Entry{statistic: int64(math.Float64bits(run.Statistic))}
	var stored int64
	err := tx.Row("UPDATE runs SET declared = max(declared, ?) WHERE key = ? RETURNING id, statistic_bits",
		run.Declared, run.Key).Scan(&entry.ID, &stored)
	isNew := errors.Is(err, sql.ErrNoRows)
	if isNew {
		entry.ID, err = st.insertRun(tx, run)
	}
	if err == nil && (isNew || stored != entry.statistic) {
		err = tx.storeFindings(entry, run, st.frame.Stamp)
	}
	if err != nil {
		return Entry{}, err
	}
	err = tx.tally(&entry, run.Settings, st.related())
	return entry, err
}

func (st *standing) insertRun(tx txn, run Run) (id int64, err error) {
	marketID, err := st.storeMarket(tx)
	if err != nil {
		return 0, err
	}
	err = tx.Row("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0, x'') RETURNING id",
		run.Key, run.Settings, marketID, run.Kind, run.Label, list(run.Files), time.Now().UnixNano(), run.Declared).Scan(&id)
	return id, err
}

// storeFindings replaces all that depends on how a run was computed.
func (tx txn) storeFindings(entry Entry, run Run, stamp market.Stamp) error {
	for _, table := range []string{"details", "trials", "draws", "summaries"} {
		if err := tx.Exec("DELETE FROM "+table+" WHERE run = ?", entry.ID); err != nil {
			return err
		}
	}
	sharpes, trials := make([]float64, len(run.Trials)), make([][]any, len(run.Trials))
	for i, trial := range run.Trials {
		sharpes[i] = trial.Sharpe
		trials[i] = []any{entry.ID, i, trial.Name, encodeWords(convert[float32](trial.Returns))}
	}
	err := tx.Exec("UPDATE runs SET statistic_bits = ?, sharpes = ? WHERE id = ?", entry.statistic, encodeWords(sharpes), entry.ID)
	if err != nil {
		return err
	}
	err = tx.Exec("INSERT INTO details VALUES (?, ?, ?, ?, ?, ?, ?)",
		entry.ID, run.Study, list(run.Seeds), run.Checkpoints, stamp, run.LastScored, appendIntegers(nil, run.Times))
	if err != nil {
		return err
	}
	return tx.Insert("INSERT INTO trials VALUES (?, ?, ?, ?)", trials)
}

// onSeries selects the runs on any of the series in the JSON array ?1.
const onSeries = "market IN (SELECT market FROM members WHERE series IN (SELECT value FROM json_each(?1)))"

func (tx txn) tally(entry *Entry, settings string, related []int64) error {
	err := tx.Each(func(rows *sql.Rows) error {
		var declared int
		var blob []byte
		if err := rows.Scan(&declared, &blob); err != nil {
			return err
		}
		sharpes, err := decodeWords[float64](blob)
		entry.Runs++
		entry.Trials += max(1, len(sharpes))
		entry.Declared = max(entry.Declared, declared)
		for _, sharpe := range sharpes {
			if !math.IsNaN(sharpe) && !math.IsInf(sharpe, 0) {
				entry.Sharpes = append(entry.Sharpes, sharpe)
			}
		}
		return err
	}, `SELECT declared, sharpes FROM runs WHERE id IN (SELECT id FROM runs WHERE `+onSeries+`
		UNION SELECT id FROM runs WHERE settings = ?2 UNION SELECT ?3) ORDER BY id`, list(related), settings, entry.ID)
	entry.Runs += entry.Declared
	entry.Trials += entry.Declared
	return err
}
