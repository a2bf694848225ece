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
	Schedule  Schedule
	Epochs    int     // most passes over the examples
	L2        float64 // times a weight is added to its mean gradient, after clipping; not for biases or gains
	Clip      float64 // largest norm of a batch's mean gradient; 0 for no clipping
	Seed      uint64  // of the shuffles, dropout and noise

	InOrder bool // meet the examples as the table has them, unshuffled

	// Order, if set, replaces shuffling: it returns the first rows of the table's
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
	f := fit{stepper: n.newStepper(o), examples: t, shuffled: n.device.NewIndex(t.starts), random: rand.New(rand.NewPCG(o.Seed, 0))}
	defer f.crew.Close()
	f.stepwise = stepwise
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
	eachRun(n.layers, n.staged, func(l *Layer, run []float32) {
		for i := 0; i < len(run) && !l.isGain; i++ {
			run[i] = float32(l2)
		}
	})
	n.device.Write(n.params.Decay, n.staged)
	n.setWeights(weights)
}

// fit is the state of one call of Train.
type fit struct {
	*stepper
	examples *Table
	shuffled *kernel.Index
	random   *rand.Rand
}

func (f *fit) epoch(ctx context.Context, epoch int, validated bool) (losses Epoch, err error) {
	if f.options.Order != nil {
		f.device.WriteIndex(f.shuffled, f.options.Order(epoch))
	} else if !f.options.InOrder {
		f.device.Shuffle(f.shuffled, f.random.Uint64())
	}
	losses.Validation = math.NaN()
	losses.Loss, err = f.pass(ctx, f.examples, f.shuffled, true)
	if v := f.options.Validation; err == nil && validated {
		losses.Validation, err = f.pass(ctx, v, v.inOrder, false)
	}
	return losses, err
}

// runaway returns the sign that the fit has diverged, if there is one. Each
// comparison is written so that NaN fails it.
func (f *fit) runaway(losses Epoch, watched bool, weights []float32) error {
	if !(losses.Loss <= f.shards[0].loss.ceiling(f.examples)) {
		return fmt.Errorf("the loss reached %.3g", losses.Loss)
	}
	for _, w := range weights {
		if !(w*w <= maxWeight*maxWeight) {
			return fmt.Errorf("a weight reached %.3g", w)
		}
	}
	if watched && !(losses.Validation <= math.MaxFloat64) {
		return fmt.Errorf("the validation loss reached %.3g", losses.Validation)
	}
	return nil
}
