package ledger

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	fileName      = "ledger.db"
	formatVersion = 1
	applicationID = 0x41535359 // "ASSY"
	smallestFile  = 512        // one page; SQLite would take a one-byte file for an empty one
)

//go:embed schema.sql
var schema string

// Ledger is an open ledger file.
type Ledger struct {
	db   *sql.DB
	path string
}

// Open opens the ledger in dir, creating both if need be, for their owner
// alone. A file that is damaged, of a newer format, or not a ledger is refused
// and left as it is.
func Open(ctx context.Context, dir string) (*Ledger, error) {
	path, err := filepath.Abs(filepath.Join(dir, fileName))
	if err == nil {
		err = createPrivate(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot create the ledger: %w; set ASSAY_HOME to a folder that you can write to", err)
	}
	l := &Ledger{path: path}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && info.Size() < smallestFile {
		return nil, l.explain(errDamaged)
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(100)&_pragma=foreign_keys(1)",
	}
	if l.db, err = sql.Open("sqlite", address.String()); err != nil {
		return nil, l.explain(err)
	}
	// One connection puts this process's transactions in a queue, which also
	// guards what a Market remembers between them.
	l.db.SetMaxOpenConns(1)
	if err := l.prepare(ctx); err != nil {
		return nil, errors.Join(err, l.db.Close())
	}
	return l, nil
}

// Close releases the file. Everything recorded is already in it.
func (l *Ledger) Close() error { return l.explain(l.db.Close()) }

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
func (l *Ledger) prepare(ctx context.Context) error {
	var empty bool
	err := l.transact(ctx, reading, func(tx txn) (err error) {
		empty, err = tx.checkFormat()
		return err
	})
	if err != nil || !empty {
		return err
	}
	// With a write-ahead log, readers never wait and a commit need not reach the disk at once.
	err = l.retry(ctx, func() error {
		_, err := l.db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		return err
	})
	if err != nil {
		return err
	}
	return l.transact(ctx, writing, func(tx txn) error {
		if empty, err := tx.checkFormat(); err != nil || !empty {
			return err
		}
		return tx.exec(fmt.Sprintf("%sPRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, formatVersion))
	})
}

func (tx txn) checkFormat() (empty bool, err error) {
	var application, version, tables int
	err = tx.row(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return false, err
	case application == 0 && version == 0 && tables == 0:
		return true, nil
	case application != applicationID || version < 1:
		return false, errors.New("it is another program's database; move it away, or set ASSAY_HOME to another folder")
	case version > formatVersion:
		return false, fmt.Errorf("it has format %d, but this assay reads only up to %d; upgrade assay", version, formatVersion)
	}
	return false, nil
}
