package watch

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
)

// Backtest is what a strategy did out of sample.
type Backtest struct {
	Returns []float64     // simple and net of costs, one a bar
	Times   []market.Time // of the bars, ascending
	PerYear float64       // bars
	Horizon int           // bars that a label spans; 0 counts as 1
	CostBps float64       // what it paid to trade, as a mean over the value traded

	// ICs and Meter come from measure.ICs. A rule that forecasts nothing has neither.
	ICs   []float64
	Meter stats.ICMeter
}

// Baseline is what a backtest promised.
type Baseline struct {
	Bars    int
	PerYear float64

	Growth   float64 // the mean log return of a bar
	Risk     float64 // the greater of its plain and long-run standard deviations
	Drawdown float64 // the worst

	IC      float64 // the mean over dates
	ICNoise float64 // the long-run standard deviation of a date's IC; 0 if there were too few
	Meter   stats.ICMeter

	CostBps             float64
	UsualGap, WidestGap time.Duration // between bars
}

// fewestBars is the least from which a spread is estimated.
const fewestBars = 20

// NewBaseline sums up a backtest.
func NewBaseline(t Backtest) (Baseline, error) {
	if len(t.Returns) < fewestBars || len(t.Times) < 2 || !(t.PerYear > 0) {
		return Baseline{}, errors.New("the backtest is too short to set limits by: it needs 20 tested bars or more")
	}
	logs := make([]float64, len(t.Returns))
	for i, r := range t.Returns {
		if logs[i] = math.Log1p(r); !finite(logs[i]) {
			return Baseline{}, errors.New("the backtest lost everything or has an undefined return, so no limits can be set by it")
		}
	}
	b := Baseline{
		Bars: len(logs), PerYear: t.PerYear, Meter: t.Meter, CostBps: orZero(t.CostBps),
		Growth: stats.Mean(logs), Drawdown: stats.MaxDrawdown(t.Returns),
		Risk: max(orZero(stats.SD(logs)), longRunSD(logs, t.Horizon)),
	}
	if len(t.ICs) >= fewestBars {
		b.IC, b.ICNoise = orZero(stats.Mean(t.ICs)), longRunSD(t.ICs, t.Horizon)
	}
	gaps := make([]time.Duration, len(t.Times)-1)
	for i := range gaps {
		gaps[i] = time.Duration(t.Times[i+1] - t.Times[i])
	}
	slices.Sort(gaps)
	b.UsualGap, b.WidestGap = gaps[len(gaps)/2], gaps[len(gaps)-1]
	return b, nil
}

func longRunSD(x []float64, horizon int) float64 {
	return orZero(stats.LongRunSD(x, stats.NeweyWestLags(len(x), cmp.Or(horizon, 1))))
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func orZero(x float64) float64 {
	if finite(x) {
		return x
	}
	return 0
}

// Band returns the median of the equity that starts at 1, after that many bars,
// and the range that holds 95% of it if the backtest was right. The range allows
// for the error in the backtest's own mean: the variance of the log is
// Risk²·(bars + bars²/Bars).
func (b Baseline) Band(bars int) (low, middle, high float64) {
	n := float64(bars)
	half := 1.959964 * b.Risk * math.Sqrt(n+n*n/float64(b.Bars))
	return math.Exp(n*b.Growth - half), math.Exp(n * b.Growth), math.Exp(n*b.Growth + half)
}

// decayed is the share of the backtest's IC that the alarm is tuned to detect.
const decayed = 0.45

// watchesIC reports whether there is an IC to lose. If the backtest's was not
// positive, nothing was promised, and that limit is off.
func (b Baseline) watchesIC() bool { return b.IC > 0 && b.ICNoise > 0 }

// reference is midway between the promised IC and the decayed one.
func (b Baseline) reference() float64 { return b.IC * (1 + decayed) / 2 }

// margin is how far either lies from the reference, in units of noise.
func (b Baseline) margin() float64 { return (b.IC - b.reference()) / b.ICNoise }
