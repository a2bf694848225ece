package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// fewestTestBars is the shortest test that is worth a table of figures.
const fewestTestBars = 20

// Plan is a study laid out on a market. It is safe for concurrent use.
type Plan struct {
	Study    study.Study
	Frame    *market.Frame // as it is traded: without opens that nobody could have had
	Calendar market.Calendar
	Tested   split.Range // the bars on which out-of-sample decisions are made
	Warnings []string

	subject   contender
	baselines []contender
	windows   []split.Range
	layout    layout
	footprint footprint
	described func() Subject
	ready     readyMade
}

// TooFewBars is the error for a market that is too short for its study.
type TooFewBars struct {
	Have, WarmUp, Train int
}

// Need returns the fewest bars that would do.
func (e *TooFewBars) Need() int { return e.WarmUp + e.Train + fewestTestBars + 1 }

func (e *TooFewBars) Error() string {
	return fmt.Sprintf("there are %d bars, and this study needs at least %d: %d for its features to warm up, %d to train on and %d to test; "+
		"give a longer history, or shorten split.train", e.Have, e.Need(), e.WarmUp, e.Train, fewestTestBars+1)
}

// New lays the study out on f. The study's data settings and holdout are the
// caller's business: f is all that the study may see. If program is not nil it
// is the subject, in place of the study's model.
func New(s study.Study, f *market.Frame, program *Program) (*Plan, error) {
	p, c, trials, err := unscheduled(s, f)
	if err != nil {
		return nil, err
	}
	p.described = sync.OnceValue(func() Subject { return p.describe(program != nil) })
	if program == nil {
		p.subject, err = c.subject(trials)
	} else {
		p.subject, err = program.contender(trials)
	}
	if err != nil {
		return nil, err
	}
	if p.baselines, err = c.baselines(trials, p.subject.name); err != nil {
		return nil, err
	}
	plain, err := c.withoutText(trials, p.subject)
	if err != nil {
		return nil, err
	}
	p.baselines = append(plain, p.baselines...)
	p.footprint, p.Warnings = p.footprintOf(c.all), append(p.Warnings, p.subject.warnings(p.Frame)...)
	if err := p.checkMemory(); err != nil {
		return nil, err
	}
	earliest := 0
	if program != nil {
		earliest = f.BarFrom(program.TrainedUntil + 1)
	}
	if err := p.schedule(c.all, earliest); err != nil {
		return nil, err
	}
	p.Warnings = append(p.Warnings, p.textWarnings()...)
	return p, nil
}

// unscheduled returns a plan that has no contenders or dates yet, and what they are made from.
func unscheduled(s study.Study, f *market.Frame) (*Plan, *contenders, []study.Trial, error) {
	trials, err := s.Trials()
	if err = cmp.Or(err, f.Validate()); err != nil {
		return nil, nil, nil, err
	}
	if err := checkText(s, f); err != nil {
		return nil, nil, nil, err
	}
	p := &Plan{Study: s, Calendar: f.Calendar(), layout: layoutOf(f)}
	p.Frame, p.Warnings = Tradable(f)
	return p, &contenders{frame: p.Frame, features: map[string]*feature.Set{}, learned: map[string]*learned{}}, trials, nil
}

// Tradable returns f without the opens that were copied from the previous
// close, and a warning if there were any.
func Tradable(f *market.Frame) (*market.Frame, []string) {
	f, copied := f.WithoutCopiedOpens(openingCalendar(f))
	if copied == 0 {
		return f, nil
	}
	return f, []string{fmt.Sprintf("%d opens only repeat the previous close, so nobody could have traded at them. Orders on those bars fill at the close.", copied)}
}

// openingCalendar reads the calendar from the first weeks alone, so that later
// bars can move nothing that depends on it.
func openingCalendar(f *market.Frame) market.Calendar {
	const days, bars = 35, 30
	return market.CalendarOf(f.Times[:min(max(f.BarFrom(f.Times[0]+days*market.Day), bars), len(f.Times))])
}

// schedule fixes the test dates, which all trials share, and each one's folds.
func (p *Plan) schedule(sources []*learned, earliest int) error {
	warmUp, err := p.warmUp(sources)
	if err != nil {
		return err
	}
	short, calendar := &TooFewBars{Have: len(p.Frame.Times), WarmUp: warmUp}, openingCalendar(p.Frame)
	for _, l := range sources {
		s := l.study.Split.On(calendar)
		if s.Kind == split.Single && l.study.Split.Train == 0 {
			s.Train = max(s.Train, l.trainingBars(short.Have-short.WarmUp))
		}
		if h := l.study.Label.Horizon; s.Train < 2*(h+1) {
			return setting.Errorf("split.train", "%d bars leave too few rows once labels of horizon %d are purged; use at least %d", s.Train, h, 2*(h+1))
		}
		l.split, short.Train = s, max(short.Train, s.Train+s.Embargo)
	}
	if short.Have < short.Need() {
		return short
	}
	p.Tested = split.Range{From: max(short.WarmUp+short.Train, earliest), To: short.Have}
	if left := p.Tested.To - p.Tested.From; left <= fewestTestBars {
		return fmt.Errorf("only %d bars follow the end of the program's training, and a test needs %d; give later bars", left, fewestTestBars+1)
	}
	for _, l := range sources {
		l.warmUp, l.folds = short.WarmUp, l.split.WalkForward(p.Tested)
	}
	for _, fold := range sources[0].folds {
		p.windows = append(p.windows, fold.Test[0])
	}
	return nil
}

// WithoutBaselines returns the same plan, but its Run trades only the subject.
func (p *Plan) WithoutBaselines() *Plan {
	alone := *p
	alone.baselines = nil
	return &alone
}

// Years returns the length of the test.
func (p *Plan) Years() float64 { return p.Frame.Years(p.Calendar, p.Tested.From, p.Tested.To-1) }

// Columns returns the frame's columns that any trial's features read, sorted.
func (p *Plan) Columns() (columns []string) {
	for _, c := range append([]contender{p.subject}, p.baselines...) {
		for _, l := range c.sources() {
			columns = append(columns, l.features.Columns()...)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// timingRatio returns a run's timing ratio, which is 0 wherever it is undefined.
func (p *Plan) timingRatio(f *market.Frame, run *trade.Run) float64 {
	return run.TimingRatio(f, p.Calendar.BarsPerYear)
}

// compared returns the figure on which the real market and its surrogates are
// compared. Surrogates share the timing ratio's bias only as far as positions
// follow their prices, and the user's own columns and text go on following the real ones.
func (p *Plan) compared(f *market.Frame, run *trade.Run) float64 {
	known := append(market.Standard(), market.Sector)
	if p.subject.readsText() || slices.ContainsFunc(p.Columns(), func(name string) bool { return !slices.Contains(known, name) }) {
		return run.FairTimingRatio(f, p.Calendar.BarsPerYear)
	}
	return p.timingRatio(f, run)
}
