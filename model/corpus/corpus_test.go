package corpus_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model/corpus"
)

func series(symbol string, times ...market.Time) market.Series {
	return market.Series{Symbol: symbol, Times: times, Columns: []market.Column{{Name: market.Close, Values: slices.Repeat([]float64{1}, len(times))}}}
}

func framed(text market.Text, all ...market.Series) *market.Frame {
	f, _ := market.New(market.Instants, all...)
	f.Text = text
	return f
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"Apple’s Q3 EPS: $1,234.50, up 5%!": "apples q# eps # up #",
		"ＳＰＹ—Société Générale":              "spy société générale",
		"株価上昇 now":                          "株 価 上 昇 now",
		"กำไร":                              "ก ํ า ไ ร",
		"?!":                                "",
	} {
		if got := strings.Join(corpus.Words(text), " "); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestALongTextLosesNoTerm(t *testing.T) {
	c := corpus.New(framed(market.Text{{Words: strings.Repeat("a ", 31) + "b c d"}}, series("A", 0)))
	for entry, terms := range [][]string{{"a", "a a", "a b", "b", "b c"}, {"c", "c d", "d"}} {
		var want []uint32
		for _, term := range terms {
			want = append(want, corpus.Hash(term))
		}
		if slices.Sort(want); !slices.Equal(c.Passage(int32(entry)).Hashes, want) {
			t.Errorf("passage %d does not hold just %q", entry, terms)
		}
	}
}

func TestAPageHoldsWhatBecameKnownInItsWindow(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfNDistinct(rapid.Int64Range(0, 11), 1, 12, rapid.ID)
		own := func(name string) (list []market.Time) {
			for _, time := range slices.Sorted(slices.Values(times.Draw(t, name))) {
				list = append(list, market.Time(time))
			}
			return list
		}
		f, window := framed(nil, series("A", own("A")...), series("B", own("B")...)), rapid.IntRange(1, 4).Draw(t, "window")
		for _, time := range f.Times {
			for _, symbol := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "A", "B"}), 1, 3).Draw(t, "items") {
				f.Text = append(f.Text, market.Item{Time: time, Symbol: symbol, Vector: []float32{float32(len(f.Text))}})
			}
		}
		c := corpus.New(f)
		for s, cell := range f.ByTime() {
			after := f.Times[f.Bars[f.Starts[s]]] - 1
			if cell-window >= f.Starts[s] {
				after = f.Times[f.Bars[cell-window]]
			}
			var got, want []float32
			for _, item := range f.Text {
				if after < item.Time && item.Time <= f.Times[f.Bars[cell]] && (item.Symbol == "" || item.Symbol == f.Symbols[s]) {
					want = append(want, item.Vector[0])
				}
			}
			for entry := range c.Vectors.Page(int32(cell), window).Entries() {
				got = append(got, c.Vector(entry)[0])
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("cell %d reads %v, want %v", cell, got, want)
			}
		}
	})
}

// The points lie 10 and 2 from (1, 1, 7), along (3, 4, 0)/5 and (-4, 3, 0)/5. The last is not learned from.
func TestReduceFindsThePrincipalAxesOfTheGivenEntries(t *testing.T) {
	var text market.Text
	for _, v := range [][]float32{{7, 9, 7}, {-5, -7, 7}, {-0.6, 2.2, 7}, {2.6, -0.2, 7}, {4, 5, 1000}} {
		text = append(text, market.Item{Vector: v})
	}
	c := corpus.New(framed(text, series("A", 0)))
	r, got := c.Reduce([]int32{0, 1, 2, 3}, 3, 3), make([]float32, 3)
	for entry, want := range [][]float64{{10, 0, 0}, {10, 0, 0}, {0, 2, 0}, {0, 2, 0}, {5, 0, 0}} {
		r.Project(got, c, int32(entry))
		for k := range got {
			if math.Abs(math.Abs(float64(got[k]))-want[k]) > 1e-3 {
				t.Errorf("entry %d is at %v, want ±%v", entry, got, want)
			}
		}
	}
}
