package label

import (
	"math"
	"slices"

	"github.com/assay/assay/market/book"
)

// MidMoves returns how far the mid-price goes over the next horizon events, in
// basis points, and its class: Sell for down, Buy for up, and Hold for a move
// of at most flatBPS. The move is NaN where the stretch ends sooner.
func MidMoves(b *book.Book, horizon int, flatBPS float64) (moves []float32, classes []uint8) {
	const rounding = 1e-8 // two quotes with one mid can differ by this much in binary
	moves, classes = slices.Repeat([]float32{float32(math.NaN())}, b.Len()), make([]uint8, b.Len())
	for from, to := range b.Stretches {
		for event := from; event+horizon < to; event++ {
			move := 1e4 * (b.Mid(event+horizon)/b.Mid(event) - 1)
			switch moves[event] = float32(move); {
			case move > flatBPS+rounding:
				classes[event] = Buy
			case move >= -flatBPS-rounding:
				classes[event] = Hold
			}
		}
	}
	return moves, classes
}
