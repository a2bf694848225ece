package nn

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// Network is the working memory of an [Spec]. It keeps nothing from one call of
// Train or Predict to the next, so it can serve many fits in turn.
type Network struct {
	spec      Spec
	batchRows int
	device    kernel.Device
	deviceErr error // the environment asked for a device that is not there

	batch    *kernel.Matrix   // some rows of a table, transposed
	views    []*kernel.Matrix // all that have a column for each example
	layers   []layer
	hidden   []*kernel.Matrix // the outputs of hidden layers
	loss     loss
	operands kernel.Loss
	totals   *kernel.Matrix // operands.Total at its full width

	params  kernel.Params
	biases  []int     // their places among the weights
	claimed int       // weights given to layers so far
	staged  []float32 // a row of params on its way to or from the device
	sums    []float32 // totals, likewise
}

// New returns a network that works on batches of that many rows.
func New(m Spec, batch int) (*Network, error) {
	if err := m.Validate(batch); err != nil {
		return nil, err
	}
	device, err := kernel.CPU()
	n := newOn(device, m, batch)
	n.deviceErr = err
	return n, nil
}

func newOn(d kernel.Device, m Spec, batch int) *Network {
	size, cols := kernel.Pad(m.Params()), kernel.Pad(batch)
	n := &Network{
		spec: m, batchRows: batch, device: d, loss: squared{},
		batch:  d.New(kernel.Pad(m.Inputs+extraColumns), cols),
		totals: d.New(1, cols),
		params: kernel.Params{
			Weights: d.New(1, size), Grad: d.New(1, size), Decay: d.New(1, size),
			Mean: d.New(1, size), Square: d.New(1, size),
		},
		staged: make([]float32, size), sums: make([]float32, cols),
	}
	if m.Classes > 0 {
		n.loss = crossEntropy{}
	}
	n.views = append(n.views, n.batch)
	out := m.stack(n, signal{value: n.view(n.batch, 0, m.Inputs), biased: n.view(n.batch, 0, m.Inputs+1)})
	n.operands = kernel.Loss{
		Output: out.value, Grad: out.grad, Total: n.view(n.totals, 0, 1),
		Target: n.view(n.batch, m.Inputs+targetColumn, 1),
		Weight: n.view(n.batch, m.Inputs+weightColumn, 1),
	}
	return n
}

// Device names the kernels in use: go, avx2, avx512 or neon.
func (n *Network) Device() string { return n.device.Name() }

// view returns some rows of m, whose width will follow that of each batch.
func (n *Network) view(m *kernel.Matrix, from, rows int) *kernel.Matrix {
	v := m.Slice(from, from+rows)
	n.views = append(n.views, v)
	return v
}

func (n *Network) newSignal(units int, f kernel.Activation) signal {
	cols := kernel.Pad(n.batchRows)
	cells := n.device.New(units+1, cols)
	n.device.Write(cells.Slice(units, units+1), slices.Repeat([]float32{1}, cols))
	return signal{
		value: n.view(cells, 0, units), biased: n.view(cells, 0, units+1),
		grad: n.view(n.device.New(units, cols), 0, units), activation: f,
	}
}

// claimWeights gives a layer the next weights: for each unit, its inputs' and a bias.
func (n *Network) claimWeights(units, inputs int) (weights, grad *kernel.Matrix) {
	at := n.claimed
	if n.spec.NoBias {
		n.claimed += units * inputs
		return n.params.Weights.Reshape(at, units, inputs), n.params.Grad.Reshape(at, units, inputs)
	}
	for range units {
		n.biases = append(n.biases, n.claimed+inputs)
		n.claimed += inputs + 1
	}
	return n.params.Weights.Reshape(at, units, inputs+1), n.params.Grad.Reshape(at, units, inputs+1)
}

func (n *Network) setWeights(weights []float32) {
	if len(weights) != n.claimed {
		panic(fmt.Sprintf("nn: %d weights for a network of %d", len(weights), n.claimed))
	}
	clear(n.staged[copy(n.staged, weights):])
	n.device.Write(n.params.Weights, n.staged)
}

// weights returns the current weights, in memory that the next transfer reuses.
func (n *Network) weights() []float32 {
	n.device.Read(n.staged, n.params.Weights)
	return n.staged[:n.claimed]
}

// forward runs the batch that starts at a place in the order, and returns its number of rows.
func (n *Network) forward(t *Table, order *kernel.Index, from int, random *rand.Rand) int {
	count := min(n.batchRows, t.rows-from)
	if cols := kernel.Pad(count); cols != n.batch.Shape().Cols {
		for _, v := range n.views {
			v.SetCols(cols)
		}
	}
	n.device.Gather(n.batch, t.cells, order, from, count)
	for _, l := range n.layers {
		l.forward(n.device, random)
	}
	n.loss.forward(n.device, n.operands.Output)
	return count
}

// judge adds the batch's loss to the totals, and starts the gradient of its mean.
func (n *Network) judge(t *Table, count int) {
	n.loss.backward(n.device, &n.operands, float32(1/(float64(count)*t.meanWeight)))
}

func (n *Network) backward() {
	for _, l := range slices.Backward(n.layers) {
		l.backward(n.device)
	}
}

func (n *Network) clearTotals() {
	clear(n.sums)
	n.device.Write(n.totals, n.sums)
}

// meanLoss returns the weighted mean loss, once each row of the table has been judged.
func (n *Network) meanLoss(t *Table) float64 {
	n.device.Read(n.sums, n.totals)
	var total float64
	for _, sum := range n.sums {
		total += float64(sum)
	}
	return total / (float64(t.rows) * t.meanWeight)
}

// Predict returns the outputs for each example in turn. It reads no target or
// weight of an example. It panics if the weights are not as many as [Spec.Params].
func (n *Network) Predict(weights []float32, t *Table) []float32 {
	n.setWeights(weights)
	outputs := n.spec.Outputs()
	all, batch := make([]float32, t.rows*outputs), make([]float32, len(n.sums)*outputs)
	for from := 0; from < t.rows; from += n.batchRows {
		count := n.forward(t, t.inOrder, from, nil)
		cols := kernel.Pad(count)
		n.device.Read(batch[:outputs*cols], n.operands.Output)
		for k := range outputs {
			for j, y := range batch[k*cols:][:count] {
				all[(from+j)*outputs+k] = y
			}
		}
	}
	return all
}

// DeadShare returns the share of hidden units whose output is all but the same
// for every example: a ReLU that never fires, a saturated or a withered unit.
func (n *Network) DeadShare(weights []float32, t *Table) float64 {
	const still = 1e-6
	n.setWeights(weights)
	var low, high []float32
	for from := 0; from < t.rows; from += n.batchRows {
		count, unit := n.forward(t, t.inOrder, from, nil), 0
		for _, h := range n.hidden {
			cells := make([]float32, h.Shape().Rows*h.Shape().Cols)
			n.device.Read(cells, h)
			for row := range slices.Chunk(cells, h.Shape().Cols) {
				if from == 0 {
					low, high = append(low, row[0]), append(high, row[0])
				}
				low[unit], high[unit] = min(low[unit], slices.Min(row[:count])), max(high[unit], slices.Max(row[:count]))
				unit++
			}
		}
	}
	dead := 0
	for unit := range low {
		if high[unit]-low[unit] < still {
			dead++
		}
	}
	return float64(dead) / float64(max(len(low), 1))
}
