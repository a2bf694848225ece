package ladder_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/feature/ladder"
	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/market/synth"
)

func TestFeaturesByHand(t *testing.T) {
	none, ln := math.NaN(), math.Log
	b := &book.Book{
		Bids: []book.Level{
			{Price: []float64{99, 99, 100}, Size: []float32{10, 30, 30}},
			{Price: []float64{98, 98, 99}, Size: []float32{5, 5, 30}},
		},
		Asks: []book.Level{
			{Price: []float64{101, 101, 102}, Size: []float32{10, 10, 10}},
			{Price: []float64{102, 102, none}, Size: []float32{10, 10, 0}},
		},
		Times: []int64{0, 1000, 10_000},
	}
	// At the last event the usual spread is 2, and the usual depth (10+20+20)/3.
	// The flow was 20, and is now 30 for the new bid and 10 for the ask that left.
	const depth = 50.0 / 3
	want := map[string]float64{
		"spread_bps": ln(1 + 2e4/101), "spread": 1,
		"microprice": ln(1 + ((100*10+102*30)/40.0-101)/2),
		"bid_move":   math.Sqrt(0.5), "ask_move": math.Sqrt(0.5), "trend_10": ln(1.5), "trend_50": ln(1.5),
		"flow": ln(1 + 40/depth), "flow_10": ln(1 + (0.9*20+40)/depth), "flow_50": ln(1 + (0.98*20+40)/depth),
		"imbalance_1": 0.5, "bid_size_1": ln(1 + 30/depth), "ask_size_1": ln(1 + 10/depth),
		"imbalance_2": 1, "bid_size_2": ln(1 + 30/depth), "ask_size_2": 0, "bid_gap_2": ln(1.5), "ask_gap_2": 0,
		"deep_flow_10": ln(1 + 40/depth), "pause": ln(10),
	}
	names, matrix := ladder.New(b).Matrix()
	if len(names) != len(want) || len(matrix) != 3*len(names) {
		t.Fatalf("%d values of %v", len(matrix), names)
	}
	for j, name := range names {
		tolerance := 1e-6
		if strings.HasSuffix(name, "_2") || name == "deep_flow_10" {
			tolerance = 0.0005
		}
		if got := float64(matrix[2*len(names)+j]); !(math.Abs(got-want[name]) < tolerance) {
			t.Errorf("%s is %v, want %v", name, got, want[name])
		}
	}
}

func matrixOf(b *book.Book) []float32 {
	_, matrix := ladder.New(b).Matrix()
	return matrix
}

func part(b *book.Book, from, to int) *book.Book {
	cut := func(side []book.Level) (levels []book.Level) {
		for _, l := range side {
			levels = append(levels, book.Level{Price: l.Price[from:to], Size: l.Size[from:to]})
		}
		return levels
	}
	return &book.Book{Bids: cut(b.Bids), Asks: cut(b.Asks), Times: b.Times[from:to]}
}

func TestNoRowSeesALaterEventOrAnEarlierStretch(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 700).Draw(t, "events")
		b, err := synth.Book(synth.BookSettings{Events: n, Levels: rapid.IntRange(1, 4).Draw(t, "levels"), Edge: "imbalance", Seed: rapid.Uint64().Draw(t, "seed")})
		if err != nil {
			t.Fatal(err)
		}
		cut := rapid.IntRange(1, n-1).Draw(t, "cut")
		early := matrixOf(part(b, 0, cut))
		if !slices.Equal(early, matrixOf(b)[:len(early)]) {
			t.Fatal("later events changed a feature")
		}
		if b.Breaks = []int{cut}; !slices.Equal(matrixOf(part(b, cut, n)), matrixOf(b)[len(early):]) {
			t.Fatal("a feature spans a break")
		}
	})
}
