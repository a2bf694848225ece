package rule_test

import (
	"math"
	"testing"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/modeltest"
	"github.com/assay/assay/model/rule"
)

func TestRule(t *testing.T) {
	modeltest.Run(t, rule.Rule{}, func() model.Model { return new(rule.Rule) }, 0)
}

func TestExpressions(t *testing.T) {
	nan := math.NaN()
	series := market.Series{Symbol: "A", Columns: []market.Column{{Name: market.Close, Values: []float64{20, 18, 16, 17, 20, 20, 16, 8}}}}
	for i := range 8 {
		series.Times = append(series.Times, market.Time(i)*market.Day)
	}
	f, _ := market.New(market.Dates, series)
	for name, c := range map[string]struct {
		build func(model.Settings) (string, error)
		rules model.Rules
		want  []float64
	}{
		// RSI(2) is 0, 33.3, 77.8, 77.8, 17.1 and 4.1.
		"rsi":        {rule.RSI, model.Rules{Period: 2, Oversold: 30, Overbought: 70}, []float64{nan, nan, 1, 1, -1, -1, 1, 1}},
		"momentum":   {rule.Momentum, model.Rules{Lookback: 5, Skip: 1}, []float64{nan, nan, nan, nan, nan, 0, 20./18 - 1, 0}},
		"with exits": {rule.Custom, model.Rules{Entry: "close < 17", Exit: "close > 19 || close < 10"}, []float64{0, 0, 1, 1, 0, 0, 1, 0}},
		"without":    {rule.Custom, model.Rules{Entry: "close < 17", ShortEntry: "close > 19"}, []float64{-1, 0, 1, 0, -1, -1, 1, 1}},
	} {
		text, err := c.build(model.Settings{Rules: c.rules})
		if err != nil {
			t.Fatal(err)
		}
		set, err := feature.Compile([]string{text}, f)
		if err != nil {
			t.Fatal(err)
		}
		near.All(t, name, set.Values(f)[0], c.want, 1e-12)
	}
}
