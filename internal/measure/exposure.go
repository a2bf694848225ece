package measure

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

// Series is named returns, each stamped with the time at which it ends.
type Series struct {
	Name    string
	Times   []market.Time
	Returns []float64
}

// Exposure regresses returns on factors that have a value for each of them.
func (y Yardstick) Exposure(returns []float64, factors ...Series) (*result.Exposure, error) {
	var columns [][]float64
	for _, f := range factors {
		columns = append(columns, f.Returns)
	}
	fit, err := stats.Regress(returns, columns, stats.NeweyWestLags(len(returns), max(y.Horizon, 1)))
	if err != nil {
		return nil, err
	}
	e := &result.Exposure{
		Alpha: result.Number(fit.Alpha * y.PerYear), AlphaT: result.Number(fit.AlphaT),
		RSquared: result.Number(fit.RSquared), Bars: len(returns),
	}
	for i, f := range factors {
		beta, t := result.Number(fit.Betas[i]), result.Number(fit.BetaTs[i])
		e.Betas = append(e.Betas, result.Beta{Name: f.Name, Value: beta, T: t, Low: beta - z975*beta/t, High: beta + z975*beta/t})
	}
	return e, nil
}

// Factors regresses the subject on factors that keep calendars of their own.
// All are compounded between the dates that they share. A factor named RF is
// the cash rate: it is taken off the subject's returns, not regressed on. With no
// factors the result is nil.
func (y Yardstick) Factors(subject Series, factors []Series) (*result.Exposure, error) {
	const fewestDates = 30
	if len(factors) == 0 {
		return nil, nil
	}
	dates := subject.dates()
	for _, f := range factors {
		theirs := f.dates()
		dates = slices.DeleteFunc(dates, func(d market.Time) bool { _, found := slices.BinarySearch(theirs, d); return !found })
	}
	if len(dates) < fewestDates {
		return nil, fmt.Errorf("the factors share %d dates with the scored bars, and a regression needs %d; give factor files that cover them", len(dates), fewestDates)
	}
	returns := subject.between(dates)
	var aligned []Series
	for _, f := range factors {
		if f.Returns = f.between(dates); !strings.EqualFold(f.Name, "RF") {
			aligned = append(aligned, f)
			continue
		}
		for i, cash := range f.Returns {
			returns[i] -= cash
		}
	}
	y.PerYear = market.CalendarOf(dates).BarsPerYear
	return y.Exposure(returns, aligned...)
}

func (s Series) dates() (dates []market.Time) {
	for i, t := range s.Times {
		if !math.IsNaN(s.Returns[i]) {
			dates = append(dates, t.Midnight())
		}
	}
	return slices.Compact(dates)
}

// between compounds the returns from the end of each date to the end of the next.
func (s Series) between(dates []market.Time) []float64 {
	returns := make([]float64, len(dates)-1)
	for i, t := range s.Times {
		if k, _ := slices.BinarySearch(dates, t.Midnight()); k > 0 && k < len(dates) && !math.IsNaN(s.Returns[i]) {
			returns[k-1] += s.Returns[i] * (1 + returns[k-1])
		}
	}
	return returns
}
