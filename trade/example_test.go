package trade_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/trade"
)

func ExampleBacktest() {
	frame, err := synth.Market(synth.Defaults())
	if err != nil {
		log.Fatal(err)
	}
	weights := slices.Repeat([]float64{1}, len(frame.Times)) // hold the one symbol throughout
	settings := trade.Defaults()
	signals := trade.Signals{Score: weights} // one for each cell of the frame
	run := trade.Backtest(frame, trade.Weights(), signals, settings, 0, len(frame.Times))
	sharpe, timing := stats.Sharpe(run.Returns, 252), stats.Sharpe(run.Timing(frame), 252)
	fmt.Println(sharpe, timing)
}
