package pipeline

import (
	"context"
	"math"
	"slices"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/corpus"
)

// layout is what the real market and its surrogates share: which cells exist, and their text.
type layout struct {
	byTime, bar, symbol []int32
	text                *corpus.Corpus
}

func layoutOf(f *market.Frame) layout {
	l := layout{byTime: make([]int32, 0, f.Cells()), bar: f.Bars, symbol: make([]int32, f.Cells()), text: corpus.New(f)}
	for symbol, cell := range f.ByTime() {
		l.symbol[cell], l.byTime = int32(symbol), append(l.byTime, int32(cell))
	}
	return l
}

func (l layout) dataset() model.Dataset {
	return model.Dataset{Rows: l.byTime, Bar: l.bar, Symbol: l.symbol, Text: l.text}
}

// A stage is one market, real or not, on which trials are run in turn. It keeps
// the last thing of each sort that it made: trials come in an order in which
// that shares nearly all their work, and memory stays flat.
type stage struct {
	frame      *market.Frame
	layout     layout
	pool       *parallel.Pool // which other stages may share
	threads    int            // of the pool, for its features
	fits       int            // the most that may run at once
	volatility []float64
	ready      readyMade // nil on any market but the real one

	features *feature.Set
	defined  model.Dataset // the rows of the universe on which all of those are defined

	labelling label.Settings
	labels    label.Labels

	source   source
	forecast *forecast
}

// stage returns one that has so many threads to itself.
func (p *Plan) stage(f *market.Frame, threads int) *stage {
	threads = p.fitsAtOnce(threads)
	return p.stageIn(parallel.NewPool(threads), f, threads, threads)
}

func (p *Plan) stageIn(pool *parallel.Pool, f *market.Frame, threads, fits int) *stage {
	return &stage{frame: f, layout: p.layout, pool: pool, threads: threads, fits: fits, volatility: feature.Volatility(f)}
}

// each runs jobs that may each take a fit's memory.
func (s *stage) each(ctx context.Context, n int, job func(i int) error) error {
	return s.pool.For(ctx, s.fits, n, job)
}

func (s *stage) forecastOf(ctx context.Context, from source) (fc *forecast, err error) {
	if s.source != from {
		s.source, s.forecast = nil, nil
		if fc, err = from.forecast(ctx, s); err != nil {
			return nil, err
		}
		s.source, s.forecast = from, fc
	}
	return s.forecast, ctx.Err()
}

// rows returns the rows of the universe on which every feature is defined.
func (s *stage) rows(set *feature.Set) model.Dataset {
	if s.features == set {
		return s.defined
	}
	s.defined = model.Dataset{} // frees the last matrix before the next is made
	d := s.layout.dataset()
	d.Symbols, d.Features, d.Matrix = s.frame.Symbols, set.Names(), set.On(s.threads).Matrix(s.frame)
	d.Sectors, d.Categorical = s.frame.Sectors(), set.Categorical()
	universe, defined := s.frame.Universe(), make([]bool, s.frame.Cells())
	for row := range defined { // in the matrix's order, which the cache can follow
		defined[row] = !universe.Excludes(row) && complete(d.Row(int32(row)))
	}
	s.features, s.defined = set, keep(d, func(row int32) bool { return defined[row] })
	return s.defined
}

// scorable returns the rows that a source can score. One that takes missing
// values also gets those with gaps, once the study and the symbol have warmed up.
func (s *stage) scorable(l *learned) model.Dataset {
	d := s.rows(l.features)
	if _, ok := l.learner.(model.MissingLearner); !ok {
		return d.Windowed(l.window())
	}
	universe, window, meta := s.frame.Universe(), l.features.Window(), l.study.Label.Kind == label.Meta
	return keep(d.View(s.layout.byTime), func(row int32) bool {
		switch features := d.Row(row); {
		case universe.Excludes(int(row)):
			return false
		case complete(features):
			return true
		case int(d.Bar[row]) < l.warmUp || int(row) < s.frame.Starts[d.Symbol[row]]+window || meta && math.IsNaN(primarySide(d, row)):
			return false
		default:
			return slices.ContainsFunc(features, func(x float32) bool { return !isNaN(x) })
		}
	})
}

// labelled returns the rows that can be scored, and those of them that can be trained on.
func (s *stage) labelled(l *learned) (scored, trained model.Dataset, unit []float64) {
	d, settings := s.scorable(l), l.study.Label
	var sides []float64
	if settings.Kind == label.Meta {
		sides = make([]float64, s.frame.Cells())
		for _, row := range d.Rows {
			sides[row] = primarySide(d, row)
		}
	}
	if sides != nil || settings != s.labelling {
		s.labelling, s.labels = settings, label.Make(s.frame, s.volatility, sides, settings)
	}
	labels := s.labels
	d.Weight = labels.Weight
	d.Outcome, d.Known, d.Class, d.Classes = labels.Outcome, labels.Known, labels.Class, settings.Classes()
	return d, keep(d, func(row int32) bool { return labels.Usable[row] }), labels.Unit
}

func keep(d model.Dataset, wanted func(row int32) bool) model.Dataset {
	rows := make([]int32, 0, d.Len())
	for _, row := range d.Rows {
		if wanted(row) {
			rows = append(rows, row)
		}
	}
	return d.View(rows)
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

// complete reports whether no feature is missing. Each is finite or NaN, so one test of their sum does.
func complete(features []float32) bool {
	sum := 0.0
	for _, x := range features {
		sum += float64(x)
	}
	return !math.IsNaN(sum)
}
