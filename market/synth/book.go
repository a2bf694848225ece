package synth

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market/book"
)

// BookSettings describe a generated order book.
type BookSettings struct {
	Events, Levels int
	// Edge is what tilts the mid-price's next move: "none", "imbalance" for that
	// of the best level, or "product" for whether the best two levels lean the same way.
	Edge string
	Seed uint64
}

// At each event the mid-price moves one tick with chance bookMoves, whatever
// the book looks like. It goes up with chance (1 + bookTilt × the signal) / 2.
const bookMoves, bookTilt = 0.2, 0.8

// Book generates an order book in which only the planted edge says anything of later mid-prices.
func Book(s BookSettings) (*book.Book, error) {
	const mostRungs, ticksPerUnit, firstMid, meanPause = 200_000_000, 100, 50_000, 20 * time.Millisecond
	if err := cmp.Or(setting.OneOf("--edge", s.Edge, "none", "imbalance", "product"), setting.Between("--levels", s.Levels, 1, book.MaxLevels)); err != nil {
		return nil, err
	}
	if err := setting.Between("--events", s.Events, 1, mostRungs/s.Levels); err != nil {
		return nil, err
	}
	const perLevel = 2 * (8 + 4) // bytes: a price and a size on each side
	if err := memory.Check("this book", float64(s.Events)*float64(8+perLevel*s.Levels), "ask for fewer events or levels"); err != nil {
		return nil, err
	}
	b := &book.Book{Times: make([]int64, s.Events)}
	for range s.Levels {
		b.Bids = append(b.Bids, book.Level{Price: make([]float64, s.Events), Size: make([]float32, s.Events)})
		b.Asks = append(b.Asks, book.Level{Price: make([]float64, s.Events), Size: make([]float32, s.Events)})
	}
	random := rand.New(rand.NewPCG(s.Seed, 0))
	size := func() float64 { return math.Ceil(200 * math.Exp(random.NormFloat64())) }
	queues := make([]float64, 2*max(s.Levels, 2)) // each level's bid, then its ask
	for i := range queues {
		queues[i] = size()
	}
	now, mid, halfSpread := time.Date(2020, 1, 6, 9, 30, 0, 0, time.UTC), firstMid, 1
	for event := range s.Events {
		b.Times[event] = now.UnixNano()
		for level := range s.Levels {
			bid, ask := b.Bids[level], b.Asks[level]
			bid.Price[event], bid.Size[event] = float64(mid-halfSpread-level)/ticksPerUnit, float32(queues[2*level])
			ask.Price[event], ask.Size[event] = float64(mid+halfSpread+level)/ticksPerUnit, float32(queues[2*level+1])
		}
		now = now.Add(time.Duration(random.ExpFloat64() * float64(meanPause)).Truncate(time.Microsecond))
		switch u := random.Float64(); {
		case u < bookMoves:
			if mid--; 2*random.Float64() < 1+bookTilt*bookSignal(s.Edge, queues) {
				mid += 2
			}
			mid = max(mid, 2*book.MaxLevels) // so that the deepest bid stays above 0
		case u < 0.25:
			halfSpread = 1 + random.IntN(2)
		case u < 0.45:
			queues[random.IntN(4)] = size()
		default: // a deeper level changes, if there is one
			if deeper := len(queues) - 4; deeper > 0 {
				queues[4+random.IntN(deeper)] = size()
			}
		}
	}
	return b, nil
}

func bookSignal(edge string, queues []float64) float64 {
	switch edge {
	case "imbalance":
		return (queues[0] - queues[1]) / (queues[0] + queues[1])
	case "product":
		return float64(cmp.Compare(queues[0], queues[1]) * cmp.Compare(queues[2], queues[3]))
	}
	return 0
}
