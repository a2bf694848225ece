package nn

import (
	"math/rand/v2"

	"github.com/assay/assay/internal/kernel"
)

// A layer is bound to its input and output when it is added to a network.
type layer interface {
	// forward sets the output's value. random is nil except in training.
	forward(d kernel.Device, random *rand.Rand)
	// backward takes the output's gradient, which it may overwrite, and sets
	// those of the layer's weights and input.
	backward(d kernel.Device)
}

// A signal is what flows between layers: a row for each unit, a column for each example.
type signal struct {
	value *kernel.Matrix
	// biased is value with a row of ones beneath it. That makes a bias one more
	// weight, with no pass of its own in either direction.
	biased *kernel.Matrix
	grad   *kernel.Matrix // nil for the network's input, which needs none
}

// dense is a fully connected layer with its activation.
type dense struct {
	in, out       signal
	activation    kernel.Activation
	weights, grad *kernel.Matrix // (units, inputs+1)
	reversed      *kernel.Matrix // (inputs, units): the weights transposed, without the biases
}

func (n *Network) addDense(in signal, units int, f kernel.Activation) signal {
	inputs := in.value.Shape().Rows
	l := &dense{in: in, out: n.newSignal(units), activation: f}
	l.weights, l.grad = n.claimWeights(units, inputs)
	l.reversed = l.weights.T().Slice(0, inputs)
	n.layers = append(n.layers, l)
	return l.out
}

func (l *dense) forward(d kernel.Device, _ *rand.Rand) {
	d.MatMul(l.out.value, l.weights, l.in.biased, l.activation)
}

func (l *dense) backward(d kernel.Device) {
	if l.activation != kernel.Identity {
		d.Derive(l.out.grad, l.out.value, l.activation)
	}
	if l.in.grad != nil {
		d.MatMul(l.in.grad, l.reversed, l.out.grad, kernel.Identity)
	}
	d.MatMulT(l.grad, l.out.grad, l.in.biased)
}

// dropout silences random units in training, and scales the others to keep the mean.
type dropout struct {
	in, out signal
	rate    float32
	key     uint32 // stands for the mask of the last forward pass
}

func (n *Network) addDropout(in signal, rate float64) signal {
	l := &dropout{in: in, out: n.newSignal(in.value.Shape().Rows), rate: float32(rate)}
	n.layers = append(n.layers, l)
	return l.out
}

func (l *dropout) forward(d kernel.Device, random *rand.Rand) {
	if random == nil {
		d.Dropout(l.out.value, l.in.value, 0, 0)
		return
	}
	l.key = random.Uint32()
	d.Dropout(l.out.value, l.in.value, l.rate, l.key)
}

func (l *dropout) backward(d kernel.Device) {
	d.Dropout(l.in.grad, l.out.grad, l.rate, l.key)
}
