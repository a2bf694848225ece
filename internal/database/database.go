// Package database opens assay's own SQLite files, which any number of
// processes may share, and runs transactions on them.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const smallestFile = 512 // one page; SQLite would take a one-byte file for an empty one

// Format describes one kind of file.
type Format struct {
	Name        string // what messages call it, such as "the ledger"
	Application int    // SQLite's application_id, which tells the kinds apart
	Version     int
	Schema      string
	Damaged     error // what to say of a file that cannot be read
}

// DB is an open file.
type DB struct {
	pool   *sql.DB
	path   string
	format Format
}

// Open opens the file at path, creating it and its folder if need be, for their
// owner alone. A file that is damaged, of a newer format, or of another kind is
// refused and left as it is.
func Open(ctx context.Context, path string, format Format) (*DB, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = createPrivate(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot create %s: %w; set ASSAY_HOME to a folder that you can write to", format.Name, err)
	}
	db := &DB{path: path, format: format}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && info.Size() < smallestFile {
		return nil, db.explain(format.Damaged)
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(100)&_pragma=foreign_keys(1)",
	}
	if db.pool, err = sql.Open("sqlite", address.String()); err != nil {
		return nil, db.explain(err)
	}
	// One connection puts this process's transactions in a queue, which also
	// guards what their callers remember between them.
	db.pool.SetMaxOpenConns(1)
	if err := db.prepare(ctx); err != nil {
		return nil, errors.Join(err, db.pool.Close())
	}
	return db, nil
}

// Close releases the file. Everything committed is already in it.
func (db *DB) Close() error { return db.explain(db.pool.Close()) }

// creating keeps SQLite off a new file until createPrivate has closed it: on
// Unix, closing any descriptor of a file drops all the process's locks on it.
var creating sync.Mutex

// createPrivate makes an empty file, whose mode SQLite gives to its side files.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	creating.Lock()
	defer creating.Unlock()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// prepare checks the format before anything is written, and lays out an empty file.
func (db *DB) prepare(ctx context.Context) error {
	var empty bool
	err := db.Transact(ctx, Reading, func(tx Tx) (err error) {
		empty, err = db.checkFormat(tx)
		return err
	})
	if err != nil || !empty {
		return err
	}
	// With a write-ahead log, readers never wait and a commit need not reach the disk at once.
	err = db.retry(ctx, func() error {
		_, err := db.pool.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		return err
	})
	if err != nil {
		return err
	}
	return db.Transact(ctx, Writing, func(tx Tx) error {
		if empty, err := db.checkFormat(tx); err != nil || !empty {
			return err
		}
		return tx.Exec(fmt.Sprintf("%sPRAGMA application_id = %d; PRAGMA user_version = %d", db.format.Schema, db.format.Application, db.format.Version))
	})
}

func (db *DB) checkFormat(tx Tx) (empty bool, err error) {
	var application, version, tables int
	err = tx.Row(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return false, err
	case application == 0 && version == 0 && tables == 0:
		return true, nil
	case application != db.format.Application || version < 1:
		return false, errors.New("it is another program's database; move it away, or set ASSAY_HOME to another folder")
	case version > db.format.Version:
		return false, fmt.Errorf("it has format %d, but this assay reads only up to %d; upgrade assay", version, db.format.Version)
	}
	return false, nil
}
