package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// fewestTrainBars is the shortest training that one split allows.
const fewestTrainBars = 20

// NewSplit is [New] for [Plan.Train]: its only fold trains on the first
// split.train_share of the bars, and the rest are tested.
func NewSplit(s study.Study, f *market.Frame) (*Plan, error) {
	p, c, trials, err := unscheduled(s, f)
	if err != nil {
		return nil, err
	}
	if p.subject, err = c.subject(trials); err != nil {
		return nil, err
	}
	p.footprint, p.Warnings = p.footprintOf(c.all), append(p.Warnings, p.subject.warnings(p.Frame)...)
	if err := p.checkMemory(); err != nil {
		return nil, err
	}
	warmUp, err := p.warmUp(c.all)
	if err != nil {
		return nil, err
	}
	have, cut, least := len(f.Times), 0, fewestTrainBars
	for _, l := range c.all {
		cut = max(cut, l.trainingBars(have-warmUp))
		least = max(least, 2*(l.study.Label.Horizon+1)+s.Split.Embargo)
	}
	if p.Tested = (split.Range{From: warmUp + cut, To: have}); cut < least || have-p.Tested.From <= fewestTestBars {
		share := s.Split.TrainShare
		need := int(math.Ceil(max(float64(least)/share, (fewestTestBars+1)/(1-share))))
		if have-warmUp >= need {
			return nil, setting.Errorf("split.train", "of the %d bars after the warm-up, train on %d to %d", have-warmUp, least, have-warmUp-fewestTestBars-1)
		}
		return nil, fmt.Errorf("there are %d bars outside the holdout, and this study needs at least %d: %d for its features to warm up and %d to split; give a longer history",
			have, warmUp+need, warmUp, need)
	}
	for _, l := range c.all {
		l.warmUp, l.folds = warmUp, []split.Fold{l.study.Split.On(openingCalendar(f)).Fold(p.Tested, 0)}
	}
	p.Warnings = append(p.Warnings, p.textWarnings()...)
	return p, nil
}

// Reads returns the columns of f that the study's features read.
func Reads(s study.Study, f *market.Frame) ([]string, error) {
	p, c, trials, err := unscheduled(s, f)
	if err != nil {
		return nil, err
	}
	p.subject, err = c.subject(trials)
	return p.Columns(), err
}

// trainingBars returns how many of n bars come before the validation.
func (l *learned) trainingBars(n int) int {
	if s := l.study.Split; s.Train > 0 && s.Kind != split.Rolling {
		return s.Train + s.Embargo
	}
	return int(l.study.Split.TrainShare * float64(n))
}

// Train fits each trial of a plan from [NewSplit], and compares the best with its baselines.
func (p *Plan) Train(ctx context.Context, w Watch) (*Trained, error) {
	on, trials := p.stage(p.Frame, w.Threads), p.subject.trials
	return w.train(ctx, len(trials), func(i int) (*lesson, error) { return p.lesson(ctx, on, trials[i]) })
}

func (p *Plan) lesson(ctx context.Context, on *stage, t *trial) (*lesson, error) {
	l := t.source.(*learned) // NewSplit takes no program
	scored, labelled, unit := on.labelled(l)
	trading := func(scored model.Dataset) func(model.Model) []float64 {
		return func(m model.Model) []float64 {
			fc := l.blank(scored, unit)
			l.predict(fc, m, scored, p.Tested)
			return t.backtest(p.Frame, fc, p.Tested).Returns
		}
	}
	s := &lesson{
		name: t.name, study: l.study, kind: l.kind, classes: l.study.Label.ClassNames(),
		closes: p.Frame.Column(market.Close), when: p.Frame.When, perYear: p.Calendar.BarsPerYear,
		warnings: on.undefined(l), returns: trading(scored),
		save: func(last fit) *SavedModel { return l.save(p.Frame, t, last) },
	}
	if l.kind.regresses {
		labelled.Class, labelled.Classes, s.classes = nil, 0, nil
	}
	// Nobody knows in advance which moves will be too small to train on, so those are validated too.
	tested := labelled
	if l.study.Label.Kind == label.UpDown {
		tested = keep(scored, func(row int32) bool { return !isNaN(scored.Outcome[row]) })
	}
	if err := s.divide(labelled, tested.Rows, l.folds[0]); err != nil || l.reader == nil {
		return s, err
	}
	return s, s.read(ctx, l.reader, scored.Between(int32(p.Tested.From), int32(p.Tested.To)), trading)
}

// undefined names the features that cost rows after their warm-up.
func (s *stage) undefined(l *learned) (warnings []string) {
	if _, takes := l.learner.(model.MissingLearner); takes {
		return nil
	}
	d, counts := s.rows(l.features), make([]int, len(l.features.Names()))
	first := slices.Repeat([]int{len(s.frame.Times)}, len(counts))
	for symbol := range s.frame.Symbols {
		begun := false
		for cell, end := s.frame.Span(symbol); cell < end; cell++ {
			values := d.Row(int32(cell))
			begun = begun || !slices.ContainsFunc(values, isNaN)
			for j, x := range values {
				if begun && isNaN(x) {
					counts[j], first[j] = counts[j]+1, min(first[j], int(d.Bar[cell]))
				}
			}
		}
	}
	for j, n := range counts {
		if n > 0 {
			warnings = append(warnings, fmt.Sprintf("Feature %s is not finite on %d rows after its warm-up, first on %s, so they were left out. "+
				"Guard its division or logarithm, or fill it in with coalesce.", d.Features[j], n, s.frame.When(first[j])))
		}
	}
	return warnings
}
