package kernel

import "unsafe"

// Lanes is the number of cells in the widest vector, and in a cache line.
const Lanes = 16

// Pad rounds n up to a multiple of [Lanes].
func Pad(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

// Shape is the size of a matrix, which has Rows by Cols cells for each fit.
type Shape struct{ Fits, Rows, Cols int }

// Matrix is a view on float32 cells that only its device can reach.
type Matrix struct {
	shape            Shape
	rowStep, colStep int // in cells
	widest           int // the most columns that SetCols may ask for
	cells            []float32

	// A matrix on a card has no cells, but a place in a home.
	home       *home
	at, column int // its first cell, and the column of the home that this is in
}

// from returns the same view, so many cells further on.
func (m *Matrix) from(cell int) Matrix {
	view := *m
	if view.at += cell; m.home == nil {
		view.cells = m.cells[cell:]
	}
	return view
}

// Shape returns the size of the view.
func (m *Matrix) Shape() Shape { return m.shape }

// Slice returns a view on the rows in the half-open range.
func (m *Matrix) Slice(from, to int) *Matrix { return new(m.slice(from, to)) }

// slice and columns stand apart so that their callers are inlined, and allocate no passing view.
func (m *Matrix) slice(from, to int) Matrix {
	require(0 <= from && from < to && to <= m.shape.Rows)
	view := m.from(from * m.rowStep)
	view.shape.Rows = to - from
	return view
}

// Columns returns a view on the columns in the half-open range. It is a batch
// only if both ends are multiples of [Lanes].
func (m *Matrix) Columns(from, to int) *Matrix { return new(m.columns(from, to)) }

func (m *Matrix) columns(from, to int) Matrix {
	require(0 <= from && from < to && to <= m.shape.Cols)
	view := m.from(from * m.colStep)
	view.shape.Cols, view.widest, view.column = to-from, 0, m.column+from
	if m.widest > 0 && (from|to)%Lanes == 0 {
		view.widest = to - from
	}
	return view
}

// Repeat returns a view, for reading only, in which a single row appears that many times.
func (m *Matrix) Repeat(rows int) *Matrix {
	require(m.shape.Rows == 1 && rows > 0)
	view := *m
	view.shape.Rows, view.rowStep = rows, 0
	return &view
}

// Reshape returns a row-major view on cells of a single row, from column at on.
func (m *Matrix) Reshape(at, rows, cols int) *Matrix {
	require(m.shape.Rows == 1 && m.colStep == 1 && rows > 0 && cols > 0 && at+rows*cols <= m.shape.Cols)
	view := m.from(at)
	view.shape.Rows, view.shape.Cols, view.rowStep, view.widest = rows, cols, cols, 0
	return &view
}

// T returns the transposed view.
func (m *Matrix) T() *Matrix {
	view := *m
	view.shape.Rows, view.shape.Cols, view.rowStep, view.colStep, view.widest = m.shape.Cols, m.shape.Rows, m.colStep, m.rowStep, 0
	return &view
}

// SetCols fits this view, and no other, to a batch of another padded width, up
// to that which was allocated.
func (m *Matrix) SetCols(cols int) {
	require(0 < cols && cols <= m.widest && cols%Lanes == 0)
	m.shape.Cols = cols
}

func (m *Matrix) row(i int) []float32 {
	return m.cells[i*m.rowStep:][:m.shape.Cols]
}

// is reports whether the view has that size, in rows of whole vectors.
func (m *Matrix) is(rows, cols int) bool {
	return m.shape.Rows == rows && m.shape.Cols == cols && m.widest > 0
}

// Each is a view in which every example has a small matrix of its own.
type Each struct {
	first Matrix // the first example's; the next one's cells are next to its cells
	width int    // the number of examples
}

// Each returns the view of batches of that width, set side by side: cell (i, k)
// of example j is in row i and column k·width + j.
func (m *Matrix) Each(width int) *Each {
	require(m.widest > 0 && width > 0 && width%Lanes == 0 && m.shape.Cols%width == 0)
	first := *m
	first.shape.Cols, first.colStep, first.widest = m.shape.Cols/width, width, 0
	return &Each{first, width}
}

// T returns the view in which each example's matrix is transposed.
func (e *Each) T() *Each { return &Each{*e.first.T(), e.width} }

// newMatrix starts every row on a cache line.
func newMatrix(rows, cols int) *Matrix {
	require(rows > 0 && cols > 0 && cols%Lanes == 0)
	step := cols
	if cols%(8*Lanes) == 0 {
		step += Lanes // or else a column's cells would crowd into a few sets of the cache
	}
	cells := make([]float32, rows*step+Lanes)
	skip := -uintptr(unsafe.Pointer(&cells[0])) / 4 % Lanes
	return &Matrix{shape: Shape{1, rows, cols}, rowStep: step, colStep: 1, widest: cols, cells: cells[skip:]}
}

func require(ok bool) {
	if !ok {
		panic("kernel: the operands do not fit the operation")
	}
}

// The checks below are all that stands between a wrong shape and a stray write by the assembly.

func checkGather(dst, table *Matrix, index *Index, from, count int) {
	require(from >= 0 && from+count <= index.length)
	require(dst.widest > 0 && dst.shape.Cols >= count && dst.shape.Rows%Lanes == 0)
	require(table.widest > 0 && table.shape.Cols >= dst.shape.Rows && table.shape.Rows >= index.need)
}

func checkEmbed(batch, vectors, ids *Matrix) {
	require(batch.is(vectors.shape.Cols, ids.shape.Cols) && ids.widest > 0 && vectors.colStep == 1)
}

func checkMatMulEach(c, a, b *Each) {
	sc, sa, sb := c.first.shape, a.first.shape, b.first.shape
	require(sc.Rows == sa.Rows && sc.Cols == sb.Cols && sa.Cols == sb.Rows && c.width == a.width && c.width == b.width)
}

func checkMulAdd(dst, a, b, c *Matrix) {
	rows, cols := dst.shape.Rows, dst.shape.Cols
	require(dst.widest > 0 && a.is(rows, cols) && (b == nil || b.is(rows, cols)) && (c == nil || c.is(rows, cols)))
}

func checkMatMul(c, a, b *Matrix) {
	require(c.is(a.shape.Rows, b.shape.Cols) && b.is(a.shape.Cols, c.shape.Cols))
}

func checkMatMulT(c, a, b *Matrix) {
	require(a.is(c.shape.Rows, b.shape.Cols) && b.is(c.shape.Cols, a.shape.Cols) && c.colStep == 1)
}

func checkAlike(a, b *Matrix) {
	require(a.is(b.shape.Rows, b.shape.Cols) && b.widest > 0)
}

func (l *Loss) check(outputs int) {
	n := l.Output.shape.Cols
	require(l.Output.is(outputs, n) && l.Grad.is(outputs, n) && l.Target.is(1, n) && l.Weight.is(1, n) && l.Total.is(1, n))
}

func (p *Params) check() {
	n := p.Weights.shape.Cols
	require(p.Weights.is(1, n) && p.Grad.is(1, n) && p.Decay.is(1, n) && p.Mean.is(1, n) && p.Square.is(1, n))
}
