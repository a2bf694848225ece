package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/assay/assay/study"
)

// Unit is a share of the surrogate test. It is plain data and its result is a
// pure function of it, so it may run on any goroutine or machine, or again.
type Unit struct {
	Study    study.Study
	DataHash string // of the frame that the plan was made on
	From, To int    // a half-open range of surrogates
}

// Unit returns the unit for a range of the plan's surrogates.
func (p *Plan) Unit(from, to int) Unit {
	return Unit{Study: p.Study, DataHash: p.hash(), From: from, To: to}
}

// Run returns the statistic of each surrogate, less [Outcome.Bias]: the highest timing
// ratio among the study's trials, everything being computed and fitted afresh. The plan,
// which a worker keeps between units, must be of the unit's study and data.
func (u Unit) Run(ctx context.Context, p *Plan, threads int) ([]float64, error) {
	if u.DataHash != p.hash() || !reflect.DeepEqual(u.Study, p.Study) {
		return nil, errors.New("the unit belongs to another study or other bars")
	}
	var statistics []float64
	for index := u.From; index < u.To; index++ {
		on, best := p.stage(p.Frame.Surrogate(index), threads), math.Inf(-1)
		for _, t := range p.subject.trials {
			fc, err := on.forecastOf(ctx, t.source)
			if err != nil {
				return nil, fmt.Errorf("on surrogate %d, %w", index+1, err)
			}
			best = max(best, p.compared(on.frame, t.backtest(on.frame, fc, p.Tested)))
		}
		statistics = append(statistics, best)
	}
	return statistics, nil
}
