package text_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/corpus"
	"github.com/assay/assay/model/linear"
	"github.com/assay/assay/model/modeltest"
	"github.com/assay/assay/model/text"
)

const bars, horizon = 1000, 5

// rows returns one symbol's rows, each with a passage and a vector. effect gives
// what a passage adds to its outcome, which is otherwise noise.
func rows(t *testing.T, words func(*rand.Rand) string, effect func(string) float32) model.Dataset {
	t.Helper()
	random, series := rand.New(rand.NewPCG(1, 2)), market.Series{Symbol: "A"}
	d := model.Dataset{Features: []string{"x"}, Matrix: make([]float32, bars), Symbol: make([]int32, bars)}
	var items market.Text
	for bar := range int32(bars) {
		item := market.Item{Time: market.Time(bar), Words: words(random)}
		for range 200 {
			item.Vector = append(item.Vector, float32(random.NormFloat64()))
		}
		items, series.Times = append(items, item), append(series.Times, item.Time)
		d.Rows, d.Bar, d.Known = append(d.Rows, bar), append(d.Bar, bar), append(d.Known, bar+1+horizon)
		d.Outcome = append(d.Outcome, effect(item.Words)+float32(random.NormFloat64()))
	}
	series.Columns = []market.Column{{Name: market.Close, Values: slices.Repeat([]float64{1}, bars)}}
	f, err := market.New(market.Instants, series)
	if err != nil {
		t.Fatal(err)
	}
	f.Text = items
	d.Text = corpus.New(f)
	return d
}

func learner() text.Learner {
	return text.Learner{Settings: text.Defaults(), Inner: linear.Ridge{Scale: model.ZScore}, Words: true, Dimensions: 200, Reach: 1, Horizon: 1}
}

func TestItIsALearnerEvenWhereAFoldHasNoText(t *testing.T) {
	modeltest.Run(t, learner(), func() model.Model { return &text.Model{Inner: new(linear.Model)} }, 0)
}

func TestARowsFeaturesOweNothingToItsLabelOrToThoseThatOverlapIt(t *testing.T) {
	l := learner()
	l.Settings.Luck = 1
	d := rows(t, func(r *rand.Rand) string { return fmt.Sprintf("%c %c", 'a'+r.IntN(5), 'f'+r.IntN(20)) }, func(words string) float32 { return float32(words[0] - 'c' + 2) })
	_, before, err := l.Read(t.Context(), d, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	const from, to = 400, 600 // the third part
	d.Outcome = slices.Clone(d.Outcome)
	for row := from - horizon; row < to+horizon; row++ {
		d.Outcome[row] *= -1
	}
	_, after, _ := l.Read(t.Context(), d, nil, 1)
	for row := range int32(bars) {
		own := from <= row && row < to
		for j, name := range before.Features[1:3] {
			if same := before.Row(row)[1+j] == after.Row(row)[1+j]; own != same && (own || row == 0) {
				t.Fatalf("%s of row %d went from %v to %v", name, row, before.Row(row)[1+j], after.Row(row)[1+j])
			}
		}
	}
}

func TestAPairIsLearnedWhereItsWordsSayNothing(t *testing.T) {
	effects := map[string]float32{"costs up": -1, "costs down": 1, "sales up": 1, "sales down": -1}
	d := rows(t, func(r *rand.Rand) string {
		return []string{"costs", "sales"}[r.IntN(2)] + " " + []string{"up", "down"}[r.IntN(2)]
	}, func(words string) float32 { return effects[words] })
	reader, wide, err := learner().Read(t.Context(), d.Between(0, 900), d.Rows[900:], 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range d.Rows[900:] {
		for words, want := range effects {
			if got := wide.Row(row)[1]; slices.Contains(d.Text.Passage(row).Hashes, corpus.Hash(words)) && math.Abs(float64(got-want)) > 0.25 {
				t.Fatalf("%q scores %v, and is worth %v", words, got, want)
			}
		}
	}
	if later := reader.Extend(d.Between(950, 951)); !slices.Equal(later.Row(950), wide.Row(950)) {
		t.Errorf("a row alone has %v, and among others %v", later.Row(950), wide.Row(950))
	}
	for _, l := range reader.Leanings()[:4] {
		if float64(effects[l.Term])*l.Score < 0.5 {
			t.Errorf("it leans on %+v", l)
		}
	}
}

func TestADamagedReaderIsRefused(t *testing.T) {
	d := rows(t, func(r *rand.Rand) string { return string(rune('a' + r.IntN(2))) }, func(words string) float32 { return float32(words[0]) })
	for name, damage := range map[string]func(*text.Reader){
		"none":       func(*text.Reader) {},
		"window":     func(r *text.Reader) { r.Window = 0 },
		"weights":    func(r *text.Reader) { r.Networks[1].Weights = nil },
		"networks":   func(r *text.Reader) { r.Networks = r.Networks[:2] },
		"directions": func(r *text.Reader) { r.Directions[0] = nil },
	} {
		reader, _, _ := learner().Read(t.Context(), d, nil, 1)
		if damage(reader); (reader.Validate(1) == nil) != (name == "none") {
			t.Errorf("damage to %s gave %v", name, reader.Validate(1))
		}
	}
}
