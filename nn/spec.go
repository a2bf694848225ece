package nn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// Kind names the way in which a network's hidden layers are connected.
type Kind string

// The kinds. All but MLP read a window of rows, and answer for the last.
const (
	MLP         Kind = "mlp" // also the zero value
	RNN         Kind = "rnn"
	LSTM        Kind = "lstm"
	GRU         Kind = "gru"
	TCN         Kind = "tcn"
	Transformer Kind = "transformer"
)

// An architecture is the hidden part of one kind of network.
type architecture struct {
	// plan lists the weights of hidden layer i, which is given that many inputs.
	plan func(s Spec, i, inputs int) []Layer
	// add builds hidden layer i, claiming those weights in order.
	add func(g *graph, i int, x signal) signal
}

var architectures = map[Kind]architecture{
	MLP:         {Spec.planHidden, (*graph).addHidden},
	RNN:         {Spec.planRecurrent, (*graph).addRecurrent},
	LSTM:        {Spec.planRecurrent, (*graph).addRecurrent},
	GRU:         {Spec.planRecurrent, (*graph).addRecurrent},
	TCN:         {Spec.planConvolution, (*graph).addConvolution},
	Transformer: {Spec.planEncoder, (*graph).addEncoder},
}

// Activation names the function that hidden units apply.
type Activation string

// The activations.
const (
	ReLU    Activation = "relu"
	Sigmoid Activation = "sigmoid"
	Tanh    Activation = "tanh"
)

var activations = map[Activation]kernel.Activation{ReLU: kernel.ReLU, Sigmoid: kernel.Sigmoid, Tanh: kernel.Tanh}

// Spec describes a network.
type Spec struct {
	Kind   Kind  `json:"kind,omitempty"`
	Inputs int   `json:"inputs"`
	Hidden []int `json:"hidden"` // units in each hidden layer; none makes an MLP a linear model
	// Activation is not heeded by recurrent layers, which have their own.
	Activation Activation `json:"activation"`
	NoBias     bool       `json:"no_bias,omitempty"`
	// LayerNorm normalises each hidden layer's output. A Transformer always does.
	LayerNorm  bool        `json:"layer_norm,omitempty"`
	Embeddings []Embedding `json:"embeddings,omitempty"`

	Window   int  `json:"window,omitempty"`   // rows in an example; not heeded by an MLP
	Taps     int  `json:"taps,omitempty"`     // TCN: layer i reads this many steps, 2ⁱ apart
	Residual bool `json:"residual,omitempty"` // TCN: each layer adds its input to its output
	Heads    int  `json:"heads,omitempty"`    // Transformer
	Causal   bool `json:"causal,omitempty"`   // Transformer: no step attends to a later one

	// Classes is the number of probabilities to output, trained by
	// cross-entropy. With 0 the output is one number, trained by half its squared error.
	Classes int     `json:"classes,omitempty"`
	Huber   float64 `json:"huber,omitempty"`   // if not 0, the error beyond which the loss grows in a straight line
	Dropout float64 `json:"dropout,omitempty"` // share of hidden units dropped at each training step
	Noise   float64 `json:"noise,omitempty"`   // standard deviation of what is added to the inputs in training

	unrolled *Unrolled // if set, it has the layers, and Inputs counts those of all its steps
}

// Embedding is a learned vector for each of some ids, which joins the inputs.
type Embedding struct {
	Name  string `json:"name"`
	Count int    `json:"count"` // ids are from 0 to Count-1
	Size  int    `json:"size"`
	// Bag, if not 0, is the number of ids in an example, whose vectors are summed. A negative id names none.
	Bag int `json:"bag,omitempty"`
}

// idsBefore returns the number of ids that an example gives the first k embeddings.
func (s Spec) idsBefore(k int) (ids int) {
	for _, e := range s.Embeddings[:k] {
		ids += max(e.Bag, 1)
	}
	return ids
}

// Outputs returns the number of values that the network gives for an example.
func (s Spec) Outputs() int {
	if s.unrolled != nil {
		return s.unrolled.Steps
	}
	return max(s.Classes, 1)
}

// Rows returns the number of a table's rows that make an example.
func (s Spec) Rows() int {
	if s.kind() == MLP {
		return 1
	}
	return s.Window
}

func (s Spec) kind() Kind { return cmp.Or(s.Kind, MLP) }

func (s Spec) normalises() bool { return s.LayerNorm && s.Kind != Transformer }

// The limits keep a network under about a gigabyte, and a step near a second.
const (
	maxSize   = 1 << 24 // of any one dimension; a float32 holds every id below it
	maxLayers = 32
	maxWindow = 1024
	maxParams = 20_000_000
	maxCells  = 1 << 26 // units times batch
	maxWork   = 1 << 34 // multiplications times batch
)

// Validate reports why the network cannot be trained in batches of that many
// rows, if it cannot.
func (s Spec) Validate(batch int) error {
	if err := cmp.Or(s.validateSizes(batch), s.validateKind(), s.validateTraining()); err != nil {
		return err
	}
	var params, cells float64 // which cannot overflow
	for _, l := range s.Layers() {
		params, cells = params+float64(l.Units)*float64(l.columns()), cells+float64(l.steps)*float64(l.Units+l.Inputs)/2
	}
	if params > maxParams {
		return fmt.Errorf("the network has %.0f parameters, and the limit is %d", params, maxParams)
	}
	cells += float64(s.Heads) * s.attentionPairs()
	if most := int(min(maxCells/cells, maxWork/s.Work())); batch > most {
		return fmt.Errorf("a network of %.0f parameters takes batches of at most %d rows, not %d", params, most, batch)
	}
	return nil
}

func (s Spec) validateSizes(batch int) error {
	sizes := append([]int{s.Inputs, s.Outputs()}, s.Hidden...)
	for _, e := range s.Embeddings {
		sizes = append(sizes, e.Count, e.Size, max(e.Bag, 1))
	}
	switch {
	case slices.Min(sizes) < 1 || batch < 1 || s.Classes < 0:
		return errors.New("a network needs an input, a unit in every layer and a row in every batch")
	case slices.Max(sizes) > maxSize:
		return fmt.Errorf("a layer has a size of %d, and the limit is %d", slices.Max(sizes), maxSize)
	case len(s.Hidden) > maxLayers || len(s.Embeddings) > maxLayers:
		return fmt.Errorf("a network has at most %d hidden layers and as many embeddings", maxLayers)
	}
	return nil
}

func (s Spec) validateKind() error {
	_, knownKind := architectures[s.kind()]
	_, knownActivation := activations[s.Activation]
	switch {
	case !knownKind:
		return fmt.Errorf("the kind of network %q is not known", s.Kind)
	case !knownActivation && len(s.Hidden) > 0 && cells[s.Kind].gates == 0:
		return fmt.Errorf("the activation %q is not known", s.Activation)
	case s.kind() == MLP:
		return nil
	case len(s.Hidden) == 0 || s.Window < 1 || s.Window > maxWindow:
		return fmt.Errorf("a %s needs a hidden layer, and a window of 1 to %d rows", s.Kind, maxWindow)
	case s.Kind == TCN && (s.Taps < 1 || s.Taps > 64):
		return fmt.Errorf("a tcn takes 1 to 64 taps, not %d", s.Taps)
	case s.Kind == Transformer && (s.Heads < 1 || s.Hidden[0]%s.Heads != 0 || slices.Min(s.Hidden) != slices.Max(s.Hidden)):
		return fmt.Errorf("a transformer's layers must all have one width, which its %d heads divide, not %v", s.Heads, s.Hidden)
	}
	return nil
}

func (s Spec) validateTraining() error {
	if !(s.Dropout >= 0 && s.Dropout < 1) {
		return fmt.Errorf("a dropout of %v is not from 0 to under 1", s.Dropout)
	}
	if !(s.Noise >= 0 && s.Huber >= 0) {
		return errors.New("neither the noise nor Huber's limit may be negative")
	}
	return nil
}
