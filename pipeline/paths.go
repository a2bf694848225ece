package pipeline

import (
	"context"

	"github.com/assay/assay/split"
)

// paths trades a trial along each combinatorial purged path. Most of their
// models learn from later bars than they predict, so they show how much a
// result depends on the split, and nobody could have earned them.
func (p *Plan) paths(ctx context.Context, on *stage, t *trial, l *learned) (traded []Traded, splits int, err error) {
	bars := split.Range{From: l.warmUp, To: p.Tested.To}
	folds, groups, paths := l.split.Combinatorial(bars, l.study.Label.Horizon)
	scored, trained, unit := on.labelled(l)
	fits := make([]fit, len(folds))
	err = on.each(ctx, len(folds), func(k int) (err error) {
		fits[k], err = l.fit(ctx, on.frame, trained, folds[k], k, 1)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	for _, path := range paths {
		fc := l.blank(scored, unit)
		for g, k := range path {
			l.predict(fc, fits[k].model, scored, groups[g])
		}
		traded = append(traded, t.traded(t.name, on.frame, fc, bars))
	}
	return traded, len(folds), nil
}
