package ledger

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/assay/assay/internal/database"
)

const fileName = "ledger.db"

var (
	//go:embed schema.sql
	schema     string
	errDamaged = errors.New("it is damaged, or is not a ledger; restore it from a backup, or move it away to start afresh")
	format     = database.Format{Name: "the ledger", Application: 0x41535359 /* "ASSY" */, Version: 1, Schema: schema, Damaged: errDamaged}
)

// Ledger is an open ledger file.
type Ledger struct{ db *database.DB }

// Open opens the ledger in dir, creating both if need be, for their owner
// alone. A file that is damaged, of a newer format, or not a ledger is refused
// and left as it is.
func Open(ctx context.Context, dir string) (*Ledger, error) {
	db, err := database.Open(ctx, filepath.Join(dir, fileName), format)
	if err != nil {
		return nil, err
	}
	return &Ledger{db}, nil
}

// Close releases the file. Everything recorded is already in it.
func (l *Ledger) Close() error { return l.db.Close() }

// txn is a transaction on the ledger.
type txn struct{ database.Tx }

// transact commits what work does, or none of it. work may be called again.
func (l *Ledger) transact(ctx context.Context, kind database.Access, work func(txn) error) error {
	return l.db.Transact(ctx, kind, func(tx database.Tx) error { return work(txn{tx}) })
}

// list returns values as a JSON array, which json_each turns into a table.
func list[T string | int64](values []T) string {
	text, _ := json.Marshal(append([]T{}, values...)) // strings and integers always marshal
	return string(text)
}
