package measure

import (
	"math"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
)

// Course follows a strategy through its times. Its returns are NaN where it has none.
func (y Yardstick) Course(times []string, s result.Strategy) *result.Course {
	const fewestBars = 12
	c := &result.Course{Drawdown: drawdown(s.Equity), Years: years(times, s.Returns)}
	if window := min(int(math.Round(y.PerYear)), len(times)/4); window >= fewestBars {
		excess := y.excess(s.Returns)
		c.Window, c.Sharpe = window, rolling(len(times), window,
			func(i int) moments { return momentsOf(excess[i], excess[i]) },
			func(m moments) float64 { return m.sharpe(float64(window)) * math.Sqrt(y.PerYear) })
	}
	return c
}

// drawdown counts the opening 1 as a peak.
func drawdown(equity []float64) []float64 {
	under, peak := make([]float64, len(equity)), 1.0
	for i, v := range equity {
		if v > peak {
			peak = v
		}
		under[i] = 1 - v/peak
	}
	return under
}

// years compounds returns by the month in which their times, as written, lie.
func years(times []string, returns []float64) (list []result.Year) {
	const layout = "2006-01"
	var month time.Time
	var name string
	for i, r := range returns {
		if math.IsNaN(r) {
			continue
		}
		if now := times[i][:min(len(layout), len(times[i]))]; now != name {
			var err error
			if month, err = time.Parse(layout, now); err != nil {
				return nil // the bars are only numbered
			}
			if name = now; len(list) == 0 || list[len(list)-1].Year != month.Year() {
				list = append(list, blankYear(month.Year()))
			}
			list[len(list)-1].Months[month.Month()-1] = 0
		}
		year := &list[len(list)-1]
		for _, total := range []*result.Number{&year.Total, &year.Months[month.Month()-1]} {
			*total += result.Number(max(r, -1)) * (1 + *total)
		}
	}
	return list
}

func blankYear(number int) result.Year {
	year := result.Year{Year: number}
	for m := range year.Months {
		year.Months[m] = result.Undefined()
	}
	return year
}

// rollIC adds the ICs of the forecasts that were made on the bar before each of the course's.
func rollIC(c *result.Course, f *market.Frame, tested split.Range, scores []float64, outcomes []float32) {
	if c.Window == 0 {
		return
	}
	byBar := make([]moments, len(c.Sharpe))
	for cell, score := range scores {
		if i := int(f.Bars[cell]) - tested.From; 0 <= i && i < len(byBar) {
			byBar[i].add(momentsOf(score, float64(outcomes[cell])), 1)
		}
	}
	if len(f.Symbols) < crossSection {
		c.IC = rolling(len(byBar), c.Window, func(i int) moments { return byBar[i] }, moments.correlation)
		return
	}
	for _, m := range byBar {
		c.DailyIC = append(c.DailyIC, m.correlation())
	}
	c.IC = rolling(len(byBar), c.Window, func(i int) moments { return momentsOf(c.DailyIC[i], 0) }, func(m moments) float64 { return m.x / m.n })
}

// rolling measures each whole window of n bars, in one pass.
func rolling(n, window int, of func(bar int) moments, measure func(moments) float64) []float64 {
	values := market.Missing(n)
	var sum moments
	for i := range n {
		if sum.add(of(i), 1); i >= window {
			sum.add(of(i-window), -1)
		}
		if i >= window-1 && sum.n > 0 {
			values[i] = measure(sum)
		}
	}
	return values
}

// moments are sums over pairs of values.
type moments struct{ n, x, y, xx, yy, xy float64 }

func momentsOf(x, y float64) moments {
	if math.IsNaN(x + y) {
		return moments{}
	}
	return moments{1, x, y, x * x, y * y, x * y}
}

func (m *moments) add(o moments, sign float64) {
	*m = moments{m.n + sign*o.n, m.x + sign*o.x, m.y + sign*o.y, m.xx + sign*o.xx, m.yy + sign*o.yy, m.xy + sign*o.xy}
}

// squares returns the sum of squares about the mean, or NaN if it is no more
// than the rounding that values leave behind as they drop out of a window.
func (m moments) squares(sum, sumOfSquares float64) float64 {
	const rounding = 1e-12
	if squares := sumOfSquares - sum*sum/m.n; squares > rounding*(1+sumOfSquares) {
		return squares
	}
	return math.NaN()
}

// sharpe returns the Sharpe ratio of x, per bar, if there are as many bars as needed.
func (m moments) sharpe(needed float64) float64 {
	if m.n < needed {
		return math.NaN()
	}
	return m.x / m.n * math.Sqrt((m.n-1)/m.squares(m.x, m.xx))
}

func (m moments) correlation() float64 {
	if m.n < 3 {
		return math.NaN()
	}
	return (m.xy - m.x*m.y/m.n) / math.Sqrt(m.squares(m.x, m.xx)*m.squares(m.y, m.yy))
}
