package pipeline

import (
	"fmt"

	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/label"
	"github.com/assay/assay/model"
)

// Work estimates the cost of one rerun of the subject, in passes of one
// network weight over one row.
func (p *Plan) Work() float64 {
	const perMarket, perStep, perSource, perTrial, perRanking = 1500, 25, 1000, 1000, 2000 // for each cell
	perCell, fitting, rows := float64(perMarket), 0.0, p.members()
	for _, t := range p.subject.trials {
		if perCell += perTrial; t.study.Trade.Ranks() {
			perCell += perRanking
		}
	}
	sources := p.subject.sources()
	for i, l := range sources {
		if perCell += perSource; i == 0 || l.features != sources[i-1].features {
			perCell += perStep * float64(l.features.CellSteps())
		}
		fitting += l.fitting(rows)
	}
	return fitting + perCell*float64(p.Frame.Cells())
}

// members returns the rows of the universe.
func (p *Plan) members() model.Dataset {
	rows := p.layout.dataset()
	if universe := p.Frame.Universe(); universe != nil {
		rows = keep(rows, func(row int32) bool { return !universe.Excludes(int(row)) })
	}
	return rows
}

// fitting returns the work of fitting every fold.
func (l *learned) fitting(rows model.Dataset) (work float64) {
	if l.kind.isRule() {
		return 0
	}
	for _, fold := range l.folds {
		train := rows.Between(int32(max(fold.Train[0].From, l.warmUp)), int32(fold.Train[0].To))
		work += float64(train.Len())*l.rowWork() + l.reader.Work(train)
	}
	return work
}

func (l *learned) rowWork() float64 {
	const sorting = 5000
	features := l.inputs()
	work := l.kind.work(l.study, features)
	if l.study.Features.Scale == model.Rank && !l.kind.categories { // trees do not scale
		work += sorting * float64(features)
	}
	return work
}

// A footprint is the memory that the parts of a study take, in bytes.
type footprint struct {
	held    float64 // the program and the bars, throughout
	stage   float64 // one market's features, labels and scores
	fit     float64 // the largest single fit
	records float64 // of the subject and its baselines, on the real market
	rerun   float64 // a surrogate's prices and record
}

func (p *Plan) footprintOf(sources []*learned) footprint {
	const perRecord, perStage, perSurrogate, garbage = 32, 50, 32, 1.1
	const program = 24 << 20
	features, fit, fixed := 0, 0, 0
	for _, l := range sources {
		features = max(features, l.features.CellBytes())
		if !l.kind.isRule() {
			fit = max(fit, l.kind.rowBytes(l.inputs()))
		}
		if l.kind.fitBytes != nil {
			fixed = max(fixed, l.kind.fitBytes(l.study, l.inputs()))
		}
		if l.reader != nil { // each fit has a matrix of its own
			fit = max(fit, l.kind.rowBytes(l.inputs())+4*l.inputs()+perRecord)
		}
		if l.study.Label.Kind == label.Barrier || l.study.Label.Kind == label.Meta {
			features = max(features, l.features.CellBytes()+perRecord)
		}
	}
	bytes := func(perCell int) float64 { return garbage * float64(perCell) * float64(p.Frame.Cells()) }
	return footprint{
		held:  program + bytes(2*(4+8*len(p.Frame.Columns))+8), // with and without the holdout
		stage: bytes(perStage + features), fit: bytes(fit) + float64(fixed),
		records: bytes(perRecord * (1 + len(p.baselines))), rerun: bytes(perSurrogate + perRecord),
	}
}

// peak returns the memory for so many markets at once, each with so many fits.
func (f footprint) peak(markets, fits int) float64 {
	return f.held + max(f.records+f.stage, float64(markets)*(f.rerun+f.stage+float64(fits)*f.fit))
}

// checkMemory refuses a study that would not fit even one fit at a time.
func (p *Plan) checkMemory() error {
	need, limit := p.footprint.peak(1, 1), memory.Available()
	if need <= limit.Bytes {
		return nil
	}
	return fmt.Errorf("this study needs about %s of memory for its %d bars, and %s; use fewer features or units, or fewer bars with data.symbols, data.from or data.resample",
		memory.Format(need), p.Frame.Cells(), limit)
}

// fitsAtOnce returns how many of the threads there is memory to fit on, in one market.
func (p *Plan) fitsAtOnce(threads int) int {
	fits, limit := parallel.Threads(threads), memory.Available().Bytes
	for fits > 1 && p.footprint.peak(1, fits) > limit {
		fits--
	}
	return fits
}

// Divide shares threads out: so many units at once, on so many threads each.
// Whole units keep threads busiest, but a large market takes far less memory
// when they share its folds. No result depends on the division.
func (p *Plan) Divide(threads int) (units, each int) {
	const large, mostEach = 512 << 20, 4
	threads, each = parallel.Threads(threads), 1
	f, limit := p.footprint, memory.Available().Bytes
	if f.rerun+f.stage > large || f.peak(threads, 1) > limit {
		each = p.fitsAtOnce(min(threads, mostEach, len(p.windows)))
	}
	for units = threads / each; units > 1 && f.peak(units, each) > limit; {
		units--
	}
	return units, each
}

// divideForCard is Divide for fits that wait on a GPU. The more that wait, the
// more advance together, so memory is the limit and not the threads. Several folds
// of each unit wait at once, which lets units that began apart fall into step.
func (p *Plan) divideForCard() (units, each int) {
	const mostUnits, mostEach = 40, 4 // a test often ends after 20
	each = p.fitsAtOnce(min(mostEach, len(p.windows)))
	for units = mostUnits; units > 1 && p.footprint.peak(units, each) > memory.Available().Bytes/2; {
		units--
	}
	return units, each
}
