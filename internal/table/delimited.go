package table

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/assay/assay/internal/parallel"
)

var separators = []struct {
	mark byte
	name string
}{{',', "CSV"}, {';', "CSV (semicolons)"}, {'\t', "CSV (tabs)"}, {'|', "CSV (bars)"}, {' ', "CSV (spaces)"}}

// readDelimited reads text in blocks of whole lines, on all cores.
func readDelimited(ctx context.Context, text io.Reader, progress func() float64, o Options) (*Table, error) {
	source := &blocks{text: text, line: 1}
	head, err := source.next(nil)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(head.text, 0) >= 0 {
		return nil, errors.New("this is not a table in a known format; save it as CSV (UTF-8), xlsx, JSON, Parquet or SQLite")
	}
	separator := separators[chooseSeparator(head)]
	records, err := head.sample(separator.mark, 5*sampleRows) // more, for columns that start empty
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, errors.New("the file is empty")
	}
	l, err := findLayout(records, o)
	if errors.Is(err, errNoRows) && !source.done { // the first block ends early before an endless line or quote
		next, cause := source.next(nil)
		if cause == nil {
			_, cause = next.sample(separator.mark, 1)
		}
		err = cmp.Or(cause, err)
	}
	if err != nil {
		return nil, err
	}
	l.semicolons, l.bareCommas = separator.mark == ';', separator.mark == ',' && bytes.IndexByte(head.text, '"') < 0
	r := delimited{source: source, separator: separator.mark, firstLine: records[l.first].line, whole: newBuilder(l), progress: progress}
	if err := r.read(ctx, head); err != nil {
		return nil, err
	}
	r.whole.unended = source.unended
	return r.whole.finish(separator.name, o)
}

// chooseSeparator returns the separator that leaves the most text in cells that
// are numbers or dates or, if none does, in lines of equal width.
func chooseSeparator(head block) (choice int) {
	best := 0
	for i, separator := range separators {
		if bytes.IndexByte(head.text, separator.mark) < 0 && i > 0 {
			continue
		}
		records, _ := head.sample(separator.mark, sampleRows) // a fault only shortens the sample
		width, score := usualWidth(records), 0
		for _, r := range records {
			if len(r.fields) != width {
				continue
			}
			for _, cell := range r.fields {
				if kindOf(cell).isValue() || isList(cell) {
					score += sampleRows * len(strings.Trim(cell, " \t,")) // a comma at the edge more likely separates
				}
			}
			if width > 1 && separator.mark != ' ' {
				score++
			}
		}
		// Free text is full of spaces and stray numbers, so spaces must win clearly.
		if separator.mark == ' ' {
			score /= 2
		}
		if score > best {
			choice, best = i, score
		}
	}
	return choice
}

// delimited is the state that the goroutines reading one text share.
type delimited struct {
	separator byte
	firstLine int
	progress  func() float64

	mu     sync.Mutex // guards the next two
	source *blocks
	turn   chan error // gets the outcome of all blocks handed out so far

	whole *builder // belongs to whoever's turn it is
}

func (d *delimited) read(ctx context.Context, head block) error {
	if err := d.parse(head, new(grid), d.whole); err != nil || d.source.done {
		return err
	}
	d.turn = make(chan error, 1)
	d.turn <- nil
	threads := parallel.Threads(0)
	if err := parallel.For(ctx, threads, threads, func(int) error { return d.work(ctx) }); err != nil {
		return err
	}
	return <-d.turn
}

// work parses blocks and, in the order of the text, adds them to the table.
func (d *delimited) work(ctx context.Context) error {
	const telling = 0.02 // the share of a text from which its length can be judged
	part := newBuilder(d.whole.layout)
	var b block
	var g grid
	for ctx.Err() == nil {
		d.mu.Lock()
		if d.source.done {
			d.mu.Unlock()
			break
		}
		var err error
		b, err = d.source.next(b.text)
		share, mine, next := d.progress(), d.turn, make(chan error, 1)
		d.turn = next
		d.mu.Unlock()

		if err == nil {
			err = d.parse(b, &g, part)
		}
		if earlier := <-mine; earlier != nil {
			err = earlier
		}
		if err == nil && share > telling {
			err = d.whole.layout.foresee(int(float64(d.whole.rows) / share))
		}
		if err == nil {
			err = d.whole.absorb(part, expectedRows(d.whole.rows+part.rows, share))
		}
		if next <- err; err != nil {
			break
		}
	}
	return ctx.Err()
}

// expectedRows extrapolates from the share of the input that has been read, so
// that columns are allocated once.
func expectedRows(rows int, share float64) int {
	if share <= 0 {
		return rows + rows/2
	}
	return int(min(float64(rows)/share*1.08, MaxCells))
}

// parse adds the rows of a block. It reuses the storage of g.
func (d *delimited) parse(b block, g *grid, into *builder) error {
	for ; b.line < d.firstLine; b.line++ {
		_, b.text, _ = bytes.Cut(b.text, []byte{'\n'})
	}
	lines := b.text[:bytes.LastIndexByte(b.text, '\n')+1]
	if g.split(lines, d.separator, into.layout) {
		into.addGrid(g, b.line)
		b = block{b.text[len(lines):], b.line + g.rows}
	}
	return b.records(d.separator, into.add)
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
			if count := bytes.Count(line, []byte{separator}); count > 4*MaxColumns {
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
