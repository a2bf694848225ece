package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/assay/assay/result"
)

const (
	mostCurves = 6       // more cannot be told apart
	mostPoints = 12_000  // a curve; daily studies keep every bar
	mostValues = 140_000 // in all curves, which keeps a page under 2 MB
	mostMarks  = 3000    // trades, on all prices
)

// curves is what the page's script draws against time. A series that the result lacks is empty.
type curves struct {
	Bars     []int    `json:"bars"` // the place of each point among all the bars
	Times    []string `json:"times"`
	Equity   []curve  `json:"equity"`
	Drawdown points   `json:"drawdown"`
	Sharpe   points   `json:"sharpe"`
	IC       points   `json:"ic"`
	DailyIC  points   `json:"dailyIC"`
	Prices   []marked `json:"prices"`

	Window  int  `json:"-"` // of the rolling series
	Thinned bool `json:"-"`
	Omitted int  `json:"-"` // strategies with no curve here
}

// marked is a symbol's prices, and its trades from the weightiest down.
type marked struct {
	Symbol string `json:"symbol"`
	Close  points `json:"close"`
	Trades []mark `json:"trades"`
}

// mark is a trade's bars of entry and exit, and then its two prices, side and return.
type mark struct {
	Bars   [2]int `json:"b"`
	Values points `json:"v"`
}

type curve struct {
	Name   string `json:"name"`
	Values points `json:"values"`
	Entry  entry  `json:"-"`
}

// points are written to six digits, which is more than a screen can show.
type points []float64

func (p points) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for i, v := range p {
		if i > 0 {
			text = append(text, ',')
		}
		if result.Number(v).Defined() {
			text = strconv.AppendFloat(text, v, 'g', 6, 64)
		} else {
			text = append(text, "null"...)
		}
	}
	return append(text, ']'), nil
}

func timeCurves(r *result.Result, entries []entry) *curves {
	n := len(r.Times)
	entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return len(e.Equity) != n })
	if n < 2 || len(entries) == 0 {
		return nil
	}
	drawn, course := leaders(entries, mostCurves), cmp.Or(r.Course, &result.Course{})
	prices := slices.DeleteFunc(slices.Clone(r.Prices), func(p result.Prices) bool { return len(p.Close) != n })
	series := slices.DeleteFunc(slices.Concat(
		[][]float64{course.Drawdown, course.Sharpe, course.IC, course.DailyIC},
		each(drawn, func(e entry) []float64 { return e.Equity }), each(prices, func(p result.Prices) []float64 { return p.Close }),
	), func(values []float64) bool { return len(values) != n })
	bars := thin(series, min(mostPoints, mostValues/len(series)))
	kept := func(values []float64) points {
		if len(values) != n || !slices.ContainsFunc(values, func(v float64) bool { return result.Number(v).Defined() }) {
			return nil
		}
		return pick(values, bars)
	}
	return &curves{
		Bars: bars, Times: pick(r.Times, bars), Window: course.Window, Thinned: len(bars) < n, Omitted: len(entries) - len(drawn),
		Drawdown: kept(course.Drawdown), Sharpe: kept(course.Sharpe), IC: kept(course.IC), DailyIC: kept(course.DailyIC),
		Equity: each(drawn, func(e entry) curve { return curve{e.Name, pick(e.Equity, bars), e} }),
		Prices: each(prices, func(p result.Prices) marked {
			return marked{p.Symbol, pick(p.Close, bars), marks(r.Trades, p.Symbol, mostMarks/len(prices))}
		}),
	}
}

func marks(trades []result.Trade, symbol string, most int) []mark {
	own := highest(slices.DeleteFunc(slices.Clone(trades), func(t result.Trade) bool { return t.Symbol != symbol }), most, weightOf)
	slices.SortStableFunc(own, func(a, b result.Trade) int { return cmp.Compare(weightOf(b), weightOf(a)) })
	return each(own, func(t result.Trade) mark {
		side := 1.0
		if t.Short {
			side = -1
		}
		return mark{[2]int{t.Entry, t.Exit}, points{float64(t.EntryPrice), float64(t.ExitPrice), side, float64(t.Return)}}
	})
}

// thin chooses at most limit bars, in order: both ends, and in each stretch of
// time the lowest and the highest bar of every series, so that no spike is lost.
func thin(series [][]float64, limit int) []int {
	n := len(series[0])
	stretch := 1
	if n > limit {
		stretches := (limit - 2) / (2 * len(series))
		stretch = (n + stretches - 1) / stretches
	}
	bars := []int{0, n - 1}
	for start := 0; start < n; start += stretch {
		for _, values := range series {
			low, high := start, start
			for i := start; i < min(start+stretch, n); i++ {
				if values[i] < values[low] || !result.Number(values[low]).Defined() {
					low = i
				}
				if values[i] > values[high] || !result.Number(values[high]).Defined() {
					high = i
				}
			}
			bars = append(bars, low, high)
		}
	}
	slices.Sort(bars)
	return slices.Compact(bars)
}

func pick[T any](values []T, at []int) []T {
	picked := make([]T, len(at))
	for i, index := range at {
		picked[i] = values[index]
	}
	return picked
}
