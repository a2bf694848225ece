package pipeline_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/split"
)

// written returns a market whose headlines describe each bar and, under the edge "words", foretell the next.
func written(t testing.TB, edge string, seed uint64) *market.Frame {
	t.Helper()
	return generated(t, func(s *synth.Settings) { s.Edge, s.Sharpe, s.Text, s.Seed = edge, 7, true, seed })
}

// embedded returns f with each headline replaced by the sum of a random vector for each of its words.
func embedded(f *market.Frame) *market.Frame {
	g, vectors, random := f.With(), map[string][]float32{}, rand.New(rand.NewPCG(1, 1))
	g.Text = nil
	for _, item := range f.Text {
		sum := make([]float32, 64)
		for word := range strings.FieldsSeq(item.Words) {
			for j := range sum {
				if len(vectors[word]) == j {
					vectors[word] = append(vectors[word], float32(random.NormFloat64()))
				}
				if sum[j] += vectors[word][j]; len(word) > 6 { // telling words stand out, as they do to a language model
					sum[j] += 3 * vectors[word][j]
				}
			}
		}
		g.Text = append(g.Text, market.Item{Time: item.Time, Symbol: item.Symbol, Vector: sum})
	}
	return g
}

func withoutBaselines(t *testing.T, f *market.Frame, keys ...string) (*pipeline.Plan, *pipeline.Outcome) {
	t.Helper()
	p, err := planned(f, keys...)
	if err != nil {
		t.Fatal(err)
	}
	out, err := p.WithoutBaselines().Run(t.Context(), 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p, out
}

func TestEveryKindFindsWordsThatCarryTheNextReturn(t *testing.T) {
	words := written(t, "words", 1)
	for route, f := range map[string]*market.Frame{"words": words, "vectors": embedded(words)} {
		for _, keys := range [][]string{
			{"model.kind=ridge"}, {"model.kind=logistic"}, {"model.kind=gbm"}, {"model.seeds=1"},
			{"model.kind=gru", "model.window=3", "model.seeds=1", "model.epochs=20"},
			{"model.kind=logistic", "label.kind=meta", "label.primary=rule", "model.entry=ret(1) > 0", "model.short_entry=ret(1) < 0"},
		} {
			p, out := withoutBaselines(t, f, keys...)
			null, err := p.Unit(out, 0, 2).Run(t.Context(), p, 1)
			if err != nil || out.Statistic < 1.5 || slices.Max(null) > 1.5 {
				t.Errorf("%s, %v: %v against %v; %v", route, keys, out.Statistic, null, err)
			}
		}
	}
}

// One standard error of the mean ratio is 0.14. Words that were read a bar early would give about 10.
func TestWordsThatOnlyDescribeTodayAreWorthNothing(t *testing.T) {
	const markets = 16
	sum := 0.0
	for seed := range uint64(markets) {
		_, out := withoutBaselines(t, written(t, "none", seed), "model.kind=ridge", "trade.cost_bps=0")
		sum += out.Statistic
	}
	if mean := sum / markets; math.Abs(mean) > 0.45 {
		t.Errorf("the mean timing ratio is %v", mean)
	}
}

func TestTheBaselineWithoutTextIsTheStudyOnBarsThatHaveNone(t *testing.T) {
	f := written(t, "words", 1)
	_, with := run(t, f, 0, "model.kind=ridge", "search.text.window=[1, 2]")
	bare := f.With()
	bare.Text = nil
	_, without := run(t, bare, 0, "model.kind=ridge")
	if plain := with.Strategies[1]; plain.Name != pipeline.WithoutText || !slices.Equal(plain.Returns, without.Strategies[0].Returns) {
		t.Errorf("%s does not match", plain.Name)
	}
	if slices.ContainsFunc(without.Strategies, func(s pipeline.Traded) bool { return s.Name == pipeline.WithoutText }) {
		t.Error("a study with no text has the baseline")
	}
	if p, _ := planned(f, "model.kind=rsi"); !strings.Contains(strings.Join(p.Warnings, ""), "rsi ran without") {
		t.Errorf("a rule gave the warnings %q", p.Warnings)
	}
}

func TestTextTravelsWithItsFrameAndItsModel(t *testing.T) {
	f := written(t, "words", 1)
	f.Text = slices.Concat(f.Text, embedded(f).Text)
	slices.SortStableFunc(f.Text, func(a, b market.Item) int { return int(a.Time - b.Time) })
	p, out := withoutBaselines(t, f, "model.kind=ridge", "text.window=2")

	unit := p.Unit(out, 0, 1)
	here, _ := unit.Run(t.Context(), p, 1)
	copied, err := market.Decode(p.Frame.Encode())
	if err != nil {
		t.Fatal(err)
	}
	elsewhere, _ := unit.Plan(copied)
	if there, err := unit.Run(t.Context(), elsewhere, 2); err != nil || !slices.Equal(here, there) {
		t.Errorf("a surrogate gave %v here, and %v on a copy; %v", here, there, err)
	}
	copied.Text[7].Symbol = ""
	if _, err := unit.Plan(copied); err == nil {
		t.Error("the hash does not cover the text")
	}

	var file bytes.Buffer
	if err := out.Model.Write(&file); err != nil {
		t.Fatal(err)
	}
	saved, err := pipeline.ReadModel(&file)
	if err != nil {
		t.Fatal(err)
	}
	scorer, _ := saved.Scorer()
	last := out.Windows[len(out.Windows)-1].Test
	scores, err := scorer.Score(f, last)
	if err != nil || !slices.Equal(scores.Score[last.From:], out.Strategies[0].Score[last.From:]) {
		t.Errorf("the saved model scores differently; %v", err)
	}
	if _, err := scorer.Score(embedded(written(t, "none", 1)), split.Range{To: 1}); err == nil || !strings.Contains(err.Error(), "data.text") {
		t.Errorf("bars without words gave %v", err)
	}
}

func BenchmarkSurrogateWithText(b *testing.B) {
	p, out := run(b, generated(b, func(s *synth.Settings) { s.Years, s.Edge, s.Text = 12, "none", true }), 0, "model.kind=ridge")
	for i := 0; b.Loop(); i++ {
		if _, err := p.Unit(out, i, i+1).Run(b.Context(), p, 1); err != nil {
			b.Fatal(err)
		}
	}
}
