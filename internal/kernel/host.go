package kernel

import (
	"math"
	"math/bits"
	"slices"
)

// host is the part of a device that every CPU shares: matrices in Go's memory.
type host struct{}

func (host) New(rows, cols int) *Matrix { return newMatrix(rows, cols) }

func (host) Write(dst *Matrix, values []float32) {
	require(len(values) == dst.shape.Rows*dst.shape.Cols && dst.colStep == 1)
	if dst.rowStep == dst.shape.Cols {
		copy(dst.cells, values)
		return
	}
	for i := range dst.shape.Rows {
		copy(dst.row(i), values[i*dst.shape.Cols:])
	}
}

func (host) Read(values []float32, src *Matrix) {
	require(len(values) == src.shape.Rows*src.shape.Cols && src.colStep == 1)
	for i := range src.shape.Rows {
		copy(values[i*src.shape.Cols:], src.row(i))
	}
}

func (host) NewIndex(rows []int32) *Index {
	var highest uint32 // as unsigned, a negative row is above all others
	for _, r := range rows {
		highest = max(highest, uint32(r))
	}
	require(highest < math.MaxInt32)
	return &Index{slices.Clone(rows), int(highest) + 1}
}

func (host) WriteIndex(dst *Index, rows []int32) {
	require(len(rows) == len(dst.rows))
	need := uint32(dst.need)
	for _, r := range rows {
		require(uint32(r) < need)
	}
	copy(dst.rows, rows)
}

func (host) Embed(dst, vectors, ids *Matrix) {
	checkEmbed(dst, vectors, ids)
	clearPadding(dst, 0)
	for k := range ids.shape.Rows {
		for j, id := range ids.row(k) {
			if id >= 0 {
				for i, x := range vectors.Slice(int(id), int(id)+1).row(0) {
					dst.cells[i*dst.rowStep+j] += x
				}
			}
		}
	}
}

func (host) EmbedT(vectors, src, ids *Matrix) {
	checkEmbed(src, vectors, ids)
	clearPadding(vectors, 0)
	for k := range ids.shape.Rows {
		for j, id := range ids.row(k) {
			if id >= 0 {
				sum := vectors.Slice(int(id), int(id)+1).row(0)
				for i := range sum {
					sum[i] += src.cells[i*src.rowStep+j]
				}
			}
		}
	}
}

// Shuffle is Fisher and Yates's. It would otherwise cost as much as a small
// network's step, so its generator (wyrand) is inline, and each word serves two draws.
func (host) Shuffle(index *Index, key uint64) {
	rows := index.rows
	for n := uint64(len(rows)); n > 1; n -= 2 {
		key += 0xa0761d6478bd642f
		high, low := bits.Mul64(key, key^0xe7037ed1a0b428db)
		i, rest := bits.Mul64(high^low, n)
		j, _ := bits.Mul64(rest, n-1)
		rows[i], rows[n-1] = rows[n-1], rows[i]
		rows[j], rows[n-2] = rows[n-2], rows[j]
	}
}
