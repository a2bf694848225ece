package cross_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/assay/assay/internal/cross"
	"github.com/assay/assay/market/book"
)

func TestTradesByHand(t *testing.T) {
	b := &book.Book{
		Bids:  []book.Level{{Price: []float64{99, 124, 103, 99, 96, 90}}},
		Asks:  []book.Level{{Price: []float64{101, 126, 107, 101, 98, 92}}},
		Times: []int64{0, 5, 20, 30, 40, 50},
	}
	signals := cross.Signals{Events: []int32{0, 1, 3, 5}, Moves: []float32{200, 200, -100, 500}}
	for _, c := range []struct {
		rule      cross.Rule
		threshold float64
		want      string
	}{
		// Buy at 101 and sell at 103; ignore the next signal; sell at 99 and buy at 92; the last has no exit.
		{cross.Rule{}, 0, "{[500 900] [200 700]}"},
		{cross.Rule{FeeBPS: 1}, 0.75, "{[500] [198]}"},
		// Buy at 126 and sell at 99, on a mid of 125.
		{cross.Rule{Events: 1}, 0, "{[-2000] [-2160]}"},
		// The same, and nothing happens within the wait of the third signal.
		{cross.Rule{Wait: 7 * time.Nanosecond}, 0, "{[-2000 900] [-2160 700]}"},
	} {
		c.rule.Book, c.rule.Horizon = b, 2
		if got := fmt.Sprintf("%.0f", c.rule.Trade(signals, c.threshold, b.Len())); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.rule, got, c.want)
		}
	}
}

func TestThresholdKeepsWhatPaysAndReadsNothingLater(t *testing.T) {
	// Every tenth signal is strong, and the mid then jumps by three spreads. After event 1000 it always does.
	b, signals, bid := &book.Book{Bids: make([]book.Level, 1), Asks: make([]book.Level, 1)}, cross.Signals{}, 1e5
	for event := range int32(3000) {
		b.Bids[0].Price, b.Asks[0].Price = append(b.Bids[0].Price, bid), append(b.Asks[0].Price, bid+1)
		signals.Events, signals.Moves = append(signals.Events, event), append(signals.Moves, 0.001)
		if event%10 == 0 {
			signals.Moves[event] = 1
		}
		if event%10 == 0 || event >= 1000 {
			bid += 3
		}
	}
	rule := cross.Rule{Book: b, Horizon: 1}
	if trades := rule.Trade(signals, rule.Threshold(signals, 1000), 1000); len(trades.Net) != 100 {
		t.Errorf("%d trades, want the 100 strong ones", len(trades.Net))
	}
	if threshold := rule.Threshold(signals, 3000); threshold != 0 {
		t.Errorf("where every signal pays, the threshold is %v", threshold)
	}
}

func TestNoTradeIsHeldOverANight(t *testing.T) {
	b := &book.Book{
		Bids:   []book.Level{{Price: []float64{99, 99, 99, 199, 199, 199}}},
		Asks:   []book.Level{{Price: []float64{101, 101, 101, 201, 201, 201}}},
		Breaks: []int{3},
	}
	signals := cross.Signals{Events: []int32{1, 3}, Moves: []float32{1, 1}}
	if got := fmt.Sprint(cross.Rule{Book: b, Horizon: 1, Events: 1}.Trade(signals, 0, b.Len())); got != "{[0] [-100]}" {
		t.Errorf("got %s, want only the second day's trade", got)
	}
}
