package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// Unit is a share of the surrogate test. It is plain data and its result is a
// pure function of it, so it may run on any goroutine or machine, or again.
type Unit struct {
	Subject
	Bias     float64     // the part of the real statistic that the user's own columns owe to hindsight
	From, To int         // a half-open range of surrogates
	Trials   split.Range // of the search: all, or one of [Plan.Parts]
}

// Subject says what a plan is of.
type Subject struct {
	Study    string // as TOML, which keeps the types of a search's values; it names no file
	DataHash string // of the plan's frame
	Program  bool   // an outside program stands in for the study's model
}

func (p *Plan) describe(program bool) Subject {
	s := p.Study
	s.Data = prepare.Settings{}
	return Subject{Study: s.TOML(), DataHash: p.Frame.Hash(), Program: program}
}

// Subject returns what the plan is of.
func (p *Plan) Subject() Subject { return p.described() }

// Plan lays the subject out again, on a copy of its first plan's frame.
func (s Subject) Plan(f *market.Frame) (*Plan, error) {
	if s.Program {
		return nil, errors.New("an outside program runs only where it was named")
	}
	parsed, err := study.Parse(s.Study)
	if err != nil {
		return nil, err
	}
	p, err := New(parsed, f, nil)
	if err == nil && p.Subject() != s {
		return nil, errors.New("the study belongs to other bars")
	}
	return p, err
}

// Unit returns the unit for a range of the surrogates that out, the plan's outcome, is set against.
func (p *Plan) Unit(out *Outcome, from, to int) Unit {
	return Unit{Subject: p.described(), Bias: out.bias, From: from, To: to, Trials: split.Range{To: len(p.subject.trials)}}
}

// Run returns the statistic of each surrogate: the highest timing ratio among the
// unit's trials, everything being computed and fitted afresh. The plan, which a
// worker keeps between units, must be of the unit's subject.
func (u Unit) Run(ctx context.Context, p *Plan, threads int) ([]float64, error) {
	return u.run(ctx, p, func(f *market.Frame) *stage { return p.stage(f, threads) })
}

func (u Unit) run(ctx context.Context, p *Plan, stageFor func(*market.Frame) *stage) ([]float64, error) {
	if u.Subject != p.described() || u.Trials.From < 0 || u.Trials.From >= u.Trials.To || u.Trials.To > len(p.subject.trials) {
		return nil, errors.New("the unit belongs to another study or other bars")
	}
	var statistics []float64
	for index := u.From; index < u.To; index++ {
		on, best := stageFor(p.Frame.Surrogate(index)), math.Inf(-1)
		for _, t := range p.subject.trials[u.Trials.From:u.Trials.To] {
			fc, err := on.forecastOf(ctx, t.source)
			if err != nil {
				return nil, fmt.Errorf("on surrogate %d, %w", index+1, err)
			}
			best = max(best, p.compared(on.frame, t.backtest(on.frame, fc, p.Tested)))
		}
		statistics = append(statistics, best+u.Bias)
	}
	return statistics, nil
}

// Share returns a function that runs one of the unit's surrogates, and how many
// calls of it at once make the best use of so many threads. The earliest call
// gets all the threads that it can use: a test may stop there, and need no later one.
func (u Unit) Share(ctx context.Context, p *Plan, threads int) (draw func(ctx context.Context, index int) (float64, error), atOnce int) {
	atOnce, each := p.Divide(threads)
	fits := atOnce * each
	if nn.CardUsed(ctx) != "" {
		atOnce, each = p.divideForCard()
		fits = each
	}
	pool := parallel.NewPool(atOnce * each)
	pool.Leave()
	return func(ctx context.Context, index int) (float64, error) {
		own := pool.Enter(index)
		defer own.Leave()
		one := u
		one.From, one.To = index, index+1
		statistics, err := one.run(ctx, p, func(f *market.Frame) *stage { return p.stageIn(own, f, each, fits) })
		if err != nil {
			return 0, err
		}
		return statistics[0], nil
	}, atOnce
}

// Parts cuts the search into runs of trials that each cost about work or more,
// in the units of [Plan.Work]. A surrogate's statistic is the highest of its parts'.
// Each part makes the surrogate and its features again, so there are no more than can bear that.
func (p *Plan) Parts(work float64) []split.Range {
	const mostRepeated = 0.03
	var starts []int // trials that share a fit stay together
	for i, t := range p.subject.trials {
		if i == 0 || t.source != p.subject.trials[i-1].source {
			starts = append(starts, i)
		}
	}
	fits, whole := len(starts), p.Work()
	starts = append(starts, len(p.subject.trials))
	for n := int(min(whole/work, float64(fits))); n > 1; n /= 2 {
		parts, sum := make([]split.Range, n), 0.0
		for i := range parts {
			parts[i] = split.Range{From: starts[i*fits/n], To: starts[(i+1)*fits/n]}
			part := *p
			part.subject.trials = p.subject.trials[parts[i].From:parts[i].To]
			sum += part.Work()
		}
		if sum <= whole*(1+mostRepeated) {
			return parts
		}
	}
	return []split.Range{{To: len(p.subject.trials)}}
}
