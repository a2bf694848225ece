package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay/assay/internal/memory"
)

// Open reads the file at path. It returns one table, or one for each member of
// a zip archive.
func Open(ctx context.Context, path string, o Options) ([]*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	defer context.AfterFunc(ctx, func() { _ = file.SetReadDeadline(time.Now()) })() // a pipe may never answer
	in := input{name: path, stream: file}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		in.file, in.size = file, info.Size()
	}
	return in.read(ctx, o)
}

// Read is [Open] for a stream. The name is only for messages.
func Read(ctx context.Context, name string, r io.Reader, o Options) ([]*Table, error) {
	return input{name: name, stream: r}.read(ctx, o)
}

var extensions = wordSet(".csv .tsv .tab .txt .dat .prn .json .jsonl .ndjson .xlsx .xlsm .parquet .pq .db .sqlite .sqlite3 .gz .zip")

// Stem returns a file's name without its folder and the extensions of table formats.
func Stem(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	for ext := path.Ext(name); extensions[strings.ToLower(ext)] && ext != name; ext = path.Ext(name) {
		name = strings.TrimSuffix(name, ext)
	}
	return name
}

// IsData reports whether a file found in a folder or archive is named like a table.
func IsData(name string) bool {
	stem := strings.ToLower(Stem(name))
	return extensions[strings.ToLower(path.Ext(name))] && !strings.HasSuffix(stem, "readme") && stem != "license" &&
		!strings.HasPrefix(stem, ".") && !strings.HasPrefix(stem, "~$")
}

// Members lists the tables in a zip archive, as [Options.Table] names them. Any other file has none.
func Members(name string) (members []string) {
	if !strings.EqualFold(path.Ext(name), ".zip") {
		return nil
	}
	archive, err := zip.OpenReader(name)
	if err != nil { // whoever reads the file meets its faults
		return nil
	}
	defer func() { _ = archive.Close() }()
	for _, f := range archive.File {
		if IsData(f.Name) {
			members = append(members, f.Name)
		}
	}
	return members
}

// An input is bytes in some format, perhaps inside archives.
type input struct {
	name    string
	stream  io.Reader
	file    *os.File // set if the stream is a plain file
	size    int64    // 0 if unknown
	packing []string
	outer   *meter // of the archive that holds it
	counted *meter // its own, once it is being read
}

// A fileError says which file an error is about.
type fileError struct {
	name string
	error
}

func (e fileError) Error() string { return e.name + ": " + e.error.Error() }
func (e fileError) Unwrap() error { return e.error }

func (in input) read(ctx context.Context, o Options) ([]*Table, error) {
	tables, err := in.unpack(ctx, o)
	if _, named := errors.AsType[fileError](err); err != nil && !named {
		err = fileError{in.name, err}
	}
	return tables, err
}

func (in input) unpack(ctx context.Context, o Options) ([]*Table, error) {
	const deepest = 3
	if len(in.packing) > deepest {
		return nil, fmt.Errorf("archives are nested more than the limit of %d deep; unpack it first", deepest)
	}
	counted := &meter{Reader: in.stream, ctx: ctx, size: in.size, outer: in.outer, stored: in.file != nil}
	buffered := bufio.NewReaderSize(counted, 32<<10)
	in.stream, in.counted = buffered, counted
	start, _ := buffered.Peek(16) // a failure comes back with the next read
	var t *Table
	var err error
	switch magic := string(start); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("the gzip file is damaged: %w", err)
		}
		return input{name: in.name, stream: unzipped, packing: append(in.packing, "gzipped"), outer: counted}.read(ctx, o)
	case strings.HasPrefix(magic, "PK\x03\x04"):
		return in.readZip(ctx, o)
	case strings.HasPrefix(magic, "PAR1"):
		t, err = readParquet(ctx, in, o)
	case magic == "SQLite format 3\x00":
		t, err = readSQLite(ctx, in, o)
	case strings.HasPrefix(magic, "\xd0\xcf\x11\xe0"):
		err = errors.New("this is an old or password-protected Excel file; save it as xlsx or CSV")
	case strings.HasPrefix(magic, "7z\xbc\xaf\x27\x1c"):
		err = errors.New("this is a 7z archive; unpack it, as with `7z x`, and name the folder")
	case in.size > maxBytes:
		err = errTooLarge
	default:
		t, err = readText(ctx, buffered, counted.progress, o)
	}
	return in.label(t, err)
}

func (in input) label(t *Table, err error) ([]*Table, error) {
	if err != nil {
		return nil, err
	}
	t.Name, t.Format = in.name, strings.Join(append([]string{t.Format}, in.packing...), ", ")
	return []*Table{t}, nil
}

func readText(ctx context.Context, text *bufio.Reader, progress func() float64, o Options) (*Table, error) {
	if first, _ := text.Peek(1); len(first) > 0 && first[0] >= 0xef { // only a byte order mark is worth the decoder's copying
		text = bufio.NewReader(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	}
	start, _ := text.Peek(256)
	start = bytes.ToLower(bytes.TrimSpace(start))
	switch _, second, _ := bytes.Cut(start, []byte("\n")); {
	case startsJSON(start):
		return readJSON(ctx, text, start[0] == '[', o)
	case startsJSON(second):
		return nil, errors.New("line 1 is not JSON, but the next is; remove the comment or code fence")
	case bytes.HasPrefix(start, []byte("<!doctype")), bytes.HasPrefix(start, []byte("<html")):
		return nil, errors.New("this is a web page, not a table; the download may have failed")
	}
	return readDelimited(ctx, text, progress, o)
}

// whole gives random access to the input, in memory unless it is a plain file.
func (in input) whole() (*io.SectionReader, error) {
	if in.file != nil {
		in.counted.read = in.size
		return io.NewSectionReader(in.file, 0, in.size), nil
	}
	held, err := io.ReadAll(io.LimitReader(in.stream, maxHeld+1))
	if len(held) > maxHeld {
		err = errNotHeld
	}
	return io.NewSectionReader(bytes.NewReader(held), 0, int64(len(held))), err
}

func (in input) readZip(ctx context.Context, o Options) ([]*Table, error) {
	stored, err := in.whole()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(stored, stored.Size())
	if err != nil {
		return nil, fmt.Errorf("the zip or xlsx file is damaged or cut short: %w", err)
	}
	var unpacked float64 // the zip reader holds each member to its declared size
	for _, f := range archive.File {
		unpacked += float64(f.UncompressedSize64)
	}
	switch isWorkbook := slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, "xl/") }); {
	case unpacked > maxBytes:
		return nil, errTooLarge
	case in.counted.swells(unpacked):
		return nil, errSwells
	case isWorkbook && unpacked > maxHeld:
		return nil, errNotHeld
	case isWorkbook:
		if err := memory.Check("reading it", 2*unpacked, "save it as CSV"); err != nil {
			return nil, err
		}
		return in.label(readWorkbook(ctx, stored, in.counted, o))
	}
	members := slices.DeleteFunc(archive.File, func(f *zip.File) bool { return !IsData(f.Name) })
	if at := slices.IndexFunc(members, func(f *zip.File) bool { return f.Name == o.Table || Stem(f.Name) == o.Table }); at >= 0 {
		members, o.Table = members[at:at+1], ""
	}
	if len(members) == 0 {
		return nil, errors.New("the archive holds no CSV, JSON, xlsx, Parquet or SQLite file")
	}
	var tables []*Table
	for _, f := range members {
		stream, err := f.Open()
		if err != nil {
			return nil, err
		}
		member := input{name: in.name + "/" + f.Name, stream: stream, size: int64(f.UncompressedSize64), packing: append(in.packing, "zipped"), outer: in.counted}
		more, err := member.read(ctx, o)
		if _ = stream.Close(); err != nil {
			return nil, err
		}
		tables = append(tables, more...)
	}
	return tables, nil
}

// choose picks among the tables of a file: the one asked for, or the only one
// whose column names are what the caller expects.
func choose(names []string, columnsOf func(name string) []string, o Options) (string, error) {
	if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, o.Table) }); at >= 0 {
		return names[at], nil
	}
	switch {
	case len(names) == 0:
		return "", errNoRows
	case o.Table != "":
		return "", &Ambiguity{fmt.Sprintf("there is no table %q", o.Table), "table", names}
	case len(names) == 1:
		return names[0], nil
	}
	known, most := map[string]int{}, -1
	for _, name := range names {
		known[name] = -1
		if columns := columnsOf(name); columns != nil {
			known[name] = o.countKnown(columns)
		}
		most = max(most, known[name])
	}
	// Any table with a few expected columns could be the one.
	const enough = 4
	names = slices.DeleteFunc(names, func(name string) bool { return known[name] < min(most, enough) })
	if len(names) > 1 {
		return "", &Ambiguity{"several tables could be meant", "table", names}
	}
	return names[0], nil
}
