package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
)

// The stages of a trace, in the order in which data passes through them.
const (
	Features    = "feature"
	Predictions = "prediction"
	Orders      = "order"
)

// A Step is one series that the pipeline computed.
type Step struct {
	Stage, Name string
	Values      []float64 // one for each cell; read-only
}

// Windows returns the test periods between refits.
func (p *Plan) Windows() []split.Range { return slices.Clone(p.windows) }

// Trace runs the study on f, keeping to the plan's dates, and shows visit every
// feature and then each trial's predictions and orders, always in the same
// order. f is the plan's market with any values changed, or a head of it that
// reaches the tested bars.
func (p *Plan) Trace(ctx context.Context, f *market.Frame, threads int, visit func(Step)) error {
	p = p.on(f)
	on, all := p.stage(p.Frame, threads), append([]contender{p.subject}, p.baselines...)
	traced := map[*feature.Set]bool{}
	for _, c := range all {
		for _, l := range c.sources() {
			if traced[l.features] {
				continue
			}
			traced[l.features] = true
			names := l.features.Names()
			for i, values := range l.features.On(on.threads).Values(p.Frame) {
				visit(Step{Features, names[i], values})
			}
		}
	}
	for _, c := range all {
		picks, err := p.walk(ctx, on, c, func(t *trial, fc *forecast) {
			name := strings.TrimSpace(c.name + " " + t.name)
			visit(Step{Predictions, name, fc.score})
			visit(Step{Orders, name, t.backtest(p.Frame, fc, p.Tested).Target})
		})
		if err != nil {
			return err
		}
		if len(c.trials) > 1 {
			visit(Step{Orders, c.name + " (nested)", picks.traded(c.name).Target})
		}
	}
	return nil
}

// on returns the plan moved to f, less the windows that start after its end.
func (p *Plan) on(f *market.Frame) *Plan {
	q := &Plan{Study: p.Study, Calendar: p.Calendar, Tested: split.Range{From: p.Tested.From, To: len(f.Times)}, layout: layoutOf(f), footprint: p.footprint}
	q.Frame, _ = Tradable(f)
	q.windows = slices.DeleteFunc(p.Windows(), func(w split.Range) bool { return w.From >= len(f.Times) })
	shortened := map[*learned]*learned{}
	move := func(c contender) contender {
		moved := contender{name: c.name}
		for _, t := range c.trials {
			t := *t
			if l, ok := t.source.(*learned); ok {
				if shortened[l] == nil {
					shortened[l] = new(*l)
					shortened[l].folds = slices.DeleteFunc(slices.Clone(l.folds), func(k split.Fold) bool { return k.Test[0].From >= len(f.Times) })
				}
				t.source = shortened[l]
			}
			moved.trials = append(moved.trials, &t)
		}
		return moved
	}
	q.subject = move(p.subject)
	for _, c := range p.baselines {
		q.baselines = append(q.baselines, move(c))
	}
	return q
}
