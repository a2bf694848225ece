package table

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
)

// Writer writes CSV that is safe to open in a spreadsheet and reads back
// exactly. Add a row's cells, call End, and check the error of Flush at last.
type Writer struct {
	out *csv.Writer
	row []string
}

// NewWriter returns a Writer that has written the header.
func NewWriter(w io.Writer, header ...string) *Writer {
	writer := &Writer{out: csv.NewWriter(w)}
	writer.Text(header...).End()
	return writer
}

// Text adds cells of text. One that a spreadsheet would run as a formula gets
// an apostrophe before it, which the reader removes.
func (w *Writer) Text(cells ...string) *Writer {
	for _, cell := range cells {
		if needsGuard(cell) {
			cell = "'" + cell
		}
		w.row = append(w.row, cell)
	}
	return w
}

// needsGuard looks past apostrophes, so that guarding can always be undone.
func needsGuard(cell string) bool {
	cell = strings.TrimLeft(cell, "' \t\r\n")
	return cell != "" && strings.IndexByte("=+-@", cell[0]) >= 0
}

// Number adds numbers in the shortest form that reads back exactly. NaN is an empty cell.
func (w *Writer) Number(values ...float64) *Writer {
	for _, v := range values {
		switch size := math.Abs(v); {
		case math.IsNaN(v):
			w.row = append(w.row, "")
		case math.IsInf(v, 0):
			w.row = append(w.row, strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+"))
		case size != 0 && size < 1e-9 || size >= 1e21:
			w.row = append(w.row, strconv.FormatFloat(v, 'e', -1, 64))
		default:
			w.row = append(w.row, strconv.FormatFloat(v, 'f', -1, 64))
		}
	}
	return w
}

// End finishes the row.
func (w *Writer) End() {
	_ = w.out.Write(w.row) // Flush reports it
	w.row = w.row[:0]
}

// Flush writes what is buffered and returns the first error of any write.
func (w *Writer) Flush() error {
	w.out.Flush()
	return w.out.Error()
}
