package nn

import (
	"errors"
	"fmt"
	"math"

	"github.com/assay/assay/internal/kernel"
)

// Rows holds rows of inputs on a network's device, for that network alone.
type Rows struct {
	network *Network
	// steps has a view for each step of a window, which begins that many rows
	// down. A row has the inputs, and then the extra columns.
	steps  []*kernel.Matrix
	labels []struct{ target, weight float32 }
}

// Table is a list of examples. An example is a window of [Spec.Rows] adjacent
// rows, with the target, weight and ids of the last. Windows are views, so
// they may overlap freely.
type Table struct {
	rows       *Rows
	starts     []int32 // the first row of each example, for each of the device's fits in turn
	length     int     // of one fit's share of them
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
	idColumns // those of each embedding
)

func (s Spec) tableWidth() int {
	return kernel.Pad(s.Inputs + idColumns + s.idsBefore(len(s.Embeddings)))
}

// An Example writes the inputs of row i, followed by its ids in each embedding.
// It returns the row's target (a number, or a class counted from 0) and its
// weight. Only the ratios of weights matter.
type Example func(i int, inputs []float32) (target, weight float32)

// NewTable returns a table of every whole window in that many new rows.
func (n *Network) NewTable(count int, example Example) *Table {
	starts := make([]int32, max(count-n.spec.Rows()+1, 0))
	for i := range starts {
		starts[i] = int32(i)
	}
	return n.NewRows(count, example).Table(starts)
}

// NewRows puts that many rows on the device.
func (n *Network) NewRows(count int, example Example) *Rows {
	r := &Rows{network: n, labels: make([]struct{ target, weight float32 }, count)}
	if count >= n.spec.Rows() {
		r.steps = n.spec.stepsOf(r.upload(example))
	}
	return r
}

func (s Spec) stepsOf(cells *kernel.Matrix) (steps []*kernel.Matrix) {
	for step := range s.Rows() {
		steps = append(steps, cells.Slice(step, cells.Shape().Rows))
	}
	return steps
}

func (r *Rows) upload(example Example) *kernel.Matrix {
	const chunk = 64 // rows on their way to the device; a large table is never held twice
	s, d := &r.network.spec, r.network.device
	inputs, given, width := s.Inputs, s.Inputs+s.idsBefore(len(s.Embeddings)), s.tableWidth()
	cells, staged := d.NewTable(len(r.labels), width), make([]float32, chunk*width)
	for from := 0; from < len(r.labels); from += chunk {
		count := min(chunk, len(r.labels)-from)
		for i := range count {
			row, l := staged[i*width:], &r.labels[from+i]
			l.target, l.weight = example(from+i, row[:given:given])
			if given > inputs {
				copy(row[inputs+idColumns:], row[inputs:given])
			}
			row[inputs+onesColumn], row[inputs+targetColumn], row[inputs+weightColumn] = 1, l.target, l.weight
		}
		d.Write(cells.Slice(from, from+count), staged[:count*width])
	}
	return cells
}

// Len returns the number of examples.
func (t *Table) Len() int { return t.length }

// Table returns the examples that start at these rows, which may repeat. It keeps the slice.
func (r *Rows) Table(starts []int32) *Table {
	t := &Table{rows: r, starts: starts, length: len(starts), inOrder: r.network.device.NewIndex(starts)}
	var weights, squares float64
	last, classes := r.network.spec.Rows()-1, r.network.spec.Classes
	for i, start := range starts {
		l := r.labels[int(start)+last]
		weights += float64(l.weight)
		squares += float64(l.weight) * float64(l.target) * float64(l.target)
		if t.fault == nil && !canLearn(classes, l.target, l.weight) {
			t.fault = fmt.Errorf("example %d cannot be learned from: its target is %v and its weight %v", i+1, l.target, l.weight)
		}
	}
	t.meanWeight, t.meanSquare = weights/float64(max(len(starts), 1)), squares/weights
	return t
}

func canLearn(classes int, target, weight float32) bool {
	if !(weight >= 0 && weight <= math.MaxFloat32) {
		return false
	}
	if classes == 0 {
		return math.Abs(float64(target)) <= math.MaxFloat32
	}
	return target >= 0 && target < float32(classes) && target == float32(int(target))
}

func (t *Table) trainable() error {
	if t.fault == nil && t.meanWeight == 0 {
		return errors.New("no example has any weight")
	}
	return t.fault
}
