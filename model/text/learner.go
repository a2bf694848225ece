// Package text turns a market's words, and a language model's vectors, into a
// few features for any other learner. All of it is fitted inside the fold.
//
// A feature that was fitted to a row's own label would look far better than it
// is. So the training rows are cut into parts, and each part's features come
// from a fit to the others, purged. Later rows get the mean of those fits.
package text

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay/assay/model"
	"github.com/assay/assay/model/corpus"
)

// parts is the number of stretches that the training rows are cut into.
const parts = 5

// Learner gives another learner the features of the rows' text, after their own.
type Learner struct {
	Settings Settings
	Inner    model.Learner
	// These say what the whole market has, so that a fold with none of it gets the same features.
	Words      bool
	Dimensions int // of the vectors; 0 for none

	Reach   int  // the rows of features that one of Inner's forecasts reads
	Horizon int  // of the labels
	Sided   bool // outcomes are those of a position, whose side is the rows' last feature
}

func (l Learner) components() int { return min(l.Settings.Components, l.Dimensions) }

// Features counts the features that are added. A nil learner adds none.
func (l *Learner) Features() (count int) {
	if l != nil && l.Words {
		count++
	}
	if l != nil && l.Dimensions > 0 {
		count += 1 + l.components()
	}
	return count
}

// Work estimates the cost of reading some training rows and their text, in
// passes of a network's weight over a row. It is 0 for a nil learner.
func (l *Learner) Work(d model.Dataset) float64 {
	const perEntry, perTerm, perNumber = 100, 150, 20 // in each of the parts
	if l == nil || d.Text == nil {
		return 0
	}
	work := 0
	for _, row := range d.Rows {
		work += perEntry * (1 + d.Text.Passages.Page(row, l.Settings.Window).Len() + d.Text.Vectors.Page(row, l.Settings.Window).Len())
	}
	for _, entry := range d.Text.Passages.ReadBy(d.Rows, l.Settings.Window) {
		work += perTerm * len(d.Text.Passage(entry).Hashes)
	}
	return parts * float64(work+perNumber*l.Dimensions*len(d.Text.Vectors.ReadBy(d.Rows, l.Settings.Window)))
}

// Model is a fitted model, and the reader that makes its features of text.
type Model struct {
	Reader *Reader
	Inner  model.Model
}

// Predict implements [model.Model].
func (m Model) Predict(rows model.Dataset) model.Prediction {
	return m.Inner.Predict(m.Reader.Extend(rows))
}

// Params implements [model.Model].
func (m Model) Params() int { return m.Inner.Params() + m.Reader.Params() }

// Fit implements [model.Learner].
func (l Learner) Fit(ctx context.Context, train model.Dataset, seed uint64) (model.Model, error) {
	reader, train, err := l.Read(ctx, train, nil, seed)
	if err != nil {
		return nil, err
	}
	inner, err := l.Inner.Fit(ctx, train, seed)
	return Model{reader, inner}, err
}

// Read fits a reader, and returns train with the features that it makes. The
// new matrix also has them for some later rows, which nothing is learned from.
func (l Learner) Read(ctx context.Context, train model.Dataset, later []int32, seed uint64) (*Reader, model.Dataset, error) {
	if err := train.TrainableWithMissing(); err != nil {
		return nil, train, err
	}
	c := cmp.Or(train.Text, new(corpus.Corpus))
	r := &Reader{Window: l.Settings.Window, Reach: max(l.Reach, 1), Sided: l.Sided}
	if l.Dimensions > 0 {
		r.Reduction = c.Reduce(c.Vectors.ReadBy(train.Rows, r.Window), l.Dimensions, l.components())
	}
	edges := edgesOf(train)
	for k := range parts {
		others := without(train, edges[k], edges[k+1])
		if l.Words {
			network, err := l.train(ctx, c, r.lessons(c.Passages, others), seed*parts+uint64(k))
			if err != nil {
				return nil, train, err
			}
			r.Networks = append(r.Networks, network)
		}
		if l.Dimensions > 0 {
			r.Directions = append(r.Directions, direction(c, r.Reduction, r.lessons(c.Vectors, others)))
		}
	}
	rows := r.reached(train.View(slices.Concat(train.Rows, later)))
	extended, byPart := r.widen(train, rows), make([][]int32, parts+1)
	for _, row := range rows {
		k, _ := slices.BinarySearch(edges[1:], train.Bar[row]+1)
		byPart[k] = append(byPart[k], row)
	}
	for k, own := range byPart[:parts] {
		r.write(extended, own, k, k+1)
	}
	r.write(extended, byPart[parts], 0, parts)
	return r, extended, ctx.Err()
}

// edgesOf returns the first bar of each part of the rows, and then the bar after the last.
func edgesOf(d model.Dataset) (edges []int32) {
	for k := range parts {
		edges = append(edges, d.Bar[d.Rows[k*d.Len()/parts]])
	}
	return append(edges, d.Bar[d.Rows[d.Len()-1]]+1)
}

// without returns the rows whose labels overlap none of those on a range of bars.
func without(d model.Dataset, from, to int32) model.Dataset {
	for _, row := range d.Between(from, to).Rows {
		to = max(to, d.Known[row])
	}
	return d.View(append(d.Before(from).Rows, d.Between(to, math.MaxInt32).Rows...))
}

// A lesson is what followed one entry of a shelf, over all the rows that read it.
type lesson struct {
	entry          int32
	weight, result float32 // the second is weighted, and less the rows' mean
}

// lessons returns one for each entry that some row reads, oldest first. Their
// number is that of the entries, however many symbols share them.
func (r *Reader) lessons(shelf *corpus.Shelf, d model.Dataset) []lesson {
	if shelf == nil {
		return nil
	}
	outcome := func(row int32) float64 { return float64(d.Outcome[row] * r.side(d.Row(row))) }
	var sum, total float64
	for _, row := range d.Rows {
		if shelf.Page(row, r.Window).Len() > 0 {
			sum, total = sum+d.WeightOf(row)*outcome(row), total+d.WeightOf(row)
		}
	}
	period := shelf.PeriodOf(d.Rows, r.Window)
	all := make([]lesson, len(period.Entries))
	for _, row := range d.Rows {
		page := shelf.Page(row, r.Window)
		weight := float32(d.WeightOf(row)) * share(page)
		result := weight * float32(outcome(row)-sum/total)
		for entry := range page.Entries() {
			one := &all[period.Place(entry)]
			*one = lesson{entry, one.weight + weight, one.result + result}
		}
	}
	return slices.DeleteFunc(all, func(one lesson) bool { return !(one.weight > 0) })
}

// share is what each entry of a page counts for: so much that noise adds up to the same on a busy day as on a quiet one.
func share(page corpus.Page) float32 { return float32(1 / math.Sqrt(float64(max(page.Len(), 1)))) }

// direction returns the way in which the vectors lean with the outcome. Principal
// components alone would miss a signal that lies along no large axis.
func direction(c *corpus.Corpus, r *corpus.Reduction, lessons []lesson) []float32 {
	lean, total := make([]float32, len(r.Mean)), float32(0)
	for _, l := range lessons {
		corpus.AddScaled(lean, l.result, c.Vector(l.entry))
		total += l.result
	}
	corpus.AddScaled(lean, -total, r.Mean)
	return corpus.Unit(lean)
}
