// Package rule holds hand-written strategies as models. A rule learns nothing,
// and its score is the position that it wants.
package rule

import (
	"context"
	"math"

	"github.com/assay/assay/model"
)

// RSIFeature is the expression that must be the first feature of [RSI]'s rows.
const RSIFeature = "rsi(14)"

// RSI is mean reversion: it buys below Oversold, sells short above Overbought,
// and closes either position when the index is back at its middle.
type RSI struct {
	Oversold   float32 `json:"oversold"`
	Overbought float32 `json:"overbought"`
}

// Fit returns the rule itself.
func (r RSI) Fit(ctx context.Context, _ model.Dataset, _ uint64) (model.Model, error) {
	return &r, ctx.Err()
}

// Params returns 0: nothing is fitted.
func (r *RSI) Params() int { return 0 }

// Predict returns the position that the latest signal, at or before each row, calls for.
func (r *RSI) Predict(rows model.Dataset) model.Prediction {
	scores := make([]float32, rows.Len())
	for i, row := range rows.Rows {
		scores[i] = r.position(rows, row)
	}
	return model.Prediction{Score: scores}
}

// position looks back for an extreme that the index has not recrossed its middle since.
func (r *RSI) position(d model.Dataset, row int32) float32 {
	const middle = 50
	now := d.Row(row)[0]
	for at := row; at >= 0 && d.Symbol[at] == d.Symbol[row]; at-- {
		switch index := d.Row(at)[0]; {
		case math.IsNaN(float64(index)) || (index-middle)*(now-middle) <= 0:
			return 0
		case index < r.Oversold:
			return 1
		case index > r.Overbought:
			return -1
		}
	}
	return 0
}
