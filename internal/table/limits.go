package table

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/internal/memory"
)

// Input past these limits is refused.
const (
	maxLine     = 16 << 20 // bytes in a line of text
	maxColumns  = 50_000
	maxCells    = 1_000_000_000 // rows times columns
	maxBytes    = 16 << 30      // of one file, once decompressed
	maxHeld     = 1 << 30       // of a file that must be unpacked into memory to be read
	maxValue    = 256 << 20     // bytes in one JSON value
	maxSwell    = 400           // decompressed bytes for each stored one
	unsuspected = 4 << 20       // decompressed bytes, up to which any swell will do
)

const (
	cellBytes = 8  // what a cell unpacks to
	cellRoom  = 12 // the memory that it takes, with a share for what is made of it
)

var (
	errTooLarge = fmt.Errorf("it holds more than the limit of %d GB; split it", maxBytes>>30)
	errSwells   = fmt.Errorf("it unpacks to more than %d times its size, which is the limit; save it as plain CSV", maxSwell)
	errNotHeld  = fmt.Errorf("it would take more than the limit of %d GB to unpack in memory; unpack it first, or save it as CSV", maxHeld>>30)
)

func checkSize(rows, columns int) error {
	switch {
	case columns > maxColumns:
		return fmt.Errorf("there are %d columns, and the limit is %d", columns, maxColumns)
	case rows > maxCells/max(columns, 1):
		return fmt.Errorf("there are more than %d cells, which is the limit; split the table", maxCells)
	}
	return nil
}

// rowsThatFit returns how many rows of l there is memory for, beside the tables already read.
func rowsThatFit(l *layout) int {
	room := cellRoom
	if l.expect != nil {
		room = cellBytes
	}
	return int(min(memory.Spare()/float64(room*max(len(l.kinds)-len(l.skipped), 1)), float64(maxCells/max(len(l.kinds), 1))))
}

// foresee asks the caller whether it can take that many rows.
func (l *layout) foresee(rows int) error {
	if l.expect == nil {
		return nil
	}
	return l.expect(rows, len(l.kinds)-len(l.skipped))
}

// checkRows refuses more rows than b can hold.
func (b *builder) checkRows(rows int) error {
	if err := checkSize(rows, len(b.columns)); err != nil || rows <= b.mostRows {
		return err
	}
	return fmt.Errorf("there is no memory for more than %d of its rows, as %s; give fewer files, rows or columns", b.mostRows, memory.Available())
}

// A meter counts bytes, and stops when there are too many or the context ends.
type meter struct {
	io.Reader
	ctx        context.Context
	read, size int64
	outer      *meter // of the archive that it reads out of
	stored     bool   // it reads a file itself, not what that unpacks to
	unpacked   int64  // by all the archives within, if it is the outermost
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.Reader.Read(p)
	if m.stored {
		gauge.Add(m.ctx, float64(n))
	}
	origin := m.origin()
	if m.read += int64(n); m != origin {
		origin.unpacked += int64(n)
	}
	switch {
	case m.read > maxBytes:
		err = errTooLarge
	case m.swells(0):
		err = errSwells
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the archive is cut short; copy or download it again")
	}
	return n, err
}

func (m *meter) origin() *meter {
	for m.outer != nil {
		m = m.outer
	}
	return m
}

// swells reports whether so many more bytes would be too many for the stored ones that they come from.
// Archives within archives share one allowance, or their swells would multiply.
func (m *meter) swells(more float64) bool {
	origin := m.origin()
	return float64(origin.unpacked)+more > max(unsuspected, maxSwell*float64(origin.read))
}

// progress returns the share of the input that has been read, or 0 if that is unknown.
func (m *meter) progress() float64 {
	switch {
	case m.size > 0:
		return float64(m.read) / float64(m.size)
	case m.outer != nil:
		return m.outer.progress()
	}
	return 0
}
