package net

import (
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/model"
	"github.com/assay/assay/nn"
)

// maxParams bounds the weights of all seeds together, so that a saved model can be read again.
const maxParams = 30_000_000

// Window returns the bars of features that one forecast reads. It is 1 for
// every kind of model but the sequence networks.
func Window(s model.Settings) int {
	if s.Sequential() {
		return s.Window
	}
	return 1
}

// Work estimates the cost of training on one row, in passes of a weight over it.
func Work(s model.Settings, features, classes int) float64 {
	spec := specOf(s, features+s.SymbolEmbedding+s.SectorEmbedding, classes)
	if spec.Validate(1) != nil {
		return 0 // the first fit will say why
	}
	return spec.Work() * float64(s.Epochs) * float64(s.Seeds)
}

// Weights returns the count of weights in all seeds' networks, or 0 if they pass a limit.
func Weights(s model.Settings, features, classes int) int {
	m := Model{Spec: specOf(s, features+s.SymbolEmbedding+s.SectorEmbedding, classes)}
	if m.Spec.Validate(1) != nil || m.Params() > maxParams/s.Seeds {
		return 0 // the first fit will say why
	}
	return m.Params() * s.Seeds
}

func specOf(s model.Settings, features, classes int) nn.Spec {
	spec := nn.Spec{
		Kind: nn.Kind(s.Kind), Inputs: features, Hidden: slices.Clone(s.Hidden), Activation: nn.Activation(s.Activation),
		NoBias: !s.Bias, LayerNorm: s.LayerNorm, Classes: classes, Huber: s.Huber, Dropout: s.Dropout, Noise: s.Noise,
	}
	if spec.Kind != nn.MLP {
		spec.Window = s.Window
	}
	switch spec.Kind {
	case nn.Transformer:
		spec.Heads, spec.Causal = s.Heads, s.Causal
	case nn.TCN:
		spec.Taps, spec.Residual = s.Kernel, s.Residual
		// A single width stands for as many layers as it takes to see the whole window.
		for len(s.Hidden) == 1 && 1+(s.Kernel-1)*(1<<len(spec.Hidden)-1) < s.Window {
			spec.Hidden = append(spec.Hidden, s.Hidden[0])
		}
	}
	return spec
}

// blank returns a model that has yet to be fitted. It checks the settings and
// sizes before anything large is allocated.
func (l Learner) blank(train model.Dataset) (*Model, error) {
	s := l.Settings
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if len(train.Features) == 0 {
		return nil, setting.Errorf("features.use", "a network needs at least one feature")
	}
	if s.Huber > 0 && train.Classes > 0 {
		return nil, setting.Errorf("model.huber", "it softens the error of a forecast, and this label has classes; set it to 0, or learn a number")
	}
	m := &Model{Spec: specOf(s, len(train.Features), train.Classes)}
	if err := m.embed(train, s.SymbolEmbedding, s.SectorEmbedding); err != nil {
		return nil, err
	}
	if err := m.Spec.Validate(predictBatch); err != nil {
		return nil, setting.Errorf("model.hidden", "%w", err)
	}
	if err := m.Spec.Validate(max(min(s.Batch, train.Len()), 1)); err != nil {
		return nil, setting.Errorf("model.hidden", "%w; use fewer units or a smaller model.batch", err)
	}
	if m.Params() > maxParams/s.Seeds {
		return nil, setting.Errorf("model.seeds", "%d networks of %d parameters pass the limit of %d in all; use fewer seeds or units",
			s.Seeds, m.Params(), maxParams)
	}
	return m, nil
}

func (l Learner) options(classes int) nn.Options {
	s := l.Settings
	o := nn.Options{
		Optimizer: nn.Adam{Rate: s.LearningRate}, Schedule: nn.Schedule{WarmUp: s.WarmUp, Cosine: s.Schedule == "cosine"},
		Epochs: s.Epochs, L2: s.Decay(classes), Clip: s.Clip, MinEpochs: s.MinEpochs, Patience: s.Patience, InOrder: !s.Shuffle,
	}
	switch s.Optimizer {
	case "adamw":
		o.Optimizer = nn.AdamW{Rate: s.LearningRate}
	case "sgd":
		o.Optimizer = nn.SGD{Rate: s.LearningRate, Momentum: s.Momentum}
	}
	return o
}
