package broker_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/assay/assay/live/broker"
)

func ExampleSync() {
	ctx, bar := context.Background(), time.Date(2024, time.March, 4, 0, 0, 0, 0, time.UTC)
	b, err := broker.Alpaca(broker.Options{})
	if err != nil {
		log.Fatal(err)
	}
	report, err := broker.Sync(ctx, b, broker.Target{
		Account: "trend", Time: bar, Capital: 10_000,
		Weights: map[string]float64{"SPY": 0.6, "TLT": -0.4},
		Prices:  map[string]float64{"SPY": 512.3, "TLT": 94.1},
	})
	fmt.Println(report, err)
}
