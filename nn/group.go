package nn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/assay/assay/internal/kernel"
	"github.com/assay/assay/internal/kernel/gpu"
)

// Group is fits of one shape, with their examples, on a GPU. [Network.TrainAll]
// makes groups by itself; one is of use to a caller who trains the same examples again.
type Group struct {
	network              *Network
	courses              []*course
	examples, validation *Table
}

// Load copies the fits' examples to the GPU that [WithDevice] chose. The fits
// must be of this network's spec, and differ only in their weights, their seeds,
// their observers and the contents of their tables. The group must be closed.
func (n *Network) Load(ctx context.Context, fits []Fit) (*Group, error) {
	a := acceleratorOf(ctx)
	if a == nil || len(fits) == 0 || n.spec.unrolled != nil {
		return nil, errors.New("a group needs a GPU, a fit, and a network that is not unrolled")
	}
	courses, err := n.begin(fits)
	if err != nil {
		return nil, err
	}
	for i, f := range fits {
		if shapeOf(f) != shapeOf(fits[0]) {
			return nil, fmt.Errorf("fit %d differs from the first in its options or in the length of its tables", i+1)
		}
	}
	return a.load(n, courses)
}

// A shape is what fits of one network must share to advance together.
type shape struct {
	optimizer                   Optimizer
	schedule                    Schedule
	epochs, minEpochs, patience int
	l2, clip                    float64
	inOrder, ordered            bool
	examples, validation        int
}

func shapeOf(f Fit) shape {
	o := f.Options
	s := shape{o.Optimizer, o.Schedule, o.Epochs, o.MinEpochs, o.Patience, o.L2, o.Clip, o.InOrder, o.Order != nil, f.Examples.Len(), 0}
	if o.Validation != nil {
		s.validation = o.Validation.Len()
	}
	return s
}

// load gives a batch one shard, since the card shares out its columns itself.
func (a *accelerator) load(like *Network, courses []*course) (*Group, error) {
	card, err := a.card()
	if err != nil {
		return nil, err
	}
	a.used.Store(true)
	d, err := kernel.OnCard(card, len(courses))
	if err != nil {
		return nil, err
	}
	n := newOn(func() kernel.Device { return d }, like.spec, like.batchRows, kernel.Pad(like.batchRows), 1)
	var examples, validation []*Table
	for _, c := range courses {
		if examples = append(examples, c.Examples); c.Options.Validation != nil {
			validation = append(validation, c.Options.Validation)
		}
	}
	g := &Group{network: n, courses: courses}
	rows, firsts, err := n.stack(append(validation, examples...))
	if err == nil {
		g.examples, g.validation = rows.together(examples, firsts), rows.together(validation, firsts)
	}
	if err = cmp.Or(err, d.Err()); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// stack copies the tables' rows to this network's device, end to end, and says
// where each set begins. Rows that tables share are copied once.
func (n *Network) stack(tables []*Table) (*Rows, map[*Rows]int32, error) {
	firsts, count := map[*Rows]int32{}, 0
	for _, t := range tables {
		if _, met := firsts[t.rows]; !met {
			firsts[t.rows], count = int32(count), count+t.rows.steps[0].Shape().Rows
		}
	}
	if count >= math.MaxInt32 {
		return nil, nil, fmt.Errorf("%w: %d rows are too many to number", gpu.ErrMemory, count)
	}
	width := n.spec.tableWidth()
	chunk := max(1<<20/width, 1) // rows on their way
	cells, staged := n.device.NewTable(count, width), make([]float32, min(chunk, count)*width)
	for rows, first := range firsts {
		src := rows.steps[0]
		for from := 0; from < src.Shape().Rows && n.device.Err() == nil; from += chunk {
			to := min(from+chunk, src.Shape().Rows)
			rows.network.device.Read(staged[:(to-from)*width], src.Slice(from, to))
			n.device.Write(cells.Slice(int(first)+from, int(first)+to), staged[:(to-from)*width])
		}
	}
	return &Rows{network: n, steps: n.spec.stepsOf(cells)}, firsts, nil
}

// together returns the table that is one of these for each fit, or nil if there are none.
func (r *Rows) together(tables []*Table, firsts map[*Rows]int32) *Table {
	if len(tables) == 0 {
		return nil
	}
	starts := make([]int32, 0, len(tables)*tables[0].Len())
	for _, t := range tables {
		first := firsts[t.rows]
		for _, start := range t.starts {
			starts = append(starts, first+start)
		}
	}
	return &Table{rows: r, starts: starts, length: tables[0].length, inOrder: r.network.device.NewIndex(starts)}
}

// Train trains the fits from their present weights, in the first one's Order if it has one.
func (g *Group) Train(ctx context.Context) ([]History, error) {
	failure := g.train(ctx)
	histories, err := historiesOf(g.courses)
	return histories, cmp.Or(failure, err)
}

func (g *Group) train(ctx context.Context) error {
	return g.network.train(ctx, g.courses, g.examples, g.validation, false)
}

// Close frees the GPU's memory.
func (g *Group) Close() { g.network.device.Close() }
