package nn

import (
	"math"

	"github.com/assay/assay/internal/kernel"
	"github.com/assay/assay/internal/onnx"
)

// Shape returns the shape of one example: its inputs or, for a sequence
// network, its steps by its inputs.
func (s Spec) Shape() []int {
	if s.kind() == MLP {
		return []int{s.Inputs}
	}
	return []int{s.Window, s.Inputs}
}

// Export adds to g what [Network.Predict] computes. x is a batch of examples of
// [Spec.Shape], and ids has a batch of integers for each embedding. The result
// has a row of [Spec.Outputs] for each example.
func (s Spec) Export(g *onnx.Graph, weights []float32, x onnx.Value, ids []onnx.Value) onnx.Value {
	e := &exporter{g, s, s.Layers(), weights}
	for _, id := range ids {
		x = g.OpWith("Concat", onnx.With{"axis": -1}, x, e.embedding(id))
	}
	for i := range s.Hidden {
		if x = e.hidden(i, x); s.normalises() {
			x = e.norm(x)
		}
	}
	if s.kind() != MLP {
		x = g.Op("Flatten", e.lastStep(x))
	}
	if x = e.dense(x); s.Classes > 0 {
		x = g.Op("Softmax", x)
	}
	return x
}

// An exporter describes a network's layers in turn. A sequence flows between
// them as examples by steps by units.
type exporter struct {
	*onnx.Graph
	spec      Spec
	unclaimed []Layer
	weights   []float32 // of those
}

// A sheet is a layer with its weights.
type sheet struct {
	Layer
	weights []float32
}

func (e *exporter) claim() sheet {
	l := e.unclaimed[0]
	s := sheet{l, e.weights[:l.Params]}
	e.unclaimed, e.weights = e.unclaimed[1:], e.weights[l.Params:]
	return s
}

// byUnit returns that many columns, a unit after another.
func (s sheet) byUnit(from, count int) (values []float32) {
	for unit := range s.Units {
		values = append(values, s.weights[unit*s.columns()+from:][:count]...)
	}
	return values
}

// transposed adds the weights as a row for each input.
func (e *exporter) transposed(s sheet) onnx.Value {
	var values []float32
	for input := range s.Inputs {
		values = append(values, s.byUnit(input, 1)...)
	}
	return e.Floats(values, s.Inputs, s.Units)
}

func (e *exporter) biased(s sheet, x onnx.Value) onnx.Value {
	for _, column := range s.biases {
		x = e.Op("Add", x, e.Vector(s.byUnit(column, 1)))
	}
	return x
}

func (e *exporter) dense(x onnx.Value) onnx.Value {
	s := e.claim()
	return e.biased(s, e.Op("MatMul", x, e.transposed(s)))
}

var operators = map[Activation]string{ReLU: "Relu", Sigmoid: "Sigmoid", Tanh: "Tanh"}

func (e *exporter) activate(x onnx.Value) onnx.Value { return e.Op(operators[e.spec.Activation], x) }

func (e *exporter) norm(x onnx.Value) onnx.Value {
	s := e.claim()
	return e.biased(s, e.OpWith("LayerNormalization", onnx.With{"epsilon": float32(kernel.Epsilon)}, x, e.Vector(s.byUnit(0, 1))))
}

func (e *exporter) permute(x onnx.Value, axes ...int) onnx.Value {
	return e.OpWith("Transpose", onnx.With{"perm": axes}, x)
}

// lastStep returns a sequence of one step.
func (e *exporter) lastStep(x onnx.Value) onnx.Value {
	return e.Op("Slice", x, e.Ints(-1), e.Ints(e.spec.Window), e.Ints(1))
}

func (e *exporter) embedding(ids onnx.Value) onnx.Value {
	s := e.claim()
	vectors := e.Op("Gather", e.Floats(s.weights, s.Units, s.Inputs), ids)
	if e.spec.kind() == MLP {
		return vectors
	}
	return e.Op("Expand", e.Op("Unsqueeze", vectors, e.Ints(1)), e.Ints(1, e.spec.Window, 1))
}

func (e *exporter) hidden(i int, x onnx.Value) onnx.Value {
	switch e.spec.kind() {
	case MLP:
		return e.activate(e.dense(x))
	case RNN:
		return e.recurrent("RNN", onnx.With{}, i, x)
	case LSTM:
		return e.recurrent("LSTM", onnx.With{}, i, x)
	case GRU:
		return e.recurrent("GRU", onnx.With{"linear_before_reset": 1}, i, x)
	case TCN:
		return e.convolution(i, x)
	case Transformer:
		return e.encoder(i, x)
	}
	panic("nn: no way to export a " + e.spec.Kind)
}

// recurrent uses ONNX's own cells, whose gates are in the order of [Layer]'s.
func (e *exporter) recurrent(operator string, attributes onnx.With, i int, x onnx.Value) onnx.Value {
	s, units := e.claim(), e.spec.Hidden[i]
	inputs := s.Inputs - units
	fromInputs := e.Floats(s.byUnit(0, inputs), 1, s.Units, inputs)
	fromState := e.Floats(s.byUnit(inputs+len(s.biases)/2, units), 1, s.Units, units)
	biases := make([]float32, 2*s.Units) // the inputs', then the state's
	for k, column := range s.biases {
		copy(biases[k*s.Units:], s.byUnit(column, 1))
	}
	attributes["hidden_size"] = units
	// The cells take steps first, and add an axis for their one direction.
	states := e.OpWith(operator, attributes, e.permute(x, 1, 0, 2), fromInputs, fromState, e.Floats(biases, 1, len(biases)))
	return e.permute(e.Op("Squeeze", states, e.Ints(1)), 1, 0, 2)
}

func (e *exporter) convolution(i int, x onnx.Value) onnx.Value {
	s, taps := e.claim(), e.spec.Taps
	inputs := s.Inputs / taps
	filters := e.permute(e.Floats(s.byUnit(0, s.Inputs), s.Units, taps, inputs), 0, 2, 1)
	causal := onnx.With{"kernel_shape": []int{taps}, "dilations": []int{dilation(i)}, "pads": []int{(taps - 1) * dilation(i), 0}}
	y := e.activate(e.biased(s, e.permute(e.OpWith("Conv", causal, e.permute(x, 0, 2, 1), filters), 0, 2, 1)))
	if !e.spec.Residual {
		return y
	}
	if inputs != s.Units {
		x = e.dense(x)
	}
	return e.Op("Add", y, x)
}

func (e *exporter) encoder(i int, x onnx.Value) onnx.Value {
	if i == 0 {
		x = e.dense(x)
		x = e.Op("Add", x, e.transposed(e.claim()))
	}
	context, last := e.dense(x), i == len(e.spec.Hidden)-1
	if last {
		x = e.lastStep(x)
	}
	x = e.norm(e.Op("Add", x, e.dense(e.attention(e.dense(x), context, e.spec.Causal && !last))))
	return e.norm(e.Op("Add", x, e.dense(e.activate(e.dense(x)))))
}

// attention takes a context whose units are the keys and then the values.
func (e *exporter) attention(queries, context onnx.Value, masked bool) onnx.Value {
	const same = 0 // what Reshape takes for a dimension that stays
	width, steps, size := e.spec.Hidden[0], e.spec.Window, e.spec.Hidden[0]/e.spec.Heads
	heads := func(x onnx.Value, axes ...int) onnx.Value {
		return e.permute(e.Op("Reshape", x, e.Ints(same, same, e.spec.Heads, size)), axes...)
	}
	half := func(from int) onnx.Value { return e.Op("Slice", context, e.Ints(from), e.Ints(from+width), e.Ints(2)) }
	scores := e.Op("MatMul", heads(queries, 0, 2, 1, 3), heads(half(0), 0, 2, 3, 1))
	scores = e.Op("Mul", scores, e.Float(float32(1/math.Sqrt(float64(size)))))
	if masked {
		order := make([]float32, steps)
		for t := range order {
			order[t] = float32(t)
		}
		later := e.Op("Greater", e.Vector(order), e.Floats(order, steps, 1))
		scores = e.Op("Add", scores, e.Op("Where", later, e.Float(-1e30), e.Float(0)))
	}
	mixed := e.Op("MatMul", e.Op("Softmax", scores), heads(half(width), 0, 2, 1, 3))
	return e.Op("Reshape", e.permute(mixed, 0, 2, 1, 3), e.Ints(same, same, width))
}
