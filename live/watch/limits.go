package watch

import (
	"cmp"
	"math"
	"time"

	"github.com/assay/assay/internal/setting"
)

// Limits say when to stop. For each, less is stricter.
type Limits struct {
	Drawdown    float64       // the fall from the peak of equity, as a fraction
	ICYears     float64       // the mean years between false alarms, to which the IC's alarm is set
	SlippageBps float64       // the mean by which fills may be worse than the backtest's prices
	Stale       time.Duration // the age of the newest bar, from its stamp
}

// The names of the limits, in messages and in a [Gauge].
const (
	Drawdown = "drawdown"
	IC       = "ic"
	Slippage = "slippage"
	Stale    = "stale"
)

const (
	falseAlarmYears = 20
	day             = 24 * time.Hour
)

// Limits returns the defaults.
func (b Baseline) Limits() Limits {
	return Limits{
		Drawdown: b.drawdownLimit(), ICYears: falseAlarmYears,
		SlippageBps: max(2*b.CostBps, b.CostBps+5), Stale: b.staleLimit(),
	}
}

// drawdownLimit is the fall that a strategy with the backtest's risk and half its
// growth meets once in 20 years, or the backtest's worst if that is more. Half,
// because a backtest's mean is uncertain and was chosen for being high.
func (b Baseline) drawdownLimit() float64 {
	fall := 0.0
	if b.Risk > 0 {
		fall = -math.Expm1(-b.Risk * height(max(b.Growth, 0)/2/b.Risk, falseAlarmYears*b.PerYear))
	}
	return min(max(math.Ceil(100*max(fall, b.Drawdown)), 1), 95) / 100
}

// staleLimit is three bars beyond the market's longest break. A market that ever
// closes is allowed a long weekend, and a hole in the data counts as two
// weeks or two bars at most.
func (b Baseline) staleLimit() time.Duration {
	pause := b.WidestGap
	if pause-b.UsualGap >= day/2 {
		pause = min(max(pause, 4*day), max(14*day, 2*b.UsualGap))
	}
	return max(pause+3*b.UsualGap, time.Hour)
}

// Validate refuses limits that could never trip, or always would.
func (l Limits) Validate() error {
	if l.Stale <= 0 {
		return setting.Errorf(Stale, "%v is out of range; use a time such as 7d", l.Stale)
	}
	return cmp.Or(
		setting.Between(Drawdown, l.Drawdown, 0.0001, 0.99),
		setting.Between(IC, l.ICYears, 0.1, 1000),
		setting.Between(Slippage, l.SlippageBps, 0, 10_000),
	)
}
