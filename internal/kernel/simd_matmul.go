package kernel

import (
	"math"
	"math/bits"
	"runtime"
	"unsafe"
)

// nextTiles covers as much as it can of a length n with equal tiles of at most
// that size. The last two share what is left, since a small tile keeps too few
// sums in flight.
func nextTiles(n, most int) (size, count int) {
	switch {
	case n <= most:
		return n, 1
	case n <= 2*most:
		return (n + 1) >> 1, 2 - n&1
	case most&(most-1) == 0: // a division would show in a small network's step
		return most, n >> bits.TrailingZeros(uint(most))
	default:
		return most, int(uint32(n) / uint32(most))
	}
}

var noFloor = float32(math.Inf(-1))

func (d *simd) MatMul(c, a, b *Matrix, f Activation) {
	checkMatMul(c, a, b)
	if f == ReLU {
		d.multiply(c, a, b, 0, 0)
		return
	}
	d.multiply(c, a, b, 0, noFloor)
	if f != Identity {
		d.Activate(c, c, f)
	}
}

func (d *simd) MatMulDerive(c, a, b, y *Matrix, f Activation) {
	checkMatMul(c, a, b)
	if f != ReLU || c.rowStep != y.rowStep {
		d.multiply(c, a, b, 0, noFloor)
		d.Derive(c, y, f)
		return
	}
	checkAlike(c, y)
	// Cells are on the heap, where nothing moves, so the distance holds.
	d.multiply(c, a, b, int(uintptr(unsafe.Pointer(y.first()))-uintptr(unsafe.Pointer(c.first()))), noFloor)
	runtime.KeepAlive(y)
}

// multiply sets c = a·b, raised to floor. Given a gate, it instead clears the
// cells whose counterparts that many bytes away are not positive.
func (d *simd) multiply(c, a, b *Matrix, gate int, floor float32) {
	if rows, blocks := c.shape.Rows, c.blocks(); rows <= len(d.product) && blocks <= len(d.product[rows-1]) {
		// In a small network this is most products, and multiplyTiles' loops would show.
		d.product[rows-1][blocks-1](c.first(), a.first(), b.first(), c.step(), a.step(), 4*a.colStep, b.step(), 1, 1, b.shape.Rows, gate, floor)
		return
	}
	d.multiplyTiles(c, a, b, gate, floor)
}

func (d *simd) multiplyTiles(c, a, b *Matrix, gate int, floor float32) {
	for i := 0; i < c.shape.Rows; {
		rows, down := nextTiles(c.shape.Rows-i, len(d.product))
		tiles := d.product[rows-1]
		for j := 0; j < c.shape.Cols; {
			blocks, across := nextTiles((c.shape.Cols-j)/Lanes, len(tiles))
			tiles[blocks-1](&c.cells[i*c.rowStep+j], &a.cells[i*a.rowStep], &b.cells[j],
				c.step(), a.step(), 4*a.colStep, b.step(), down, across, b.shape.Rows, gate, floor)
			j += blocks * across * Lanes
		}
		i += rows * down
	}
}

// shortBatch is the widest batch for which weaving repays its cost.
const shortBatch = 4 * Lanes

// wovenRows is the height of the band that weave takes: two vectors, of four cells a row.
func (k *kernels) wovenRows() int { return k.width / 2 }

func (d *simd) MatMulT(c, a, b *Matrix) {
	checkMatMulT(c, a, b)
	if c.shape.Rows >= tallResult && c.shape.Cols >= Lanes && a.shape.Cols > shortBatch {
		d.multiplyPanels(c, a, b)
		return
	}
	depth, weaving := d.vectors(a.shape.Cols), d.weave != nil && a.shape.Cols <= shortBatch
	for i := 0; i < c.shape.Rows; {
		left := &a.cells[i*a.rowStep]
		rows, down := nextTiles(c.shape.Rows-i, len(d.dots))
		tiles := d.dots[rows-1]
		if weaving && c.shape.Rows-i >= d.wovenRows() {
			d.weave(d.woven.first(), left, a.step(), depth)
			left, rows, down, tiles = d.woven.first(), d.wovenRows(), 1, d.wovenDots
		}
		for j := 0; j < c.shape.Cols; {
			cols, across := nextTiles(c.shape.Cols-j, len(tiles))
			tiles[cols-1](&c.cells[i*c.rowStep+j], left, &b.cells[j*b.rowStep], c.step(), a.step(), b.step(), down, across, depth)
			j += cols * across
		}
		i += rows * down
	}
}

// multiplyPanels is MatMulT by way of transposed panels of b.
func (d *simd) multiplyPanels(c, a, b *Matrix) {
	whole := c.shape.Cols &^ (Lanes - 1)
	for j := 0; j < whole; j += len(panelRows) {
		to := min(j+len(panelRows), whole)
		d.multiply(c.Columns(j, to), a, d.transpose(b.Slice(j, to)), 0, noFloor)
	}
	if whole < c.shape.Cols {
		d.MatMulT(c.Columns(whole, c.shape.Cols), a, b.Slice(whole, c.shape.Cols))
	}
}

// tallResult is the fewest rows of a·bᵀ that repay transposing b, after which
// the product has no lanes to add up and reads less memory.
const tallResult = 32

// panelRows numbers the rows of b that are transposed at a time.
var panelRows = [4 * Lanes]int32(upTo(4 * Lanes))

func upTo(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// transpose returns a copy of mᵀ that lasts until the next call.
func (d *simd) transpose(m *Matrix) *Matrix {
	rows, cols := m.shape.Cols, m.shape.Rows
	if d.panel == nil || len(d.panel.cells) < rows*len(panelRows) {
		d.panel = newMatrix(rows, len(panelRows))
	}
	d.panel.shape, d.panel.rowStep = Shape{1, rows, cols}, cols
	d.gather(d.panel.first(), m.first(), &panelRows[0], d.panel.step(), m.step(), d.vectors(rows), d.vectors(cols))
	return d.panel
}

func (d *simd) MatMulEach(c, a, b *Each, scale float32) {
	checkMatMulEach(c, a, b)
	x, y, z := &a.first, &b.first, &c.first
	for j := 0; j < c.width; j += Lanes {
		d.each(&z.cells[j], &x.cells[j], &y.cells[j], z.step(), 4*z.colStep, x.step(), 4*x.colStep, y.step(), 4*y.colStep,
			z.shape.Rows, z.shape.Cols, x.shape.Cols, scale)
	}
}
