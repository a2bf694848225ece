package live

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/assay/assay/market"
)

func lastTime(f *market.Frame) market.Time { return f.Times[len(f.Times)-1] }

// join returns one frame, with its symbols sorted, of parts in which each
// symbol's cells follow those in the part before. It has the first's columns.
func join(parts ...*market.Frame) *market.Frame {
	if len(parts) == 1 && slices.IsSorted(parts[0].Symbols) {
		return parts[0]
	}
	type run struct{ part, first, end int }
	f, runs, cells := &market.Frame{Stamp: parts[0].Stamp, Starts: []int{0}}, map[string][]run{}, 0
	for i, p := range parts {
		f.Times, cells = append(f.Times, p.Times...), cells+p.Cells()
		f.Text = append(f.Text, p.Text...)
		for s, symbol := range p.Symbols {
			runs[symbol] = append(runs[symbol], run{i, p.Starts[s], p.Starts[s+1]})
		}
		if p.SectorNames != nil && f.SectorNames == nil {
			f.SectorNames = map[float64]string{}
		}
		maps.Copy(f.SectorNames, p.SectorNames)
	}
	slices.Sort(f.Times)
	f.Times, f.Symbols, f.Bars = slices.Compact(f.Times), slices.Sorted(maps.Keys(runs)), make([]int32, 0, cells)
	renumbered := make([][]int32, len(parts))
	for i, p := range parts {
		for _, t := range p.Times {
			renumbered[i] = append(renumbered[i], int32(f.BarFrom(t)))
		}
	}
	for _, symbol := range f.Symbols {
		for _, r := range runs[symbol] {
			for _, bar := range parts[r.part].Bars[r.first:r.end] {
				f.Bars = append(f.Bars, renumbered[r.part][bar])
			}
		}
		f.Starts = append(f.Starts, len(f.Bars))
	}
	for _, c := range parts[0].Columns {
		values := make([]float64, 0, cells)
		for _, symbol := range f.Symbols {
			for _, r := range runs[symbol] {
				if column := parts[r.part].Column(c.Name); column != nil {
					values = append(values, column[r.first:r.end]...)
				} else {
					values = append(values, market.Missing(r.end-r.first)...)
				}
			}
		}
		f.Columns = append(f.Columns, market.Column{Name: c.Name, Values: values})
	}
	return f
}

// A stored frame is this as a line of JSON; then, little-endian, each cell's
// bar and each column's values; then the CRC-32 of all that.
type header struct {
	Stamp   market.Stamp
	Times   []market.Time
	Symbols []string
	Starts  []int
	Columns []string
	Sectors map[string]float64 `json:",omitempty"`
	Text    market.Text        `json:",omitempty"`
}

func encode(f *market.Frame) ([]byte, error) {
	h := header{Stamp: f.Stamp, Times: f.Times, Symbols: f.Symbols, Starts: f.Starts, Sectors: map[string]float64{}, Text: f.Text}
	arrays := []any{f.Bars}
	for _, c := range f.Columns {
		h.Columns, arrays = append(h.Columns, c.Name), append(arrays, c.Values)
	}
	for code, name := range f.SectorNames {
		h.Sectors[name] = code
	}
	blob, err := json.Marshal(h)
	blob = slices.Grow(append(blob, '\n'), f.Cells()*(4+8*len(f.Columns))+crc32.Size)
	for i := 0; err == nil && i < len(arrays); i++ {
		blob, err = binary.Append(blob, binary.LittleEndian, arrays[i])
	}
	return binary.LittleEndian.AppendUint32(blob, crc32.ChecksumIEEE(blob)), err
}

func decode(blob []byte) (*market.Frame, error) {
	end := len(blob) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(blob[end:]) != crc32.ChecksumIEEE(blob[:end]) {
		return nil, errDamaged
	}
	var h header
	line, rest, _ := bytes.Cut(blob[:end], []byte("\n"))
	if json.Unmarshal(line, &h) != nil {
		return nil, errDamaged
	}
	cells := len(rest) / (4 + 8*len(h.Columns))
	f := &market.Frame{Stamp: h.Stamp, Times: h.Times, Symbols: h.Symbols, Starts: h.Starts, Bars: make([]int32, cells), Text: h.Text}
	arrays := []any{f.Bars}
	for _, name := range h.Columns {
		values := make([]float64, cells)
		f.Columns, arrays = append(f.Columns, market.Column{Name: name, Values: values}), append(arrays, values)
	}
	for _, array := range arrays {
		n, _ := binary.Decode(rest, binary.LittleEndian, array) // they were sized to fit
		rest = rest[n:]
	}
	if len(h.Sectors) > 0 {
		f.SectorNames = map[float64]string{}
	}
	for name, code := range h.Sectors {
		f.SectorNames[code] = name
	}
	if f.Validate() != nil {
		return nil, errDamaged
	}
	return f, nil
}
