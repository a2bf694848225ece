// Package onnx writes graphs of operators as ONNX files. It knows nothing of
// models: each describes itself to a [Graph], in the operators of [Opset].
package onnx

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// Opset is the version of the standard operators: the first with LayerNormalization.
const Opset = 17

// Batch stands in a [Port]'s shape for the dimension that is left free.
const Batch = -1

// Type is the type of a tensor's elements.
type Type string

// The types of inputs and outputs.
const (
	Float  Type = "float32"
	String Type = "string"
)

// Port is an input or an output of a graph.
type Port struct {
	Name  string `json:"name"`
	Type  Type   `json:"type"`
	Shape []int  `json:"shape"`
}

// Value names a tensor in a graph.
type Value string

// With holds an operator's attributes, each an int, float32, []int or []string.
type With map[string]any

// Graph is a computation on a batch of any size. The zero value is empty.
type Graph struct {
	Inputs, Outputs []Port

	body    message // the nodes and constants, encoded
	values  int
	usesMap bool // it needs the ai.onnx.ml operators
}

// Input adds an input, in which each example has that shape.
func (g *Graph) Input(name string, of Type, shape ...int) Value {
	g.Inputs = append(g.Inputs, Port{name, of, append([]int{Batch}, shape...)})
	return Value(name)
}

// Output makes x an output, in which each example has that shape.
func (g *Graph) Output(name string, x Value, shape ...int) {
	g.Outputs = append(g.Outputs, Port{name, Float, append([]int{Batch}, shape...)})
	g.node("", "Identity", nil, []Value{x}, Value(name))
}

// Floats adds a constant from its row-major values. With no shape it is a scalar.
func (g *Graph) Floats(values []float32, shape ...int) Value {
	return g.constant(floatCode, values, shape)
}

// Vector adds a constant of one dimension.
func (g *Graph) Vector(values []float32) Value { return g.Floats(values, len(values)) }

// Float adds a scalar.
func (g *Graph) Float(value float32) Value { return g.Floats([]float32{value}) }

// Ints adds a list of integers, such as a shape or some axes.
func (g *Graph) Ints(values ...int) Value {
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return g.constant(int64Code, wide, []int{len(values)})
}

// Op applies an operator, and returns its first result.
func (g *Graph) Op(operator string, operands ...Value) Value {
	return g.OpWith(operator, nil, operands...)
}

// OpWith is [Graph.Op] for an operator that has attributes.
func (g *Graph) OpWith(operator string, attributes With, operands ...Value) Value {
	return g.node("", operator, attributes, operands, g.fresh(operator))
}

// Lookup returns the place of each string of x among the names, and their
// number for any other. No name may be empty.
func (g *Graph) Lookup(x Value, names []string) Value {
	const operator = "LabelEncoder"
	places := make([]int, len(names)+1)
	for i := range places {
		places[i] = i
	}
	g.usesMap = true
	// The operator needs a key even if there are no names.
	table := With{"keys_strings": slices.Concat(names, []string{""}), "values_int64s": places, "default_int64": len(names)}
	return g.node(mapDomain, operator, table, []Value{x}, g.fresh(operator))
}

func (g *Graph) fresh(stem string) Value {
	g.values++
	return Value(fmt.Sprint(stem, "_", g.values))
}

func (g *Graph) node(domain, operator string, attributes With, operands []Value, result Value) Value {
	var node message
	for _, operand := range operands {
		node = node.text(nodeInput, string(operand))
	}
	node = node.text(nodeOutput, string(result)).text(nodeName, string(result)).text(nodeOperator, operator).text(nodeDomain, domain)
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		node = node.bytes(nodeAttribute, attribute(name, attributes[name]))
	}
	g.body = g.body.bytes(graphNode, node)
	return result
}

func (g *Graph) constant(code int, values any, shape []int) Value {
	name := g.fresh("constant")
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // which takes any slice of sized numbers
	tensor := message{}.numbers(tensorDims, shape...).numbers(tensorType, code).text(tensorName, string(name)).bytes(tensorRawData, raw)
	g.body = g.body.bytes(graphInitializer, tensor)
	return name
}
