package kernel

import "math/bits"

// kernels is the assembly for one instruction set. Steps between rows are in
// bytes, a block is Lanes cells, and every count is at least 1.
type kernels struct {
	name  string
	width int // cells in a vector

	product [][]productTile // by the tile's rows and blocks, less one
	dots    [][]dotsTile    // by the tile's rows and columns, less one
	// These are nil where a vector is only four cells.
	wovenDots []dotsTile // by the tile's columns, less one
	weave     func(dst, a *float32, aStep, depth int)

	gather func(dst, table *float32, index *int32, dstStep, tableStep, down, across int)
	fetch  func(table *float32, index *int32, tableStep, count int)

	each func(c, a, b *float32, cStep, cColStep, aStep, aColStep, bStep, bColStep, rows, cols, depth int, scale float32)

	// MulAdd, and its forms without b, c or both.
	mulAdd, add, mul, scale func(dst, a, b, c *float32, dstStep, aStep, bStep, cStep, rows, blocks int, scale float32)

	sigmoid, tanh, inverseRoot            func(dst, src *float32, dstStep, srcStep, rows, blocks int)
	softmax                               func(x *float32, xStep, rows, blocks int)
	deriveReLU, deriveSigmoid, deriveTanh func(grad, y *float32, gradStep, yStep, rows, blocks int)

	dropout      func(dst, src *float32, ramp *uint32, dstStep, srcStep, rows, blocks int, rate, gain float32, key uint32)
	jitter       func(x *float32, ramp *uint32, xStep, rows, blocks int, gain float32, key uint32)
	huberLoss    func(output, grad, target, weight, total *float32, blocks int, limit, scale float32)
	crossEntropy func(output, grad, target, weight, total *float32, outputStep, gradStep, rows, blocks int, scale float32)
	adam         func(weights, grad, decay, mean, square *float32, blocks int, rate, epsilon float32)
	sgd          func(weights, grad, decay, mean *float32, blocks int, rate, momentum float32)
}

// Each of these fills a grid of tiles, so many down and so many across.
type (
	productTile = func(c, a, b *float32, cStep, aStep, aColStep, bStep, down, across, depth, gate int, floor float32)
	dotsTile    = func(c, a, b *float32, cStep, aStep, bStep, down, across, depth int)
)

// simd is the device that drives the assembly. Its methods do what plain's do.
type simd struct {
	host
	kernels // a copy, which spares each call a load
	// Operands of the assembly that would otherwise be allocated at each call.
	lastRows [Lanes]int32
	scalar   float32
	woven    *Matrix
	panel    *Matrix // grows to the widest batch that MatMulT has transposed
}

func (m *Matrix) first() *float32 { return &m.cells[0] }

func (m *Matrix) step() int { return 4 * m.rowStep }

func (m *Matrix) blocks() int { return m.shape.Cols / Lanes }

func (d *simd) Name() string { return d.name }

// vectors is cells/d.width, without a division.
func (d *simd) vectors(cells int) int { return cells >> bits.TrailingZeros(uint(d.width)) }

// cutoff is a block of ones and then one of zeros.
var cutoff = [2 * Lanes]float32{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}

func (d *simd) Gather(dst, table *Matrix, index *Index, from, count int) {
	checkGather(dst, table, index, from, count)
	rows, whole, down := index.rows[from:from+count], count&^(Lanes-1), d.vectors(dst.shape.Rows)
	if whole > 0 {
		d.gather(dst.first(), table.first(), &rows[0], dst.step(), table.step(), down, d.vectors(whole))
	}
	if whole < count {
		clear(d.lastRows[copy(d.lastRows[:], rows[whole:]):])
		d.gather(&dst.cells[whole], table.first(), &d.lastRows[0], dst.step(), table.step(), down, d.vectors(Lanes))
		// ReLU's slope clears the rest of the block, in all rows at once.
		d.deriveReLU(&dst.cells[whole], &cutoff[Lanes-(count-whole)], dst.step(), 0, dst.shape.Rows, 1)
	}
	if Pad(count) < dst.shape.Cols {
		clearPadding(dst, Pad(count))
	}
	if index.shuffled {
		d.fetchAhead(table, index.rows[from+count:], count)
	}
}

// fetchAhead has the next batch's rows brought from memory while this one is worked on.
// It pays where they are in no order, the table outgrows the cache, and its rows are too short to be streamed.
func (d *simd) fetchAhead(table *Matrix, next []int32, count int) {
	const cached, widest = 1 << 18, 4 * Lanes // cells
	if count = min(count, len(next)); count == 0 || len(table.cells) <= cached || table.shape.Cols > widest {
		return
	}
	for col := 0; col < table.shape.Cols; col += Lanes {
		d.fetch(&table.cells[col], &next[0], table.step(), count)
	}
}

func (d *simd) MulAdd(dst *Matrix, scale float32, a, b, c *Matrix) {
	checkMulAdd(dst, a, b, c)
	form := d.mulAdd
	switch {
	case b == nil && c == nil:
		form, b, c = d.scale, a, a
	case b == nil:
		form, b = d.add, a
	case c == nil:
		form, c = d.mul, a
	}
	form(dst.first(), a.first(), b.first(), c.first(), dst.step(), a.step(), b.step(), c.step(), dst.shape.Rows, dst.blocks(), scale)
}

func (d *simd) Activate(dst, src *Matrix, f Activation) {
	checkAlike(dst, src)
	require(f > ReLU)
	activate := d.inverseRoot
	switch f {
	case Sigmoid:
		activate = d.sigmoid
	case Tanh:
		activate = d.tanh
	}
	activate(dst.first(), src.first(), dst.step(), src.step(), src.shape.Rows, src.blocks())
}

func (d *simd) Derive(grad, y *Matrix, f Activation) {
	checkAlike(grad, y)
	derive := d.deriveReLU
	switch f {
	case Identity:
		return
	case Sigmoid:
		derive = d.deriveSigmoid
	case Tanh:
		derive = d.deriveTanh
	}
	derive(grad.first(), y.first(), grad.step(), y.step(), y.shape.Rows, y.blocks())
}

var ramp = [Lanes]uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

func (d *simd) Dropout(dst, src *Matrix, rate float32, key uint32) {
	checkAlike(dst, src)
	d.dropout(dst.first(), src.first(), &ramp[0], dst.step(), src.step(), src.shape.Rows, src.blocks(), rate, 1/(1-rate), key+d.fit.Key)
}

func (d *simd) Jitter(x *Matrix, deviation float32, key uint32) {
	checkAlike(x, x)
	d.jitter(x.first(), &ramp[0], x.step(), x.shape.Rows, x.blocks(), deviation*jitterGain, key+d.fit.Key)
}

func (d *simd) Softmax(x *Matrix) {
	checkAlike(x, x)
	d.softmax(x.first(), x.step(), x.shape.Rows, x.blocks())
}

func (d *simd) HuberLoss(l *Loss, limit, scale float32) {
	l.check(1)
	d.huberLoss(l.Output.first(), l.Grad.first(), l.Target.first(), l.Weight.first(), l.Total.first(), l.Output.blocks(), limit, scale*d.fit.Gain)
}

func (d *simd) CrossEntropy(l *Loss, scale float32) {
	l.check(l.Output.shape.Rows)
	d.crossEntropy(l.Output.first(), l.Grad.first(), l.Target.first(), l.Weight.first(), l.Total.first(),
		l.Output.step(), l.Grad.step(), l.Output.shape.Rows, l.Output.blocks(), scale*d.fit.Gain)
}

// Clip is two products of the smallest tiles: the row with itself, then a number with the row.
func (d *simd) Clip(grad *Matrix, limit float32) {
	require(grad.is(1, grad.shape.Cols))
	g := grad.first()
	d.dots[0][0](&d.scalar, g, g, 0, 0, 0, 1, 1, d.vectors(grad.shape.Cols))
	if norm := sqrt(d.scalar); norm > limit {
		d.scalar = limit / norm
		d.product[0][0](g, &d.scalar, g, 0, 0, 0, 0, 1, grad.blocks(), 1, 0, noFloor)
	}
}

func (d *simd) Adam(p *Params, rate, epsilon float32) {
	p.check()
	d.adam(p.Weights.first(), p.Grad.first(), p.Decay.first(), p.Mean.first(), p.Square.first(), p.Weights.blocks(), rate, epsilon)
}

func (d *simd) SGD(p *Params, rate, momentum float32) {
	p.check()
	d.sgd(p.Weights.first(), p.Grad.first(), p.Decay.first(), p.Mean.first(), p.Weights.blocks(), rate, momentum)
}
