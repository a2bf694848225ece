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
}

// Shape returns the size of the view.
func (m *Matrix) Shape() Shape { return m.shape }

// Slice returns a view on the rows in the half-open range.
func (m *Matrix) Slice(from, to int) *Matrix {
	require(0 <= from && from < to && to <= m.shape.Rows)
	view := *m
	view.shape.Rows, view.cells = to-from, m.cells[from*m.rowStep:]
	return &view
}

// Reshape returns a row-major view on cells of a single row, from column at on.
func (m *Matrix) Reshape(at, rows, cols int) *Matrix {
	require(m.shape.Rows == 1 && m.colStep == 1 && rows > 0 && cols > 0 && at+rows*cols <= m.shape.Cols)
	return &Matrix{shape: Shape{m.shape.Fits, rows, cols}, rowStep: cols, colStep: 1, cells: m.cells[at:]}
}

// T returns the transposed view.
func (m *Matrix) T() *Matrix {
	s := m.shape
	return &Matrix{shape: Shape{s.Fits, s.Cols, s.Rows}, rowStep: m.colStep, colStep: m.rowStep, cells: m.cells}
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

// Index is a list of row numbers that only its device can reach.
type Index struct{ rows []int32 }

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

func checkGather(dst, table *Matrix, index *Index, count int) {
	require(dst.is(table.shape.Cols, Pad(count)) && table.widest > 0 && len(index.rows) <= table.shape.Rows)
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
