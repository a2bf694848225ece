package nn

import (
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// A graph is a network laid out for one shard of a batch: the operations of
// its two passes, bound to their operands.
type graph struct {
	*worker
	spec  Spec
	width int // columns for each step of a window

	forwards, backwards []func() // the second runs from its end
	training            bool
	seed                rand.PCG // of dropout and noise

	gathers  []gather
	hidden   []signal // the outputs of hidden layers
	loss     loss
	operands kernel.Loss
	grad     *kernel.Matrix   // of all the weights, from this shard's examples
	totals   *kernel.Matrix   // operands.Total at its full width
	views    []*kernel.Matrix // all that narrow with a short batch

	// While it is being built:
	weights   *kernel.Matrix
	unclaimed []Layer
	claimed   int // weights given to layers so far
	borrowed  int // matrices of the worker's
}

// A worker is one thread's device and memory. The graphs that it runs in turn
// all use that memory, which therefore stays in its cache.
type worker struct {
	kernel.Device
	memory []*kernel.Matrix
}

// A gather fills part of a batch with one step of its windows.
type gather struct {
	dst  *kernel.Matrix
	step int
}

// A signal is what flows between layers: a row for each unit, and a column for
// each example. The batches of a sequence's steps stand side by side, oldest first.
type signal struct {
	value *kernel.Matrix
	// biased is value with a row of ones beneath it, unless there are no biases.
	// That makes a bias one more weight, with no pass of its own in either direction.
	biased *kernel.Matrix
	// grad is with respect to the values before their activation: the one layer
	// that reads the signal sets it, and applies the slope. The inputs need none.
	grad       *kernel.Matrix
	activation kernel.Activation
}

func (x signal) units() int { return x.value.Shape().Rows }

func (x signal) cols() int { return x.value.Shape().Cols }

// A block is a layer's matrix of weights, with its gradient.
type block struct {
	Layer
	weights, grad *kernel.Matrix
}

func newGraph(w *worker, s Spec, layers []Layer, weights *kernel.Matrix, width int) *graph {
	g := &graph{
		worker: w, spec: s, width: width, loss: s.loss(), weights: weights, unclaimed: layers,
		grad: w.New(1, weights.Shape().Cols), totals: w.New(1, width),
	}
	x := g.addInputs()
	if s.unrolled != nil {
		g.unroll(x)
		return g
	}
	for i := range s.Hidden {
		x = architectures[s.kind()].add(g, i, x)
		g.hidden = append(g.hidden, x)
		if s.normalises() {
			x = g.addNorm(x)
		}
		if s.Kind != Transformer { // which drops within its blocks
			x = g.addDropout(x)
		}
	}
	out := g.addDense(x, kernel.Identity)
	g.operands.Output, g.operands.Grad, g.operands.Total = out.value, out.grad, g.rows(g.totals, 0, 1)
	return g
}

// add appends a layer's two passes.
func (g *graph) add(forward, backward func()) {
	g.forwards, g.backwards = append(g.forwards, forward), append(g.backwards, backward)
}

// claim returns the next layer's weights.
func (g *graph) claim() block {
	l, at := g.unclaimed[0], g.claimed
	g.unclaimed, g.claimed = g.unclaimed[1:], at+l.Params
	return block{l, g.weights.Reshape(at, l.Units, l.columns()), g.grad.Reshape(at, l.Units, l.columns())}
}

// matrix returns working memory, which starts as zeros. Another shard may use
// it between one batch and the next.
func (g *graph) matrix(rows, cols int) *kernel.Matrix {
	if g.borrowed == len(g.memory) {
		g.memory = append(g.memory, g.New(rows, cols))
	}
	g.borrowed++
	return g.rows(g.memory[g.borrowed-1], 0, rows)
}

// rows returns a view that narrows with the batch.
func (g *graph) rows(m *kernel.Matrix, from, count int) *kernel.Matrix {
	return g.track(m.Slice(from, from+count))
}

func (g *graph) track(view *kernel.Matrix) *kernel.Matrix {
	if g.spec.kind() == MLP {
		g.views = append(g.views, view)
	}
	return view
}

// step returns the batch of one step of a sequence.
func (g *graph) step(m *kernel.Matrix, t int) *kernel.Matrix {
	return g.track(m.Columns(t*g.width, (t+1)*g.width))
}

func (g *graph) fill(m *kernel.Matrix, value float32) *kernel.Matrix {
	g.Write(m, slices.Repeat([]float32{value}, m.Shape().Rows*m.Shape().Cols))
	return m
}

func (g *graph) ones(cols int) *kernel.Matrix { return g.fill(g.matrix(1, cols), 1) }

// summer returns the weights whose product with that many rows is their sum, times scale.
func (g *graph) summer(rows int, scale float32) *kernel.Matrix {
	return g.fill(g.New(1, kernel.Pad(rows)), scale).Reshape(0, 1, rows)
}

// signalOn returns the signal whose values are the first rows of cells, which has a row to spare.
func (g *graph) signalOn(cells *kernel.Matrix, units int) signal {
	x := signal{value: g.rows(cells, 0, units)}
	if x.biased = x.value; !g.spec.NoBias {
		x.biased = g.rows(cells, 0, units+1)
		g.fill(cells.Slice(units, units+1), 1)
	}
	return x
}

func (g *graph) newSignal(units, cols int, f kernel.Activation) signal {
	x := g.signalOn(g.matrix(units+1, cols), units)
	x.grad, x.activation = g.matrix(units, cols), f
	return x
}

func (g *graph) copy(dst, src *kernel.Matrix) { g.MulAdd(dst, 1, src, nil, nil) }

func (g *graph) sum(dst, a, b *kernel.Matrix) { g.MulAdd(dst, 1, a, nil, b) }

func (g *graph) product(dst, a, b *kernel.Matrix) { g.MulAdd(dst, 1, a, b, nil) }

// key returns a new key for a random operation.
func (g *graph) key() uint32 { return uint32(g.seed.Uint64()) }

// forward runs some examples, from a place in the order on.
func (g *graph) forward(t *Table, order *kernel.Index, from, count int) {
	if cols := kernel.Pad(count); len(g.views) > 0 && cols != g.views[0].Shape().Cols {
		for _, v := range g.views {
			v.SetCols(cols)
		}
	}
	for _, part := range g.gathers {
		g.Gather(part.dst, t.rows.steps[part.step], order, from, count)
	}
	for _, forward := range g.forwards {
		forward()
	}
	g.loss.forward(g.Device, g.operands.Output)
}

// judge adds the examples' loss to the totals, and starts its gradient, times scale.
func (g *graph) judge(scale float32) { g.loss.backward(g.Device, &g.operands, scale) }

func (g *graph) backward() {
	for _, backward := range slices.Backward(g.backwards) {
		backward()
	}
}
