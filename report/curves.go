package report

import (
	"slices"
	"strconv"

	"github.com/assay/assay/result"
)

const (
	mostCurves = 6      // more cannot be told apart
	mostPoints = 12_000 // a curve; daily studies keep every bar
)

// curves is what the page's script draws against time.
type curves struct {
	Bars     []int    `json:"bars"` // the place of each point among all the bars
	Times    []string `json:"times"`
	Equity   []curve  `json:"equity"`
	Drawdown points   `json:"drawdown"` // the first curve's

	Thinned bool `json:"-"`
	Omitted int  `json:"-"` // strategies with no curve here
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

func equityCurves(times []string, entries []entry) *curves {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return len(e.Equity) != len(times) })
	if len(times) < 2 || len(entries) == 0 {
		return nil
	}
	drawn := leaders(entries, mostCurves)
	underwater := belowPeak(drawn[0].Equity)
	series := [][]float64{underwater}
	for _, e := range drawn {
		series = append(series, e.Equity)
	}
	bars := thin(series, mostPoints)
	c := &curves{
		Bars: bars, Times: pick(times, bars), Drawdown: pick(underwater, bars),
		Thinned: len(bars) < len(times), Omitted: len(entries) - len(drawn),
	}
	for _, e := range drawn {
		c.Equity = append(c.Equity, curve{e.Name, pick(e.Equity, bars), e})
	}
	return c
}

// belowPeak redraws equity against its own highest point so far, the opening 1 included.
func belowPeak(equity []float64) []float64 {
	below, peak := make([]float64, len(equity)), 1.0
	for i, v := range equity {
		if v > peak {
			peak = v
		}
		below[i] = v/peak - 1
	}
	return below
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
