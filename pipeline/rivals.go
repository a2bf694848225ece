package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/diagnose"
	"github.com/assay/assay/model"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// filled returns the lesson with each missing feature, which only trees take, at its training mean.
func (l *lesson) filled() *lesson {
	if l.train.Trainable() == nil && l.validation.Trainable() == nil {
		return l
	}
	width, whole := len(l.train.Features), *l
	sums, counts := make([]float64, width), make([]float64, width)
	for _, row := range l.train.Rows {
		for j, x := range l.train.Row(row) {
			if !isNaN(x) {
				sums[j], counts[j] = sums[j]+float64(x), counts[j]+1
			}
		}
	}
	matrix := slices.Clone(l.train.Matrix)
	for i, x := range matrix {
		if j := i % width; isNaN(x) {
			matrix[i] = float32(sums[j] / max(counts[j], 1))
		}
	}
	whole.train.Matrix, whole.validation.Matrix = matrix, matrix
	return &whole
}

// rivals returns the studies of the models that the lesson's has to beat.
func (l *lesson) rivals(ctx context.Context) []study.Study {
	linear, trees := l.study, l.study
	linear.Model, linear.Features.Scale = model.Defaults(), model.ZScore // the scale that its default penalty is made for
	if linear.Model.Kind = Ridge; l.classes != nil {
		linear.Model.Kind = logistic
	}
	ranked := linear
	if ranked.Features.Scale = model.Rank; l.study.Features.Scale == model.Rank && l.rehearse(ctx, ranked) < l.rehearse(ctx, linear) {
		linear = ranked // no lead may come of the inputs alone
	}
	all := []study.Study{linear}
	if trees.Model.Kind = "gbm"; l.trees {
		all = append(all, trees)
	}
	return slices.DeleteFunc(all, func(s study.Study) bool { return l.name == "" && s.Fingerprint() == l.study.Fingerprint() })
}

// rehearse returns a study's loss on the last training rows, once fitted to a
// sample of the others. It is NaN if they are too few.
func (l *lesson) rehearse(ctx context.Context, s study.Study) result.Number {
	const enough = 50_000
	head, tail := l.train.PurgedTail(l.study.Model.Validation)
	m, err := kinds[s.Model.Kind].learner(s).Fit(ctx, diagnose.Sample(head, enough), foldSeed(s, 0))
	if err != nil {
		return result.Undefined()
	}
	return l.base().Measure(m, tail).Loss
}

// baselines fits the rivals to the lesson's own rows.
func (l *lesson) baselines(ctx context.Context, w Watch) (all []result.Scored, models []model.Model, err error) {
	l = l.filled()
	for _, s := range l.rivals(ctx) {
		name, learner := s.Model.Kind, onThreads(kinds[s.Model.Kind].learner(s), w.Threads)
		w.Progress("Fitting "+name, 0, 1)
		m, err := learner.Fit(ctx, l.train, foldSeed(s, 0))
		if err != nil {
			return nil, nil, fmt.Errorf("the %s baseline: %w", name, err)
		}
		if l.name == "" && name == l.study.Model.Kind {
			name = "default " + name
		}
		scored := score(name, m, l.base().Measure, l)
		if !l.kind.isRule() { // a forecast cannot be traded as a rule's stance is
			_, scored.Sharpe = l.trade(m)
		}
		all, models = append(all, scored), append(models, m)
	}
	return all, models, nil
}
