package net

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/model"
	"github.com/assay/assay/model/modeltest"
)

var sequenceKinds = []string{"rnn", "lstm", "gru", "tcn", "transformer"}

func TestSequenceKindsPassTheCommonChecks(t *testing.T) {
	for _, kind := range sequenceKinds {
		learner := with(func(s *model.Settings) {
			s.Kind, s.Hidden, s.Window, s.Seeds, s.Epochs, s.LearningRate = kind, []int{8}, 4, 1, 10, 0.02
		})
		t.Run(kind, func(t *testing.T) { modeltest.Run(t, learner, func() model.Model { return new(Model) }) })
	}
}

// panel returns the rows of four symbols, whose outcome is their own level plus noise.
func panel(bars int32) model.Dataset {
	d := generated(4*int(bars), 2, 0, noise)
	d.Symbols, d.Sectors = []string{"UP", "DOWN", "RISE", "FALL"}, []string{"sun", "rain", "sun", ""}
	for row := range 4 * bars {
		d.Symbol[row], d.Bar[row], d.Known[row], d.Rows[row] = row/bars, row%bars, row%bars+2, row%4*bars+row/4
		d.Outcome[row] += float32(1 - row/bars%2*2)
	}
	return d
}

func TestWindowsCrossNoSymbolAndNoGap(t *testing.T) {
	d := panel(30)
	learner := with(func(s *model.Settings) { s.Kind, s.Window, s.Epochs, s.Seeds = "gru", 5, 2, 1 })
	m := fit(t, learner, d)
	// The first four bars of the second symbol end no window, so their labels are not learned from.
	d.Outcome[30], d.Outcome[33] = 50, 50
	if !reflect.DeepEqual(fit(t, learner, d), m) {
		t.Error("a row with no whole window changed the model")
	}
	d.Row(40)[1] = float32(math.NaN())
	for i, score := range m.Predict(d).Score {
		row := d.Rows[i]
		if undefined := d.Bar[row] < 4 || row >= 40 && row < 45; undefined != math.IsNaN(float64(score)) {
			t.Errorf("row %d has the score %v", row, score)
		}
	}
	d.Row(1)[0] = float32(math.Inf(1))
	if _, err := learner.Fit(t.Context(), d.Between(4, 9), 1); err == nil || !strings.Contains(err.Error(), "feature x0") {
		t.Errorf("an infinity early in a window gave %v", err)
	}
	if _, err := learner.Fit(t.Context(), d.Between(2, 4), 1); err == nil || !strings.Contains(err.Error(), "model.window") {
		t.Errorf("no whole window gave %v", err)
	}
}

func TestOneWidthGivesATCNItsWholeWindow(t *testing.T) {
	s := model.Defaults()
	s.Kind = "tcn"
	for window, layers := range map[int]int{1: 1, 3: 1, 4: 2, 15: 3, 16: 4} {
		if s.Window = window; len(specOf(s, 1, 0).Hidden) != layers {
			t.Errorf("a window of %d has layers %v, want %d", window, specOf(s, 1, 0).Hidden, layers)
		}
	}
}

func TestEmbeddingsTellSymbolsApartByName(t *testing.T) {
	for _, kind := range append([]string{"mlp"}, sequenceKinds...) {
		d := panel(300)
		m := fit(t, with(func(s *model.Settings) {
			s.Kind, s.Window, s.SymbolEmbedding, s.Seeds, s.Epochs = kind, 3, 2, 2, 20
		}), d)
		d.Symbols = []string{"DOWN", "RISE", "NEW", "FALL"} // another file
		means, later := make([]float64, 4), d.Between(100, 300)
		for i, score := range m.Predict(later).Score {
			means[d.Symbol[later.Rows[i]]] += float64(score) / 200
		}
		for i, want := range []float64{-1, 1, 0, -1} {
			if !(math.Abs(means[i]-want) < 0.4) {
				t.Errorf("%s: %s has a mean score of %.2f, want about %v", kind, d.Symbols[i], means[i], want)
			}
		}
		var pairs []string
		for _, v := range m.Vectors(1) {
			pairs = append(pairs, v.Name+"~"+v.Neighbours[0].Name)
		}
		if want := []string{"DOWN~FALL", "FALL~DOWN", "RISE~UP", "UP~RISE"}; m.Validate() != nil || !slices.Equal(pairs, want) {
			t.Errorf("%s: the neighbours are %v; %v", kind, pairs, m.Validate())
		}
	}
}

func TestEmbeddingsKnowOnlyTheTrainingRows(t *testing.T) {
	d := panel(50)
	learner := with(func(s *model.Settings) { s.SymbolEmbedding, s.SectorEmbedding, s.Epochs = 2, 1, 1 })
	m := fit(t, learner, d.View(slices.DeleteFunc(slices.Clone(d.Rows), func(row int32) bool { return d.Symbol[row] == 1 })))
	if want := [][]string{{"FALL", "RISE", "UP"}, {"sun"}}; !reflect.DeepEqual(m.Names, want) {
		t.Errorf("it learned vectors for %v", m.Names)
	}
	d.Sectors = nil
	if score := m.Predict(d).Score[0]; math.IsNaN(float64(score)) {
		t.Error("a file without sectors gets no score")
	}
	if _, err := learner.Fit(t.Context(), d, 1); err == nil || !strings.Contains(err.Error(), "model.sector_embedding") {
		t.Errorf("got %v", err)
	}
	if m.Names[0] = m.Names[0][1:]; m.Validate() == nil {
		t.Error("a model that has lost a name is valid")
	}
}

func TestResamplesAreWholeBarsInBlocks(t *testing.T) {
	const bars = 4000
	d := panel(bars)
	// A bar is left out with a chance of about 1/e. Blocks make its neighbour share its fate.
	for length, alike := range map[int][2]float64{1: {0.5, 0.57}, 20: {0.93, 0.99}} {
		drawn := resample(d, d.Rows, length, rand.New(rand.NewPCG(1, 1)))
		counts := make([]int, 4*bars)
		for _, row := range drawn {
			counts[row]++
		}
		var missing, same float64
		for bar := range bars - 1 {
			if counts[bar] == 0 {
				missing += 1.0 / bars
			}
			if (counts[bar] == 0) == (counts[bar+1] == 0) {
				same += 1.0 / bars
			}
		}
		if len(drawn) != d.Len() || !slices.Equal(counts[:bars], counts[3*bars:]) || math.Abs(missing-1/math.E) > 0.06 || same < alike[0] || same > alike[1] {
			t.Errorf("blocks of %d: %d rows, %.2f of the bars missing, %.2f like the next", length, len(drawn), missing, same)
		}
	}
}

func TestEveryToolChangesTheFit(t *testing.T) {
	d := generated(200, 3, 0, product)
	weights := func(change func(*model.Settings)) []float32 {
		return fit(t, with(func(s *model.Settings) { s.Seeds, s.Epochs = 1, 3; change(s) }), d).Weights[0]
	}
	plain := weights(func(*model.Settings) {})
	for key, change := range map[string]func(*model.Settings){
		"optimizer":  func(s *model.Settings) { s.Optimizer = "adamw" },
		"schedule":   func(s *model.Settings) { s.Schedule = "cosine" },
		"warmup":     func(s *model.Settings) { s.WarmUp = 1 },
		"noise":      func(s *model.Settings) { s.Noise = 0.1 },
		"huber":      func(s *model.Settings) { s.Huber = 1 },
		"bootstrap":  func(s *model.Settings) { s.Bootstrap = 5 },
		"layer_norm": func(s *model.Settings) { s.LayerNorm = true },
	} {
		if slices.Equal(weights(change), plain) {
			t.Errorf("model.%s does nothing", key)
		}
	}
}
