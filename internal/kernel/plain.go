package kernel

import "math"

// plain is the reference device, in Go alone.
type plain struct{ host }

func (plain) Name() string { return "go" }

func (plain) Gather(dst, table *Matrix, index *Index, from, count int) {
	checkGather(dst, table, index, from, count)
	for j, r := range index.rows[from : from+count] {
		for i, x := range table.row(int(r))[:dst.shape.Rows] {
			dst.cells[i*dst.rowStep+j] = x
		}
	}
	clearPadding(dst, count)
}

func clearPadding(batch *Matrix, count int) {
	for i := range batch.shape.Rows {
		clear(batch.row(i)[count:])
	}
}

func (plain) MatMul(c, a, b *Matrix, f Activation) {
	checkMatMul(c, a, b)
	for i := range c.shape.Rows {
		out := c.row(i)
		clear(out)
		for k := range b.shape.Rows {
			w := a.cells[i*a.rowStep+k*a.colStep]
			for j, x := range b.row(k)[:len(out)] {
				out[j] += w * x
			}
		}
		for j, x := range out {
			out[j] = f.at(x)
		}
	}
}

func (f Activation) at(x float32) float32 {
	switch f {
	case ReLU:
		return max(x, 0)
	case Sigmoid:
		return 1 / (1 + exp(-x))
	case Tanh:
		return float32(math.Tanh(float64(x)))
	case InverseRoot:
		return 1 / sqrt(x+Epsilon)
	default:
		return x
	}
}

func exp(x float32) float32 {
	return float32(math.Exp(float64(min(max(x, -MaxExponent), MaxExponent))))
}

func (plain) MatMulT(c, a, b *Matrix) {
	checkMatMulT(c, a, b)
	for i := range c.shape.Rows {
		out := c.row(i)
		for j := range out {
			out[j] = dot(a.row(i), b.row(j))
		}
	}
}

// dot keeps four sums, so that the additions need not wait for each other.
func dot(x, y []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
	}
	return (s0 + s1) + (s2 + s3)
}

func (plain) MatMulEach(c, a, b *Each, scale float32) {
	checkMatMulEach(c, a, b)
	for i := range c.first.shape.Rows {
		for j := range c.first.shape.Cols {
			out := c.cell(i, j)
			clear(out)
			for k := range a.first.shape.Cols {
				right := b.cell(k, j)
				for example, x := range a.cell(i, k) {
					out[example] += x * right[example]
				}
			}
			for example := range out {
				out[example] *= scale
			}
		}
	}
}

// cell returns every example's cell (i, j).
func (e *Each) cell(i, j int) []float32 {
	return e.first.cells[i*e.first.rowStep+j*e.first.colStep:][:e.width]
}

func (plain) MulAdd(dst *Matrix, scale float32, a, b, c *Matrix) {
	checkMulAdd(dst, a, b, c)
	for i := range dst.shape.Rows {
		out := dst.row(i)
		for j, x := range a.row(i) {
			if x *= scale; b != nil {
				x *= b.cells[i*b.rowStep+j]
			}
			if c != nil {
				x += c.cells[i*c.rowStep+j]
			}
			out[j] = coarsen(x)
		}
	}
}

func (plain) Activate(dst, src *Matrix, f Activation) {
	checkAlike(dst, src)
	require(f > ReLU)
	for i := range src.shape.Rows {
		out := dst.row(i)
		for j, x := range src.row(i) {
			out[j] = f.at(x)
		}
	}
}

func (plain) Derive(grad, y *Matrix, f Activation) {
	checkAlike(grad, y)
	for i := range y.shape.Rows {
		g := grad.row(i)
		for j, v := range y.row(i) {
			switch {
			case f == ReLU && v <= 0:
				g[j] = 0
			case f == Sigmoid:
				g[j] *= v * (1 - v)
			case f == Tanh:
				g[j] *= 1 - v*v
			}
		}
	}
}

func (d plain) MatMulDerive(c, a, b, y *Matrix, f Activation) {
	d.MatMul(c, a, b, Identity)
	d.Derive(c, y, f)
}

func (d plain) Dropout(dst, src *Matrix, rate float32, key uint32) {
	checkAlike(dst, src)
	key += d.fit.Key
	gain := 1 / (1 - rate)
	for i := range src.shape.Rows {
		out := dst.row(i)
		for j, x := range src.row(i) {
			out[j] = x * gain
			if uniform(key) <= rate {
				out[j] = 0
			}
			key++
		}
	}
}

// The sum of four uniform numbers has a mean of 2 and a variance of 1/3.
const (
	jitterDraws = 4
	jitterGain  = 1.7320508
	drawStride  = 0x9e3779b9 // between the counters of one cell's draws
)

func (d plain) Jitter(x *Matrix, deviation float32, key uint32) {
	checkAlike(x, x)
	key += d.fit.Key
	for i := range x.shape.Rows {
		row := x.row(i)
		for j := range row {
			sum := float32(-jitterDraws / 2)
			for draw := range uint32(jitterDraws) {
				sum += uniform(key + draw*drawStride)
			}
			row[j] += deviation * jitterGain * sum
			key++
		}
	}
}

// uniform hashes a counter to (0, 1], with Wellons's lowbias32.
func uniform(h uint32) float32 {
	h = (h ^ h>>16) * 0x7feb352d
	h = (h ^ h>>15) * 0x846ca68b
	return float32(h>>8+1) / (1 << 24)
}

func (plain) Softmax(x *Matrix) {
	checkAlike(x, x)
	for j := range x.shape.Cols {
		column, end := x.cells[j:], x.shape.Rows*x.rowStep
		top, sum := column[0], float32(0)
		for i := 0; i < end; i += x.rowStep {
			top = max(top, column[i])
		}
		for i := 0; i < end; i += x.rowStep {
			column[i] = exp(column[i] - top)
			sum += column[i]
		}
		for i := 0; i < end; i += x.rowStep {
			column[i] /= sum
		}
	}
}

func (d plain) HuberLoss(l *Loss, limit, scale float32) {
	l.check(1)
	scale *= d.fit.Gain
	target, weight, grad, total := l.Target.row(0), l.Weight.row(0), l.Grad.row(0), l.Total.row(0)
	for j, y := range l.Output.row(0) {
		miss := y - target[j]
		slope := min(max(miss, -limit), limit)
		grad[j] = weight[j] * slope * scale
		total[j] += weight[j] * slope * (miss - slope/2)
	}
}

func (d plain) CrossEntropy(l *Loss, scale float32) {
	l.check(l.Output.shape.Rows)
	scale *= d.fit.Gain
	target, weight, total := l.Target.row(0), l.Weight.row(0), l.Total.row(0)
	for class := range l.Output.shape.Rows {
		grad := l.Grad.row(class)
		for j, p := range l.Output.row(class) {
			if target[j] == float32(class) {
				total[j] -= weight[j] * float32(math.Log(float64(p)))
				p--
			}
			grad[j] = p * weight[j] * scale
		}
	}
}

func (plain) Clip(grad *Matrix, limit float32) {
	require(grad.is(1, grad.shape.Cols))
	g := grad.row(0)
	if norm := sqrt(dot(g, g)); norm > limit {
		for j := range g {
			g[j] *= limit / norm
		}
	}
}

func (plain) Adam(p *Params, rate, epsilon float32) {
	p.check()
	w, decay, mean, square := p.Weights.row(0), p.Decay.row(0), p.Mean.row(0), p.Square.row(0)
	for j, g := range p.Grad.row(0) {
		g = coarsen(g + decay[j]*w[j])
		m := Beta1*mean[j] + (1-Beta1)*g
		mean[j], square[j] = coarsen(m), Beta2*square[j]+leastSquare+(1-Beta2)*g*g
		w[j] = coarsen(w[j] - rate*m/(sqrt(square[j])+epsilon))
	}
}

func (plain) SGD(p *Params, rate, momentum float32) {
	p.check()
	w, decay, mean := p.Weights.row(0), p.Decay.row(0), p.Mean.row(0)
	for j, g := range p.Grad.row(0) {
		mean[j] = coarsen(momentum*mean[j] + (g + decay[j]*w[j]))
		w[j] = coarsen(w[j] - rate*mean[j])
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func coarsen(x float32) float32 { return float32(x+coarsener) - coarsener }
