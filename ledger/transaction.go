package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// access is what a transaction may do, and how surely it lasts.
type access int

const (
	reading access = iota
	writing        // on the disk when it returns
	jotting        // survives a kill; a power cut may undo it, which suits what can be computed again
)

const (
	patience   = 5 * time.Minute // how long to wait for another process's transaction
	retryPause = 2 * time.Millisecond
)

var errDamaged = errors.New("it is damaged, or is not a ledger; restore it from a backup, or move it away to start afresh")

// txn is a transaction and the context that it runs under.
type txn struct {
	ctx context.Context
	sql *sql.Tx
}

// transact commits what work does, or none of it. work may be called again.
func (l *Ledger) transact(ctx context.Context, kind access, work func(txn) error) error {
	return l.retry(ctx, func() error {
		conn, err := l.db.Conn(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }() // only hands it back to the pool
		safety := "PRAGMA synchronous = FULL"
		if kind == jotting {
			safety = "PRAGMA synchronous = NORMAL"
		}
		if _, err := conn.ExecContext(ctx, safety); err != nil {
			return err
		}
		// Cancelling stops the statements. Were it to end the transaction too,
		// the next one could start while work is still running.
		tx, err := conn.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: kind == reading})
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // does nothing after a commit
		if err := work(txn{ctx, tx}); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// retry repeats try while the file is busy. SQLite's own wait cannot be
// cancelled, and is skipped when two processes both switch a new file's journal.
func (l *Ledger) retry(ctx context.Context, try func() error) error {
	for start := time.Now(); ; time.Sleep(retryPause) {
		err := try()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if resultCode(err) != sqlite3.SQLITE_BUSY || time.Since(start) > patience {
			return l.explain(err)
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

// refusal is an error about the request, for which the file is not to blame.
type refusal struct{ error }

// explain names the file in an error about it.
func (l *Ledger) explain(err error) error {
	if err == nil {
		return nil
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return r.error
	}
	if code := resultCode(err); code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
		err = errDamaged
	}
	return fmt.Errorf("cannot use the ledger %s: %w", l.path, err)
}

func (tx txn) exec(query string, args ...any) error {
	_, err := tx.sql.ExecContext(tx.ctx, query, args...)
	return err
}

func (tx txn) row(query string, args ...any) *sql.Row {
	return tx.sql.QueryRowContext(tx.ctx, query, args...)
}

// each calls visit for every row of a query.
func (tx txn) each(visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.sql.QueryContext(tx.ctx, query, args...)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = visit(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

// insert adds rows to a table, parsing the statement once.
func (tx txn) insert(query string, rows [][]any) error {
	statement, err := tx.sql.PrepareContext(tx.ctx, query)
	if err != nil {
		return err
	}
	for i := 0; err == nil && i < len(rows); i++ {
		_, err = statement.ExecContext(tx.ctx, rows[i]...)
	}
	return errors.Join(err, statement.Close())
}

// list returns values as a JSON array, which json_each turns into a table.
func list[T string | int64](values []T) string {
	text, _ := json.Marshal(append([]T{}, values...)) // strings and integers always marshal
	return string(text)
}
