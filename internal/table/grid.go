package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// A grid is lines of text that each hold one row of data and all of its fields,
// as nearly all that programs write do. It can be read a column at a time, with
// no copy of a cell. Any other text is left to encoding/csv.
type grid struct {
	text        []byte
	ends        []int32 // -1, and then the separator or line feed after each cell
	rows, width int
	wrapped     bool   // some cells have quotes round them, or a carriage return after
	spans       []span // of one column
}

// A span is where the text has a cell.
type span struct{ from, to int32 }

// split makes g the lines of text, and reports whether they are a grid of rows of l.
func (g *grid) split(text []byte, separator byte, l *layout) bool {
	g.text, g.rows, g.width = text, bytes.Count(text, []byte{'\n'}), len(l.kinds)
	cells := g.rows * g.width
	if separator == ' ' || len(l.typed) == 0 || cells == 0 || bytes.Count(text, []byte{separator}) != cells-g.rows {
		return false
	}
	g.ends, g.spans = append(slices.Grow(g.ends[:0], 1+cells), -1)[:1+cells], slices.Grow(g.spans[:0], g.rows)[:g.rows]
	findEnds(g.ends[1:], text, separator)
	quotes := bytes.Count(text, []byte{'"'})
	g.wrapped = quotes > 0 || bytes.IndexByte(text, '\r') >= 0
	for i := 0; i < cells && quotes > 0; i++ {
		if _, quoted := g.unwrap(span{g.ends[i] + 1, g.ends[i+1]}); quoted {
			quotes -= 2
		}
	}
	for row, s := range g.column(l.typed[0]) {
		if !startsData(g.cell(s)) || text[g.ends[(row+1)*g.width]] != '\n' {
			return false
		}
	}
	return quotes == 0 // any other quote may hide a separator
}

// column returns the cells of a column, in storage that the next call reuses.
func (g *grid) column(i int) []span {
	spans, ends, width := g.spans, g.ends, g.width
	for row := range spans {
		spans[row] = span{ends[i] + 1, ends[i+1]}
		i += width
	}
	for row := 0; g.wrapped && row < len(spans); row++ {
		spans[row], _ = g.unwrap(spans[row])
	}
	return spans
}

func (g *grid) unwrap(s span) (inner span, quoted bool) {
	if s.from < s.to && g.text[s.to-1] == '\r' {
		s.to--
	}
	if s.from+1 < s.to && g.text[s.from] == '"' && g.text[s.to-1] == '"' {
		return span{s.from + 1, s.to - 1}, true
	}
	return s, false
}

// cell returns text that changes with the next block. A collector keeps only copies.
func (g *grid) cell(s span) string { return unsafe.String(&g.text[s.from], s.to-s.from) }

// addGrid takes the rows of g, the first of which is on the given line.
func (b *builder) addGrid(g *grid, line int) {
	for i := range b.columns {
		c := &b.columns[i]
		if c.skipped {
			continue
		}
		c.reserve(b.rows + g.rows)
		for cells := g.column(i); len(cells) > 0; {
			c.add(g.cell(cells[0]))
			cells = cells[1:]
			switch c.Kind {
			case Number:
				cells = c.addShortNumbers(g.text, cells)
			case Text:
				cells = c.addUsualWords(g, cells)
			}
		}
	}
	b.endRows(g.rows, line)
}

// addUsualWords takes cells for as long as [collector.guess] foresees them, and returns the rest.
func (c *collector) addUsualWords(g *grid, cells []span) []span {
	codes, last := c.Codes, c.Codes[len(c.Codes)-1]
	for _, s := range cells {
		if last = c.guess(last, g.cell(s)); last < 0 {
			break
		}
		codes = append(codes, last)
	}
	taken := len(codes) - len(c.Codes)
	c.Codes, c.rows = codes, c.rows+taken
	return cells[taken:]
}

// eachByte times a byte is a word with it in all eight places.
const eachByte, lowBits, highBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x8080808080808080

// addShortNumbers takes cells for as long as they fit in a word, hold only digits and
// a decimal mark, and reveal nothing new of the column's style. It returns the rest.
func (c *collector) addShortNumbers(text []byte, cells []span) []span {
	numbers, mark, longestWhole := c.Numbers, byte(0), int32(3)
	switch {
	case c.style&decimalPoint != 0:
		mark = '.' ^ '0'
	case c.style&decimalComma != 0:
		mark = ',' ^ '0'
	}
	if c.style&ungrouped != 0 {
		longestWhole = 8
	}
	for _, s := range cells {
		length, places := s.to-s.from, 0
		if length < 1 || length > 8 || s.to < 8 {
			break
		}
		digits := (binary.LittleEndian.Uint64(text[s.to-8:s.to]) ^ eachByte*'0') & (^uint64(0) << ((64 - 8*length) & 63))
		if others := (digits + eachByte*(0x80-10) | digits) & highBits; others != 0 {
			at := bits.TrailingZeros64(others) & 56
			if places = 7 - at/8; others&(others-1) != 0 || byte(digits>>at) != mark || places == 0 {
				break
			}
			before := others>>7 - 1
			digits = digits&before<<8 | digits&(^before<<8)
		} else if length > longestWhole {
			break
		}
		digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff // in pairs, then fours, then all eight
		digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		numbers = append(numbers, float64(int64(digits*(10000<<32+1)>>32))/powersOfTen[places])
	}
	taken := len(numbers) - len(c.Numbers)
	c.Numbers, c.rows = numbers, c.rows+taken
	return cells[taken:]
}

// findEnds fills ends with the place of each separator and line feed. It tests
// 64 bytes before it branches, because no predictor can tell where a cell ends.
func findEnds(ends []int32, text []byte, separator byte) {
	separators, count := eachByte*uint64(separator), 0
	bitsOf := func(eight []byte) uint64 {
		const gatherHighBits = 0x0002040810204081
		word := binary.LittleEndian.Uint64(eight)
		others := (word&lowBits^separators+lowBits)&(word&lowBits^eachByte*'\n'+lowBits) | word
		return highBits &^ others * gatherHighBits >> 56
	}
	var last [64]byte
	copy(last[:], text[len(text)&^63:])
	for start := 0; start < len(text); start += 64 {
		b := &last
		if start+64 <= len(text) {
			b = (*[64]byte)(text[start:])
		}
		found := bitsOf(b[0:]) | bitsOf(b[8:])<<8 | bitsOf(b[16:])<<16 | bitsOf(b[24:])<<24 |
			bitsOf(b[32:])<<32 | bitsOf(b[40:])<<40 | bitsOf(b[48:])<<48 | bitsOf(b[56:])<<56
		for ; found != 0; found &= found - 1 {
			ends[count] = int32(start + bits.TrailingZeros64(found))
			count++
		}
	}
}
