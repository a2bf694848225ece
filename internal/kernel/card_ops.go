package kernel

import (
	"math/bits"

	"github.com/assay/assay/internal/kernel/gpu"
)

// These methods record what plain's do. kernels.cl says what it makes of each field.

func (d *card) Gather(dst, table *Matrix, index *Index, from, count int) {
	checkGather(dst, table, index, from, count)
	require(table.home.table != 0 || d.err != nil)
	if d.playIfLong(); d.gathers && (d.next.Table != table.home.table || d.next.Index != index.buffer) {
		d.play()
	}
	d.next.Table, d.next.Index, d.gathers = table.home.table, index.buffer, true
	d.byColumn(gpu.Command{Op: gpu.Gather, At: int32(from), Depth: int32(count), Key: uint32(index.length), Mode: int32(index.orderAt)}, 1, table, dst, table)
}

func embedding(op gpu.Op, vectors, ids *Matrix) gpu.Command {
	return gpu.Command{Op: op, At: int32(vectors.shape.Rows), Depth: int32(ids.shape.Rows)}
}

func (d *card) Embed(dst, vectors, ids *Matrix) {
	checkEmbed(dst, vectors, ids)
	d.byColumn(embedding(gpu.Embed, vectors, ids), 1, vectors, dst, vectors, ids)
}

func (d *card) EmbedT(vectors, src, ids *Matrix) {
	checkEmbed(src, vectors, ids)
	d.alone(embedding(gpu.EmbedT, vectors, ids), src.shape.Rows*gpu.EmbedBuckets, src, vectors, ids)
}

func (d *card) MatMul(c, a, b *Matrix, f Activation) { d.product(gpu.Product, c, a, b, nil, f) }

func (d *card) MatMulDerive(c, a, b, y *Matrix, f Activation) {
	checkAlike(c, y)
	d.product(gpu.ProductDerive, c, a, b, y, f)
}

// product gives large weights a launch of their own, in which a whole warp shares each load of them.
func (d *card) product(op gpu.Op, c, a, b, y *Matrix, f Activation) {
	const large = 1 << 13
	checkMatMul(c, a, b)
	command := gpu.Command{Op: op, Depth: int32(a.shape.Cols), Mode: int32(f)}
	if a.shape.Rows*a.shape.Cols > large {
		d.alone(command, quarter(c.shape.Rows)*quarter(c.shape.Cols), c, a, b, y)
	} else {
		d.byColumn(command, 1, a, c, a, b, y)
	}
}

func quarter(n int) int { return (n + 3) / 4 }

func (d *card) MatMulT(c, a, b *Matrix) {
	checkMatMulT(c, a, b)
	cells := c.shape.Rows * c.shape.Cols
	splits := splitsOf(cells, a.shape.Cols)
	if d.dots(c, a, b, splits); splits > 1 {
		d.alone(gpu.Command{Op: gpu.SumSplits, Mode: int32(splits)}, cells, c)
	}
}

// splitsOf returns how many threads share each of so many sums: 1, or a power of 2 from 4 up.
func splitsOf(cells, depth int) int {
	const leastTerms, most, mostScratch = 32, 256, 1 << 20
	if splits := min(depth/leastTerms, most, mostScratch/cells); splits >= 4 {
		return 1 << (bits.Len(uint(splits)) - 1)
	}
	return 1
}

func (d *card) dots(c, a, b *Matrix, splits int) {
	rows, cols := a.shape.Rows, b.shape.Rows
	if splits > 1 {
		d.scratchCells = max(d.scratchCells, rows*cols*splits)
	}
	command := gpu.Command{Op: gpu.Dots, Rows: int32(rows), Cols: int32(cols), Depth: int32(a.shape.Cols), Mode: int32(splits)}
	d.alone(command, quarter(rows)*quarter(cols)*splits, c, a, b)
}

func (d *card) MatMulEach(c, a, b *Each, scale float32) {
	checkMatMulEach(c, a, b)
	result := c.first.shape
	command := gpu.Command{Op: gpu.Each, Rows: int32(result.Rows), Mode: int32(result.Cols), Cols: int32(c.width), Depth: int32(a.first.shape.Cols), X: scale}
	d.byColumn(command, 1, nil, &c.first, &a.first, &b.first)
}

func (d *card) MulAdd(dst *Matrix, scale float32, a, b, c *Matrix) {
	checkMulAdd(dst, a, b, c)
	d.byColumn(gpu.Command{Op: gpu.MulAdd, X: scale}, 1, nil, dst, a, b, c)
}

func (d *card) Activate(dst, src *Matrix, f Activation) {
	checkAlike(dst, src)
	require(f > ReLU)
	d.byColumn(gpu.Command{Op: gpu.Activate, Mode: int32(f)}, 1, nil, dst, src)
}

func (d *card) Derive(grad, y *Matrix, f Activation) {
	if checkAlike(grad, y); f != Identity {
		d.byColumn(gpu.Command{Op: gpu.Derive, Mode: int32(f)}, 1, nil, grad, grad, y)
	}
}

func (d *card) Dropout(dst, src *Matrix, rate float32, key uint32) {
	checkAlike(dst, src)
	d.byColumn(gpu.Command{Op: gpu.Dropout, Key: key, X: rate, Y: 1 / (1 - rate)}, 1, nil, dst, src)
}

func (d *card) Jitter(x *Matrix, deviation float32, key uint32) {
	checkAlike(x, x)
	d.byColumn(gpu.Command{Op: gpu.Jitter, Key: key, X: deviation * jitterGain}, 1, nil, x, x)
}

func (d *card) Softmax(x *Matrix) {
	checkAlike(x, x)
	d.byColumn(gpu.Command{Op: gpu.Softmax}, 1, nil, x)
}

func (d *card) HuberLoss(l *Loss, limit, scale float32) {
	l.check(1)
	d.byColumn(gpu.Command{Op: gpu.Huber, X: scale, Y: limit}, 2, nil, l.Grad, l.Total, l.Output, l.Target, l.Weight)
}

func (d *card) CrossEntropy(l *Loss, scale float32) {
	l.check(l.Output.shape.Rows)
	d.byColumn(gpu.Command{Op: gpu.CrossEntropy, X: scale}, 2, nil, l.Grad, l.Total, l.Output, l.Target, l.Weight)
}

func (d *card) Clip(grad *Matrix, limit float32) {
	require(grad.is(1, grad.shape.Cols))
	splits := max(splitsOf(1, grad.shape.Cols), 4)
	d.dots(nil, grad, grad, splits)
	d.alone(gpu.Command{Op: gpu.Clip, Mode: int32(splits), X: limit}, grad.shape.Cols/Lanes, grad)
}

func (d *card) Adam(p *Params, rate, epsilon float32) { d.optimise(gpu.Adam, p, rate, epsilon) }

func (d *card) SGD(p *Params, rate, momentum float32) { d.optimise(gpu.SGD, p, rate, momentum) }

func (d *card) optimise(op gpu.Op, p *Params, x, y float32) {
	p.check()
	d.alone(gpu.Command{Op: op, X: x, Y: y}, p.Weights.shape.Cols/4, p.Weights, p.Mean, p.Square, p.Grad, p.Decay)
}
