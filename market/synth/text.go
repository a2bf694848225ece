package synth

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// The streams of random numbers that text takes, above those of the symbols' prices.
const toneStream, wordStream = 1 << 32, 2 << 32

// Words by the sign of what they tell: a bar's tone, or the move that it has just made.
var (
	toneWords = map[bool][]string{true: {"upgrade", "buyback"}, false: {"downgrade", "lawsuit"}}
	moveWords = map[bool][]string{true: {"rise", "rally", "climb"}, false: {"fall", "slide", "tumble"}}
)

// tones returns a function that draws a symbol's next tone: 0 half the time, and with a variance of 1.
func tones(seed, symbol uint64) func() float64 {
	rng := rand.New(rand.NewPCG(seed, toneStream+symbol))
	return func() float64 { return [...]float64{0, 0, math.Sqrt2, -math.Sqrt2}[rng.IntN(4)] }
}

// headlines writes a few for each bar of a market that has all its cells. One
// describes the bar's own return, one gives its tone if it has one, and the rest say nothing.
func headlines(f *market.Frame, seed uint64) (text market.Text) {
	closes := f.Column(market.Close)
	for s, symbol := range f.Symbols {
		rng, nextTone := rand.New(rand.NewPCG(seed, wordStream+uint64(s))), tones(seed, uint64(s))
		filler := rand.NewZipf(rng, 1.1, 3, 2000)
		first, end := f.Span(s)
		for cell := first; cell < end; cell++ {
			write := func(telling []string) {
				words := make([]string, 5+rng.IntN(5))
				for i := range words {
					words[i] = madeUp(filler.Uint64())
				}
				if telling != nil {
					words[rng.IntN(len(words))] = telling[rng.IntN(len(telling))]
				}
				text = append(text, market.Item{Time: f.Times[f.Bars[cell]], Symbol: symbol, Words: strings.Join(words, " ")})
			}
			if cell > first {
				write(moveWords[closes[cell] > closes[cell-1]])
			}
			if tone := nextTone(); tone != 0 {
				write(toneWords[tone > 0])
			}
			for range rng.IntN(3) {
				write(nil)
			}
		}
	}
	slices.SortStableFunc(text, func(a, b market.Item) int { return cmp.Compare(a.Time, b.Time) })
	return text
}

// madeUp spells a number as a word that means nothing.
func madeUp(n uint64) string {
	const consonants, vowels = "bdfgklmnpstvz", "aeiou"
	word := ""
	for n += uint64(len(consonants) * len(vowels)); n > 0; n /= uint64(len(consonants) * len(vowels)) {
		word += fmt.Sprintf("%c%c", consonants[n%uint64(len(consonants))], vowels[n/uint64(len(consonants))%uint64(len(vowels))])
	}
	return word
}

// WriteText writes a generated market's headlines as CSV. Those of daily bars are stamped a minute before a close at 16:00.
func WriteText(w io.Writer, f *market.Frame) error {
	out := table.NewWriter(w, "time", "symbol", "headline")
	for _, item := range f.Text {
		when := f.Stamp.Format(item.Time)
		if f.Stamp == market.Dates {
			when = market.WallClock.Format(item.Time + market.Time(16*time.Hour-time.Minute))
		}
		out.Text(when, item.Symbol, item.Words).End()
	}
	return out.Flush()
}
