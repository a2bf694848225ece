package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// modelView is the look inside a model.
type modelView struct {
	Importance  *grid
	Sampled     int
	Hidden      int // features with no row
	Losses      []*plot
	Calibration *plot
	Confusion   *grid
	Classes     *result.Classes
	Network     *wiring
}

func drawModel(m *result.Model) *modelView {
	const mostFeatures = 40
	if m == nil || len(m.Importance)+len(m.Losses) == 0 && m.Classes == nil {
		return nil
	}
	shown := m.Importance[:min(len(m.Importance), mostFeatures)]
	v := &modelView{
		Importance: importanceGrid(shown), Sampled: m.Sampled, Hidden: len(m.Importance) - len(shown),
		Losses: drawLosses(m.Losses), Network: drawNetwork(m.Network), Classes: m.Classes,
	}
	if c := m.Classes; c != nil {
		v.Calibration, v.Confusion = drawCalibration(c), confusionGrid(c)
	}
	return v
}

func importanceGrid(list []result.Importance) *grid {
	if len(list) == 0 {
		return nil
	}
	g := &grid{Name: "Feature", Look: "drawn", Heads: []head{
		{Title: "Sways the forecast", Meaning: "How much the forecasts change: 0% if the feature is ignored, about 100% if nothing else is used."},
		{Title: "IC lost", Meaning: "How much worse they get. If the bar crosses the upright line, that could be noise."},
	}}
	sways := spanOf(append(each(list, func(i result.Importance) result.Number { return i.Sway }), 0)...)
	losses := estimates(each(list, func(i result.Importance) result.Estimate { return i.ICLost }), correlation)
	for i, feature := range list {
		sway := figure(feature.Sway, percent)
		sway.Meter = new(sways.at(feature.Sway))
		g.Rows = append(g.Rows, gridRow{Name: feature.Feature, Cells: []cell{sway, losses[i]}})
	}
	return g
}

// drawLosses gives training and validation a chart each: their rows differ, so
// the gap between them would dwarf the change in either.
func drawLosses(networks []result.Losses) (plots []*plot) {
	longest := 0
	for _, n := range networks {
		longest = max(longest, len(n.Training), len(n.Validation))
	}
	across, epochs := span{0, result.Number(longest)}, make([]float64, longest)
	for i := range epochs {
		epochs[i] = across.at(result.Number(i + 1))
	}
	ledes := [2]string{
		"The error after each pass over the last window’s training rows. Each line is a network with its own random start.",
		"The same on rows set aside, once early stopping starts to watch; a dot marks the weights kept. A rise means that it is learning noise.",
	}
	for side, name := range sides {
		curves := each(networks, func(n result.Losses) []result.Number { return [2][]result.Number{n.Training, n.Validation}[side] })
		up := spanOf(slices.Concat(curves...)...).padded(0.08)
		if longest < 2 || !up.low.Defined() {
			continue
		}
		p := &plot{XName: "Epoch", X: across.ticks(min(longest, 6), 1, ""), Y: up.ticks(4, 1, "")}
		p.caption = caption{capital(name) + " loss", ledes[side], capital(name) + " loss by epoch."}
		for i, losses := range curves {
			p.draw(name+" seed", epochs, up.places(losses))
			if k := networks[i].Kept - 1; 0 <= k && k < len(losses) && losses[k].Defined() {
				kept := fmt.Sprintf("Seed %d kept epoch %d, at %s.", i+1, k+1, loss(losses[k]))
				p.Dots, p.Alt = append(p.Dots, dot{X: epochs[k], Y: up.at(losses[k]), Look: name, Title: kept}), p.Alt+" "+kept
			}
		}
		plots = append(plots, p)
	}
	return plots
}

func drawCalibration(c *result.Classes) *plot {
	first := 0
	if len(c.Names) == 2 {
		first = 1 // the other class is its mirror image
	}
	if len(c.Calibration) != len(c.Names) || len(c.Names) == 0 {
		return nil
	}
	said, happened := func(b result.Bin) result.Number { return b.Said }, func(b result.Bin) result.Number { return b.Happened }
	all := slices.Concat(c.Calibration[first:]...)
	scale := spanOf(append(each(all, said), each(all, happened)...)...).padded(0.1)
	p := &plot{XName: "Chance given", YName: "How often it happened", X: scale.ticks(6, 100, "%"), Y: scale.ticks(6, 100, "%")}
	p.Title, p.Lede = "Can its chances be believed?", "Test rows, grouped by the chance that the model gave. Honest chances lie along the diagonal."
	p.draw("diagonal", []float64{0, 1}, []float64{0, 1})
	p.Alt = "Calibration."
	for i, bins := range c.Calibration[first:] {
		look, name := fmt.Sprint("class-", i), c.Names[first+i]
		p.draw(look, scale.places(each(bins, said)), scale.places(each(bins, happened)))
		for _, b := range bins {
			words := fmt.Sprintf("Given %s, %s happened on %s of %s.", percent(b.Said), name, percent(b.Happened), phrase.Plural(b.Rows, "row"))
			p.Dots, p.Alt = append(p.Dots, dot{X: scale.at(b.Said), Y: scale.at(b.Happened), Look: look, Title: words}), p.Alt+" "+words
		}
		p.Keys = append(p.Keys, key{look, name})
	}
	return p
}

func confusionGrid(c *result.Classes) *grid {
	if len(c.Confusion) != len(c.Names) {
		return nil
	}
	g := &grid{Name: "It was", Look: "heat confusion", Heads: each(c.Names, func(name string) head { return head{Title: "Called " + name} })}
	most := slices.Max(append(slices.Concat(c.Confusion...), 1))
	for truth, counts := range c.Confusion {
		row := gridRow{Name: c.Names[truth]}
		for called, count := range counts {
			c := figure(result.Number(count), whole)
			if c.Mood, c.Heat = neutral, float64(count)/float64(most); called == truth {
				c.Text, c.Mood = "✓ "+c.Text, good
			}
			row.Cells = append(row.Cells, c)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// wiring is a network: units in columns, joined by their weights.
type wiring struct {
	Rows  int // units in the tallest column
	Edges []edge
	Units []dot
	Alt   string
}

type edge struct {
	From, To dot
	Strength float64 // beside the layer's strongest
	Negative bool
}

func drawNetwork(n *result.Network) *wiring {
	if n == nil || len(n.Weights) == 0 {
		return nil
	}
	sizes := append([]int{len(n.Inputs)}, each(n.Weights, func(units [][]result.Number) int { return len(units) })...)
	d := &wiring{Rows: slices.Max(sizes), Alt: "A network with layers of " + strings.Join(each(sizes, phrase.Count), ", ") + " units. Its weights are in model.json."}
	place := func(column, i int) dot {
		return dot{X: float64(column) / float64(len(n.Weights)), Y: 1 - (float64(i)+0.5)/float64(sizes[column])}
	}
	for column, size := range sizes {
		for i := range size {
			u := place(column, i)
			if column == 0 {
				u.Look, u.Title, u.Text = "input", n.Inputs[i], clip(n.Inputs[i], 24)
			} else if column == len(n.Weights) && i < len(n.Outputs) {
				u.Look, u.Title, u.Text = "output", n.Outputs[i], clip(n.Outputs[i], 9)
			}
			d.Units = append(d.Units, u)
		}
	}
	for layer, units := range n.Weights {
		weights := spanOf(slices.Concat(units...)...)
		scale := span{0, max(-weights.low, weights.high)}
		for to, inputs := range units {
			for from, w := range inputs[:min(len(inputs), sizes[layer])] {
				// Weight decay leaves many too faint to see.
				if strength := scale.at(result.Number(math.Abs(float64(w)))); strength > 0.02 && w != 0 {
					d.Edges = append(d.Edges, edge{place(layer, from), place(layer+1, to), strength, w < 0})
				}
			}
		}
	}
	return d
}

// clip shortens text to at most n characters.
func clip(text string, n int) string {
	if letters := []rune(text); len(letters) > n {
		return string(letters[:n-1]) + "…"
	}
	return text
}
