package onnx

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	irVersion = 8 // the version of the file format that came with Opset
	mapDomain = "ai.onnx.ml"
	mapOpset  = 2
)

// The numbers of the fields in onnx.proto, a message on each line.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset, modelMetadata     = 1, 2, 7, 8, 14
	opsetDomain, opsetVersion                                                = 1, 2
	entryKey, entryValue                                                     = 1, 2
	graphNode, graphName, graphInitializer, graphInput, graphOutput          = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeName, nodeOperator, nodeAttribute, nodeDomain = 1, 2, 3, 4, 5, 7
	attrName, attrFloat, attrInt, attrInts, attrStrings, attrType            = 1, 2, 3, 8, 9, 20
	tensorDims, tensorType, tensorName, tensorRawData                        = 1, 2, 8, 9
	infoName, infoType                                                       = 1, 2
	typeTensor, typeElement, typeShape                                       = 1, 1, 2
	shapeDim, dimValue, dimParam                                             = 1, 1, 2
)

// The values of its enumerations: the types of a tensor, and of an attribute.
const (
	floatCode, int64Code, stringCode  = 1, 7, 8
	isFloat, isInt, isInts, isStrings = 1, 2, 7, 8
)

// File returns the graph as an ONNX model. The same graph gives the same bytes.
func (g *Graph) File(name string, metadata map[string]string) []byte {
	graph := slices.Clip(g.body).text(graphName, name)
	for _, p := range g.Inputs {
		graph = graph.bytes(graphInput, p.info())
	}
	for _, p := range g.Outputs {
		graph = graph.bytes(graphOutput, p.info())
	}
	model := message{}.numbers(modelIRVersion, irVersion).text(modelProducer, "assay").bytes(modelOpset, opset("", Opset))
	if g.usesMap {
		model = model.bytes(modelOpset, opset(mapDomain, mapOpset))
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		model = model.bytes(modelMetadata, message{}.text(entryKey, key).text(entryValue, metadata[key]))
	}
	return model.bytes(modelGraph, graph)
}

func opset(domain string, version int) message {
	return message{}.text(opsetDomain, domain).numbers(opsetVersion, version)
}

func (p Port) info() message {
	var shape message
	for _, size := range p.Shape {
		dim := message{}.numbers(dimValue, size)
		if size == Batch {
			dim = message{}.text(dimParam, "batch")
		}
		shape = shape.bytes(shapeDim, dim)
	}
	code := floatCode
	if p.Type == String {
		code = stringCode
	}
	tensor := message{}.numbers(typeElement, code).bytes(typeShape, shape)
	return message{}.text(infoName, p.Name).bytes(infoType, message{}.bytes(typeTensor, tensor))
}

func attribute(name string, value any) message {
	m := message{}.text(attrName, name)
	switch value := value.(type) {
	case float32:
		return m.numbers(attrType, isFloat).float(attrFloat, value)
	case int:
		return m.numbers(attrType, isInt).numbers(attrInt, value)
	case []int:
		return m.numbers(attrType, isInts).numbers(attrInts, value...)
	case []string:
		return m.numbers(attrType, isStrings).text(attrStrings, value...)
	}
	panic(fmt.Sprintf("onnx: attribute %s is a %T", name, value))
}

// A message is an encoded protocol buffer. Its methods append a field, once for each value.
type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, values ...string) message {
	for _, value := range values {
		m = m.bytes(field, []byte(value))
	}
	return m
}

func (m message) numbers(field protowire.Number, values ...int) message {
	for _, value := range values {
		m = protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
	}
	return m
}

func (m message) float(field protowire.Number, value float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(value))
}
