package pipeline

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/model"
	"github.com/assay/assay/split"
)

// Probe is how the subject's models answer on their test rows, as those are and
// with one feature at a time shuffled among a window's rows.
type Probe struct {
	// These have an entry for each row of an even sample, in time order.
	Bar            []int32
	Outcome, Score []float32
	Shuffled       map[string][]float32 // the scores, by feature

	// These cover every row, and are nil unless the models classify.
	Label       string // the kind that the classes belong to
	Class       []uint8
	Probability []float32 // row-major
}

// Probe questions the models behind an outcome of the plan. It is nil if the subject learns nothing.
func (p *Plan) Probe(ctx context.Context, out *Outcome) (*Probe, error) {
	picked := slices.DeleteFunc(slices.Clone(out.picked), func(w pick) bool {
		l, ok := w.trial.source.(*learned)
		return !ok || l.kind.isRule() || w.bars.To <= p.Tested.From
	})
	if len(picked) == 0 {
		return nil, nil
	}
	probe := &Probe{Shuffled: map[string][]float32{}, Label: picked[len(picked)-1].trial.source.(*learned).study.Label.Kind}
	on, scores := p.stage(p.Frame, 1), out.Strategies[0].Score
	var last *learned
	var known model.Dataset
	for _, w := range picked {
		if l := w.trial.source.(*learned); l != last {
			d, _, _ := on.labelled(l)
			last, known = l, keep(d, func(row int32) bool { return !math.IsNaN(scores[row]) && !isNaN(d.Outcome[row]) })
		}
		rows := known.Between(int32(w.bars.From), int32(w.bars.To))
		if rows.Len() == 0 {
			continue
		}
		fitted, rows := unwrapped(w.fit.model, rows) // so that features of text are shuffled too
		if last.study.Label.Kind == probe.Label && rows.Classes > 0 && !last.kind.regresses {
			probe.classify(fitted, rows)
		}
		every := 1 + known.Len()/affordableRows(picked, len(rows.Features))
		if err := probe.shuffle(ctx, fitted, sample(rows, every, w.bars), last.window()); err != nil {
			return nil, err
		}
	}
	return probe, nil
}

// affordableRows keeps the scoring of a sample, once for each feature, far cheaper than the fits were.
func affordableRows(picked []pick, features int) int {
	const fewest, most, perTrainedRow = 500, 20_000, 4
	trained := 0
	for _, w := range picked {
		trained += w.fit.rows
	}
	return min(max(perTrainedRow*trained/features, fewest), most)
}

// sample takes one row at random from every so many: a fixed stride could keep to a few symbols.
func sample(d model.Dataset, every int, bars split.Range) model.Dataset {
	random := rand.New(rand.NewPCG(uint64(bars.From), 0))
	var rows []int32
	for some := range slices.Chunk(d.Rows, every) {
		rows = append(rows, some[random.IntN(len(some))])
	}
	return d.View(rows)
}

// unlabelled hides the labels, so that no model can read them by mistake.
func unlabelled(d model.Dataset) model.Dataset {
	d.Outcome, d.Class = nil, nil
	return d
}

func (p *Probe) classify(m model.Model, d model.Dataset) {
	p.Probability = append(p.Probability, m.Predict(unlabelled(d)).Probability...)
	for _, row := range d.Rows {
		p.Class = append(p.Class, d.Class[row])
	}
}

// shuffle adds d's rows to the sample. It shuffles the matrix in place, and puts it back.
func (p *Probe) shuffle(ctx context.Context, m model.Model, d model.Dataset, window int) error {
	for _, row := range d.Rows {
		p.Bar, p.Outcome = append(p.Bar, d.Bar[row]), append(p.Outcome, d.Outcome[row])
	}
	earlier, scores := p.Score, m.Predict(unlabelled(d)).Score
	p.Score = append(p.Score, scores...)

	var read []int32
	first, marked := d.InWindows(window)
	for i, inWindow := range marked {
		if inWindow {
			read = append(read, first+int32(i))
		}
	}
	random, saved := rand.New(rand.NewPCG(uint64(len(earlier)), 1)), make([]float32, len(read))
	for j, name := range d.Features {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, row := range read {
			saved[i] = d.Row(row)[j]
		}
		for i, from := range random.Perm(len(read)) {
			d.Row(read[i])[j] = saved[from]
		}
		// In a search, earlier windows may have done without this feature, or later ones may.
		if had := len(p.Shuffled[name]); had <= len(earlier) {
			p.Shuffled[name] = append(append(p.Shuffled[name], earlier[had:]...), m.Predict(unlabelled(d)).Score...)
		}
		for i, row := range read {
			d.Row(row)[j] = saved[i]
		}
	}
	for name, shuffled := range p.Shuffled {
		p.Shuffled[name] = append(shuffled, p.Score[len(shuffled):]...)
	}
	return nil
}
