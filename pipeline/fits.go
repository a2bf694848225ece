package pipeline

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/assay/assay/model"
)

// A series is the fits of one trial or baseline on the real market, one for each
// fold. Trials that differ only in how they trade share one. Like a [Unit], it is
// a pure function of the plan's subject, so it may be fitted on any machine.
func (p *Plan) series() []*learned {
	all := contender{trials: slices.Clone(p.subject.trials)}
	for _, baseline := range p.baselines {
		all.trials = append(all.trials, baseline.trials...)
	}
	return all.sources()
}

// SeriesWork returns the cost of each series of fits that [Plan.Run] makes, in the units of [Plan.Work].
func (p *Plan) SeriesWork() (work []float64) {
	rows := p.members()
	for _, l := range p.series() {
		work = append(work, l.fitting(rows))
	}
	return work
}

// FitSeries returns the model of each fold of a series. It scores and trades nothing.
func (p *Plan) FitSeries(ctx context.Context, series, threads int) ([]*SavedModel, error) {
	all := p.series()
	if series < 0 || series >= len(all) {
		return nil, fmt.Errorf("there is no series %d among the study's %d", series+1, len(all))
	}
	l, on := all[series], p.stage(p.Frame, threads)
	_, trained, _ := on.labelled(l)
	models := make([]*SavedModel, len(l.folds))
	_, err := l.fitFolds(ctx, on, trained, func(k int, f fit) { models[k] = l.save(p.Frame, &trial{study: l.study}, f) })
	return models, err
}

// Fitted returns what [Plan.FitSeries] gave for a series, or nil to have it fitted here.
type Fitted func(ctx context.Context, series int) []*SavedModel

// WithFitted returns the same plan, but its Run fits only what fitted lacks.
func (p *Plan) WithFitted(fitted Fitted) *Plan {
	with, all := *p, p.series()
	var asking sync.Mutex
	with.ready = func(ctx context.Context, l *learned) (models []model.Model) {
		asking.Lock()
		saved := fitted(ctx, slices.Index(all, l))
		asking.Unlock()
		if len(saved) != len(l.folds) {
			return nil
		}
		for _, m := range saved {
			models = append(models, m.whole())
		}
		return models
	}
	return &with
}

// readyMade returns the model of each fold of a source, or nil if they have yet to be fitted.
type readyMade func(context.Context, *learned) []model.Model
