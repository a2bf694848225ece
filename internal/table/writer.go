package table

import (
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/parallel"
)

// Writer writes CSV that is safe to open in a spreadsheet and reads back
// exactly. Add a row's cells, call End, and check the error of Flush at last.
type Writer struct {
	out   io.Writer // nil if another Writer will take the text
	text  []byte    // not yet written; each cell of the open row has a comma after it
	width int
	err   error
}

// NewWriter returns a Writer that has written the header.
func NewWriter(w io.Writer, header ...string) *Writer {
	writer := &Writer{out: w, width: len(header)}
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
		if needsQuotes(cell) {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		w.text = append(append(w.text, cell...), ',')
	}
	return w
}

// needsGuard looks past apostrophes, so that guarding can always be undone.
func needsGuard(cell string) bool {
	for i := range len(cell) {
		switch cell[i] {
		case '=', '+', '-', '@':
			return true
		case '\'', ' ', '\t', '\r', '\n':
		default:
			return false
		}
	}
	return false
}

func needsQuotes(cell string) bool {
	for i := range len(cell) {
		if c := cell[i]; c == ',' || c == '"' || c == '\r' || c == '\n' || i == 0 && (c == ' ' || c == '\t') {
			return true
		}
	}
	return false
}

// Number adds numbers in the shortest form that reads back exactly. NaN is an empty cell.
func (w *Writer) Number(values ...float64) *Writer {
	for _, v := range values {
		switch size := math.Abs(v); {
		case math.IsNaN(v):
		case math.IsInf(v, 1):
			w.text = append(w.text, "Inf"...)
		case size != 0 && size < 1e-9 || size >= 1e21:
			w.text = strconv.AppendFloat(w.text, v, 'e', -1, 64)
		default:
			w.text = strconv.AppendFloat(w.text, v, 'f', -1, 64)
		}
		w.text = append(w.text, ',')
	}
	return w
}

// End finishes the row, which must have a cell.
func (w *Writer) End() {
	if w.text[len(w.text)-1] = '\n'; w.out != nil && len(w.text) > blockSize {
		_ = w.Flush() // the last Flush reports it
	}
}

// Rows adds n rows, each of which write adds and ends. They are formatted on all cores.
func (w *Writer) Rows(n int, write func(w *Writer, row int)) {
	share := 1 + 1<<14/w.width
	texts := make([][]byte, 8*parallel.Threads(0))
	for first := 0; first < n && w.err == nil; first += share * len(texts) {
		parallel.Each(1+min(len(texts), (n-first+share-1)/share), func(job int) {
			if job == 0 {
				_ = w.Flush() // the rows before these
				return
			}
			part := Writer{text: texts[job-1][:0]}
			for row := first + (job-1)*share; row < min(first+job*share, n); row++ {
				write(&part, row)
			}
			texts[job-1] = part.text
		})
		for i, text := range texts {
			w.text, texts[i] = append(w.text, text...), text[:0]
		}
	}
}

// Flush writes what is buffered and returns the first error of any write.
func (w *Writer) Flush() error {
	if w.err == nil {
		_, w.err = w.out.Write(w.text)
	}
	w.text = w.text[:0]
	return w.err
}
