package kernel

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/kernel/gpu/gputest"
)

func onEachPath(t *testing.T, test func(t *testing.T, d Device)) {
	t.Helper()
	for _, d := range Paths() {
		t.Run(d.Name(), func(t *testing.T) { test(t, d) })
	}
	gputest.Each(t, func(t *testing.T, card gpu.Card) {
		d := open(t, card, 1)
		defer d.Close()
		test(t, d)
	})
}

func open(t *testing.T, card gpu.Card, fits int) Device {
	t.Helper()
	d, err := OnCard(card, fits)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// cellsOf returns each fit's cells in turn.
func cellsOf(d Device, m *Matrix) []float32 {
	cells := make([]float32, d.Fits()*m.shape.Rows*m.shape.Cols)
	d.Read(cells, m)
	return cells
}

func filledWith(d Device, rows, cols int, next func() float32) *Matrix {
	m, values := d.New(rows, cols), make([]float32, rows*cols)
	for i := range values {
		values[i] = next()
	}
	d.Write(m, values)
	return m
}

// rowsOf returns a matrix with the given rows, padded with zeros.
func rowsOf(d Device, rows ...[]float32) *Matrix {
	m := d.New(len(rows), Pad(len(rows[0])))
	for i, row := range rows {
		d.Write(m.Slice(i, i+1).Columns(0, len(row)), row)
	}
	return m
}

// activate applies f to the values, by way of a product with 1.
func activate(d Device, f Activation, values []float32) []float32 {
	y := d.New(1, Pad(len(values)))
	d.MatMul(y, rowsOf(d, []float32{1}).Reshape(0, 1, 1), rowsOf(d, values), f)
	return cellsOf(d, y)[:len(values)]
}

func TestProductsByHand(t *testing.T) {
	onEachPath(t, func(t *testing.T, d Device) {
		w := rowsOf(d, []float32{1, 2, 3, -4}).Reshape(0, 2, 2)
		x, y := rowsOf(d, []float32{5, 6}, []float32{7, 1}), d.New(2, Lanes)
		expect := func(name string, m *Matrix, want ...float32) {
			if got := cellsOf(d, m.Columns(0, 2)); !slices.Equal(got, want) {
				t.Errorf("%s = %v, want %v", name, got, want)
			}
		}
		d.MatMul(y, w.T(), x, Identity)
		expect("wᵀ·x", y, 26, 9, -18, 8)
		d.MatMul(y, w, x, ReLU)
		expect("relu(w·x)", y, 19, 8, 0, 14)
		d.MatMulT(w, y, x)
		expect("y·xᵀ", w, 143, 141, 84, 14)
	})
}

func TestActivationsAreAccurate(t *testing.T) {
	var xs []float32
	for x := float32(1e-12); x < MaxExponent; x *= 1.003 {
		xs = append(xs, x, -x)
	}
	exact := map[Activation]func(float64) float64{
		Tanh: math.Tanh, Sigmoid: func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	}
	onEachPath(t, func(t *testing.T, d Device) {
		tolerance := 3e-7
		if _, ok := d.(*card); ok {
			tolerance = 8e-7 // OpenCL allows its functions five units in the last place
		}
		for f, exact := range exact {
			for i, y := range activate(d, f, xs) {
				if want := exact(float64(xs[i])); !near(float64(y), want, 0, tolerance) {
					t.Fatalf("activation %d of %v = %v, want %v", f, xs[i], y, want)
				}
			}
		}
	})
}

func TestActivationsSaturateAndKeepNaN(t *testing.T) {
	inf := float32(math.Inf(1))
	xs := []float32{-inf, -1e30, 0, 1e30, inf, nan}
	onEachPath(t, func(t *testing.T, d Device) {
		for f, want := range map[Activation][]float32{
			Identity: xs, ReLU: {0, 0, 0, 1e30, inf, nan}, Sigmoid: {0, 0, 0.5, 1, 1, nan}, Tanh: {-1, -1, 0, 1, 1, nan},
		} {
			got := activate(d, f, xs)
			if !slices.EqualFunc(got, want, func(a, b float32) bool { return near(float64(a), float64(b), 1e-17, 1e-7) }) {
				t.Errorf("activation %d gives %v, want %v", f, got, want)
			}
		}
	})
}

// With logits 0 and z, the loss of class 0 is log(1 + exp(z)).
func TestCrossEntropyIsAccurate(t *testing.T) {
	logits := []float32{nan, 1e30}
	for z := float32(-MaxExponent); z < MaxExponent; z += 0.037 {
		logits = append(logits, z)
	}
	n := len(logits)
	onEachPath(t, func(t *testing.T, d Device) {
		l := &Loss{
			Output: rowsOf(d, make([]float32, n), logits), Grad: d.New(2, Pad(n)), Target: d.New(1, Pad(n)),
			Weight: rowsOf(d, slices.Repeat([]float32{1}, n)), Total: d.New(1, Pad(n)),
		}
		d.Softmax(l.Output)
		d.CrossEntropy(l, 1)
		totals := cellsOf(d, l.Total)
		for j, z := range logits {
			want := math.Log1p(math.Exp(min(float64(z), MaxExponent)))
			if got := totals[j]; !near(float64(got), want, 4e-7, 4e-7) {
				t.Fatalf("the loss at %v is %v, want %v", z, got, want)
			}
		}
	})
}

// A dead unit has no gradient, so its weights and averages decay for ever.
func TestOptimisersMakeNoDenormals(t *testing.T) {
	onEachPath(t, func(t *testing.T, d Device) {
		for name, step := range map[string]func(*Params){
			"adam": func(p *Params) { d.Adam(p, 0.003, 1e-8) },
			"sgd":  func(p *Params) { d.SGD(p, 0.1, 0.9) },
		} {
			row := func(values ...float32) *Matrix { return rowsOf(d, values) }
			p := &Params{Weights: row(1, 1, 1), Grad: row(0), Decay: row(0, 0.01, 1), Mean: row(1, 1, 1), Square: row(1e-36, 1, 1)}
			for i := range 20_000 {
				if step(p); i%97 != 0 {
					continue
				}
				for _, x := range slices.Concat(cellsOf(d, p.Weights), cellsOf(d, p.Mean), cellsOf(d, p.Square)) {
					if x != 0 && !(math.Abs(float64(x)) >= 0x1p-126) {
						t.Fatalf("%s made %v in step %d", name, x, i)
					}
				}
			}
		}
	})
}

func TestDropoutKeepsTheMean(t *testing.T) {
	const rows, cols, rate = 100, 400, 0.2
	onEachPath(t, func(t *testing.T, d Device) {
		x := filledWith(d, rows, cols, func() float32 { return 1 })
		d.Dropout(x, x, rate, 12345)
		cells, seen := make([]float32, rows*cols), map[float32]float64{}
		d.Read(cells, x)
		var pairs float64
		for i, v := range cells {
			seen[v] += 1.0 / (rows * cols)
			if v == 0 && cells[(i+1)%len(cells)] == 0 {
				pairs += 1.0 / (rows * cols)
			}
		}
		// The tolerances are about four standard errors.
		if !near(seen[0], rate, 0.008, 0) || !near(seen[1.25], 1-rate, 0.008, 0) || !near(pairs, rate*rate, 0.005, 0) {
			t.Errorf("shares of the values: %v; of neighbours both dropped: %v", seen, pairs)
		}
	})
}

func TestJitterHasItsDeviation(t *testing.T) {
	const rows, cols = 100, 400
	onEachPath(t, func(t *testing.T, d Device) {
		x, cells := d.New(rows, cols), make([]float32, rows*cols)
		d.Jitter(x, 2, 12345)
		d.Read(cells, x)
		var mean, variance, neighbours float64
		for i, v := range cells {
			share := float64(v) / (rows * cols)
			mean, variance, neighbours = mean+share, variance+share*float64(v), neighbours+share*float64(cells[(i+1)%len(cells)])
		}
		// The tolerances are about four standard errors.
		if !near(mean, 0, 0.04, 0) || !near(variance, 4, 0.11, 0) || !near(neighbours, 0, 0.08, 0) {
			t.Errorf("mean %v, variance %v, covariance of neighbours %v", mean, variance, neighbours)
		}
	})
}

func TestEmbedPoolsByHand(t *testing.T) {
	onEachPath(t, func(t *testing.T, d Device) {
		vectors, batch := rowsOf(d, []float32{0, 0, 1, 2, 10, 20}).Reshape(0, 3, 2), d.New(2, Lanes)
		ids := rowsOf(d, []float32{1, 2}, []float32{2, -1})
		d.Embed(batch, vectors, ids)
		pooled := cellsOf(d, batch.Columns(0, 2))
		d.EmbedT(vectors, batch, ids)
		if !slices.Equal(pooled, []float32{11, 10, 22, 20}) || !slices.Equal(cellsOf(d, vectors), []float32{0, 0, 11, 22, 21, 42}) {
			t.Errorf("pooled %v, and back %v", pooled, cellsOf(d, vectors))
		}
	})
}

func TestShuffleIsUniform(t *testing.T) {
	const each = 400
	for n, orders := range []int{1, 1, 2, 6, 24, 120} {
		counts := map[[5]int32]float64{}
		for key := range each * orders {
			var order [5]int32
			shuffle(order[:copy(order[:], upTo(n))], uint64(key)*0x9e3779b97f4a7c15)
			counts[order]++
		}
		var chiSquare float64
		for _, c := range counts {
			chiSquare += (c - each) * (c - each) / each
		}
		if df := float64(orders - 1); len(counts) != orders || chiSquare > df+5*math.Sqrt(2*df) {
			t.Errorf("%d rows came in %d orders, with a chi-square of %.1f", n, len(counts), chiSquare)
		}
	}
}

func TestWrongShapesPanic(t *testing.T) {
	onEachPath(t, func(t *testing.T, d Device) {
		one, two, wide := d.New(1, Lanes), d.New(2, Lanes), d.New(1, 2*Lanes)
		for name, misuse := range map[string]func(){
			"ragged matrix":   func() { d.New(1, Lanes+1) },
			"wider view":      func() { one.SetCols(2 * Lanes) },
			"negative row":    func() { d.NewIndex([]int32{-1}) },
			"unknown place":   func() { d.Arrange(d.NewIndex(upTo(1)), []int32{1}) },
			"index too long":  func() { d.Gather(d.New(Lanes, Lanes), d.NewTable(2, Lanes), d.NewIndex(upTo(3)), 0, 1) },
			"inner size":      func() { d.MatMul(two, two, two, Identity) },
			"result size":     func() { d.MatMulT(two, two, two) },
			"ragged operand":  func() { d.Softmax(one.Reshape(0, 2, 3)) },
			"unlike operands": func() { d.Derive(one, wide, ReLU) },
			"short average":   func() { d.SGD(&Params{wide, wide, wide, one, wide}, 1, 0) },
		} {
			func() {
				defer func() {
					if recover() == nil {
						t.Errorf("%s: no panic", name)
					}
				}()
				misuse()
			}()
		}
	})
}

func TestEnvironmentForcesAPath(t *testing.T) {
	paths := Paths()
	for _, want := range paths {
		t.Setenv(pathVariable, want.Name())
		if d, err := CPU(); err != nil || d.Name() != want.Name() {
			t.Errorf("asked for %s, got %s and %v", want.Name(), d.Name(), err)
		}
	}
	t.Setenv(pathVariable, "mmx")
	d, err := CPU()
	if err == nil || !strings.Contains(err.Error(), "ASSAY_SIMD") || d.Name() != paths[len(paths)-1].Name() {
		t.Errorf("asked for mmx, got %s and %v", d.Name(), err)
	}
}
