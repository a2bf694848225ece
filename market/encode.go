package market

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

const (
	encodingMark    = "assay bars\n"
	encodingVersion = 1
)

// Encode returns the whole frame, to the bit, as [Decode] reads it. Equal frames give equal bytes.
func (f *Frame) Encode() []byte {
	const headings = 1 << 20
	c := coder{data: make([]byte, 0, headings+8*len(f.Times)+f.Cells()*(4+8*len(f.Columns)))}
	c.data = append(append(c.data, encodingMark...), encodingVersion)
	c.frame(f)
	return c.data
}

// Decode reads a frame that [Frame.Encode] wrote.
func Decode(data []byte) (*Frame, error) {
	data, marked := bytes.CutPrefix(data, []byte(encodingMark))
	if !marked || len(data) == 0 {
		return nil, errors.New("these are not encoded bars")
	}
	if data[0] != encodingVersion {
		return nil, fmt.Errorf("the bars are in format %d, and this version of assay reads format %d", data[0], encodingVersion)
	}
	c, f := coder{data: data[1:], reading: true}, new(Frame)
	if c.frame(f); c.short || len(c.data) > 0 {
		return nil, errors.New("the encoded bars are cut short or damaged")
	}
	return f, f.Validate()
}

// A coder moves values into data or, if it is reading, out of it, so the layout
// is written once. Integers are varints, floats are little-endian, and a list starts with its length.
type coder struct {
	data           []byte
	reading, short bool
}

func (c *coder) frame(f *Frame) {
	integer(c, &f.Stamp)
	list(c, &f.Times, integer)
	list(c, &f.Symbols, (*coder).text)
	list(c, &f.Starts, integer)
	list(c, &f.Bars, integer)
	list(c, &f.Columns, func(c *coder, column *Column) {
		c.text(&column.Name)
		list(c, &column.Values, (*coder).float)
	})
	c.names(&f.SectorNames)
	list(c, &f.Text, func(c *coder, item *Item) {
		integer(c, &item.Time)
		c.text(&item.Symbol)
		c.text(&item.Words)
		list(c, &item.Vector, (*coder).single)
	})
}

func (c *coder) names(names *map[float64]string) {
	codes := slices.Sorted(maps.Keys(*names))
	if list(c, &codes, (*coder).float); c.reading && codes != nil {
		*names = map[float64]string{}
	}
	for _, code := range codes {
		name := (*names)[code]
		if c.text(&name); c.reading {
			(*names)[code] = name
		}
	}
}

func list[S ~[]T, T any](c *coder, items *S, item func(*coder, *T)) {
	if n := c.length(len(*items)); c.reading && n > 0 {
		*items = make(S, n)
	}
	for i := range *items {
		item(c, &(*items)[i])
	}
}

// length codes a count of things, each of which takes at least a byte.
func (c *coder) length(n int) int {
	if integer(c, &n); c.reading && (n < 0 || n > len(c.data)) {
		c.data, c.short = nil, true
		return 0
	}
	return n
}

func integer[T ~int | ~int32 | ~int64 | ~uint8](c *coder, value *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*value))
	} else if v, size := binary.Varint(c.data); size > 0 {
		*value, c.data = T(v), c.data[size:]
	} else {
		c.data, c.short = nil, true
	}
}

func (c *coder) float(value *float64) {
	if c.reading {
		*value = math.Float64frombits(binary.LittleEndian.Uint64(c.take(8)))
	} else {
		c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*value))
	}
}

func (c *coder) single(value *float32) {
	if c.reading {
		*value = math.Float32frombits(binary.LittleEndian.Uint32(c.take(4)))
	} else {
		c.data = binary.LittleEndian.AppendUint32(c.data, math.Float32bits(*value))
	}
}

// take reads n bytes, which are zeros past the end.
func (c *coder) take(n int) (taken []byte) {
	if len(c.data) < n {
		c.data, c.short = make([]byte, n), true
	}
	taken, c.data = c.data[:n], c.data[n:]
	return taken
}

func (c *coder) text(value *string) {
	if n := c.length(len(*value)); c.reading {
		*value = string(c.take(n))
	} else {
		c.data = append(c.data, *value...)
	}
}
