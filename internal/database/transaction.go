package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Access is what a transaction may do, and how surely it lasts.
type Access int

// The kinds of access.
const (
	Reading Access = iota
	Writing        // on the disk when it returns
	Jotting        // survives a kill; a power cut may undo it, which suits what can be computed again
)

const (
	patience   = 5 * time.Minute // how long to wait for another process's transaction
	retryPause = 2 * time.Millisecond
)

// Tx is a transaction and the context that it runs under.
type Tx struct {
	ctx context.Context
	sql *sql.Tx
}

// Transact commits what work does, or none of it. work may be called again.
func (db *DB) Transact(ctx context.Context, kind Access, work func(Tx) error) error {
	return db.retry(ctx, func() error {
		conn, err := db.pool.Conn(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }() // only hands it back to the pool
		safety := "PRAGMA synchronous = FULL"
		if kind == Jotting {
			safety = "PRAGMA synchronous = NORMAL"
		}
		if _, err := conn.ExecContext(ctx, safety); err != nil {
			return err
		}
		// Cancelling stops the statements. Were it to end the transaction too,
		// the next one could start while work is still running.
		tx, err := conn.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: kind == Reading})
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // does nothing after a commit
		if err := work(Tx{ctx, tx}); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// retry repeats try while the file is busy. SQLite's own wait cannot be
// cancelled, and is skipped when two processes both switch a new file's journal.
func (db *DB) retry(ctx context.Context, try func() error) error {
	for start := time.Now(); ; time.Sleep(retryPause) {
		err := try()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if resultCode(err) != sqlite3.SQLITE_BUSY || time.Since(start) > patience {
			return db.explain(err)
		}
	}
}

// resultCode returns SQLite's primary result code for err, or 0 if it has none.
func resultCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

type refusal struct{ error }

// Refuse marks an error as being about the request, for which the file is not to blame.
func Refuse(err error) error {
	if err == nil {
		return nil
	}
	return refusal{err}
}

// explain names the file in an error about it.
func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return r.error
	}
	switch resultCode(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		err = db.format.Damaged
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
		err = fmt.Errorf("%w; check that its disk is neither full nor read-only, and that you may write to its folder", err)
	}
	return fmt.Errorf("cannot use %s %s: %w", db.format.Name, db.path, err)
}

// Err returns the error of the transaction's context.
func (tx Tx) Err() error { return tx.ctx.Err() }

// Exec runs a statement.
func (tx Tx) Exec(query string, args ...any) error {
	_, err := tx.sql.ExecContext(tx.ctx, query, args...)
	return err
}

// Row runs a query for one row.
func (tx Tx) Row(query string, args ...any) *sql.Row {
	return tx.sql.QueryRowContext(tx.ctx, query, args...)
}

// Each calls visit for every row of a query.
func (tx Tx) Each(visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.sql.QueryContext(tx.ctx, query, args...)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = visit(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

// Insert adds rows to a table, parsing the statement once.
func (tx Tx) Insert(query string, rows [][]any) error {
	statement, err := tx.sql.PrepareContext(tx.ctx, query)
	if err != nil {
		return err
	}
	for i := 0; err == nil && i < len(rows); i++ {
		_, err = statement.ExecContext(tx.ctx, rows[i]...)
	}
	return errors.Join(err, statement.Close())
}
