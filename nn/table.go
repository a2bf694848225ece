package nn

import (
	"errors"
	"fmt"
	"math"

	"github.com/assay/assay/internal/kernel"
)

// Table holds examples on a network's device, ready to be batched.
type Table struct {
	rows       int
	cells      *kernel.Matrix // a row for each example: its inputs, then the extra columns
	inOrder    *kernel.Index
	meanWeight float64
	meanSquare float64 // of the targets, weighted
	fault      error   // why the examples cannot be learned from
}

// The extra columns, counted from the end of the inputs. They travel with the
// inputs, so that one gather makes a whole batch.
const (
	onesColumn = iota
	targetColumn
	weightColumn
	extraColumns
)

// An Example writes the inputs of example i, and returns its target (a number,
// or a class counted from 0) and its weight. Only the ratios of weights matter.
type Example func(i int, inputs []float32) (target, weight float32)

// NewTable returns a table of that many examples, for this network alone.
func (n *Network) NewTable(rows int, example Example) *Table {
	t := &Table{rows: rows, inOrder: n.device.NewIndex(rows)}
	if rows == 0 {
		return t
	}
	const chunk = 64 // rows on their way to the device; a large table is never held twice
	inputs, width := n.spec.Inputs, n.batch.Shape().Rows
	t.cells = n.device.New(rows, width)
	staged := make([]float32, chunk*width)
	var weights, squares float64
	for from := 0; from < rows; from += chunk {
		count := min(chunk, rows-from)
		for i := range count {
			row := staged[i*width:]
			target, weight := example(from+i, row[:inputs:inputs])
			row[inputs+onesColumn], row[inputs+targetColumn], row[inputs+weightColumn] = 1, target, weight
			weights += float64(weight)
			squares += float64(weight) * float64(target) * float64(target)
			if t.fault == nil && !n.spec.canLearn(target, weight) {
				t.fault = fmt.Errorf("example %d cannot be learned from: its target is %v and its weight %v", from+i+1, target, weight)
			}
		}
		n.device.Write(t.cells.Slice(from, from+count), staged[:count*width])
	}
	t.meanWeight, t.meanSquare = weights/float64(rows), squares/weights
	return t
}

func (m Spec) canLearn(target, weight float32) bool {
	if !(weight >= 0 && weight <= math.MaxFloat32) {
		return false
	}
	if m.Classes == 0 {
		return math.Abs(float64(target)) <= math.MaxFloat32
	}
	return target >= 0 && target < float32(m.Classes) && target == float32(int(target))
}

func (t *Table) trainable() error {
	if t.fault == nil && t.meanWeight == 0 {
		return errors.New("no example has any weight")
	}
	return t.fault
}
