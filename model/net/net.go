// Package net is the neural network learner: the average of a few networks of
// one shape, which differ only in their seeds and perhaps their resamples.
package net

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/model"
	"github.com/assay/assay/nn"
)

// Learner fits networks of the kind that its settings name.
type Learner struct {
	Settings model.Settings
	Scale    model.Scale
	// Threads is how many a large network may train on; 0 is 1. It changes no result.
	Threads int

	// Observer, if set, is called by Fit after each epoch of each network.
	Observer func(Epoch)
}

// Epoch is what an observer is told. A loss is a weighted mean: of half the
// squared error (or Huber's loss) or, for classes, of the cross-entropy.
type Epoch struct {
	Member, Number int     // the seed's network and its epoch, both from 1
	Loss           float64 // of the training batches as they were met, with dropout
	Validation     float64 // after the epoch; NaN if no rows are watched
	// Model returns this one network as it now stands. Call it before the observer returns.
	Model func() *Model
}

// New returns a learner with no observer, which trains on the goroutine that calls Fit.
func New(s model.Settings, scale model.Scale) Learner { return Learner{Settings: s, Scale: scale} }

// Layers describes one of the networks that Fit would train on these rows. It
// is nil if Fit would refuse the settings.
func (l Learner) Layers(train model.Dataset) []nn.Layer {
	m, err := l.blank(train.Windowed(Window(l.Settings)))
	if err != nil {
		return nil
	}
	return m.Layers()
}

// Fit implements [model.Learner]. Rows that end no whole window are left out.
func (l Learner) Fit(ctx context.Context, train model.Dataset, seed uint64) (model.Model, error) {
	train, err := trainable(train, Window(l.Settings))
	if err != nil {
		return nil, err
	}
	m, err := l.blank(train)
	if err != nil {
		return nil, err
	}
	network, err := nn.New(m.Spec, min(l.Settings.Batch, train.Len()), l.Threads)
	if err != nil {
		return nil, err
	}
	m.Scaler, m.Scorer = model.FitScaler(l.Scale, train), model.FitScorer(train)
	if l.Settings.Focuses() && m.Spec.Rows() == 1 && len(m.Names) == 0 { // a focus sees neither earlier bars nor names
		m.Focus = focusOn(train, l.standardiser(m, train), m.Scorer.Mean)
	}

	options := l.options(train.Classes)
	head, tail := l.split(train)
	scaled, starts := m.upload(network, train.View(slices.Concat(head.Rows, tail.Rows)), true)
	if tail.Len() > 0 {
		options.Validation = scaled.Table(starts[head.Len():])
	}
	examples := scaled.Table(starts[:head.Len()])
	fits := make([]nn.Fit, l.Settings.Seeds)
	for member := range fits {
		random := rand.New(rand.NewPCG(seed, uint64(member)))
		weights := m.Spec.Init(random)
		options.Seed, options.Observer = random.Uint64(), l.observer(m, member)
		if l.Settings.Bootstrap > 0 {
			examples = scaled.Table(resample(head, starts, l.Settings.Bootstrap, random))
		}
		fits[member] = nn.Fit{Weights: weights, Examples: examples, Options: options}
	}
	histories, err := network.TrainAll(ctx, fits)
	if err != nil {
		return nil, l.advise(err)
	}
	for member, f := range fits {
		m.Weights, m.Curves = append(m.Weights, m.withUnseen(f.Weights)), append(m.Curves, curveOf(histories[member]))
	}
	return m, nil
}

// standardiser returns the rows' z-scores: the model's own, if those are what it reads.
func (l Learner) standardiser(m *Model, train model.Dataset) model.Scaler {
	if l.Scale == model.ZScore {
		return m.Scaler
	}
	return model.FitScaler(model.ZScore, train)
}

// trainable returns the rows that end a whole window, if they can be learned from.
func trainable(train model.Dataset, window int) (model.Dataset, error) {
	if err := train.Trainable(); err != nil || window <= 1 {
		return train, err
	}
	whole := train.Windowed(window)
	if whole.Len() < 2 {
		return whole, fmt.Errorf("%d of the %d training rows end a whole window of %d bars, and a fit needs at least 2; shorten model.window",
			whole.Len(), train.Len(), window)
	}
	// The windows reach rows that are not trained on, whose labels do not matter.
	reached := whole
	reached.Rows, _ = cover(whole, window)
	reached.Outcome = make([]float32, len(whole.Outcome))
	return whole, reached.Trainable()
}

func (l Learner) observer(m *Model, member int) func(int, nn.Epoch, []float32) {
	if l.Observer == nil {
		return nil
	}
	return func(epoch int, losses nn.Epoch, weights []float32) {
		l.Observer(Epoch{member + 1, epoch, losses.Loss, losses.Validation, func() *Model {
			one := *m
			one.Weights, one.Curves = [][]float32{m.withUnseen(slices.Clone(weights))}, nil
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

// split returns the rows to learn from and those that early stopping watches.
// Where a tail is not wanted, or the rows cannot spare one, all are learned from.
func (l Learner) split(train model.Dataset) (head, tail model.Dataset) {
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

// resample draws as many bars as d has by the stationary bootstrap, and returns
// the starts of their rows, in time order. A bar's rows stay together, since
// symbols move together.
func resample(d model.Dataset, starts []int32, meanLength int, random *rand.Rand) (drawn []int32) {
	var edges []int // of each bar's rows
	for i, row := range d.Rows {
		if i == 0 || d.Bar[row] != d.Bar[d.Rows[i-1]] {
			edges = append(edges, i)
		}
	}
	counts, bar := make([]int, len(edges)), random.IntN(len(edges))
	for range counts {
		counts[bar]++
		if bar = (bar + 1) % len(counts); random.IntN(meanLength) == 0 {
			bar = random.IntN(len(counts))
		}
	}
	edges = append(edges, d.Len())
	for bar, count := range counts {
		for range count {
			drawn = append(drawn, starts[edges[bar]:edges[bar+1]]...)
		}
	}
	return drawn
}
