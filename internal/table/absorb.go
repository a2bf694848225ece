package table

import (
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/assay/assay/internal/parallel"
)

// absorb moves a later part's rows onto b, which expects about total in all.
func (b *builder) absorb(part *builder, total int) error {
	if err := b.checkRows(b.rows + part.rows); err != nil {
		return err
	}
	if rows := b.rows + part.rows; rows > b.room {
		b.grow(max(min(total, b.mostRows), rows, b.rows+b.rows/4))
	}
	for i := range b.columns {
		b.columns[i].absorb(&part.columns[i])
	}
	for _, j := range part.jumps {
		b.jumps = append(b.jumps, jump{b.rows + j.row, j.line})
	}
	for _, r := range part.remarks {
		r.row += b.rows
		b.remarks = append(b.remarks, r)
	}
	b.short.include(part.short, b.rows)
	b.rows += part.rows
	// Left alone, spent copies would take as much room again as the columns, which cost nothing to scan.
	if b.copied += part.copied; b.copied > max(1<<19, b.rows*len(b.columns)/24) {
		b.copied = 0
		runtime.GC()
	}
	part.rows, part.copied, part.jumps, part.remarks, part.short = 0, 0, part.jumps[:0], part.remarks[:0], Cells{}
	return nil
}

// grow makes room for more rows. A large table moves a few columns at a time, so that it is never held twice.
func (b *builder) grow(rows int) {
	step, large := len(b.columns), b.rows*len(b.columns) > 1<<22
	if b.room = rows; large {
		step = 1 + step/6
	}
	for some := range slices.Chunk(b.columns, step) {
		if parallel.Each(len(some), func(i int) { some[i].reserve(rows) }); large {
			debug.FreeOSMemory()
		}
	}
}

// absorb moves the rows of a later part of the same column onto c.
func (c *collector) absorb(part *collector) {
	c.Numbers, c.Times = append(c.Numbers, part.Numbers...), append(c.Times, part.Times...)
	c.absorbWords(part)
	if len(part.Offsets) > 0 {
		c.Offsets = append(padded(c.Offsets, c.rows), part.Offsets...)
	}
	if len(part.loose) > 0 {
		c.loose = append(padded(c.loose, c.rows), part.loose...)
	}
	for _, r := range part.points {
		c.points.add(c.rows+r[0], c.rows+r[1])
	}
	for _, r := range part.commas {
		c.commas.add(c.rows+r[0], c.rows+r[1])
	}
	if c.firstEither == "" {
		c.firstEither = part.firstEither
	}
	c.Unread.include(part.Unread, c.rows)
	c.Unknown.include(part.Unknown, c.rows)
	c.style, c.Zoned, c.unzoned = c.style|part.style, c.Zoned || part.Zoned, c.unzoned || part.unzoned
	c.rows += part.rows

	part.truncate(0)
	part.points, part.commas, part.firstEither = part.points[:0], part.commas[:0], ""
}

func (c *collector) absorbWords(part *collector) {
	recoded := slices.Repeat([]int32{-1}, len(part.Words))
	for i, code := range part.Codes {
		if recoded[code] < 0 {
			recoded[code] = c.code(part.Words[code])
		}
		part.Codes[i] = recoded[code]
	}
	c.Codes = append(c.Codes, part.Codes...)
	// A part keeps its words for the next block, unless they seldom repeat.
	if len(part.Words) > 4*len(part.Codes) {
		part.Words, part.codeOf = nil, nil
	}
}

// reserve makes room for so many rows in all.
func (c *collector) reserve(rows int) {
	switch {
	case c.skipped:
	case c.Kind == Number:
		c.Numbers = roomy(c.Numbers, rows)
	case c.Kind == Text:
		c.Codes = roomy(c.Codes, rows)
	default:
		c.Times = roomy(c.Times, rows)
	}
}

// roomy is slices.Grow, but leaves the new memory untouched, so that it costs nothing until it is used.
func roomy[T any](s []T, length int) []T {
	if length <= cap(s) {
		return s
	}
	return append(make([]T, 0, length), s...)
}
