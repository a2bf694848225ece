package check

import (
	"math"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market"
)

// stale finds runs of bars in which the price never moves.
func (b *bars) stale() {
	shortest := 5
	highs, lows := b.Column(market.High), b.Column(market.Low)
	ranged := highs != nil && lows != nil
	if !ranged || b.calendar.Intraday() { // a quiet price can close on one tick for a while
		shortest = 10
	}
	var runs tally
	cells := 0
	for s := range b.Symbols {
		for first, end := b.Span(s); first < end; {
			next := first + 1
			for next < end && b.closes[next] == b.closes[first] && (!ranged || !(highs[next] > lows[next])) {
				next++
			}
			if next-first >= shortest {
				runs.add(first, float64(next-first))
				cells += next - first
			}
			first = next
		}
	}
	months := runs.size > b.calendar.BarsPerYear/12
	b.add(Finding{Kind: "stale", Count: runs.count, Minor: b.rare(cells) && !months},
		"The price stands still in %s of %s in all; the longest lasts %.0f from %s. Stale prices hide risk and look predictable.",
		phrase.Plural(runs.count, "run"), phrase.Plural(cells, "bar"), runs.size, b.place(runs.cell))
}

// repeated finds bars that are copies of the one before, as when a holiday is filled in.
func (b *bars) repeated() {
	opens, highs, lows, volumes := b.Column(market.Open), b.Column(market.High), b.Column(market.Low), b.Column(market.Volume)
	if opens == nil || highs == nil || lows == nil || volumes == nil && b.calendar.Intraday() {
		return
	}
	t := b.where(1, func(c int) bool {
		same := func(values []float64) bool { return values == nil || values[c] == values[c-1] }
		return same(b.closes) && highs[c] > lows[c] && same(opens) && same(highs) && same(lows) && same(volumes)
	})
	b.add(Finding{Kind: "repeats", Count: t.count, Minor: b.rare(t.count)},
		"The bar before is repeated exactly in %s, the first on %s. A repeated open is a price that was no longer there.", phrase.Plural(t.count, "bar"), b.place(t.cell))
}

func (b *bars) copiedOpens() {
	cleaned, count := b.WithoutCopiedOpens(b.calendar)
	if count == 0 {
		return
	}
	before, after := b.Column(market.Open), cleaned.Column(market.Open)
	t := b.where(1, func(cell int) bool { return math.IsNaN(after[cell]) && !math.IsNaN(before[cell]) })
	b.add(Finding{Kind: "copied-opens", Count: count, Minor: true}, // trading sets them aside, and says so
		"The open only repeats the previous close in %s, the first on %s. Orders on those bars fill at the close.", phrase.Plural(count, "bar"), b.place(t.cell))
}

// flat finds days whose high and low were filled in from the close.
func (b *bars) flat() {
	highs, lows := b.Column(market.High), b.Column(market.Low)
	if highs == nil || lows == nil || b.calendar.Intraday() {
		return
	}
	if t := b.where(1, func(c int) bool { return highs[c] == lows[c] && b.closes[c] != b.closes[c-1] }); !b.rare(t.count) {
		b.add(Finding{Kind: "no-range", Count: t.count, Columns: []string{market.High, market.Low}},
			"The high equals the low in %s, the first on %s, so their range is not known.", phrase.Plural(t.count, "bar"), b.place(t.cell))
	}
}

// spikes finds prices far from those on both sides of them, measured in the moves around.
func (b *bars) spikes() {
	const around, far, leastClose, leastOther = 20, 15, 0.05, 0.4
	var closes tally
	others := map[string]*tally{market.Open: {}, market.High: {}, market.Low: {}}
	var moved []float64
	for s := range b.Symbols {
		first, end := b.Span(s)
		moved = append(moved[:0], 0) // the sum of absolute log returns up to each bar
		for cell := first + 1; cell < end; cell++ {
			moved = append(moved, moved[len(moved)-1]+math.Abs(math.Log(b.closes[cell]/b.closes[cell-1])))
		}
		usual := func(i int) float64 { // less the moves into and out of bar i
			from, to := max(i-1-around, 0), min(i+1+around, len(moved)-1)
			return (moved[to] - moved[from] - (moved[i+1] - moved[i-1])) / float64(to-from-2)
		}
		for i := 1; i+1 < len(moved); i++ {
			size := min(moved[i]-moved[i-1], moved[i+1]-moved[i])
			if size > leastClose && size > far*usual(i) && math.Abs(math.Log(b.closes[first+i+1]/b.closes[first+i-1])) < size/4 {
				closes.add(first+i, size)
			}
		}
		for name, t := range others {
			prices := b.Column(name)
			for i := 1; prices != nil && i+1 < len(moved); i++ {
				c := first + i
				beyond := max(prices[c]/max(b.closes[c-1], b.closes[c]), min(b.closes[c-1], b.closes[c])/prices[c])
				if beyond > 1+leastOther && math.Log(beyond) > 2*far*usual(i) {
					t.add(c, beyond)
				}
			}
		}
	}
	if c := closes.cell; closes.count > 0 {
		b.add(Finding{Kind: "spikes", Count: closes.count},
			"The close leaps and comes straight back in %s; the worst is %.6g on %s, between %.6g and %.6g. A model can profit from a bad tick that nobody could trade.",
			phrase.Plural(closes.count, "bar"), b.closes[c], b.place(c), b.closes[c-1], b.closes[c+1])
	}
	for _, name := range []string{market.Open, market.High, market.Low} {
		if t := others[name]; t.count > 0 {
			found := Finding{Kind: "spikes", Count: t.count}
			if name != market.Open { // at which every study trades
				found.Columns = []string{name}
			}
			b.add(found, "The %s lies far from the closes around it in %s; the worst is %.6g on %s, against a close of %.6g.",
				name, phrase.Plural(t.count, "bar"), b.Column(name)[t.cell], b.place(t.cell), b.closes[t.cell])
		}
	}
}
