package nn

import (
	"math"
	"math/rand/v2"
)

// Layer describes one matrix of a network's weights. It has a row for each
// unit: the unit's input weights and then, in most layers, its bias.
//
// The exceptions are these. An embedding has a row for each id. A recurrent
// layer has rows for each gate in turn (input, output, forget and candidate in
// an LSTM; update, reset and candidate in a GRU), with the weights of the
// inputs before those of the state; a GRU has a bias after each. A convolution
// has the weights of its oldest tap first. Positions have a column for each
// step, and a layer norm's one weight is its gain.
type Layer struct {
	Name   string `json:"name"`
	Inputs int    `json:"inputs"`
	Units  int    `json:"units"`
	Params int    `json:"params"`

	biases   []int   // their columns
	variance float64 // of the starting weights
	isGain   bool    // the weights start at 1, and do not decay
	cell     Kind    // of a recurrent layer
	steps    int     // how often it is applied to an example; 0 if it is only looked up
}

func (l Layer) columns() int { return l.Inputs + len(l.biases) }

// dense describes a layer whose starting weights have a variance of gain/inputs.
func (s Spec) dense(name string, inputs, units, steps int, gain float64) Layer {
	l := Layer{Name: name, Inputs: inputs, Units: units, variance: gain / float64(inputs), steps: steps}
	if !s.NoBias {
		l.biases = []int{inputs}
	}
	return l
}

// gain keeps the size of a signal through the activation (He et al., 2015).
func (s Spec) gain() float64 {
	if s.Activation == ReLU {
		return 2
	}
	return 1
}

// Layers lists the layers that have weights, in the order of those weights.
// The spec must be valid.
func (s Spec) Layers() (layers []Layer) {
	if s.unrolled != nil {
		return s.unrolled.Step.Layers()
	}
	inputs := s.Inputs
	for _, e := range s.Embeddings {
		layers, inputs = append(layers, Layer{Name: e.Name + " embedding", Inputs: e.Size, Units: e.Count}), inputs+e.Size
	}
	for i, units := range s.Hidden {
		layers, inputs = append(layers, architectures[s.kind()].plan(s, i, inputs)...), units
		if s.normalises() {
			layers = append(layers, s.planNorm(units, layers[len(layers)-1].steps))
		}
	}
	layers = append(layers, s.dense("output", inputs, s.Outputs(), 1, 0))
	for i, l := range layers {
		layers[i].Params = l.Units * l.columns()
	}
	return layers
}

// Params returns the number of weights, biases included.
func (s Spec) Params() int { return countParams(s.Layers()) }

func countParams(layers []Layer) (total int) {
	for _, l := range layers {
		total += l.Params
	}
	return total
}

// Work returns the number of multiplications that one example's outputs take.
func (s Spec) Work() (total float64) {
	for _, l := range s.Layers() {
		total += float64(l.steps) * float64(l.Units) * float64(l.columns())
	}
	if s.Kind == Transformer {
		total += 2 * float64(s.Hidden[0]) * s.attentionPairs()
	}
	return total
}

// Vectors returns the part of the weights that is embedding k: a row for each id.
func (s Spec) Vectors(weights []float32, k int) []float32 {
	for _, e := range s.Embeddings[:k] {
		weights = weights[e.Count*e.Size:]
	}
	return weights[:s.Embeddings[k].Count*s.Embeddings[k].Size]
}

// Init returns starting weights. Those of hidden layers are uniform. Embeddings,
// the output layer and all biases but gates' are 0, so an untrained network has no opinion.
func (s Spec) Init(random *rand.Rand) []float32 {
	layers := s.Layers()
	weights := make([]float32, countParams(layers))
	eachRun(layers, weights, func(l *Layer, run []float32) {
		bound := math.Sqrt(3 * l.variance)
		for i := range run {
			if l.isGain {
				run[i] = 1
			} else if bound > 0 {
				run[i] = float32(bound * (2*random.Float64() - 1))
			}
		}
	})
	rest := weights
	for _, l := range layers {
		l.setGates(rest)
		rest = rest[l.Params:]
	}
	return weights
}

// eachRun visits the stretches of the weights that lie between biases.
func eachRun(layers []Layer, weights []float32, visit func(l *Layer, run []float32)) {
	for k := range layers {
		l := &layers[k]
		for range l.Units {
			from := 0
			for _, bias := range l.biases {
				visit(l, weights[from:bias])
				from = bias + 1
			}
			if from < l.columns() {
				visit(l, weights[from:l.columns()])
			}
			weights = weights[l.columns():]
		}
	}
}
