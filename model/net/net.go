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

// New returns a learner that trains on the goroutine that calls Fit.
func New(s model.Settings, scale model.Scale) model.Learner {
	return learner{settings: s, scale: scale}
}

type learner struct {
	settings model.Settings
	scale    model.Scale
}

// Fit implements [model.Learner].
func (l learner) Fit(ctx context.Context, train model.Dataset, seed uint64) (model.Model, error) {
	if err := train.Trainable(); err != nil {
		return nil, err
	}
	s := l.settings
	m := &Model{MLP: nn.MLP{
		Inputs: len(train.Features), Hidden: slices.Clone(s.Hidden), Activation: nn.Activation(s.Activation),
		Classes: train.Classes, Dropout: s.Dropout,
	}}
	network, err := l.network(m.MLP, train.Len())
	if err != nil {
		return nil, err
	}
	m.Scaler, m.Scorer = model.FitScaler(l.scale, train), model.FitScorer(train)

	options := l.options(train.Classes)
	head, tail := l.split(train)
	examples := network.NewTable(head.Len(), m.examples(head))
	if tail.Len() > 0 {
		options.Validation = network.NewTable(tail.Len(), m.examples(tail))
	}
	for member := range s.Seeds {
		random := rand.New(rand.NewPCG(seed, uint64(member)))
		weights := m.MLP.Init(random)
		options.Seed = random.Uint64()
		_, err := network.Train(ctx, weights, examples, options)
		if err != nil {
			return nil, l.advise(err)
		}
		m.Weights = append(m.Weights, weights)
	}
	return m, nil
}

// advise adds what to do about a fit that diverged.
func (l learner) advise(err error) error {
	switch {
	case !errors.Is(err, nn.ErrDiverged):
		return err
	case l.scale == model.Unscaled:
		return fmt.Errorf("%w; set features.scale, lower model.learning_rate or set model.clip", err)
	default:
		return fmt.Errorf("%w; lower model.learning_rate or set model.clip", err)
	}
}

// network checks the settings and sizes before it allocates anything.
func (l learner) network(mlp nn.MLP, rows int) (*nn.Network, error) {
	s := l.settings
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

func (l learner) options(classes int) nn.Options {
	s := l.settings
	o := nn.Options{
		Optimizer: nn.Adam{Rate: s.LearningRate}, Epochs: s.Epochs, L2: s.Decay(classes), Clip: s.Clip,
		MinEpochs: s.MinEpochs, Patience: s.Patience,
	}
	if s.Optimizer == "sgd" {
		o.Optimizer = nn.SGD{Rate: s.LearningRate, Momentum: s.Momentum}
	}
	return o
}

// split returns the rows to learn from and those that early stopping watches.
// Where a tail is not wanted, or the rows cannot spare one, all are learned from.
func (l learner) split(train model.Dataset) (head, tail model.Dataset) {
	if l.settings.Patience > 0 {
		head, tail = train.PurgedTail(l.settings.Validation)
		if head.Len() >= 2 && hasWeight(head) && hasWeight(tail) {
			return head, tail
		}
	}
	return train, train.View(nil)
}

func hasWeight(d model.Dataset) bool {
	return slices.ContainsFunc(d.Rows, func(row int32) bool { return d.WeightOf(row) != 0 })
}
