package nn

import (
	"cmp"
	"context"
	"errors"
)

// Options says how to train. Epochs are counted from 1.
type Options struct {
	Optimizer Optimizer
	Schedule  Schedule
	Epochs    int     // most passes over the examples
	L2        float64 // times a weight is added to its mean gradient, after clipping; not for biases or gains
	Clip      float64 // largest norm of a batch's mean gradient; 0 for no clipping
	Seed      uint64  // of the shuffles, dropout and noise

	InOrder bool // meet the examples as the table has them, unshuffled

	// Order, if set, replaces shuffling: it returns the places of the table's
	// examples in an epoch's order, which is the same whenever it is asked.
	Order func(epoch int) []int32

	// Validation, if set, turns early stopping on. Of the epochs from MinEpochs
	// on, that with the lowest loss on this table is kept, and training ends
	// once Patience more have not beaten it. With no Patience the last is kept.
	Validation          *Table
	MinEpochs, Patience int

	// Observer, if set, is told of each epoch, all of which are then validated.
	// The weights are those at its end, and last only for the call.
	Observer func(epoch int, losses Epoch, weights []float32)
}

// History is the course of a fit.
type History struct {
	Epochs []Epoch
	Kept   int // the epoch whose weights were kept
}

// Epoch holds the weighted mean losses of one pass, without the L2 term.
type Epoch struct {
	Loss       float64 // of each batch as it was met, with dropout
	Validation float64 // after the pass; NaN unless early stopping could keep this epoch, or it is observed
}

// ErrDiverged is wrapped by the error of a fit whose loss or weights ran away.
var ErrDiverged = errors.New("training diverged")

// Fit is one network to train.
type Fit struct {
	Weights  []float32 // as many as [Spec.Params]; they are improved in place
	Examples *Table
	Options  Options
}

// Train improves the weights in place. After an error they are of no use. It
// panics if they are not as many as [Spec.Params].
func (n *Network) Train(ctx context.Context, weights []float32, t *Table, o Options) (History, error) {
	histories, err := n.TrainAll(ctx, []Fit{{weights, t, o}})
	return histories[0], err
}

// TrainAll trains each fit as [Network.Train] would: one after another or, on
// the GPU that [WithDevice] chose, all together. Observers are called one at a
// time, but perhaps on another goroutine. The error is the first fit's that failed.
func (n *Network) TrainAll(ctx context.Context, fits []Fit) ([]History, error) {
	courses, err := n.begin(fits)
	if err != nil {
		return historiesOf(courses)
	}
	if a := acceleratorOf(ctx); a.takes(n, fits) {
		a.train(ctx, n, courses)
		return historiesOf(courses)
	}
	for _, c := range courses {
		if n.trainAlone(ctx, c); c.err != nil {
			break
		}
	}
	return historiesOf(courses)
}

func (n *Network) trainAlone(ctx context.Context, c *course) {
	run := func(c *course, stepwise bool) error {
		return cmp.Or(n.train(ctx, []*course{c}, c.Examples, c.Options.Validation, stepwise), c.err)
	}
	if c.err = run(c, false); errors.Is(c.err, ErrDiverged) {
		// Reading the loss at each step would slow every sound fit, so the step is found by a replay.
		replay := &course{Fit: c.Fit}
		replay.Options.Observer = nil
		c.err = cmp.Or(run(replay, true), c.err)
	}
}

func (o Options) validate() error {
	if o.Optimizer == nil || o.Epochs < 1 {
		return errors.New("training needs an optimiser and at least one epoch")
	}
	if o.Validation != nil {
		return o.Validation.trainable()
	}
	return nil
}
