package nn

import (
	"math"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// gauges are the two numbers that training needs to know of each fit: the sum of
// its losses, and that of its squared weights. They are all that leaves the device in an epoch.
type gauges struct {
	ones, totals        *kernel.Matrix // as wide as a shard
	both, loss, squares *kernel.Matrix
	zeros, readings     []float32
}

func newGauges(d kernel.Device, width int) gauges {
	both := d.New(1, kernel.Lanes).Columns(0, 2)
	g := gauges{
		ones: d.New(1, width), totals: d.New(1, width), both: both, loss: both.Columns(0, 1), squares: both.Columns(1, 2),
		zeros: make([]float32, width), readings: make([]float32, 2*d.Fits()),
	}
	d.Write(g.ones, slices.Repeat([]float32{1}, width))
	return g
}

func (n *Network) clearTotals() {
	for _, g := range n.shards {
		n.device.Write(g.totals, n.zeros)
	}
}

func (n *Network) measure() {
	d, totals := n.device, n.shards[0].totals
	for _, g := range n.shards[1:] {
		d.MulAdd(n.totals, 1, g.totals, nil, totals)
		totals = n.totals
	}
	d.MatMulT(n.loss, totals, n.ones)
	d.MatMulT(n.squares, n.params.Weights, n.params.Weights)
	d.Read(n.readings, n.both)
}

// meanLoss returns a fit's weighted mean loss, as measured after each example of its table was judged.
func (g *gauges) meanLoss(fit int, t *Table) float64 {
	return float64(g.readings[2*fit]) / (float64(t.Len()) * t.meanWeight)
}

func (g *gauges) norm(fit int) float64 { return math.Sqrt(float64(g.readings[2*fit+1])) }
