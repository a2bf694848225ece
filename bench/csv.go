package main

import (
	"context"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

func readCSV(in inputs, _ int) (job, error) {
	var frame *market.Frame
	return job{
		amount: float64(in.shape("bars")[0]), unit: "rows", metric: "mean_close",
		note: "also detects the layout, sorts by symbol, and checks every bar",
		run: func() error {
			frame = nil
			data, err := load.Bars(context.Background(), load.Settings{Files: []string{in.path("bars")}})
			if err == nil {
				frame = data.Frame
			}
			return err
		},
		check: func() map[string]any {
			var closes float64
			var volume int64
			volumes := frame.Column(market.Volume)
			for cell, closing := range frame.Column(market.Close) {
				closes, volume = closes+closing, volume+int64(volumes[cell])
			}
			return map[string]any{
				"mean_close": closes / float64(frame.Cells()), "rows": frame.Cells(), "volume": volume,
				"symbols": len(frame.Symbols), "dates": len(frame.Times),
			}
		},
	}, nil
}
