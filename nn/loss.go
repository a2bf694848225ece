package nn

import "github.com/assay/assay/internal/kernel"

// A loss turns the last layer's values into outputs, and judges them.
type loss interface {
	// forward makes the outputs, in place.
	forward(d kernel.Device, x *kernel.Matrix)
	// backward adds up the loss, and sets the last layer's gradient, times scale.
	backward(d kernel.Device, operands *kernel.Loss, scale float32)
	// ceiling returns a mean loss on the table that only a runaway fit reaches.
	ceiling(t *Table) float64
}

// squared is half the squared error of one output.
type squared struct{}

func (squared) forward(kernel.Device, *kernel.Matrix) {}

func (squared) backward(d kernel.Device, operands *kernel.Loss, scale float32) {
	d.SquaredLoss(operands, scale)
}

// A runaway's errors are over a hundred times the size of the targets.
func (squared) ceiling(t *Table) float64 { return 1e4 * max(t.meanSquare, 1) }

// crossEntropy is -log of the softmax probability of the true class.
type crossEntropy struct{}

func (crossEntropy) forward(d kernel.Device, x *kernel.Matrix) { d.Softmax(x) }

func (crossEntropy) backward(d kernel.Device, operands *kernel.Loss, scale float32) {
	d.CrossEntropy(operands, scale)
}

// A runaway is as sure as it can be, and wrong on a quarter of the rows.
func (crossEntropy) ceiling(*Table) float64 { return kernel.MaxExponent / 4 }
