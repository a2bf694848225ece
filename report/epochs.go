package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// trainingPage is one fit, epoch by epoch.
type trainingPage struct {
	frame
	Result     *result.Training
	Plots      []*plot
	Epochs     *grid
	Models     grid
	Crossings  *grid
	Terms      string // on which the crossings were priced
	Search     *grid
	Layers     *grid
	Confusion  *grid
	Network    *wiring
	Provenance []note
}

// TrainingHTML writes t as one web page that needs no other file and no network.
func TrainingHTML(w io.Writer, t *result.Training) error {
	part := func(label string, p result.Part) note {
		return note{label, fmt.Sprintf("%s, %s to %s.", phrase.Plural(p.Rows, "row"), p.From, p.To)}
	}
	data := t.Data
	data.ScoredFrom = "" // the split says it
	p := trainingPage{
		frame: frame{t.Command, title(t.Data), extent(t.Data), summariseTraining(t)}, Result: t,
		Plots: epochPlots(t), Epochs: epochGrid(t), Models: scoredGrid("Model", t.Models), Network: drawNetwork(t.Network),
		Provenance: append(provenance(&result.Result{Data: data}), part("Training", t.Split.Training),
			note{"Purged", phrase.Plural(t.Split.Purged, "row") + ", so that no training label reaches into the validation."}, part("Validation", t.Split.Validation)),
	}
	if t.Book != nil {
		p.frame = frame{t.Command, title(t.Data), bookExtent(t), summariseBook(t)}
		p.Models, p.Crossings, p.Terms = bookModelGrid(t), new(crossingGrid(t.Book)), crossingTerms(t.Book)
	}
	if len(t.Search) > 0 {
		p.Search = new(scoredGrid("Trial", each(t.Search, func(v result.Variant) result.Scored { return v.Scored })))
		for i := range p.Search.Rows {
			p.Search.Rows[i].Lead = len(t.Models) > 0 && t.Search[i].Name == t.Models[0].Name
		}
	}
	if len(t.Layers) > 0 {
		p.Layers = &grid{Name: "Layer", Heads: []head{{Title: "Inputs"}, {Title: "Units"}, {Title: "Parameters"}}, Rows: each(t.Layers, func(l result.Layer) gridRow {
			return gridRow{Name: l.Name, Cells: each([]int{l.Inputs, l.Units, l.Params}, func(n int) cell { return figure(result.Number(n), whole) })}
		})}
	}
	if len(t.Models) > 0 && len(t.Classes) > 0 && len(t.Classes) <= dozen {
		p.Confusion = confusionGrid(&result.Classes{Names: t.Classes, Confusion: t.Models[0].Validation.Confusion})
	}
	return render(w, "training", p)
}

func summariseTraining(t *result.Training) summary {
	s := summary{Headline: "A sound fit", Sentence: "Nothing went wrong in training.", Mood: neutral, Warnings: t.Warnings}
	for i, d := range t.Diagnoses {
		if i == 0 {
			s.Headline, s.Sentence, s.Mood = diagnosisName(d.Code), d.Finding, unsure
			if s.Next = []string{d.Advice}; d.Code == result.BaseRate {
				s.Headline = "No better than guessing"
			}
		} else {
			s.Next = append(s.Next, d.Finding+" "+d.Advice)
		}
	}
	if t.Label == "" {
		s.Next = append(s.Next, "One split is no evidence of an edge: `assay run` tests for one.")
	}
	if len(t.Models) == 0 {
		return s
	}
	m := t.Models[0]
	saved := m.Validation.Gain
	s.Reasons = slices.DeleteFunc([]reason{
		{"Over guessing", fineGain(saved.Value), fmt.Sprintf(
			"The share of the error that it saves on new rows, against always giving the usual answer (95%%: %s to %s).", fineGain(saved.Low), fineGain(saved.High))},
		{"On its own rows", fineGain(m.Training.Gain.Value), "The same on the rows that it learned from. Any excess is noise that it took for a pattern."},
		{"Validation Sharpe", Ratio(m.Sharpe), "Return for each unit of risk from trading it on the new rows, after costs. Luck or a rising market can make it high."},
		{"Accuracy", percent(m.Validation.Accuracy), "The share of the new rows that it called right."},
	}, func(why reason) bool { return why.Figure == undefined })
	s.Reasons = s.Reasons[:min(3, len(s.Reasons))]
	return s
}

// epochFigures are what is followed from epoch to epoch, on the training rows and the validation rows.
var epochFigures = []struct {
	name, lede string
	unit
	of func(result.Epoch) [2]result.Number
}{
	{"Loss", "The error after each pass over the training rows. If it falls on those but not on the validation rows, the network is learning noise.",
		unit{loss, 1, ""}, func(e result.Epoch) [2]result.Number { return [2]result.Number{e.TrainingLoss, e.ValidationLoss} }},
	{"Accuracy", "The share of rows called right. A market that mostly rises makes it look better than it is.",
		unit{percent, 100, "%"}, func(e result.Epoch) [2]result.Number {
			return [2]result.Number{e.TrainingAccuracy, e.ValidationAccuracy}
		}},
	{"Sharpe ratio", "What trading each epoch’s network on the validation rows would have given. Picking the peak would be hindsight.",
		ratios, func(e result.Epoch) [2]result.Number { return [2]result.Number{result.Undefined(), e.ValidationSharpe} }},
}

var sides = [2]string{"training", "validation"}

func epochPlots(t *result.Training) (plots []*plot) {
	if len(t.Epochs) < 2 {
		return nil
	}
	across := span{0, result.Number(len(t.Epochs))}
	xs := across.places(each(t.Epochs, func(e result.Epoch) result.Number { return result.Number(e.Number) }))
	for _, f := range epochFigures {
		var values [2][]result.Number
		for side := range sides {
			values[side] = each(t.Epochs, func(e result.Epoch) result.Number { return f.of(e)[side] })
		}
		up := spanOf(slices.Concat(values[:]...)...).padded(0.08)
		if !up.low.Defined() {
			continue
		}
		p := &plot{XName: "Epoch", YName: f.name, X: across.ticks(min(len(xs), 6), 1, ""), Y: up.ticks(5, f.scale, f.suffix)}
		p.caption = caption{f.name + " by epoch", f.lede, f.name + " by epoch. The table of epochs has the figures."}
		for side, name := range sides {
			if !spanOf(values[side]...).low.Defined() {
				continue
			}
			p.draw(name, xs, up.places(values[side]))
			p.Keys = append(p.Keys, key{name, name})
			if k := t.Kept - 1; 0 <= k && k < len(xs) && values[side][k].Defined() {
				p.Dots = append(p.Dots, dot{X: across.at(result.Number(t.Kept)), Y: up.at(values[side][k]), Look: name + " big", Title: "Kept: " + f.format(values[side][k])})
			}
		}
		plots = append(plots, p)
	}
	return plots
}

func epochGrid(t *result.Training) *grid {
	if len(t.Epochs) == 0 {
		return nil
	}
	g := &grid{Name: "Epoch", Look: "long", Rows: each(t.Epochs, func(e result.Epoch) gridRow {
		return gridRow{Name: phrase.Count(e.Number), Lead: e.Number == t.Kept, Tag: map[int]string{t.Kept: "kept"}[e.Number]}
	})}
	for _, f := range epochFigures {
		for side, name := range sides {
			g.addColumn(head{Title: f.name + ", " + name}, each(t.Epochs, func(e result.Epoch) cell { return figure(f.of(e)[side], f.format) }))
		}
	}
	return g
}

func scoredGrid(name string, models []result.Scored) grid {
	g := grid{Name: name, Legend: true, Rows: each(models, func(m result.Scored) gridRow {
		return gridRow{Name: cmp.Or(m.Name, undefined), Lead: m.Name == models[0].Name}
	})}
	add := func(title, meaning string, format func(result.Number) string, of func(result.Scored) result.Number) {
		g.addColumn(head{Title: title, Meaning: meaning}, each(models, func(m result.Scored) cell { return figure(of(m), format) }))
	}
	add("Parameters", "The numbers that it fits.", whole, func(m result.Scored) result.Number { return result.Number(m.Params) })
	add("Training loss", "Its error on the rows that it learned from.", loss, func(m result.Scored) result.Number { return m.Training.Loss })
	add("Validation loss", "Its error on later rows, like all that follows.", loss, func(m result.Scored) result.Number { return m.Validation.Loss })
	g.addColumn(head{Title: "Gain", Meaning: "The share of the error saved against always giving the usual answer. If the bar crosses the upright line, it could be 0."},
		estimates(each(models, func(m result.Scored) result.Estimate { return m.Validation.Gain }), fineGain))
	add("Accuracy", "The share of rows called right.", percent, func(m result.Scored) result.Number { return m.Validation.Accuracy })
	add("Macro-F1", "Like accuracy, but every class counts the same, however rare.", correlation, func(m result.Scored) result.Number { return m.Validation.MacroF1 })
	add("Sharpe", "Return for each unit of risk, after costs.", Ratio, func(m result.Scored) result.Number { return m.Sharpe })
	return g
}
