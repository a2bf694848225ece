package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/kernel/gpu/gputest"
)

var nan = float32(math.NaN())

// operands makes random matrices whose surroundings are all NaN: a stray read
// spoils a result, and a stray write shows in the surroundings.
type operands struct {
	Device
	seeds   []uint64 // of each fit
	randoms []*rand.Rand
	memory  []*Matrix
}

func (o *operands) matrix(rows, cols int) *Matrix { return o.mapped(rows, cols, Identity.at) }

func (o *operands) mapped(rows, cols int, f func(float32) float32) *Matrix {
	width := Lanes + Pad(cols) + Lanes
	whole, values := o.New(rows+1, width), slices.Repeat([]float32{nan}, len(o.seeds)*(rows+1)*width)
	for fit, random := range o.randoms {
		for i := range rows {
			for j := range cols {
				values[(fit*(rows+1)+i)*width+Lanes+j] = f(float32(random.NormFloat64()))
			}
		}
	}
	o.Write(whole, values)
	o.memory = append(o.memory, whole)
	return whole.Slice(0, rows).Columns(Lanes, Lanes+cols)
}

func (o *operands) table(rows, cols int) *Matrix {
	table, values := o.NewTable(rows, cols), make([]float32, rows*cols)
	for i := range values {
		values[i] = float32(i + rows)
	}
	o.Write(table, values)
	return table
}

// outcome returns all the memory of each fit after the job.
func outcome(t *testing.T, d Device, seeds []uint64, job func(d Device, o *operands)) [][]float32 {
	t.Helper()
	o, fits := &operands{Device: d, seeds: seeds}, []Fit{}
	for _, seed := range seeds {
		o.randoms, fits = append(o.randoms, rand.New(rand.NewPCG(seed, 2))), append(fits, Fit{Key: uint32(seed) << 20, Gain: float32(seed) / 2})
	}
	d.SetFits(fits)
	job(d, o)
	memory := make([][]float32, len(seeds))
	for _, m := range o.memory {
		for fit, cells := range slices.Collect(slices.Chunk(cellsOf(d, m), m.shape.Rows*m.shape.Cols)) {
			memory[fit] = append(memory[fit], cells...)
		}
	}
	if err := d.Err(); err != nil {
		t.Fatal(err)
	}
	return memory
}

func square(x float32) float32 { return x * x }

// A trial is a job, and how near the reference other devices must come.
type trial struct {
	name      string
	tolerance float64
	job       func(d Device, o *operands)
}

type trials []trial

func (all *trials) add(name string, tolerance float64, job func(d Device, o *operands)) {
	*all = append(*all, trial{name, tolerance, job})
}

// agree compares every other path's memory with the reference's after each job.
// A card does each for two fits at once.
func agree(t *testing.T, all trials) {
	seeds := []uint64{1, 3}
	check := func(t *testing.T, d Device, c trial) {
		for fit, memory := range outcome(t, d, seeds[:d.Fits()], c.job) {
			for i, want := range outcome(t, &plain{}, seeds[fit:fit+1], c.job)[0] {
				if !near(float64(memory[i]), float64(want), c.tolerance, c.tolerance) {
					t.Fatalf("%s: fit %d has %v at %d, want %v", c.name, fit, memory[i], i, want)
				}
			}
		}
	}
	for _, d := range Paths()[1:] {
		t.Run(d.Name(), func(t *testing.T) {
			for _, c := range all {
				check(t, d, c)
			}
		})
	}
	gputest.Each(t, func(t *testing.T, card gpu.Card) {
		for _, c := range all {
			d := open(t, card, len(seeds))
			check(t, d, c)
			d.Close()
		}
	})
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
	var all trials
	for width := Lanes; width <= 3*Lanes; width += Lanes {
		for count := 1; count <= 3*Lanes+1; count++ {
			all.add(fmt.Sprintf("%d rows of %d", count, width), 0, func(d Device, o *operands) {
				index, table, backwards := d.NewIndex(slices.Repeat(upTo(count+3), d.Fits())), o.table(count+5, width), upTo(count+3)
				d.Shuffle(index, o.seeds)
				d.Gather(o.matrix(width, Pad(count)), o.table(count+3, width), index, 3, count)
				d.Gather(o.matrix(Lanes, 4*Lanes), table.Slice(2, count+5), index, 1, count)
				slices.Reverse(backwards)
				d.Arrange(index, backwards)
				d.Gather(o.matrix(width, Pad(count)), table, index, 2, count)
				d.Arrange(index, nil)
				d.Gather(o.matrix(width, Pad(count)), table, index, 0, count)
			})
		}
	}
	agree(t, all)
}

func TestMatMulAgrees(t *testing.T) {
	var all trials
	eachSize(func(name string, rows, cols int) {
		all.add(name, 1e-5, func(d Device, o *operands) {
			for i, depth := range []int{1, 2, 7, 17} {
				d.MatMul(o.matrix(rows, cols), o.matrix(rows, depth), o.matrix(depth, cols), Activation((i+rows)%4))
				d.MatMul(o.matrix(rows, cols), o.matrix(depth, rows).T(), o.matrix(depth, cols), Identity)
				y := o.mapped(rows, cols, ReLU.at)
				d.MatMulDerive(o.matrix(rows, cols), o.matrix(depth, rows).T(), o.matrix(depth, cols), y, Activation(i))
			}
		})
	})
	agree(t, all)
}

func TestMatMulTAgrees(t *testing.T) {
	var all trials
	for rows := 1; rows <= 18; rows++ {
		for cols := 1; cols <= 26; cols++ {
			all.add(fmt.Sprintf("%dx%d", rows, cols), 2e-5, func(d Device, o *operands) {
				for depth := Lanes; depth <= shortBatch+Lanes; depth += Lanes {
					d.MatMulT(o.matrix(rows, cols), o.matrix(rows, depth), o.matrix(cols, depth))
				}
			})
		}
	}
	agree(t, all)
}

func TestWideProductsAgree(t *testing.T) {
	var all trials
	all.add("wide", 3e-4, func(d Device, o *operands) {
		d.MatMul(o.matrix(35, 528), o.matrix(35, 257), o.matrix(257, 528), ReLU)
		d.MatMulT(o.matrix(35, 257), o.matrix(35, 528), o.matrix(257, 528))
		for _, cols := range []int{Lanes, 49, 95} {
			d.MatMulT(o.matrix(tallResult, cols), o.matrix(tallResult, 8*Lanes+Pad(cols)), o.matrix(cols, 8*Lanes+Pad(cols)))
		}
	})
	agree(t, all)
}

func TestMatMulEachAgrees(t *testing.T) {
	var all trials
	for width := Lanes; width <= 3*Lanes; width += Lanes {
		all.add(fmt.Sprint(width), 1e-5, func(d Device, o *operands) {
			each := func(rows, cols int) *Each { return o.matrix(rows, cols*width).Each(width) }
			for _, depth := range []int{1, 5} {
				d.MatMulEach(each(3, 4), each(3, depth), each(depth, 4), 0.5)
				d.MatMulEach(each(1, 2).T(), each(depth, 2).T(), each(1, depth).T(), 2)
			}
		})
	}
	agree(t, all)
}

func TestCellwiseOpsAgree(t *testing.T) {
	var all trials
	eachSize(func(name string, rows, cols int) {
		all.add(name, 1e-6, func(d Device, o *operands) {
			for f := range Tanh + 1 {
				d.Derive(o.matrix(rows, cols), o.mapped(rows, cols, ReLU.at), f)
			}
			d.Dropout(o.matrix(rows, cols), o.matrix(rows, cols), 0.3, math.MaxUint32-40)
			d.Dropout(o.matrix(rows, cols), o.matrix(rows, cols), 0, 0)
			d.Jitter(o.matrix(rows, cols), 0.5, math.MaxUint32-40)
			for f := Sigmoid; f <= InverseRoot; f++ {
				d.Activate(o.matrix(rows, cols), o.mapped(rows, cols, square), f)
			}
			for _, b := range []*Matrix{nil, o.matrix(rows, cols), o.matrix(1, cols).Repeat(rows)} {
				x := o.matrix(rows, cols)
				d.MulAdd(x, -0.5, o.matrix(rows, cols), b, nil)
				d.MulAdd(x, 1.5, o.matrix(rows, cols), b, x)
			}
			d.Softmax(o.mapped(rows, cols, func(x float32) float32 { return 20 * x }))
		})
	})
	agree(t, all)
}

func TestLossesAgree(t *testing.T) {
	var all trials
	eachSize(func(name string, rows, cols int) {
		all.add(name, 2e-6, func(d Device, o *operands) {
			loss := func(outputs int) *Loss {
				return &Loss{
					Output: o.matrix(outputs, cols), Grad: o.matrix(outputs, cols), Target: o.matrix(1, cols),
					Weight: o.mapped(1, cols, square), Total: o.matrix(1, cols),
				}
			}
			d.HuberLoss(loss(1), 0.7, 0.25)
			d.HuberLoss(loss(1), float32(math.Inf(1)), 0.25)
			l := loss(rows)
			d.Softmax(l.Output)
			l.Target = o.mapped(1, cols, func(x float32) float32 { return float32(int(100*x*x) % rows) })
			d.CrossEntropy(l, 0.25)
		})
	})
	agree(t, all)
}

func TestOptimisersAgree(t *testing.T) {
	var all trials
	for cols := Lanes; cols <= 5*Lanes; cols += Lanes {
		all.add(fmt.Sprint(cols), 2e-6, func(d Device, o *operands) {
			row := func() *Matrix { return o.matrix(1, cols) }
			d.Adam(&Params{row(), row(), row(), row(), o.mapped(1, cols, square)}, 0.1, 0.01)
			d.SGD(&Params{row(), row(), row(), row(), row()}, 0.1, 0.8)
			d.Clip(row(), 1)
			d.Clip(row(), 100)
		})
	}
	agree(t, all)
}

func TestEmbeddingsAgree(t *testing.T) {
	var all trials
	for _, count := range []int{1, 7, 150} {
		all.add(fmt.Sprint(count), 1e-5, func(d Device, o *operands) {
			ids := o.mapped(3, 2*Lanes, func(x float32) float32 { return float32(int(1000*x*x)%(count+1) - 1) })
			d.Embed(o.matrix(5, 2*Lanes), o.matrix(count, 5), ids)
			d.EmbedT(o.matrix(count, 5), o.matrix(5, 2*Lanes), ids)
		})
	}
	agree(t, all)
}

// A card runs what it can without waiting, so each operation here depends on
// earlier ones, through views that overlap in every way that a network's do.
func TestRandomProgramsAgree(t *testing.T) {
	var all trials
	const size, steps = 2 * Lanes, 3
	for seed := range uint64(30) {
		all.add(fmt.Sprint("program ", seed), 1e-4, func(d Device, o *operands) {
			random := rand.New(rand.NewPCG(seed, 0))
			homes := []*Matrix{o.matrix(size, steps*size), o.matrix(size, steps*size), o.matrix(size, steps*size)}
			scale := func(m *Matrix) { d.MulAdd(m, 0.1, m, nil, nil) }
			for range 25 {
				random.Shuffle(len(homes), func(i, j int) { homes[i], homes[j] = homes[j], homes[i] })
				part := func(i int) *Matrix {
					from := random.IntN(2*steps-1) * Lanes
					return homes[i].Columns(from, from+size)
				}
				switch c := part(0); random.IntN(5) {
				case 0:
					d.MatMul(c, part(1), part(2), Identity)
					scale(c)
				case 1:
					d.MatMulT(c, homes[1], homes[2])
					scale(c)
					d.Activate(c, c, Tanh)
				case 2:
					d.MulAdd(c, 0.3, part(1), part(2), c)
				case 3:
					d.Activate(homes[0], homes[1], Tanh)
				default:
					d.MatMulEach(homes[0].Each(size), homes[1].Each(size), homes[2].Slice(0, steps).Each(size), 0.3)
				}
			}
		})
	}
	agree(t, all)
}
