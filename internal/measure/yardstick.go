// Package measure turns returns and trades into the figures of a result, in the
// same way for every command.
package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/trade"
)

// bootstrapSeed is fixed, so that no interval can be rolled again.
const bootstrapSeed = 1

// z975 is the standard errors on each side of a 95% interval.
const z975 = 1.96

// Yardstick is what all the strategies of one result are measured by.
type Yardstick struct {
	PerYear, Years float64
	Horizon        int       // bars for which returns may be related; 0 counts as 1
	Trials         int       // how many strategies were tried
	Sharpes        []float64 // the annual Sharpe ratios of those that are known
	Cash           []float64 // what cash earned over each bar; nil for nothing
}

// excess returns what was earned beyond cash, which is what ratios are made of.
func (y Yardstick) excess(returns []float64) []float64 {
	if y.Cash == nil || returns == nil {
		return returns
	}
	return floats.SubTo(make([]float64, len(returns)), returns, y.Cash)
}

// spread returns the standard deviation of the trials' annual Sharpe ratios or,
// with too few to measure, what chance alone would give.
func (y Yardstick) spread() float64 {
	if known := slices.DeleteFunc(slices.Clone(y.Sharpes), math.IsNaN); len(known) > 1 {
		return stats.SD(known)
	}
	return 1 / math.Sqrt(y.Years)
}

// Strategy measures a series of returns.
func (y Yardstick) Strategy(name string, returns []float64) result.Strategy {
	sharpe, excess := y.Margin(returns, nil), y.excess(returns)
	return result.Strategy{
		Name: name, Returns: returns, Equity: stats.Equity(returns),
		TotalReturn: result.Number(stats.TotalReturn(returns)),
		CAGR:        result.Number(stats.CAGR(returns, y.Years)),
		Sharpe:      sharpe.Value, SharpeLow: sharpe.Low, SharpeHigh: sharpe.High,
		Sortino:     result.Number(stats.Sortino(excess, y.PerYear)),
		MaxDrawdown: result.Number(stats.MaxDrawdown(returns)),
		PSR:         result.Number(stats.PSR(excess, 0)),
		DSR:         result.Number(stats.DSR(excess, y.spread()/math.Sqrt(y.PerYear), float64(max(y.Trials, 1)))),
	}
}

// Margin returns the Sharpe ratio of returns, less that of the paired returns
// against unless they are nil.
func (y Yardstick) Margin(returns, against []float64) result.Estimate {
	returns, against = y.excess(returns), y.excess(against)
	value := stats.Sharpe(returns, y.PerYear)
	if against != nil {
		value -= stats.Sharpe(against, y.PerYear)
	}
	block := stats.BlockLength(len(returns), max(y.Horizon, 1))
	low, high := stats.SharpeInterval(returns, against, y.PerYear, block, bootstrapSeed)
	return result.Estimate{Value: result.Number(value), Low: result.Number(low), High: result.Number(high)}
}

// Traded measures a backtest on f.
func (y Yardstick) Traded(name string, f *market.Frame, run *trade.Run) result.Strategy {
	wins := 0.0
	for _, t := range run.Trades {
		if t.Profit > 0 {
			wins++
		}
	}
	s := y.Strategy(name, run.Returns)
	s.Trading = &result.Trading{
		Trades: len(run.Trades), WinRate: result.Number(wins / float64(len(run.Trades))),
		TimingRatio: result.Number(run.TimingRatio(f, y.PerYear)), IC: result.Undefined(),
		Turnover: result.Number(run.Turnover / y.Years), Exposure: result.Number(run.Exposure),
	}
	return s
}

// Diagnostics gives the views that need only the subject's returns and those of
// the trials that it was chosen from.
func (y Yardstick) Diagnostics(subject []float64, trials [][]float64) *result.Diagnostics {
	d := &result.Diagnostics{
		ExpectedBest:    result.Number(stats.ExpectedMax(y.spread(), float64(y.Trials))),
		EffectiveTrials: 1,
		Luckiest:        y.luckiest(),
		MinTrackRecord:  result.Number(stats.MinTrackRecord(y.excess(subject), 0) / y.PerYear),
		BreakEvenBPS:    result.Undefined(),
	}
	if len(trials) > 1 {
		d.EffectiveTrials = result.Number(stats.EffectiveTrials(trials))
	}
	return d
}

// BreakEven returns the cost, in basis points, at which a run would end with the
// money that it began with. It is negative if the run loses money even for free.
func BreakEven(run *trade.Run) result.Number {
	return result.Number(1e4 * (growth(run.Returns) + run.Costs) / run.Turnover)
}

// growth is the log of what returns compound to, from which costs, being small,
// can be subtracted. Their plain sum would call a wild loser profitable.
func growth(returns []float64) float64 { return math.Log1p(stats.TotalReturn(returns)) }

// PBO returns the probability of backtest overfitting among the trials.
func PBO(trials [][]float64, threads int) result.Number {
	const blocks = 16
	if len(trials) < 2 {
		return result.Undefined()
	}
	return result.Number(stats.PBO(trials, blocks, threads).PBO)
}

// doubts returns the checks that a profitable subject fails. They cost the
// verdict too much power to be gates, so they are warnings.
func (y Yardstick) doubts(run *trade.Run, held []float64) (warnings []string) {
	r, held := y.excess(run.Returns), y.excess(held)
	if !(stats.Mean(r) > 0) {
		return nil
	}
	if growth(run.Returns) <= 0 {
		return []string{"Its Sharpe ratio is above 0, yet it lost money: a fall needs a larger rise to undo it, and the ratio ignores that."}
	}
	if first, second := growth(run.Returns[:len(r)/2]), growth(run.Returns[len(r)/2:]); second <= 0 {
		warnings = append(warnings, "All of the profit came in the first half of the test.")
	} else if first <= 0 {
		warnings = append(warnings, "All of the profit came in the second half of the test.")
	}
	if growth(run.Returns) <= run.Costs {
		warnings = append(warnings, "At twice the costs there would be no profit.")
	}
	if stats.Sharpe(r, y.PerYear) < stats.Sharpe(held, y.PerYear) {
		warnings = append(warnings, "Buying and holding had the higher Sharpe ratio.")
	}
	return warnings
}
