package nn

import (
	"cmp"
	"math"

	"github.com/assay/assay/internal/kernel"
)

// A loss turns the last layer's values into outputs, and judges them.
type loss interface {
	// forward makes the outputs, in place.
	forward(d kernel.Device, x *kernel.Matrix)
	// backward adds up the loss, and sets the last layer's gradient, times scale.
	backward(d kernel.Device, operands *kernel.Loss, scale float32)
	// ceiling returns a mean loss on the table that only a runaway fit reaches.
	ceiling(t *Table) float64
}

func (s Spec) loss() loss {
	if s.unrolled != nil {
		return &supplied{objective: s.unrolled.Objective}
	}
	if s.Classes > 0 {
		return crossEntropy{}
	}
	return huber{limit: float32(cmp.Or(s.Huber, math.Inf(1)))}
}

// huber is half the squared error of one output, up to a limit on the error.
type huber struct{ limit float32 }

func (huber) forward(kernel.Device, *kernel.Matrix) {}

func (h huber) backward(d kernel.Device, operands *kernel.Loss, scale float32) {
	d.HuberLoss(operands, h.limit, scale)
}

// A runaway's errors are over a hundred times the size of the targets.
func (h huber) ceiling(t *Table) float64 {
	miss := 100 * math.Sqrt(max(t.meanSquare, 1))
	return miss * min(miss, float64(h.limit))
}

// crossEntropy is -log of the softmax probability of the true class.
type crossEntropy struct{}

func (crossEntropy) forward(d kernel.Device, x *kernel.Matrix) { d.Softmax(x) }

func (crossEntropy) backward(d kernel.Device, operands *kernel.Loss, scale float32) {
	d.CrossEntropy(operands, scale)
}

// A runaway is as sure as it can be, and wrong on a quarter of the rows.
func (crossEntropy) ceiling(*Table) float64 { return kernel.MaxExponent / 4 }
