package feed_test

import (
	"context"
	"log"

	"github.com/assay/assay/market/feed"
)

func ExampleUpdateFile() {
	ctx := context.Background()
	source, err := feed.Open("binance", feed.Options{})
	if err != nil {
		log.Fatal(err)
	}
	request := feed.Request{Symbols: []string{"BTCUSDT"}, Interval: feed.Hour}
	_, err = feed.UpdateFile(ctx, source, "btc.csv", request)
	if err != nil {
		log.Fatal(err)
	}
}
