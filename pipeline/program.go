package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/study"
)

// Program is somebody else's strategy, for which the pipeline is only the referee.
type Program struct {
	Name string // tells it from others in the ledger
	// Weights returns the target weight decided at each cell's close, or NaN to
	// keep the position. It is called for every surrogate, from several goroutines.
	Weights func(ctx context.Context, f *market.Frame) ([]float64, error)
	// TrainedUntil is the last time that its author or its model had seen. Only
	// later bars are scored: on earlier ones, memory would pass for skill.
	TrainedUntil market.Time
}

// Never is the TrainedUntil of a program that owes nothing to this market's history.
const Never = market.Time(-1 << 63)

func (p *Program) contender(trials []study.Trial) (contender, error) {
	if len(trials) > 1 {
		return contender{}, setting.Errorf("search", "an outside program cannot be searched; let it search by itself, and it will do so on every surrogate")
	}
	return contender{"program", []*trial{{source: p, policy: weights.policy(trials[0].Study.Trade), study: trials[0].Study}}}, nil
}

func (p *Program) forecast(ctx context.Context, on *stage) (*forecast, error) {
	weights, err := p.Targets(ctx, on.frame)
	return given(weights, on.volatility), err
}

// Targets returns the weight in force at each cell, which is NaN until the first
// is given. A position taken before the tested bars is so held into them.
func (p *Program) Targets(ctx context.Context, f *market.Frame) ([]float64, error) {
	weights, err := p.Weights(ctx, f)
	if err != nil {
		return nil, err
	}
	if len(weights) != f.Cells() {
		return nil, fmt.Errorf("the program gave %d weights for %d cells", len(weights), f.Cells())
	}
	weights = slices.Clone(weights)
	for s := range f.Symbols {
		for cell := f.Starts[s] + 1; cell < f.Starts[s+1]; cell++ {
			if math.IsNaN(weights[cell]) {
				weights[cell] = weights[cell-1]
			}
		}
	}
	return weights, nil
}
