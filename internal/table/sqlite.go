package table

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/assay/assay/internal/parallel"
)

func readSQLite(ctx context.Context, in input, o Options) (*Table, error) {
	path := in.name
	if in.file == nil { // SQLite reads only files
		copied, err := os.CreateTemp("", "assay-*.db")
		if err != nil {
			return nil, err
		}
		path = copied.Name()
		defer func() { _ = os.Remove(path) }()
		_, err = io.Copy(copied, in.stream)
		if err := errors.Join(err, copied.Close()); err != nil {
			return nil, err
		}
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(5000)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }()
	return database{ctx, db}.read(o)
}

type database struct {
	ctx context.Context
	*sql.DB
}

// each calls yield with each row of a query; cells is reused.
func (db database) each(yield func(cells []any) error, query string, args ...any) error {
	rows, err := db.QueryContext(db.ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	cells, targets := make([]any, len(names)), make([]any, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = yield(cells)
		}
	}
	return errors.Join(err, rows.Err())
}

func (db database) list(query string, args ...any) (words []string, err error) {
	err = db.each(func(cells []any) error {
		words = append(words, textOf(cells[0]))
		return nil
	}, query, args...)
	return words, err
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (db database) read(o Options) (*Table, error) {
	const columnsOf = `SELECT name FROM pragma_table_xinfo(?) WHERE hidden != 1`
	// A view may compute without end, so it is read only if asked for.
	tables, err := db.list(`SELECT name FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'
		AND (type = 'table' OR type = 'view' AND name = ? COLLATE NOCASE) ORDER BY name`, o.Table)
	if err != nil {
		return nil, err
	}
	name, err := choose(tables, func(table string) []string {
		if first, _ := db.list("SELECT 1 FROM " + quoteName(table) + " LIMIT 1"); first == nil {
			return nil
		}
		columns, _ := db.list(columnsOf, table)
		return columns
	}, o)
	if err != nil {
		return nil, err
	}
	names, err := db.list(columnsOf, name)
	if err != nil {
		return nil, err
	}
	// The plus sign keeps the driver from reading dates itself, and giving them a zone.
	selected := make([]string, len(names))
	for i, column := range names {
		selected[i] = "+" + quoteName(column)
	}
	query := "SELECT " + strings.Join(selected, ",") + " FROM " + quoteName(name)
	var top []record
	err = db.each(func(cells []any) error {
		top = append(top, record{fields: make([]string, len(cells))})
		for i, cell := range cells {
			top[len(top)-1].fields[i] = textOf(cell)
		}
		return nil
	}, query+" LIMIT ?", sampleRows)
	if err != nil {
		return nil, err
	}
	b, err := db.fill(namedLayout(names, commonKinds(top, len(names)), o), name, query)
	if err != nil {
		return nil, err
	}
	b.jumps = []jump{{0, 1}}
	return b.finish("SQLite, table "+name, o)
}

// fill reads a table on all cores, by ranges of row ids, if it has dense ones.
func (db database) fill(l *layout, name, query string) (*builder, error) {
	const share = 4096
	var first, last, count int64
	table := quoteName(name)
	err := db.QueryRowContext(db.ctx, "SELECT (SELECT min(_rowid_) FROM "+table+"), (SELECT max(_rowid_) FROM "+table+")").Scan(&first, &last)
	if err == nil {
		err = db.QueryRowContext(db.ctx, "SELECT count(*) FROM "+table).Scan(&count)
	}
	whole := newBuilder(l)
	if err != nil || uint64(last-first)/10 > uint64(count) {
		return whole, db.each(whole.addTyped, query)
	}
	if err := whole.checkRows(int(count)); err != nil {
		return nil, err
	}
	parts := make([]*builder, 4*parallel.Threads(0))
	for i := range parts {
		parts[i] = newBuilder(l)
	}
	for done := int64(0); done <= last-first; done += share * int64(len(parts)) {
		err := parallel.For(db.ctx, 0, len(parts), func(i int) error {
			from := done + int64(i)*share
			if from > last-first {
				return nil
			}
			return db.each(parts[i].addTyped, query+" WHERE _rowid_ BETWEEN ? AND ?", first+from, first+min(from+share-1, last-first))
		})
		for _, part := range parts {
			if err == nil {
				err = whole.absorb(part, int(count))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return whole, nil
}
