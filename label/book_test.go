package label_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/assay/assay/label"
	"github.com/assay/assay/market/book"
)

func TestMidMovesByHand(t *testing.T) {
	// The mids are 100, 100, 100, 101, 99.5; then, after a halt, 0.15 three times.
	b := &book.Book{
		Bids:   []book.Level{{Price: []float64{99, 99, 98, 100, 99, 0.1, 0.1, 0.05}}},
		Asks:   []book.Level{{Price: []float64{101, 101, 102, 102, 100, 0.2, 0.2, 0.25}}},
		Breaks: []int{5},
	}
	moves, classes := label.MidMoves(b, 2, 0)
	if got := fmt.Sprintf("%.0f %v %v", moves[:5], classes[:3], classes[5]); got != "[0 100 -50 NaN NaN] [1 2 0] 1" {
		t.Error(got)
	}
	if _, classes = label.MidMoves(b, 2, 50); !slices.Equal(classes[:3], []uint8{label.Hold, label.Buy, label.Hold}) {
		t.Errorf("with a band of 50 bp: %v", classes)
	}
}
