// Package book holds limit order books as a series of snapshots, and reads them
// from LOBSTER's pairs of files and from plain tables.
package book

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
)

// MaxLevels is the deepest ladder that can be used.
const MaxLevels = 200

// Settings is the [book] table of a study.
type Settings struct {
	Levels   int       `toml:"levels"    comment:"order books: levels of each side to use, if the file has that many"`
	FlatBPS  float64   `toml:"flat_bps"  comment:"a move of the mid-price up to this size counts as flat"`
	Examples int       `toml:"examples"  comment:"most events to learn from, evenly spread over the training ones; 0 for all"`
	Delays   []int     `toml:"delays"    comment:"events that pass between a signal and its fill; each is priced"`
	DelaysMS []float64 `toml:"delays_ms" comment:"more delays to price, in milliseconds"`
	FeeBPS   float64   `toml:"fee_bps"   comment:"charged on each fill, beyond the spread"`
}

// Defaults returns settings under which ten million events fit in a laptop's memory.
func Defaults() Settings {
	return Settings{Levels: 5, Examples: 500_000, Delays: []int{0, 1, 5}, DelaysMS: []float64{1, 100}}
}

// Validate reports the first key that is out of range.
func (s Settings) Validate() error {
	const mostDelays, fewestExamples = 20, 100
	errs := []error{
		setting.Between("book.levels", s.Levels, 1, MaxLevels),
		setting.Between("book.flat_bps", s.FlatBPS, 0, 10_000),
		setting.Between("book.examples", cmp.Or(s.Examples, fewestExamples), fewestExamples, math.MaxInt32),
		setting.Between("book.delays (how many)", len(s.Delays), 1, mostDelays),
		setting.Between("book.delays_ms (how many)", len(s.DelaysMS), 0, mostDelays),
		setting.Between("book.fee_bps", s.FeeBPS, -100, 1000),
	}
	for _, events := range s.Delays {
		errs = append(errs, setting.Between("book.delays", events, 0, 1_000_000))
	}
	for _, ms := range s.DelaysMS {
		errs = append(errs, setting.Between("book.delays_ms", ms, 0.001, 3_600_000))
	}
	return cmp.Or(errs...)
}

// Book is one instrument's ladder after each event, oldest first. At every
// event both sides have a best price, and the ask is above the bid.
type Book struct {
	Bids, Asks []Level // from the best outwards
	// Times are nanoseconds since 1970 or, without dates, since midnight. They
	// are nil if the file has none.
	Times []int64
	// Breaks are the events, in order, that do not follow on from the one
	// before: trading was halted, or another day began.
	Breaks []int
}

// Level is one rung of one side, at each event. Where it is empty, its price
// is NaN and its size 0.
type Level struct {
	Price []float64
	Size  []float32
}

// Len returns the number of events.
func (b *Book) Len() int { return len(b.Bids[0].Price) }

// Mid returns the price halfway between the best bid and the best ask.
func (b *Book) Mid(event int) float64 { return (b.Bids[0].Price[event] + b.Asks[0].Price[event]) / 2 }

// Spread returns the best ask less the best bid.
func (b *Book) Spread(event int) float64 { return b.Asks[0].Price[event] - b.Bids[0].Price[event] }

// Stretches yields the first event of each unbroken run, and the one after its last.
func (b *Book) Stretches(yield func(from, to int) bool) {
	from := 0
	for _, to := range append(slices.Clone(b.Breaks), b.Len()) {
		if !yield(from, to) {
			return
		}
		from = to
	}
}

// StretchEnd returns the event after the last of the unbroken run that holds an event.
func (b *Book) StretchEnd(event int) int {
	if next, _ := slices.BinarySearch(b.Breaks, event+1); next < len(b.Breaks) {
		return b.Breaks[next]
	}
	return b.Len()
}

// Touch returns the book with only its best levels, which it shares.
func (b *Book) Touch() *Book {
	return &Book{Bids: []Level{b.Bids[0]}, Asks: []Level{b.Asks[0]}, Times: b.Times, Breaks: b.Breaks}
}

// When names an event.
func (b *Book) When(event int) string {
	if b.Times == nil {
		return fmt.Sprintf("event %d", event+1)
	}
	return stamp(b.Times[event], "15:04:05")
}

const day = int64(24 * time.Hour)

func isDated(t int64) bool { return t >= 2*day }

func stamp(t int64, clock string) string {
	if isDated(t) {
		clock = time.DateOnly + " " + clock
	}
	return time.Unix(0, t).UTC().Format(clock)
}

// WriteCSV writes a book that has times as a table of snapshots.
func (b *Book) WriteCSV(w io.Writer) error {
	header := []string{"time"}
	for level := range b.Bids {
		for _, name := range []string{"bid_price", "bid_size", "ask_price", "ask_size"} {
			header = append(header, fmt.Sprintf("%s_%d", name, level+1))
		}
	}
	out := table.NewWriter(w, header...)
	out.Rows(len(b.Times), func(out *table.Writer, i int) {
		out.Text(stamp(b.Times[i], "15:04:05.000000"))
		for level, bid := range b.Bids {
			ask := b.Asks[level]
			out.Number(bid.Price[i], float64(bid.Size[i]), ask.Price[i], float64(ask.Size[i]))
		}
		out.End()
	})
	return out.Flush()
}
