package nn

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// Activation names the function that hidden units apply.
type Activation string

// The activations.
const (
	ReLU    Activation = "relu"
	Sigmoid Activation = "sigmoid"
	Tanh    Activation = "tanh"
)

var activations = map[Activation]kernel.Activation{ReLU: kernel.ReLU, Sigmoid: kernel.Sigmoid, Tanh: kernel.Tanh}

// Spec describes a network of fully connected layers.
type Spec struct {
	Inputs     int        `json:"inputs"`
	Hidden     []int      `json:"hidden"` // units in each hidden layer; none gives a linear model
	Activation Activation `json:"activation"`
	// Classes is the number of probabilities to output, trained by
	// cross-entropy. With 0 the output is one number, trained by half its squared error.
	Classes int     `json:"classes,omitempty"`
	Dropout float64 `json:"dropout,omitempty"` // share of hidden units dropped at each training step
	NoBias  bool    `json:"no_bias,omitempty"`
}

// Outputs returns the number of values that the network gives for an example.
func (m Spec) Outputs() int { return max(m.Classes, 1) }

// widths returns the sizes of the input and of each layer's output.
func (m Spec) widths() []int {
	return slices.Concat([]int{m.Inputs}, m.Hidden, []int{m.Outputs()})
}

// Layer describes one matrix of a network's weights.
type Layer struct {
	Name   string `json:"name"`
	Inputs int    `json:"inputs"`
	Units  int    `json:"units"`
	Params int    `json:"params"`
}

func (m Spec) biases() int {
	if m.NoBias {
		return 0
	}
	return 1
}

// Layers lists the layers that have weights, in the order of those weights.
func (m Spec) Layers() (layers []Layer) {
	widths := m.widths()
	for i, units := range widths[1:] {
		name := "dense " + string(m.Activation)
		if i == len(m.Hidden) {
			name = "output"
		}
		layers = append(layers, Layer{name, widths[i], units, units * (widths[i] + m.biases())})
	}
	return layers
}

// Params returns the number of weights, biases included.
func (m Spec) Params() (total int) {
	for _, l := range m.Layers() {
		total += l.Params
	}
	return total
}

// Init returns starting weights. Those of hidden layers are uniform, with
// variance 1/inputs, or twice that for ReLU (He et al., 2015). The biases and
// the output layer are 0, so an untrained network has no opinion.
func (m Spec) Init(random *rand.Rand) []float32 {
	gain := 1.0
	if m.Activation == ReLU {
		gain = 2
	}
	weights := make([]float32, m.Params())
	rest, inputs := weights, m.Inputs
	for _, units := range m.Hidden {
		bound := math.Sqrt(3 * gain / float64(inputs))
		for range units {
			for i := range inputs {
				rest[i] = float32(bound * (2*random.Float64() - 1))
			}
			rest = rest[inputs+m.biases():]
		}
		inputs = units
	}
	return weights
}

// The limits keep a network under about a gigabyte, and a step near a second.
const (
	maxParams = 20_000_000
	maxCells  = 1 << 26 // units times batch
	maxWork   = 1 << 34 // parameters times batch
)

// Validate reports why the network cannot be trained in batches of that many
// rows, if it cannot.
func (m Spec) Validate(batch int) error {
	widths := m.widths()
	if _, known := activations[m.Activation]; !known && len(m.Hidden) > 0 {
		return fmt.Errorf("the activation %q is not known", m.Activation)
	}
	if slices.Min(widths) < 1 || batch < 1 {
		return errors.New("a network needs an input, a unit in every layer and a row in every batch")
	}
	if !(m.Dropout >= 0 && m.Dropout < 1) {
		return fmt.Errorf("a dropout of %v is not from 0 to under 1", m.Dropout)
	}
	var params, units float64 // which cannot overflow
	for i, w := range widths[1:] {
		params, units = params+float64(w)*(float64(widths[i])+1), units+float64(w)
	}
	if params > maxParams {
		return fmt.Errorf("the network has %.0f parameters, and the limit is %d", params, maxParams)
	}
	if most := int(min(maxCells/(units+float64(m.Inputs)), maxWork/params)); batch > most {
		return fmt.Errorf("a network of %.0f parameters takes batches of at most %d rows, not %d", params, most, batch)
	}
	return nil
}

// stack adds the layers to n, and returns the last one's output.
func (m Spec) stack(n *Network, x signal) signal {
	for _, units := range m.Hidden {
		x = n.addDense(x, units, activations[m.Activation])
		n.hidden = append(n.hidden, x.value)
		if m.Dropout > 0 {
			x = n.addDropout(x, m.Dropout)
		}
	}
	return n.addDense(x, m.Outputs(), kernel.Identity)
}
