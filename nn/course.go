package nn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/internal/kernel"
)

// A course is how far one fit has come.
type course struct {
	Fit
	History
	err    error
	random rand.PCG // of its shuffles
	best   float64  // the validation loss of the epoch that is kept
	over   bool
}

// begin returns a course for each fit, and the error of the first that cannot be trained.
func (n *Network) begin(fits []Fit) (courses []*course, err error) {
	for _, f := range fits {
		n.checkWeights(f.Weights)
		c := &course{Fit: f, err: cmp.Or(n.deviceErr, f.Examples.trainable(), f.Options.validate())}
		courses, err = append(courses, c), cmp.Or(err, c.err)
	}
	return courses, err
}

func historiesOf(courses []*course) (histories []History, err error) {
	for _, c := range courses {
		histories, err = append(histories, c.History), cmp.Or(err, c.err)
	}
	return histories, err
}

// A lockstep takes a device's fits through their epochs together. They differ
// only in their weights, examples and seeds, and in when they stop.
type lockstep struct {
	*stepper
	courses              []*course
	examples, validation *Table // of all the fits
	order                *kernel.Index
	described            []kernel.Fit
	keys                 []uint64
}

// train runs as many courses as the device has fits. Its error is the device's or
// the context's; a fit that diverges has its own, and the others go on.
func (n *Network) train(ctx context.Context, courses []*course, examples, validation *Table, stepwise bool) error {
	o := courses[0].Options
	l := &lockstep{
		stepper: n.newStepper(o), courses: courses, examples: examples, validation: validation, order: examples.inOrder,
		described: make([]kernel.Fit, len(courses)), keys: make([]uint64, len(courses)),
	}
	defer l.crew.Close()
	if l.stepwise = stepwise; o.Order != nil {
		defer n.device.Arrange(l.order, nil)
	} else if !o.InOrder {
		l.order = n.device.NewIndex(examples.starts)
	}
	l.reset()
	for epoch := 1; epoch <= o.Epochs && l.only(func(c *course) bool { return !c.over }); epoch++ {
		err := l.epoch(ctx, epoch)
		if errors.Is(err, errNotFinite) {
			err = fmt.Errorf("%w in epoch %d: %w", ErrDiverged, epoch, err)
		}
		if err != nil {
			return err
		}
	}
	if l.only(func(c *course) bool { return c.err == nil }) {
		kept := n.read(n.kept)
		for i, c := range courses {
			if c.err == nil && n.device.Err() == nil {
				copy(c.Weights, kept(i))
			}
		}
	}
	return n.device.Err()
}

// reset forgets the last fits.
func (l *lockstep) reset() {
	for i, c := range l.courses {
		seed := c.Options.Seed
		*c = course{Fit: c.Fit, History: History{Epochs: make([]Epoch, 0, c.Options.Epochs)}, best: math.Inf(1), random: *rand.NewPCG(seed, 0)}
		l.described[i] = kernel.Fit{Key: uint32(seed * 0x9e3779b97f4a7c15 >> 32), Gain: float32(1 / c.Examples.meanWeight)}
	}
	l.setFits(l.described)
	row := l.staged[:l.size()]
	clear(row)
	l.device.Write(l.params.Mean, row)
	l.device.Write(l.params.Square, row)
	eachRun(l.layers, row, func(layer *Layer, run []float32) {
		for i := 0; i < len(run) && !layer.isGain; i++ {
			run[i] = float32(l.options.L2)
		}
	})
	l.device.Write(l.params.Decay, row)
	for i, c := range l.courses {
		copy(l.staged[i*l.size():], c.Weights)
	}
	l.device.Write(l.params.Weights, l.staged)
}

// only stops all but the wanted fits, unless none is wanted.
func (l *lockstep) only(wanted func(*course) bool) bool {
	if !slices.ContainsFunc(l.courses, wanted) {
		return false
	}
	changed := false
	for i, c := range l.courses {
		if stopped := !wanted(c); stopped != l.described[i].Stopped {
			l.described[i].Stopped, changed = stopped, true
		}
	}
	if changed {
		l.setFits(l.described)
	}
	return true
}

func (l *lockstep) epoch(ctx context.Context, epoch int) error {
	o := l.options
	observed := slices.ContainsFunc(l.courses, func(c *course) bool { return c.Options.Observer != nil })
	watched := l.validation != nil && o.Patience > 0 && epoch >= min(o.MinEpochs, o.Epochs)
	l.reorder(epoch)
	if err := l.pass(ctx, l.examples, l.order, true); err != nil {
		return err
	}
	l.each(func(i int, c *course) { c.Epochs = append(c.Epochs, Epoch{l.meanLoss(i, c.Examples), math.NaN()}) })
	if watched || observed && l.validation != nil {
		l.device.Arrange(l.validation.inOrder, nil) // it may be the examples' own
		if err := l.pass(ctx, l.validation, l.validation.inOrder, false); err != nil {
			return err
		}
		l.each(func(i int, c *course) { c.Epochs[epoch-1].Validation = l.meanLoss(i, c.Options.Validation) })
	}
	l.each(func(i int, c *course) {
		if err := l.runaway(i, c, watched); err != nil {
			c.err, c.over = fmt.Errorf("%w in epoch %d: %w", ErrDiverged, epoch, err), true
		}
	})
	if observed {
		l.observe(epoch)
	}
	l.each(func(_ int, c *course) { c.judge(epoch, watched) })
	if l.only(func(c *course) bool { return c.Kept == epoch }) {
		l.device.MulAdd(l.kept, 1, l.params.Weights, nil, nil)
	}
	return nil
}

// each visits the courses that are not over.
func (l *lockstep) each(visit func(i int, c *course)) {
	for i, c := range l.courses {
		if !c.over {
			visit(i, c)
		}
	}
}

func (l *lockstep) reorder(epoch int) {
	if l.options.Order != nil {
		l.device.Arrange(l.order, l.options.Order(epoch))
	} else if !l.options.InOrder {
		l.each(func(i int, c *course) { l.keys[i] = c.random.Uint64() })
		l.device.Shuffle(l.order, l.keys)
	}
}

func (l *lockstep) observe(epoch int) {
	weights := l.read(l.params.Weights)
	l.each(func(i int, c *course) {
		if c.Options.Observer != nil && l.device.Err() == nil {
			c.Options.Observer(epoch, c.Epochs[epoch-1], weights(i))
		}
	})
}

// judge keeps the epoch, or else ends the course if its patience has run out.
func (c *course) judge(epoch int, watched bool) {
	switch loss := c.Epochs[epoch-1].Validation; {
	case !watched:
		c.Kept = epoch
	case loss < c.best:
		c.Kept, c.best = epoch, loss
	default:
		c.over = epoch-c.Kept >= c.Options.Patience
	}
}

// maxNorm is far beyond the weights of any sound fit.
const maxNorm = 1e6

// runaway returns the sign that a fit has diverged, if there is one. Each
// comparison is written so that NaN fails it.
func (l *lockstep) runaway(i int, c *course, watched bool) error {
	switch losses := c.Epochs[len(c.Epochs)-1]; {
	case !(losses.Loss <= l.shards[0].loss.ceiling(c.Examples)):
		return fmt.Errorf("the loss reached %.3g", losses.Loss)
	case !(l.norm(i) <= maxNorm):
		return fmt.Errorf("the weights reached a size of %.3g", l.norm(i))
	case watched && !(losses.Validation <= math.MaxFloat64):
		return fmt.Errorf("the validation loss reached %.3g", losses.Validation)
	}
	return nil
}
