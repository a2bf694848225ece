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

// Options says how to train. Epochs are counted from 1.
type Options struct {
	Optimizer Optimizer
	Epochs    int     // most passes over the examples
	L2        float64 // times a weight is added to its mean gradient, after clipping; not for biases
	Clip      float64 // largest norm of a batch's mean gradient; 0 for no clipping
	Seed      uint64  // of the shuffles and of dropout

	InOrder bool // meet the examples as the table has them, unshuffled

	// Order, if set, replaces shuffling: it returns an epoch's row numbers, as
	// many as the table has.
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

var errNotFinite = errors.New("the loss is not finite")

// maxWeight is far beyond any weight of a sound fit.
const maxWeight = 1e6

// Train improves the weights in place. After an error they are of no use. It
// panics if they are not as many as [Spec.Params].
func (n *Network) Train(ctx context.Context, weights []float32, t *Table, o Options) (History, error) {
	if err := cmp.Or(n.deviceErr, t.trainable(), o.validate()); err != nil {
		return History{}, err
	}
	start := slices.Clone(weights)
	history, err := n.train(ctx, weights, t, o, false)
	if errors.Is(err, ErrDiverged) {
		// Reading the loss at each step would slow every sound fit, so the step is found by a replay.
		o.Observer = nil
		_, precise := n.train(ctx, start, t, o, true)
		err = cmp.Or(precise, err)
	}
	return history, err
}

func (n *Network) train(ctx context.Context, weights []float32, t *Table, o Options, stepwise bool) (History, error) {
	n.reset(weights, o.L2)
	f := fit{
		Network: n, stepwise: stepwise, options: o, table: t, order: n.device.NewIndex(t.rows),
		step: o.Optimizer.start(n.device, &n.params), random: rand.New(rand.NewPCG(o.Seed, 0)),
	}
	history, best := History{Epochs: make([]Epoch, 0, o.Epochs)}, math.Inf(1)
	for epoch := 1; epoch <= o.Epochs; epoch++ {
		watched := o.Validation != nil && o.Patience > 0 && epoch >= min(o.MinEpochs, o.Epochs)
		losses, err := f.epoch(ctx, epoch, watched || o.Validation != nil && o.Observer != nil)
		if errors.Is(err, errNotFinite) {
			err = fmt.Errorf("%w in epoch %d: %w", ErrDiverged, epoch, err)
		}
		if err != nil {
			return history, err
		}
		history.Epochs = append(history.Epochs, losses)
		current := n.weights()
		if err := f.runaway(losses, watched, current); err != nil {
			return history, fmt.Errorf("%w in epoch %d: %w", ErrDiverged, epoch, err)
		}
		if o.Observer != nil {
			o.Observer(epoch, losses, current)
		}
		if !watched || losses.Validation < best {
			copy(weights, current)
			history.Kept = epoch
			if watched {
				best = losses.Validation
			}
		} else if epoch-history.Kept >= o.Patience {
			break
		}
	}
	return history, nil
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

// reset forgets the last fit.
func (n *Network) reset(weights []float32, l2 float64) {
	clear(n.staged)
	n.device.Write(n.params.Mean, n.staged)
	n.device.Write(n.params.Square, n.staged)
	for i := range n.claimed {
		n.staged[i] = float32(l2)
	}
	for _, i := range n.biases {
		n.staged[i] = 0
	}
	n.device.Write(n.params.Decay, n.staged)
	n.setWeights(weights)
}

// fit is the state of one call of Train.
type fit struct {
	*Network
	options  Options
	table    *Table
	order    *kernel.Index
	step     func()
	random   *rand.Rand
	stepwise bool // check the loss at every step
}

func (f *fit) epoch(ctx context.Context, epoch int, watched bool) (Epoch, error) {
	if f.options.Order != nil {
		f.device.WriteIndex(f.order, f.options.Order(epoch))
	} else if !f.options.InOrder {
		f.device.Shuffle(f.order, f.random.Uint64())
	}
	losses := Epoch{Validation: math.NaN()}
	var err error
	losses.Loss, err = f.pass(ctx, f.table, f.order, f.random)
	if err == nil && watched {
		losses.Validation, err = f.pass(ctx, f.options.Validation, f.options.Validation.inOrder, nil)
	}
	return losses, err
}

// pass returns the mean loss over the table. Given random, it learns as it goes.
func (f *fit) pass(ctx context.Context, t *Table, order *kernel.Index, random *rand.Rand) (float64, error) {
	f.clearTotals()
	for from := 0; from < t.rows; from += f.batchRows {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		f.judge(t, f.forward(t, order, from, random))
		if random == nil {
			continue
		}
		if f.stepwise && !(f.meanLoss(t) <= math.MaxFloat64) {
			return 0, fmt.Errorf("%w at step %d", errNotFinite, from/f.batchRows+1)
		}
		f.backward()
		if f.options.Clip > 0 {
			f.device.Clip(f.params.Grad, float32(f.options.Clip))
		}
		f.step()
	}
	return f.meanLoss(t), nil
}

// runaway returns the sign that the fit has diverged, if there is one. Each
// comparison is written so that NaN fails it.
func (f *fit) runaway(losses Epoch, watched bool, weights []float32) error {
	if !(losses.Loss <= f.loss.ceiling(f.table)) {
		return fmt.Errorf("the loss reached %.3g", losses.Loss)
	}
	for _, w := range weights {
		if !(w >= -maxWeight && w <= maxWeight) {
			return fmt.Errorf("a weight reached %.3g", w)
		}
	}
	if watched && !(losses.Validation <= math.MaxFloat64) {
		return fmt.Errorf("the validation loss reached %.3g", losses.Validation)
	}
	return nil
}
