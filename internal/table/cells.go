package table

import (
	"math"
	"strings"
)

// A collector gathers the cells of one column, and what they reveal of its form.
type collector struct {
	Column
	rows    int
	skipped bool // nobody wants its cells

	style          style
	points, commas runs // rows whose mark may be a decimal mark or may group thousands
	firstEither    string

	loose      []looseDate // shorter than the column if the last dates need none
	unzoned    bool        // some time of day names no zone
	lastText   []byte      // a panel repeats each date for every symbol
	lastMoment moment

	codeOf map[string]int32
}

// runs is a set of rows, as ascending half-open ranges.
type runs [][2]int

func (r *runs) add(from, to int) {
	if last := len(*r) - 1; last >= 0 && (*r)[last][1] == from {
		(*r)[last][1] = to
	} else {
		*r = append(*r, [2]int{from, to})
	}
}

// add appends a cell given as text.
func (c *collector) add(text string) {
	switch c.Kind {
	case Text:
		c.addWord(strings.TrimSpace(text))
		return
	case Number:
		if v, st, ok := parseNumber(text); ok {
			c.addWritten(v, st, text)
			return
		}
	default:
		if c.addTime(text) {
			return
		}
	}
	if text = strings.TrimSpace(text); SaysUnknown(text) {
		c.Unknown.note(c.rows, text)
	} else if text != "" {
		c.Unread.note(c.rows, text)
	}
	c.addMissing()
}

// addWritten appends a number that was read from text, and notes what its marks leave open.
func (c *collector) addWritten(v float64, st style, text string) {
	switch {
	case st&eitherPoint != 0 && c.style&decimalPoint == 0:
		c.points.add(c.rows, c.rows+1)
	case st&eitherComma != 0 && c.style&decimalComma == 0:
		c.commas.add(c.rows, c.rows+1)
	}
	if st&(eitherPoint|eitherComma) != 0 && c.firstEither == "" {
		c.firstEither = Excerpt(text)
	}
	c.style |= st
	c.addNumber(v)
}

func (c *collector) addNumber(v float64) {
	c.Numbers = append(c.Numbers, v)
	c.rows++
}

func (c *collector) addMissing() {
	switch c.Kind {
	case Text:
		c.addWord("")
	case Number:
		c.addNumber(math.NaN())
	default:
		c.addMoment(moment{wall: NoTime})
	}
}

func (c *collector) addTime(text string) bool {
	if text != string(c.lastText) || text == "" {
		m, ok := parseMoment(strings.TrimSpace(text))
		if !ok {
			m, ok = parseMoment(strings.TrimSpace(strings.Map(plainRune, text)))
		}
		if !ok || m.kind != c.Kind {
			return false
		}
		c.lastText, c.lastMoment = append(c.lastText[:0], text...), m
	}
	c.addMoment(c.lastMoment)
	return true
}

func (c *collector) addMoment(m moment) {
	if m.loose.isSet() {
		c.loose = append(padded(c.loose, c.rows), m.loose)
	}
	if m.offset != 0 {
		c.Offsets = append(padded(c.Offsets, c.rows), m.offset)
	}
	if m.zoned {
		c.Zoned = true
	} else if m.wall != NoTime && m.wall%day != 0 {
		c.unzoned = true
	}
	c.Times = append(c.Times, m.wall)
	c.rows++
}

func (c *collector) addWord(text string) {
	code := int32(-1)
	if len(c.Codes) > 0 {
		code = c.guess(c.Codes[len(c.Codes)-1], text)
	}
	if code < 0 {
		code = c.code(text)
	}
	c.Codes = append(c.Codes, code)
	c.rows++
}

// guess returns the code of text if it follows the last word or repeats it, as in a sorted panel, and otherwise -1.
func (c *collector) guess(last int32, text string) int32 {
	if next := int(last) + 1; next < len(c.Words) && c.Words[next] == text {
		return last + 1
	} else if c.Words[last] == text {
		return last
	}
	return -1
}

// code returns the index of text in Words, adding it if it is new.
func (c *collector) code(text string) int32 {
	code, ok := c.codeOf[text]
	if !ok {
		if c.codeOf == nil {
			c.codeOf = map[string]int32{}
		}
		code, text = int32(len(c.Words)), strings.Clone(text)
		c.codeOf[text], c.Words = code, append(c.Words, text)
	}
	return code
}

// truncate drops all rows from the given one on.
func (c *collector) truncate(rows int) {
	c.rows = rows
	c.Numbers, c.Times, c.Codes = upTo(c.Numbers, rows), upTo(c.Times, rows), upTo(c.Codes, rows)
	c.Offsets, c.loose = upTo(c.Offsets, rows), upTo(c.loose, rows)
	for _, cells := range []*Cells{&c.Unread, &c.Unknown} {
		if cells.Row >= rows {
			*cells = Cells{}
		}
	}
}

func padded[T any](s []T, length int) []T { return append(s, make([]T, length-len(s))...) }

func upTo[T any](s []T, length int) []T { return s[:min(len(s), length)] }
