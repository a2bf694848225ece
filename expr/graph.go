package expr

import (
	"fmt"
	"math"
)

// node is one distinct sub-expression: a column, a constant, the clock or a
// call of a kernel.
type node struct {
	id       int // inputs have lower ids
	kind     nodeKind
	column   string
	value    float64
	function *Function
	inputs   []*node
	numbers  []float64
	warmup   int // the function's own
	lookback int // the warm-ups along the longest path from a column
	stage    int // the count of Across functions along the longest path
}

type nodeKind uint8

const (
	callNode nodeKind = iota
	columnNode
	constantNode
	clockNode
)

// graph holds each distinct node once.
type graph map[nodeKey]*node

type nodeKey struct {
	kind     nodeKind
	function *Function
	detail   string
}

func (g graph) intern(n *node, detail string) *node {
	key := nodeKey{n.kind, n.function, detail}
	if g[key] == nil {
		n.id = len(g)
		g[key] = n
	}
	return g[key]
}

func (g graph) column(name string) *node {
	return g.intern(&node{kind: columnNode, column: name}, name)
}

func (g graph) clock() *node { return g.intern(&node{kind: clockNode}, "") }

func (g graph) constant(value float64) *node {
	if math.IsInf(value, 0) {
		value = math.NaN()
	}
	return g.intern(&node{kind: constantNode, value: value}, fmt.Sprint(value))
}

// call returns the node of a kernel's result, or the result itself if it is constant.
func (g graph) call(f *Function, inputs []*node, numbers []float64, warmup int) *node {
	n := &node{function: f, inputs: inputs, numbers: numbers, warmup: warmup}
	var ids []int
	var constants [][]float64
	for _, in := range inputs {
		ids = append(ids, in.id)
		n.lookback, n.stage = max(n.lookback, in.lookback), max(n.stage, in.stage)
		if in.kind == constantNode {
			constants = append(constants, []float64{in.value})
		}
	}
	if f.Reach == Row && len(constants) == len(inputs) {
		c := Call{Out: []float64{0}, In: constants, Numbers: numbers}
		f.Kernel(&c)
		return g.constant(c.Out[0])
	}
	n.lookback += warmup
	if f.Reach == Across {
		n.stage++
	}
	return g.intern(n, fmt.Sprint(ids, numbers))
}
