package table

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

func gzipped(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.Bytes()
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantChoices(t *testing.T, err error, choices ...string) {
	t.Helper()
	if a, ok := errors.AsType[*Ambiguity](err); !ok || a.Option != "table" || !slices.Equal(a.Choices, choices) {
		t.Errorf("got %v; want a choice of %q", err, choices)
	}
}

func TestArchives(t *testing.T) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, member := range [][2]string{{"README.txt", "Hello"}, {"__MACOSX/._A.csv", "\x00"}, {"in/A.csv", cleanCSV}, {"in/B.csv.gz", string(gzipped(cleanCSV))}} {
		w, err := archive.Create(member[0])
		must(t, err)
		_, err = w.Write([]byte(member[1]))
		must(t, err)
	}
	must(t, archive.Close())
	tables, err := Read(t.Context(), "all.zip", bytes.NewReader(out.Bytes()), testOptions)
	must(t, err)
	if len(tables) != 2 || show(tables[0]) != cleanShow || show(tables[1]) != cleanShow ||
		tables[1].Name != "all.zip/in/B.csv.gz" || tables[1].Format != "CSV, zipped, gzipped" {
		t.Errorf("got %+v", tables)
	}
	if got, err := read(out.String(), Options{Table: "B"}); err != nil || Stem(got.Name) != "B" {
		t.Error(got, err)
	}
}

func TestWorkbook(t *testing.T) {
	book, from1904 := excelize.NewFile(), true
	must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}), book.SetCellValue("Sheet1", "A1", "Notes"))
	addSheet := func(name string) string {
		_, err := book.NewSheet(name)
		must(t, err, book.SetCellValue(name, "A1", "Title"),
			book.SetSheetRow(name, "B3", &[]any{"date", "open", "close"}),
			book.SetSheetRow(name, "B4", &[]any{43901, 1.234, "7,5"}),
			book.SetSheetRow(name, "B5", &[]any{43902, 2}))
		saved, err := book.WriteToBuffer()
		must(t, err)
		return saved.String()
	}
	got := expect(t, "one sheet", addSheet("A"), "date=43901 43902; open=1.234 2; close=7.5 NaN")
	if first := time.Unix(0, got.Columns[1].AsTime().Times[0]).UTC(); first.Format(time.DateOnly) != "2024-03-12" || got.Where(1) != "row 5" {
		t.Errorf("the dates start on %v, and end on %s", first, got.Where(1))
	}
	two := addSheet("B")
	_, err := read(two, testOptions)
	wantChoices(t, err, "A", "B")
	if got, err := read(two, Options{Table: "b"}); err != nil || got.Format != "xlsx, sheet B" {
		t.Error(got, err)
	}
}

func TestSQLite(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "prices.db")
	exec := func(statements string) []byte {
		db, err := sql.Open("sqlite", path)
		must(t, err)
		_, err = db.Exec(statements)
		must(t, err, db.Close())
		saved, err := os.ReadFile(path)
		must(t, err)
		return saved
	}
	before := exec(`CREATE TABLE log(date, note); INSERT INTO log VALUES ('2024-01-01', 'x');
		CREATE TABLE "a ""b"""(date DATETIME, open, close);
		INSERT INTO "a ""b""" VALUES ('2024-03-13', 1200.5, 7), ('2024-03-14', '2.25', 8)`)
	odd := filepath.Join(folder, "100% #1.db")
	must(t, os.WriteFile(odd, before, 0o400))
	tables, err := Open(t.Context(), odd, testOptions)
	must(t, err)
	if after, _ := os.ReadFile(odd); show(tables[0]) != cleanShow || tables[0].Columns[0].Zoned || !bytes.Equal(before, after) {
		t.Errorf("got %s, or the file changed", show(tables[0]))
	}
	expect(t, "gzipped", string(gzipped(string(before))), cleanShow)

	exec(`CREATE TABLE keyed(date PRIMARY KEY, open, close) WITHOUT ROWID; INSERT INTO keyed SELECT * FROM "a ""b""";
		CREATE TABLE long AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 49999) SELECT i FROM n;
		DELETE FROM long WHERE i % 2 = 1`)
	_, err = Open(t.Context(), path, testOptions)
	wantChoices(t, err, `a "b"`, "keyed")
	if tables, err = Open(t.Context(), path, Options{Table: "keyed"}); err != nil || show(tables[0]) != cleanShow {
		t.Error(tables, err)
	}
	tables, err = Open(t.Context(), path, Options{Table: "long"})
	must(t, err)
	if v := tables[0].Columns[0].Numbers; len(v) != 25000 || !slices.IsSorted(v) || v[24999] != 49998 {
		t.Errorf("got %d rows", len(v))
	}
}

func TestParquetTypes(t *testing.T) {
	type row struct {
		At     int64    `parquet:"at,timestamp(millisecond)"`
		Day    int32    `parquet:"day,date"`
		Spelt  string   `parquet:"spelt"`
		Symbol int32    `parquet:"symbol"`
		Cents  int64    `parquet:"cents,decimal(2:10)"`
		Single *float32 `parquet:"single,optional"`
		List   []int32  `parquet:"list"`
		Flag   bool     `parquet:"flag"`
	}
	var out bytes.Buffer
	half := float32(0.5)
	must(t, parquet.Write(&out, []row{{1709544600000, 19786, "13/03/2024", 7203, -1234, &half, []int32{1, 2}, true}, {0, 0, "14/03/2024", 1, 5, nil, nil, false}},
		parquet.MaxRowsPerRowGroup(1)))
	expect(t, "types", out.String(), "at=2024-03-04 09:30:00 1970-01-01; day=2024-03-04 1970-01-01; spelt=2024-03-13 2024-03-14; "+
		"symbol=7203 1; cents=-12.34 0.05; single=0.5 NaN; flag=true false")

	for at := 4; at < out.Len()-8; at += 7 {
		damaged := bytes.Clone(out.Bytes())
		damaged[at] ^= 0x55
		if _, err := read(string(damaged), testOptions); err != nil && !strings.HasPrefix(err.Error(), "test: ") {
			t.Errorf("with byte %d damaged: %v", at, err)
		}
	}
}
