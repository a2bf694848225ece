// Package gputest gives tests the machine's cards.
package gputest

import (
	"errors"
	"os"
	"testing"

	"github.com/assay/assay/internal/kernel/gpu"
)

// Card returns the card that assay would use. Without one it skips the test or,
// if ASSAY_TEST_GPU names the driver that must be there, fails it.
func Card(tb testing.TB) gpu.Card {
	tb.Helper()
	card, err := gpu.Chosen()
	switch driver := os.Getenv("ASSAY_TEST_GPU"); {
	case driver == "" && errors.Is(err, gpu.ErrNone):
		tb.Skipf("needs a GPU, or pocl: %v", err)
	case err != nil:
		tb.Fatal(err)
	case driver != "" && card.Driver != driver:
		tb.Fatalf("the card is %s, and ASSAY_TEST_GPU asks for %s", card, driver)
	}
	return card
}

// Each runs the test on the card as it is, and as if it had no local memory,
// which makes even small work take the way of large.
func Each(t *testing.T, test func(t *testing.T, card gpu.Card)) {
	t.Helper()
	t.Run("gpu", func(t *testing.T) { test(t, Card(t)) })
	t.Run("gpu-spread", func(t *testing.T) {
		card := Card(t)
		card.LocalMemory = 0
		test(t, card)
	})
}
