package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

var nan = float32(math.NaN())

// operands makes random matrices whose surroundings are all NaN: a stray read
// spoils a result, and a stray write shows in the surroundings.
type operands struct {
	*rand.Rand
	memory [][]float32
}

func (o *operands) matrix(rows, cols int) *Matrix {
	const guard = 2 * Lanes
	step := cols + guard
	memory := make([]float32, guard+(rows+1)*step)
	for i := range memory {
		memory[i] = nan
	}
	o.memory = append(o.memory, memory)
	m := &Matrix{shape: Shape{1, rows, cols}, rowStep: step, colStep: 1, widest: cols, cells: memory[guard:]}
	return apply(m, func(float32) float32 { return float32(o.NormFloat64()) })
}

func apply(m *Matrix, f func(float32) float32) *Matrix {
	for i := range m.shape.Rows {
		for j, x := range m.row(i) {
			m.row(i)[j] = f(x)
		}
	}
	return m
}

func square(x float32) float32 { return x * x }

// agree runs a job on the reference and on every other path, with the same
// operands, and compares all their memory.
func agree(t *testing.T, name string, tolerance float64, job func(d Device, o *operands)) {
	t.Helper()
	run := func(d Device) [][]float32 {
		o := &operands{Rand: rand.New(rand.NewPCG(1, 2))}
		job(d, o)
		return o.memory
	}
	want := run(plain{})
	for _, d := range Paths()[1:] {
		for k, memory := range run(d) {
			for i, got := range memory {
				if !near(float64(got), float64(want[k][i]), tolerance, tolerance) {
					t.Fatalf("%s on %s: operand %d has %v at %d, want %v", name, d.Name(), k, got, i, want[k][i])
				}
			}
		}
	}
}

func near(got, want, absolute, relative float64) bool {
	return got == want || math.Abs(got-want) <= absolute+relative*math.Abs(want) || math.IsNaN(got) && math.IsNaN(want)
}

// eachSize covers every mix of whole and partial tiles.
func eachSize(f func(name string, rows, cols int)) {
	for rows := 1; rows <= 26; rows++ {
		for cols := Lanes; cols <= 9*Lanes; cols += Lanes {
			f(fmt.Sprintf("%dx%d", rows, cols), rows, cols)
		}
	}
}

func TestGatherAgrees(t *testing.T) {
	for width := Lanes; width <= 3*Lanes; width += Lanes {
		for count := 1; count <= 3*Lanes+1; count++ {
			agree(t, fmt.Sprintf("%d rows of %d", count, width), 0, func(d Device, o *operands) {
				index := d.NewIndex(upTo(count + 3))
				d.Shuffle(index, 7)
				d.Gather(o.matrix(width, Pad(count)), o.matrix(count+3, width), index, 3, count)
				d.Gather(o.matrix(Lanes, 4*Lanes), o.matrix(count+5, width).Slice(2, count+5), index, 1, count)
			})
		}
	}
}

func TestMatMulAgrees(t *testing.T) {
	eachSize(func(name string, rows, cols int) {
		agree(t, name, 1e-5, func(d Device, o *operands) {
			for i, depth := range []int{1, 2, 7, 17} {
				d.MatMul(o.matrix(rows, cols), o.matrix(rows, depth), o.matrix(depth, cols), Activation((i+rows)%4))
				d.MatMul(o.matrix(rows, cols), o.matrix(depth, rows).T(), o.matrix(depth, cols), Identity)
				y := apply(o.matrix(rows, cols), ReLU.at)
				d.MatMulDerive(o.matrix(rows, cols), o.matrix(depth, rows).T(), o.matrix(depth, cols), y, Activation(i))
			}
		})
	})
}

func TestMatMulTAgrees(t *testing.T) {
	for rows := 1; rows <= 18; rows++ {
		for cols := 1; cols <= 26; cols++ {
			agree(t, fmt.Sprintf("%dx%d", rows, cols), 2e-5, func(d Device, o *operands) {
				for depth := Lanes; depth <= shortBatch+Lanes; depth += Lanes {
					d.MatMulT(o.matrix(rows, cols), o.matrix(rows, depth), o.matrix(cols, depth))
				}
			})
		}
	}
}

func TestWideProductsAgree(t *testing.T) {
	agree(t, "wide", 3e-4, func(d Device, o *operands) {
		d.MatMul(o.matrix(35, 528), o.matrix(35, 257), o.matrix(257, 528), ReLU)
		d.MatMulT(o.matrix(35, 257), o.matrix(35, 528), o.matrix(257, 528))
		for _, cols := range []int{Lanes, 49, 95} {
			d.MatMulT(o.matrix(tallResult, cols), o.matrix(tallResult, 8*Lanes+Pad(cols)), o.matrix(cols, 8*Lanes+Pad(cols)))
		}
	})
}

func TestMatMulEachAgrees(t *testing.T) {
	for width := Lanes; width <= 3*Lanes; width += Lanes {
		agree(t, fmt.Sprint(width), 1e-5, func(d Device, o *operands) {
			each := func(rows, cols int) *Each { return o.matrix(rows, cols*width).Each(width) }
			for _, depth := range []int{1, 5} {
				d.MatMulEach(each(3, 4), each(3, depth), each(depth, 4), 0.5)
				d.MatMulEach(each(1, 2).T(), each(depth, 2).T(), each(1, depth).T(), 2)
			}
		})
	}
}

func TestCellwiseOpsAgree(t *testing.T) {
	eachSize(func(name string, rows, cols int) {
		agree(t, name, 1e-6, func(d Device, o *operands) {
			for f := range Tanh + 1 {
				d.Derive(o.matrix(rows, cols), apply(o.matrix(rows, cols), ReLU.at), f)
			}
			d.Dropout(o.matrix(rows, cols), o.matrix(rows, cols), 0.3, math.MaxUint32-40)
			d.Dropout(o.matrix(rows, cols), o.matrix(rows, cols), 0, 0)
			d.Jitter(o.matrix(rows, cols), 0.5, math.MaxUint32-40)
			for f := Sigmoid; f <= InverseRoot; f++ {
				d.Activate(o.matrix(rows, cols), apply(o.matrix(rows, cols), square), f)
			}
			for _, b := range []*Matrix{nil, o.matrix(rows, cols), o.matrix(1, cols).Repeat(rows)} {
				x := o.matrix(rows, cols)
				d.MulAdd(x, -0.5, o.matrix(rows, cols), b, nil)
				d.MulAdd(x, 1.5, o.matrix(rows, cols), b, x)
			}
			d.Softmax(apply(o.matrix(rows, cols), func(x float32) float32 { return 20 * x }))
		})
	})
}

func TestLossesAgree(t *testing.T) {
	eachSize(func(name string, rows, cols int) {
		agree(t, name, 2e-6, func(d Device, o *operands) {
			loss := func(outputs int) *Loss {
				return &Loss{
					Output: o.matrix(outputs, cols), Grad: o.matrix(outputs, cols), Target: o.matrix(1, cols),
					Weight: apply(o.matrix(1, cols), square), Total: o.matrix(1, cols),
				}
			}
			d.HuberLoss(loss(1), 0.7, 0.25)
			d.HuberLoss(loss(1), float32(math.Inf(1)), 0.25)
			l := loss(rows)
			plain{}.Softmax(l.Output)
			apply(l.Target, func(float32) float32 { return float32(o.IntN(rows)) })
			d.CrossEntropy(l, 0.25)
		})
	})
}

func TestOptimisersAgree(t *testing.T) {
	for cols := Lanes; cols <= 5*Lanes; cols += Lanes {
		agree(t, fmt.Sprint(cols), 2e-6, func(d Device, o *operands) {
			row := func() *Matrix { return o.matrix(1, cols) }
			d.Adam(&Params{row(), row(), row(), row(), apply(row(), square)}, 0.1, 0.01)
			d.SGD(&Params{row(), row(), row(), row(), row()}, 0.1, 0.8)
			d.Clip(row(), 1)
			d.Clip(row(), 100)
		})
	}
}

func BenchmarkWideLayer(b *testing.B) {
	const units, batch = 256, 512
	for _, d := range Paths() {
		filled := func(rows, cols int) *Matrix {
			return apply(d.New(rows, cols), func(float32) float32 { return rand.Float32() })
		}
		w := filled(1, units*(units+1)).Reshape(0, units, units+1)
		x, y, reversed := filled(units+1, batch), filled(units, batch), w.T().Slice(0, units)
		dx := d.New(units, batch)
		for _, pass := range []struct {
			name string
			run  func()
		}{
			{"forward", func() { d.MatMul(dx, w, x, ReLU) }},
			{"backward", func() { d.MatMul(dx, reversed, y, Identity) }},
			{"weights", func() { d.MatMulT(w, y, x) }},
		} {
			b.Run(d.Name()+"/"+pass.name, func(b *testing.B) {
				for b.Loop() {
					pass.run()
				}
				b.ReportMetric(2*units*units*batch*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
