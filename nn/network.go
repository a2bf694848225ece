package nn

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// Network is the working memory of a [Spec]. It keeps nothing from one call of
// Train or Predict to the next, so it can serve many fits in turn.
type Network struct {
	spec      Spec
	layers    []Layer
	batchRows int
	device    kernel.Device // the first worker's
	deviceErr error         // the environment asked for a device that is not there

	workers []*worker
	shards  []*graph // shard i is run by worker i modulo their number

	params kernel.Params // whose gradient is the first shard's
	parts  []part
	kept   *kernel.Matrix // the weights of each fit's best epoch
	count  int            // of weights
	staged []float32      // each fit's row of params, on its way to or from the device

	gauges
}

// A part is the range of the weights that one worker updates.
type part struct {
	kernel.Params
	undecayed kernel.Params    // the same, with a decay of 0
	grads     []*kernel.Matrix // of each shard
}

// New returns a network that works on batches of that many examples. It trains
// on up to that many threads, if it is large enough to gain by them.
func New(s Spec, batch, threads int) (*Network, error) {
	if err := s.Validate(batch); err != nil {
		return nil, err
	}
	var deviceErr error
	n := newOn(func() (d kernel.Device) {
		d, deviceErr = kernel.CPU()
		return d
	}, s, batch, shardWidth(s, batch), threads)
	n.deviceErr = deviceErr
	return n, nil
}

// shardWidth returns the most examples in a shard. It depends on shapes alone,
// so that sums are rounded in the same way at any thread count.
func shardWidth(s Spec, batch int) int {
	const (
		mostShards = 16
		worthwhile = 1 << 21 // multiplications in a batch
		// These keep a shard's signals in the second cache.
		denseWidth, sequenceWidth = 256, 64
	)
	if s.Work()*float64(batch) < worthwhile || batch <= sequenceWidth || s.unrolled != nil {
		return kernel.Pad(batch)
	}
	width := sequenceWidth
	if s.kind() == MLP {
		width = denseWidth
	}
	shards := min(max((batch+width-1)/width, 2), mostShards)
	return kernel.Pad((batch + shards - 1) / shards)
}

func newOn(newDevice func() kernel.Device, s Spec, batch, width, threads int) *Network {
	n := &Network{spec: s, layers: s.Layers(), batchRows: batch, device: newDevice()}
	n.count = countParams(n.layers)
	d, size := n.device, n.size()
	n.staged, n.kept, n.gauges = make([]float32, d.Fits()*size), d.New(1, size), newGauges(d, width)
	n.params = kernel.Params{Weights: d.New(1, size), Decay: d.New(1, size), Mean: d.New(1, size), Square: d.New(1, size)}
	n.workers = []*worker{{Device: d}}
	for i := 0; i*width < batch; i++ {
		if i > 0 && i < threads {
			n.workers = append(n.workers, &worker{Device: newDevice()})
		}
		n.shards = append(n.shards, newGraph(n.workers[i%len(n.workers)], s, n.layers, n.params.Weights, width))
	}
	n.params.Grad = n.shards[0].grad
	n.divide()
	return n
}

// size is the length of a row of params.
func (n *Network) size() int { return kernel.Pad(n.count) }

// divide shares the weights among the workers, if there are enough to be worth it.
func (n *Network) divide() {
	const leastPart = 1 << 14
	size := n.size()
	zeros, length := n.device.New(1, size), max(kernel.Pad((size+len(n.workers)-1)/len(n.workers)), leastPart)
	for from := 0; from < size; from += length {
		cut := func(m *kernel.Matrix) *kernel.Matrix { return m.Columns(from, min(from+length, size)) }
		all := n.params
		p := part{Params: kernel.Params{
			Weights: cut(all.Weights), Grad: cut(all.Grad), Decay: cut(all.Decay), Mean: cut(all.Mean), Square: cut(all.Square),
		}}
		p.undecayed = p.Params
		p.undecayed.Decay = cut(zeros)
		for _, g := range n.shards {
			p.grads = append(p.grads, cut(g.grad))
		}
		n.parts = append(n.parts, p)
	}
}

// Device names the kernels in use: go, avx2, avx512 or neon.
func (n *Network) Device() string { return n.device.Name() }

func (n *Network) checkWeights(weights []float32) {
	if len(weights) != n.count {
		panic(fmt.Sprintf("nn: %d weights for a network of %d", len(weights), n.count))
	}
}

func (n *Network) setWeights(weights []float32) {
	n.checkWeights(weights)
	row := n.staged[:n.size()]
	clear(row[copy(row, weights):])
	n.device.Write(n.params.Weights, row)
}

// read returns each fit's weights, in memory that the next transfer reuses.
func (n *Network) read(weights *kernel.Matrix) func(fit int) []float32 {
	n.device.Read(n.staged, weights)
	return func(fit int) []float32 { return n.staged[fit*n.size():][:n.count] }
}

func (n *Network) setFits(fits []kernel.Fit) {
	for _, w := range n.workers {
		w.SetFits(fits)
	}
}

// run takes the examples through the first shard, and calls read after each batch.
func (n *Network) run(weights []float32, t *Table, read func(g *graph, from, count int)) {
	n.setWeights(weights)
	g := n.shards[0]
	g.training = false
	for from := 0; from < t.Len(); from += g.width {
		count := min(g.width, t.Len()-from)
		g.forward(t, t.inOrder, from, count)
		read(g, from, count)
	}
}

// Predict returns the outputs for each example in turn. It reads no target or
// weight of an example. It panics if the weights are not as many as [Spec.Params].
func (n *Network) Predict(weights []float32, t *Table) []float32 {
	outputs := n.spec.Outputs()
	all, batch := make([]float32, t.Len()*outputs), make([]float32, n.shards[0].width*outputs)
	n.run(weights, t, func(g *graph, from, count int) {
		cols := g.operands.Output.Shape().Cols
		n.device.Read(batch[:outputs*cols], g.operands.Output)
		for k := range outputs {
			for j, y := range batch[k*cols:][:count] {
				all[(from+j)*outputs+k] = y
			}
		}
	})
	return all
}

// DeadShare returns the share of hidden units whose output, at the last step,
// is all but the same for every example: a ReLU that never fires, a saturated
// or a withered unit. All are dead if the network's own outputs hardly move,
// for weight decay can cut off units that still fire.
func (n *Network) DeadShare(weights []float32, t *Table) float64 {
	const still, flat = 1e-6, 0.005
	if len(n.spec.Hidden) > 0 && widestRange(n.Predict(weights, t), n.spec.Outputs()) < flat {
		return 1
	}
	var low, high, batch []float32
	n.run(weights, t, func(g *graph, from, count int) {
		unit := 0
		for _, h := range g.hidden {
			batch = slices.Grow(batch[:0], h.units()*h.cols())[:h.units()*h.cols()]
			n.device.Read(batch, h.value)
			for row := range slices.Chunk(batch, h.cols()) {
				if row = row[max(len(row)-g.width, 0):][:count]; from == 0 {
					low, high = append(low, row[0]), append(high, row[0])
				}
				low[unit], high[unit] = min(low[unit], slices.Min(row)), max(high[unit], slices.Max(row))
				unit++
			}
		}
	})
	dead := 0
	for unit := range low {
		if high[unit]-low[unit] < still {
			dead++
		}
	}
	return float64(dead) / float64(max(len(low), 1))
}

// widestRange returns the most by which one of the outputs differs between examples.
func widestRange(all []float32, outputs int) (widest float32) {
	low, high := slices.Clone(all[:min(outputs, len(all))]), slices.Clone(all[:min(outputs, len(all))])
	for i, y := range all {
		k := i % outputs
		low[k], high[k] = min(low[k], y), max(high[k], y)
		widest = max(widest, high[k]-low[k])
	}
	return widest
}
