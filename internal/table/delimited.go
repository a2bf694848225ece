package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/parallel"
)

// A separator is a mark between fields, and the name of the format that has it.
type separator struct {
	mark byte
	name string
}

var separators = []separator{{',', "CSV"}, {';', "CSV (semicolons)"}, {'\t', "CSV (tabs)"}, {'|', "CSV (bars)"}, {' ', "CSV (spaces)"}}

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
	separator := chooseSeparator(head)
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
func chooseSeparator(head block) separator {
	choice, best := separators[0], 0
	rivals := slices.DeleteFunc(slices.Clone(separators), func(s separator) bool { return s != choice && bytes.IndexByte(head.text, s.mark) < 0 })
	if len(rivals) == 1 {
		return choice
	}
	for _, separator := range rivals {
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
			choice, best = separator, score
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
	return int(min(float64(rows)/share*1.08, maxCells))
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
