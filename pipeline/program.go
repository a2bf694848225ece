package pipeline

import (
	"context"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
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
	return contender{"program", []*trial{{source: p, policy: trade.Weights(), study: trials[0].Study}}}, nil
}

func (p *Program) forecast(ctx context.Context, on *stage) (*forecast, error) {
	weights, err := p.Weights(ctx, on.frame)
	return weighted(weights), err
}
