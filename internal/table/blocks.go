package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
)

const blockSize = 256 << 10

// A block is some whole records of delimited text.
type block struct {
	text []byte
	line int // the number of its first line
}

// blocks cuts a text between records.
type blocks struct {
	text io.Reader
	rest []byte // read, but not yet handed out
	line int
	done bool

	unended bool // the last block so far stops within a line
}

// next returns the next block, reusing the storage of text. The last one sets done.
func (s *blocks) next(text []byte) (block, error) {
	text = append(text[:0], s.rest...)
	end := 0
	for end == 0 && !s.done {
		if len(text) > maxLine {
			s.done = true
			return block{}, fmt.Errorf("line %d is longer than the limit of %d MB", s.line, maxLine>>20)
		}
		old, more := len(text), max(blockSize, len(text))
		text = slices.Grow(text, more)
		n, err := fill(s.text, text[old:old+more])
		text, s.done = text[:old+n], err != nil
		if err != nil && !errors.Is(err, io.EOF) {
			return block{}, err
		}
		endLinesWithLF(text[max(old-1, 0):])
		if end = len(text); !s.done {
			end = s.lastRecordEnd(text)
		}
	}
	b := block{text[:end], s.line}
	if end > 0 {
		s.unended = text[end-1] != '\n' && text[end-1] != '\r'
	}
	s.rest = append(s.rest[:0], text[end:]...)
	s.line += bytes.Count(b.text, []byte{'\n'})
	return b, nil
}

// fill is io.ReadFull, except that a truncated archive stays distinct from a short read.
func fill(r io.Reader, into []byte) (n int, err error) {
	for n < len(into) && err == nil {
		var more int
		more, err = r.Read(into[n:])
		n += more
	}
	return n, err
}

// endLinesWithLF replaces each carriage return that ends a line by itself.
func endLinesWithLF(text []byte) {
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 || at == len(text)-1 {
			return
		}
		if text[at+1] != '\n' {
			text[at] = '\n'
		}
		text = text[at+1:]
	}
}

// lastRecordEnd returns the end of the last line that is outside quotes, or 0
// if more text is needed.
func (s *blocks) lastRecordEnd(text []byte) int {
	last := bytes.LastIndexByte(text, '\n') + 1
	if s.line == 1 && len(text) < maxLine && bytes.Count(text, []byte{'\n'}) < sampleRows/4 {
		return 0 // the first block must show the layout
	}
	quotes := bytes.Count(text[:last], []byte{'"'})
	for end := last; end > 0; {
		if quotes%2 == 0 {
			return end
		}
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		quotes, end = quotes-bytes.Count(text[start:end], []byte{'"'}), start
	}
	if len(text) < maxLine/2 {
		return 0
	}
	return last // a quote that stays open so long is a stray one
}

var errEnough = errors.New("enough records")

// sample returns copies of the block's first records.
func (b block) sample(separator byte, most int) ([]record, error) {
	var records []record
	err := b.records(separator, func(fields []string, line int) error {
		if records = append(records, record{append([]string(nil), fields...), line}); len(records) == most {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return records, err
}

// records calls yield with each record of the block; fields is reused.
func (b block) records(separator byte, yield func(fields []string, line int) error) error {
	open := func(text []byte) *csv.Reader {
		r := csv.NewReader(bytes.NewReader(text))
		r.Comma, r.FieldsPerRecord, r.ReuseRecord = rune(separator), -1, true
		r.LazyQuotes = bytes.IndexByte(text, '"') < 0 // saves searching each field for one
		r.TrimLeadingSpace = separator == ' ' || separator != '\t' && !r.LazyQuotes && bytes.Contains(text, []byte(` "`))
		return r
	}
	if len(b.text) > 2*blockSize { // refuse a vast line before it is split
		for line := range bytes.Lines(b.text) {
			if count := bytes.Count(line, []byte{separator}); count > 4*maxColumns {
				return checkSize(0, count+1)
			}
		}
	}
	r := open(b.text)
	for {
		start := r.InputOffset()
		fields, err := r.Read()
		if err == io.EOF {
			return nil
		}
		var line int
		if fault, ok := errors.AsType[*csv.ParseError](err); !ok {
			line, _ = r.FieldPos(0)
		} else if line = fault.StartLine; fault.Line == line && r.InputOffset() > start {
			// A stray quote is harmless as long as it swallows no other line.
			lenient := open(b.text[start:r.InputOffset()])
			lenient.LazyQuotes = true
			fields, err = lenient.Read()
		}
		if err != nil {
			return fmt.Errorf("line %d opens a quote that is never closed", b.line+line-1)
		}
		if err := yield(fields, b.line+line-1); err != nil {
			return err
		}
	}
}
