// Package net is the neural network learner: the average of a few small
// multilayer perceptrons that differ only in their seeds.
package net

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/model"
	"github.com/assay/assay/nn"
)

// maxParams bounds the weights of all seeds together, which a model must hold.
const maxParams = 100_000_000

// Learner fits networks.
type Learner struct {
	Settings model.Settings
	Scale    model.Scale

	// Validation, if not nil, holds the rows to watch, in place of a tail of the
	// training rows. They are labelled rows of the same matrix. With a
	// model.patience of 0 they are only observed, and choose nothing.
	Validation []int32
	// Observer, if set, is called by Fit after each epoch of each network.
	Observer func(Epoch)
}

// Epoch is what an observer is told. A loss is a weighted mean: of half the
// squared error or, for classes, of the cross-entropy.
type Epoch struct {
	Member, Number int     // the seed's network and its epoch, both from 1
	Loss           float64 // of the training batches as they were met, with dropout
	Validation     float64 // after the epoch; NaN if no rows are watched
	// Model returns this one network as it now stands. Call it before the observer returns.
	Model func() *Model
}

// New returns a learner with no observer.
func New(s model.Settings, scale model.Scale) Learner { return Learner{Settings: s, Scale: scale} }

// Layers describes one of the networks that Fit would train on these rows.
func (l Learner) Layers(train model.Dataset) []nn.Layer { return l.spec(train).Layers() }

func (l Learner) spec(train model.Dataset) nn.Spec {
	s := l.Settings
	return nn.Spec{
		Inputs: len(train.Features), Hidden: slices.Clone(s.Hidden), Activation: nn.Activation(s.Activation),
		Classes: train.Classes, Dropout: s.Dropout, NoBias: !s.Bias,
	}
}

// Fit implements [model.Learner].
func (l Learner) Fit(ctx context.Context, train model.Dataset, seed uint64) (model.Model, error) {
	if err := train.Trainable(); err != nil {
		return nil, err
	}
	s := l.Settings
	m := &Model{Spec: l.spec(train)}
	network, err := l.network(m.Spec, train.Len())
	if err != nil {
		return nil, err
	}
	m.Scaler, m.Scorer = model.FitScaler(l.Scale, train), model.FitScorer(train)

	options := l.options(train.Classes)
	head, tail := l.split(train)
	examples := network.NewTable(head.Len(), m.examples(head))
	if tail.Len() > 0 {
		options.Validation = network.NewTable(tail.Len(), m.examples(tail))
	}
	for member := range s.Seeds {
		random := rand.New(rand.NewPCG(seed, uint64(member)))
		weights := m.Spec.Init(random)
		options.Seed = random.Uint64()
		options.Observer = l.observer(m, member)
		history, err := network.Train(ctx, weights, examples, options)
		if err != nil {
			return nil, l.advise(err)
		}
		m.Weights, m.Curves = append(m.Weights, weights), append(m.Curves, curveOf(history))
	}
	return m, nil
}

func (l Learner) observer(m *Model, member int) func(int, nn.Epoch, []float32) {
	if l.Observer == nil {
		return nil
	}
	return func(epoch int, losses nn.Epoch, weights []float32) {
		l.Observer(Epoch{member + 1, epoch, losses.Loss, losses.Validation, func() *Model {
			one := *m
			one.Weights, one.Curves = [][]float32{slices.Clone(weights)}, nil
			return &one
		}})
	}
}

// advise adds what to do about a fit that diverged.
func (l Learner) advise(err error) error {
	switch {
	case !errors.Is(err, nn.ErrDiverged):
		return err
	case l.Scale == model.Unscaled:
		return fmt.Errorf("%w; set features.scale, lower model.learning_rate or set model.clip", err)
	default:
		return fmt.Errorf("%w; lower model.learning_rate or set model.clip", err)
	}
}

// network checks the settings and sizes before it allocates anything.
func (l Learner) network(mlp nn.Spec, rows int) (*nn.Network, error) {
	s := l.Settings
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if mlp.Inputs == 0 {
		return nil, setting.Errorf("features.use", "a network needs at least one feature")
	}
	batch := min(s.Batch, rows)
	if err := mlp.Validate(batch); err != nil {
		return nil, setting.Errorf("model.hidden", "%w; use fewer units or a smaller model.batch", err)
	}
	if mlp.Params() > maxParams/s.Seeds {
		return nil, setting.Errorf("model.seeds", "%d networks of %d parameters pass the limit of %d in all; use fewer seeds or units",
			s.Seeds, mlp.Params(), maxParams)
	}
	return nn.New(mlp, batch)
}

func (l Learner) options(classes int) nn.Options {
	s := l.Settings
	o := nn.Options{
		Optimizer: nn.Adam{Rate: s.LearningRate}, Epochs: s.Epochs, L2: s.Decay(classes), Clip: s.Clip,
		MinEpochs: s.MinEpochs, Patience: s.Patience, InOrder: !s.Shuffle,
	}
	if s.Optimizer == "sgd" {
		o.Optimizer = nn.SGD{Rate: s.LearningRate, Momentum: s.Momentum}
	}
	return o
}

// split returns the rows to learn from and those that early stopping watches.
// Where a tail is not wanted, or the rows cannot spare one, all are learned from.
func (l Learner) split(train model.Dataset) (head, tail model.Dataset) {
	if l.Validation != nil {
		return train, train.View(l.Validation)
	}
	if l.Settings.Patience > 0 {
		head, tail = train.PurgedTail(l.Settings.Validation)
		if head.Len() >= 2 && hasWeight(head) && hasWeight(tail) {
			return head, tail
		}
	}
	return train, train.View(nil)
}

func hasWeight(d model.Dataset) bool {
	return slices.ContainsFunc(d.Rows, func(row int32) bool { return d.WeightOf(row) != 0 })
}
