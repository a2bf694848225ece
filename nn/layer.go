package nn

import (
	"math/rand/v2"

	"github.com/assay/assay/internal/kernel"
)

// A layer is bound to its input and output when it is added to a network.
type layer interface {
	// forward sets the output's value. random is nil except in training.
	forward(d kernel.Device, random *rand.Rand)
	// backward takes the output's gradient, and sets those of the weights and the input.
	backward(d kernel.Device)
}

// A signal is what flows between layers: a row for each unit, a column for each example.
type signal struct {
	value *kernel.Matrix
	// biased is value with a row of ones beneath it. That makes a bias one more
	// weight, with no pass of its own in either direction.
	biased *kernel.Matrix
	// grad is with respect to the values before their activation: the layer
	// that sets it applies the slope. The network's input needs none.
	grad       *kernel.Matrix
	activation kernel.Activation
}

// dense is a fully connected layer with its activation.
type dense struct {
	in, out       signal
	weights, grad *kernel.Matrix // (units, inputs+1)
	reversed      *kernel.Matrix // (inputs, units): the weights transposed, without the biases
}

func (n *Network) addDense(in signal, units int, f kernel.Activation) signal {
	inputs := in.value.Shape().Rows
	if n.spec.NoBias {
		in.biased = in.value
	}
	l := &dense{in: in, out: n.newSignal(units, f)}
	l.weights, l.grad = n.claimWeights(units, inputs)
	l.reversed = l.weights.T().Slice(0, inputs)
	n.layers = append(n.layers, l)
	return l.out
}

func (l *dense) forward(d kernel.Device, _ *rand.Rand) {
	d.MatMul(l.out.value, l.weights, l.in.biased, l.out.activation)
}

func (l *dense) backward(d kernel.Device) {
	if l.in.grad != nil {
		d.MatMulDerive(l.in.grad, l.reversed, l.out.grad, l.in.value, l.in.activation)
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
	l := &dropout{in: in, out: n.newSignal(in.value.Shape().Rows, kernel.Identity), rate: float32(rate)}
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
	d.Derive(l.in.grad, l.in.value, l.in.activation)
}
