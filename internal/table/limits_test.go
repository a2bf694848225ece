package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

func packedParquet[Row any](t *testing.T, row Row, count int) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, slices.Repeat([]Row{row}, count), parquet.Compression(&parquet.Zstd), parquet.SkipPageBounds("Word"), parquet.SkipPageStatistics("Word")); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestBombsAreRefused(t *testing.T) {
	var many, sparse bytes.Buffer
	archive, member := zip.NewWriter(&many), gzipped(cleanCSV+strings.Repeat(" ", 3<<20)) // each alone is allowed
	var err error
	for i := range 50 {
		w, _ := archive.Create(fmt.Sprint(i, ".csv.gz"))
		_, failed := w.Write(member)
		err = errors.Join(err, failed)
	}
	book := excelize.NewFile()
	err = errors.Join(err, book.SetCellInt("Sheet1", "XFD1", 1))
	for row := range 400 {
		err = errors.Join(err, book.SetCellInt("Sheet1", fmt.Sprint("A", row+1), 1))
	}
	if err := errors.Join(err, archive.Close(), book.Write(&sparse)); err != nil {
		t.Fatal(err)
	}
	type word struct {
		Word string `parquet:"Word,dict"`
	}
	for name, file := range map[string][]byte{
		"archives in a zip": many.Bytes(),
		"gzip in gzip":      gzipped(string(bytes.Repeat(gzipped(strings.Repeat("1,2\n", 1000)), 5000))),
		"a sparse workbook": sparse.Bytes(),
		"Parquet rows":      packedParquet(t, struct{ Up bool }{}, 1<<20),
		"a Parquet page":    packedParquet(t, struct{ Word string }{strings.Repeat("x", 8<<20)}, 1),
		"a Parquet word":    packedParquet(t, word{strings.Repeat("x", 1<<16)}, 2000),
	} {
		if _, err := Read(t.Context(), name, bytes.NewReader(file), testOptions); !errors.Is(err, errSwells) {
			t.Errorf("%s: err = %v", name, err)
		}
	}
}

func TestATableTooLargeForMemoryIsRefused(t *testing.T) {
	debug.FreeOSMemory()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(48 << 20))
	if _, err := Read(t.Context(), "name", endless("1,2,3,4,5,6,7,8\n"), Options{}); err == nil || !strings.Contains(err.Error(), "GOMEMLIMIT is 48 MiB") {
		t.Errorf("err = %v", err)
	}
}
