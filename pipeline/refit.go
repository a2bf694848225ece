package pipeline

import (
	"context"
	"slices"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// Refits is a study's calendar of fits, as plain data that goes on past the end of its bars.
type Refits struct {
	Bars     []int // those on which a new model takes over, ascending
	Next     int   // the first such bar after them
	Every    int   // the distance between later ones; 0 if there are none
	Earliest int   // no bar before it is trained on
	WarmUp   int   // the first bar with a row to learn from
}

// Refits returns the plan's calendar.
func (p *Plan) Refits() Refits {
	r := Refits{WarmUp: p.subject.sources()[0].warmUp}
	for _, w := range p.windows {
		r.Bars = append(r.Bars, w.From)
	}
	switch s := p.subject.sources()[0].split; {
	case s.Kind == split.Single:
	case s.Folds > 0 && s.Kind != split.CPCV: // its edges would move with every bar, so they stay as they are now
		r.Every = p.Tested.To - r.Bars[len(r.Bars)-1]
	default:
		r.Every = s.Test
	}
	r.Next = r.Bars[len(r.Bars)-1] + r.Every
	return r
}

// Before returns the bars before end on which a new model takes over.
func (r Refits) Before(end int) []int {
	n, _ := slices.BinarySearch(r.Bars, end)
	bars := slices.Clone(r.Bars[:n])
	for bar := r.Next; r.Every > 0 && bar < end; bar += r.Every {
		bars = append(bars, bar)
	}
	return bars
}

// Fit returns the model that the study's walk-forward has in force on the last
// bar of f, which is at or after the first refit. It reads no bar after that
// model's own refit. A search runs all the earlier windows too, to pick its trial.
func (r Refits) Fit(ctx context.Context, s study.Study, f *market.Frame, threads int) (*SavedModel, error) {
	trials, err := s.Trials()
	if err != nil {
		return nil, err
	}
	edges := r.Before(len(f.Times))
	last := len(edges) - 1
	p := &Plan{Study: s, Calendar: f.Calendar(), Tested: split.Range{From: edges[0], To: edges[last] + 1}}
	p.Frame, _ = Tradable(f.Head(p.Tested.To))
	p.layout = layoutOf(p.Frame)
	c := &contenders{frame: f, features: map[string]*feature.Set{}, learned: map[string]*learned{}}
	if p.subject, err = c.subject(trials); err != nil {
		return nil, err
	}
	for k, end := range append(slices.Clone(edges[1:]), p.Tested.To) {
		p.windows = append(p.windows, split.Range{From: edges[k], To: end})
	}
	for _, l := range c.all {
		l.split, l.warmUp = l.study.Split.On(openingCalendar(f)), r.WarmUp
		for _, w := range p.windows {
			l.folds = append(l.folds, l.split.Fold(w, r.Earliest))
		}
	}
	on := p.stage(p.Frame, threads)
	chosen := pick{trial: p.subject.trials[0]}
	if len(p.subject.trials) == 1 {
		_, trained, _ := on.labelled(c.all[0])
		chosen.fit, err = c.all[0].fit(ctx, p.Frame, trained, c.all[0].folds[last], last, on.threads)
	} else {
		var picked *picks
		if picked, err = p.walk(ctx, on, p.subject, nil); err == nil {
			chosen = picked.list[last]
		}
	}
	if err != nil {
		return nil, err
	}
	return chosen.trial.source.(*learned).save(p.Frame, chosen.trial, chosen.fit), nil
}
