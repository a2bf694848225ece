package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/market"
)

// Listing is a run as a list shows it.
type Listing struct {
	ID       int64
	Kind     string
	Label    string
	Files    []string
	Settings string    // its hash
	Started  time.Time // when it was first recorded
	Trials   int
	Declared int
	Summary  *Summary // nil if it was interrupted, or is still going
}

// Detail is all that is stored of a run.
type Detail struct {
	Listing
	Run   Run
	Stamp market.Stamp    // of the run's times
	Draws map[int]float64 // the surrogates' statistics, by index
}

// ErrNoRun means that no run has the number asked for.
var ErrNoRun = errors.New("the ledger has no such run")

// Runs lists the runs, newest first. If only is not nil, the list is of those
// that share a series with it.
func (l *Ledger) Runs(ctx context.Context, only *Market) (runs []Listing, err error) {
	err = l.transact(ctx, database.Reading, func(tx txn) error {
		related, err := tx.filter(only)
		if err == nil {
			runs, err = tx.listings("?1 IS NULL OR "+onSeries, related)
		}
		return err
	})
	return runs, err
}

// filter returns the series related to a market as a JSON array, or NULL for no market.
func (tx txn) filter(only *Market) (sql.NullString, error) {
	if only == nil {
		return sql.NullString{}, nil
	}
	st, err := only.standing(tx)
	if err != nil {
		return sql.NullString{}, err
	}
	return sql.NullString{String: list(st.related()), Valid: true}, nil
}

func (tx txn) listings(where string, arg any) (runs []Listing, err error) {
	err = tx.Each(func(rows *sql.Rows) error {
		var r Listing
		var files []byte
		var started market.Time
		var verdict, folder sql.NullString
		var p, ledgerP, sharpe, timing sql.NullFloat64
		err := rows.Scan(&r.ID, &r.Kind, &r.Label, &files, &r.Settings, &started, &r.Trials, &r.Declared,
			&verdict, &p, &ledgerP, &sharpe, &timing, &folder)
		if err != nil {
			return err
		}
		if json.Unmarshal(files, &r.Files) != nil {
			return errDamaged
		}
		r.Started = started.UTC()
		if verdict.Valid {
			r.Summary = &Summary{verdict.String, orNaN(p), orNaN(ledgerP), orNaN(sharpe), orNaN(timing), folder.String, nil}
		}
		runs = append(runs, r)
		return nil
	}, `SELECT id, kind, label, files, settings, started, max(1, length(sharpes) / 8), declared,
		verdict, p, ledger_p, sharpe, timing_ratio, folder
		FROM runs LEFT JOIN summaries ON run = id WHERE `+where+` ORDER BY id DESC`, arg)
	return runs, err
}

func orNaN(x sql.NullFloat64) float64 {
	if !x.Valid {
		return math.NaN()
	}
	return x.Float64
}

// Get returns one run. The error is [ErrNoRun] if there is none.
func (l *Ledger) Get(ctx context.Context, id int64) (d Detail, err error) {
	err = l.transact(ctx, database.Reading, func(tx txn) error {
		found, err := tx.listings("id = ?", id)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return database.Refuse(fmt.Errorf("run %d: %w", id, ErrNoRun))
		}
		d, err = tx.detail(found[0])
		return err
	})
	return d, err
}

func (tx txn) detail(l Listing) (Detail, error) {
	d := Detail{Listing: l, Run: Run{Kind: l.Kind, Settings: l.Settings, Label: l.Label, Files: l.Files, Declared: l.Declared}}
	run, entry := &d.Run, Entry{ID: l.ID}
	var sharpes, seeds, times, result []byte
	err := tx.Row(`SELECT key, statistic_bits, sharpes, study, seeds, checkpoints, stamp, last_scored, times, result
		FROM runs JOIN details d ON d.run = id LEFT JOIN summaries s ON s.run = id WHERE id = ?`, l.ID).
		Scan(&run.Key, &entry.statistic, &sharpes, &run.Study, &seeds, &run.Checkpoints, &d.Stamp, &run.LastScored, &times, &result)
	if err != nil {
		return Detail{}, err
	}
	run.Statistic = math.Float64frombits(uint64(entry.statistic))
	if d.Summary != nil {
		d.Summary.Result = result
	}
	if run.Times, _, err = readIntegers[market.Time](times); err != nil || json.Unmarshal(seeds, &run.Seeds) != nil {
		return Detail{}, errDamaged
	}
	if run.Trials, err = tx.trials(l.ID, sharpes); err != nil {
		return Detail{}, err
	}
	d.Draws, err = tx.draws(entry)
	return d, err
}

func (tx txn) trials(run int64, sharpeBlob []byte) (trials []Trial, err error) {
	sharpes, err := decodeWords[float64](sharpeBlob)
	if err != nil {
		return nil, err
	}
	err = tx.Each(func(rows *sql.Rows) error {
		var name string
		var blob []byte
		if err := rows.Scan(&name, &blob); err != nil {
			return err
		}
		returns, err := decodeWords[float32](blob)
		if err != nil || len(trials) == len(sharpes) {
			return errDamaged
		}
		trials = append(trials, Trial{name, sharpes[len(trials)], convert[float64](returns)})
		return nil
	}, "SELECT name, returns FROM trials WHERE run = ? ORDER BY number", run)
	return trials, err
}
