package ledger

import (
	"encoding/binary"

	"github.com/assay/assay/market"
)

// appendIntegers writes a count, the first value, and then each difference as
// a multiple of their greatest common divisor: a byte for each daily time.
func appendIntegers[T ~int64](blob []byte, values []T) []byte {
	blob = binary.AppendUvarint(blob, uint64(len(values)))
	if len(values) == 0 {
		return blob
	}
	var unit T
	for i := 1; i < len(values) && unit != 1; i++ {
		for rest := values[i] - values[i-1]; rest != 0; {
			unit, rest = rest, unit%rest
		}
		unit = max(unit, -unit)
	}
	unit = max(unit, 1)
	blob = binary.AppendVarint(blob, int64(values[0]))
	blob = binary.AppendVarint(blob, int64(unit))
	for i := 1; i < len(values); i++ {
		blob = binary.AppendVarint(blob, int64((values[i]-values[i-1])/unit))
	}
	return blob
}

// readIntegers undoes appendIntegers, and returns what follows.
func readIntegers[T ~int64](blob []byte) (values []T, rest []byte, err error) {
	count, size := binary.Uvarint(blob)
	if size <= 0 || count > uint64(len(blob)) {
		return nil, nil, errDamaged
	}
	if rest = blob[size:]; count == 0 {
		return nil, rest, nil
	}
	next := func() T {
		value, size := binary.Varint(rest)
		if size <= 0 {
			err = errDamaged
			return 0
		}
		rest = rest[size:]
		return T(value)
	}
	values = make([]T, count)
	values[0] = next()
	unit := next()
	for i := 1; i < len(values); i++ {
		values[i] = values[i-1] + next()*unit
	}
	return values, rest, err
}

// word is a number that is stored at its full width, low byte first.
type word interface {
	uint64 | float64 | float32
}

func encodeWords[T word](values []T) []byte {
	blob, _ := binary.Append([]byte{}, binary.LittleEndian, values) // fails only on other types
	return blob
}

func decodeWords[T word](blob []byte) ([]T, error) {
	values := make([]T, len(blob)/binary.Size(T(0)))
	if n, err := binary.Decode(blob, binary.LittleEndian, values); err != nil || n != len(blob) {
		return nil, errDamaged
	}
	return values, nil
}

func convert[To, From float32 | float64](values []From) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = To(v)
	}
	return out
}

func (p path) encode() []byte { return appendIntegers(appendIntegers(nil, p.times), p.levels) }

func decodePath(blob []byte) (p path, err error) {
	if p.times, blob, err = readIntegers[market.Time](blob); err != nil {
		return path{}, err
	}
	if p.levels, blob, err = readIntegers[int64](blob); err != nil || len(blob) > 0 || len(p.levels) != len(p.times) {
		return path{}, errDamaged
	}
	return p, nil
}
