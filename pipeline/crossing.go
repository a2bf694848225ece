package pipeline

import (
	"math"
	"slices"
	"time"

	"github.com/assay/assay/internal/cross"
	"github.com/assay/assay/model"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/study"
)

// cross prices a model's forecasts on the validation rows, at each delay.
func (b Book) cross(s study.Study, m model.Model, tuning, validation model.Dataset) *result.Book {
	r := &result.Book{Levels: b.levels, Horizon: s.Label.Horizon, FeeBPS: result.Number(s.Book.FeeBPS)}
	for _, row := range validation.Rows {
		r.Spread += result.Number(1e4 * b.touch.Spread(int(row)) / b.touch.Mid(int(row)) / float64(validation.Len()))
	}
	for _, events := range s.Book.Delays {
		r.Crossings = append(r.Crossings, result.Crossing{DelayEvents: events})
	}
	for _, ms := range s.Book.DelaysMS {
		if b.touch.Times != nil {
			r.Crossings = append(r.Crossings, result.Crossing{DelayMS: ms})
		}
	}
	earlier, later := signalsOf(m, tuning), signalsOf(m, validation)
	for i := range r.Crossings {
		c := &r.Crossings[i]
		rule := cross.Rule{Book: b.touch, Horizon: r.Horizon, Events: c.DelayEvents, Wait: time.Duration(c.DelayMS * float64(time.Millisecond)), FeeBPS: s.Book.FeeBPS}
		threshold := rule.Threshold(earlier, int(validation.Rows[0]))
		trades := rule.Trade(later, threshold, b.touch.Len())
		c.Threshold, c.Trades = result.Number(threshold), len(trades.Net)
		c.Gross, c.Net = perTrade(trades.Gross), perTrade(trades.Net)
	}
	return r
}

// perTrade gives no interval for a few trades, which move by whole ticks and may all be alike by chance.
func perTrade(gains []float64) result.Estimate {
	const fewest = 20
	mean, margin := stats.BlockMean(gains)
	if len(gains) < fewest {
		margin = math.NaN()
	}
	return result.Around(mean, margin)
}

func signalsOf(m model.Model, d model.Dataset) cross.Signals {
	const chunk = 1 << 13 // a network copies the rows that it is given
	s := cross.Signals{Events: d.Rows}
	for rows := range slices.Chunk(d.Rows, chunk) {
		s.Moves = append(s.Moves, m.Predict(unlabelled(d.View(rows))).Score...)
	}
	return s
}
