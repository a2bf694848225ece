package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/model/text"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// A source scores the cells of a market without looking ahead.
type source interface {
	forecast(ctx context.Context, on *stage) (*forecast, error)
}

// A forecast has one value a cell, NaN where there is no opinion.
type forecast struct {
	signals trade.Signals // what the policy reads
	score   []float64     // what is shown, and compared with outcome
	outcome []float32     // nil unless the scores come from a model
	fits    []fit         // one a fold
}

type fit struct {
	model model.Model
	rows  int
	bars  split.Range // of its training rows
}

// holding is the source that is always fully invested.
type holding struct{}

func (holding) forecast(_ context.Context, on *stage) (*forecast, error) {
	return invested(on.frame), nil
}

func invested(f *market.Frame) *forecast { return given(slices.Repeat([]float64{1}, f.Cells()), nil) }

// given returns the forecast of scores that come from no model.
func given(scores, volatility []float64) *forecast {
	return &forecast{signals: trade.Signals{Score: scores, Volatility: volatility}, score: scores}
}

// learned is the source that refits a model for each fold.
type learned struct {
	study    study.Study
	kind     kind
	features *feature.Set
	learner  model.Learner
	reader   *text.Learner  // which wraps that; nil unless the source reads text
	split    split.Settings // with its lengths filled in
	warmUp   int
	folds    []split.Fold
}

// window returns the bars of features that one forecast reads.
func (l *learned) window() int { return net.Window(l.study.Model) }

func (l *learned) forecast(ctx context.Context, on *stage) (*forecast, error) {
	scored, trained, unit := on.labelled(l)
	fc := l.blank(scored, unit)
	fits, err := l.fitFolds(ctx, on, trained, func(k int, f fit) { l.predict(fc, f.model, scored, l.folds[k].Test[0]) })
	fc.fits = fits
	return fc, err
}

// fitFolds fits the folds side by side, unless the stage has their models, and shows each to use.
func (l *learned) fitFolds(ctx context.Context, on *stage, trained model.Dataset, use func(fold int, f fit)) ([]fit, error) {
	var ready []model.Model
	if on.ready != nil {
		ready = on.ready(ctx, l)
	}
	fits := make([]fit, len(l.folds))
	return fits, on.each(ctx, len(l.folds), func(i int) (err error) {
		k := len(l.folds) - 1 - i // the longest first, so that threads finish together
		if ready != nil {
			fits[k] = fitOn(trainingRows(trained, l.folds[k]), ready[k])
		} else if fits[k], err = l.fit(ctx, on.frame, trained, l.folds[k], k, on.threads/len(l.folds)); err != nil {
			return err
		}
		use(k, fits[k])
		gauge.Add(ctx, l.foldWork(l.folds[k]))
		return nil
	})
}

func (l *learned) blank(d model.Dataset, unit []float64) *forecast {
	fc := &forecast{score: market.Missing(len(unit)), outcome: d.Outcome}
	if fc.signals = (trade.Signals{Score: fc.score, Volatility: unit}); l.reading() == calls || l.reading() == filters {
		fc.signals.Score = market.Missing(len(unit))
	}
	return fc
}

func (l *learned) fit(ctx context.Context, f *market.Frame, d model.Dataset, fold split.Fold, index, threads int) (fit, error) {
	d = trainingRows(d, fold)
	m, err := l.fitter(threads).Fit(ctx, d, foldSeed(l.study, index))
	if err != nil {
		return fit{}, fmt.Errorf("fitting %s for the window from %s: %w", l.study.Model.Kind, f.When(fold.Test[0].From), err)
	}
	return fitOn(d, m), nil
}

func fitOn(d model.Dataset, m model.Model) fit { return fit{model: m, rows: d.Len(), bars: barsOf(d)} }

// trainingRows returns the rows that a fold may learn from.
func trainingRows(d model.Dataset, fold split.Fold) model.Dataset {
	var rows []int32
	for _, r := range fold.Train {
		if known := d.Between(int32(r.From), int32(r.To)).Before(int32(r.To)).Rows; rows == nil {
			rows = known
		} else {
			rows = append(rows, known...)
		}
	}
	return d.View(rows)
}

func foldSeed(s study.Study, fold int) uint64 {
	return uint64(s.Seed)*0x9e3779b97f4a7c15 + uint64(fold)
}

func barsOf(d model.Dataset) split.Range {
	if d.Len() == 0 {
		return split.Range{}
	}
	return split.Range{From: int(d.Bar[d.Rows[0]]), To: int(d.Bar[d.Rows[d.Len()-1]]) + 1}
}

// predict fills in the forecast for the rows on some bars.
func (l *learned) predict(fc *forecast, m model.Model, d model.Dataset, bars split.Range) {
	d = d.Between(int32(bars.From), int32(bars.To))
	p, reading := m.Predict(unlabelled(d)), l.reading()
	for i, row := range d.Rows {
		if score := float64(p.Score[i]); !math.IsInf(score, 0) {
			fc.score[row] = score
		}
		switch reading {
		case calls:
			fc.signals.Score[row] = call(p.Probability[3*i:][:3])
		case filters:
			fc.signals.Score[row] = primarySide(d, row) * betSize(p.Probability[2*i+label.Up], l.study.Label)
		}
	}
}

// primarySide returns the position of a meta label's primary rule.
func primarySide(d model.Dataset, row int32) float64 { return float64(d.Row(row)[len(d.Features)-1]) }
