package verdict

import (
	"fmt"
	"math"

	"github.com/assay/assay/result"
)

// Holdout compares the timing ratio on some years of locked dates with 0 and
// with the backtest's. They are too short to prove much, so it has only three answers.
// fair is the same ratio without hindsight (see trade.Run.FairTimingRatio). It has
// to confirm too, since no surrogates here allow for the usual one's flattery.
func Holdout(locked, fair, backtest, years float64) *result.Holdout {
	standardError := 1 / math.Sqrt(years)
	h := &result.Holdout{
		TimingRatio: result.Number(locked), Backtest: result.Number(backtest),
		StandardError: result.Number(standardError), LeftOut: []string{},
	}
	meaning := "neither clearly above 0 nor clearly below the backtest's %.2f"
	switch h.Outcome = result.Inconclusive; {
	case min(locked, fair) > z95*standardError:
		h.Outcome, meaning = result.Confirmed, "clearly above 0; the backtest's was %.2f"
	case locked < backtest-z95*standardError:
		h.Outcome, meaning = result.Contradicted, "clearly below the backtest's %.2f"
	}
	h.Sentence = fmt.Sprintf("On %.1f locked years the timing ratio was %.2f, give or take %.2f: "+meaning+".", years, locked, standardError, backtest)
	return h
}
