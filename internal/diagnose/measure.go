// Package diagnose measures a fit on one split, and says what went wrong with it.
package diagnose

import (
	"math"
	"slices"
	"sync"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/model"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

const (
	// chunk is the most rows predicted at once, since a model may copy those that it is given.
	chunk = 1 << 13
	// leastChance keeps the loss of a confident mistake finite.
	leastChance = 1e-15
)

// Base is the model that knows only the training rows' class shares or, for a
// regression, their mean. It is the yardstick for all others.
type Base struct {
	Threads int // that may predict at once, which changes no figure; 0 is 1

	shares  []float32
	mean    float32
	zero    float32
	horizon int
}

// NewBase measures the training rows. zero is the outcome that parts up from
// down, and horizon the count of bars over which labels overlap.
func NewBase(train model.Dataset, zero float32, horizon int) Base {
	b := Base{mean: model.FitScorer(train).Mean, zero: zero, horizon: horizon}
	if train.Classes == 0 {
		return b
	}
	weights, total := make([]float64, train.Classes), 0.0
	for _, row := range train.Rows {
		weights[train.Class[row]] += train.WeightOf(row)
		total += train.WeightOf(row)
	}
	for _, w := range weights {
		b.shares = append(b.shares, float32(w/total))
	}
	return b
}

// Params returns the number of shares, or 1 for the mean.
func (b Base) Params() int { return max(len(b.shares), 1) }

// Predict says the same of every row.
func (b Base) Predict(rows model.Dataset) model.Prediction {
	return model.Prediction{Score: make([]float32, rows.Len()), Probability: slices.Repeat(b.shares, rows.Len())}
}

// Measure scores a model on labelled rows. Losses are weighted as in training;
// accuracy and the confusion count rows.
func (b Base) Measure(m model.Model, d model.Dataset) result.Figures {
	t := tally{Base: b, bar: -1}
	for range d.Classes {
		t.confusion = append(t.confusion, make([]int, d.Classes))
	}
	unlabelled := d
	unlabelled.Outcome, unlabelled.Class = nil, nil // so that no model can read them by mistake
	// Chunks are predicted side by side, and each is counted once the one before it has been.
	chunks := slices.Collect(slices.Chunk(d.Rows, chunk))
	counted := make([]sync.WaitGroup, len(chunks))
	for k := range counted {
		counted[k].Add(1)
	}
	parallel.NewPool(max(b.Threads, 1)).Each(len(chunks), func(k int) {
		defer counted[k].Done()
		p := m.Predict(unlabelled.View(chunks[k]))
		if k > 0 {
			counted[k-1].Wait()
		}
		t.addAll(d.View(chunks[k]), p)
	})
	return t.figures(d.Len())
}

// MeasureRule scores a rule, whose positions have a side but forecast nothing.
func (b Base) MeasureRule(m model.Model, d model.Dataset) result.Figures {
	right, taken := 0, 0
	for i, position := range m.Predict(d).Score {
		if position > 0 || position < 0 {
			if taken++; position > 0 == (d.Outcome[d.Rows[i]] > b.zero) {
				right++
			}
		}
	}
	f := Unmeasured()
	f.Accuracy = result.Number(float64(right) / float64(taken))
	return f
}

// Unmeasured returns figures that are all undefined.
func Unmeasured() result.Figures {
	none := result.Undefined()
	return result.Figures{Loss: none, Gain: result.Estimate{Value: none, Low: none, High: none}, Accuracy: none, MacroF1: none}
}

// tally holds the sums from which figures follow.
type tally struct {
	Base
	loss, baseLoss, weight float64
	saved                  []float64 // the base's loss less the model's, by bar: a bar's rows are not independent
	bar                    int32
	right, ups             int
	confusion              [][]int
}

func (t *tally) addAll(d model.Dataset, p model.Prediction) {
	for i, row := range d.Rows {
		if d.Classes > 0 {
			t.addClass(&d, row, p.Probability[i*d.Classes:][:d.Classes])
		} else {
			t.addNumber(&d, row, p.Score[i]+t.mean)
		}
	}
}

func (t *tally) addClass(d *model.Dataset, row int32, chances []float32) {
	surprise := func(chance float32) float64 { return -math.Log(max(float64(chance), leastChance)) }
	class, predicted := int(d.Class[row]), max(slices.Index(chances, slices.Max(chances)), 0)
	t.confusion[class][predicted]++
	t.add(d, row, surprise(chances[class]), surprise(t.shares[class]), class == predicted)
}

func (t *tally) addNumber(d *model.Dataset, row int32, forecast float32) {
	y := d.Outcome[row]
	if y > t.zero {
		t.ups++
	}
	miss, baseMiss := float64(forecast-y), float64(t.mean-y)
	t.add(d, row, miss*miss, baseMiss*baseMiss, forecast > t.zero == (y > t.zero))
}

func (t *tally) add(d *model.Dataset, row int32, loss, baseLoss float64, right bool) {
	if d.Bar[row] != t.bar {
		t.bar, t.saved = d.Bar[row], append(t.saved, 0)
	}
	w := d.WeightOf(row)
	t.loss, t.baseLoss, t.weight = t.loss+w*loss, t.baseLoss+w*baseLoss, t.weight+w
	t.saved[len(t.saved)-1] += w * (baseLoss - loss)
	if right {
		t.right++
	}
}

func (t *tally) figures(rows int) result.Figures {
	f := Unmeasured()
	f.Loss, f.Confusion = result.Number(t.loss/t.weight), t.confusion
	gain, margin := 1-t.loss/t.baseLoss, 0.0
	if gain != 0 {
		margin = 1.96 * math.Abs(gain/stats.NeweyWestT(t.saved, stats.NeweyWestLags(len(t.saved), t.horizon)))
	}
	f.Gain = result.Around(gain, margin)
	if t.confusion != nil {
		f.MacroF1 = result.Number(macroF1(t.confusion))
	}
	if t.confusion != nil || 0 < t.ups && t.ups < rows { // a sign that never changes is no test
		f.Accuracy = result.Number(float64(t.right) / float64(rows))
	}
	return f
}

// macroF1 is the mean of 2·right/(actual+predicted) over the classes that occur or are predicted.
func macroF1(confusion [][]int) float64 {
	actual, predicted := margins(confusion)
	sum, classes := 0.0, 0.0
	for c := range confusion {
		if n := actual[c] + predicted[c]; n > 0 {
			sum, classes = sum+2*float64(confusion[c][c])/float64(n), classes+1
		}
	}
	return sum / classes
}

// margins returns how many rows each class has, and how often it was predicted.
func margins(confusion [][]int) (actual, predicted []int) {
	actual, predicted = make([]int, len(confusion)), make([]int, len(confusion))
	for a, row := range confusion {
		for p, n := range row {
			actual[a], predicted[p] = actual[a]+n, predicted[p]+n
		}
	}
	return actual, predicted
}

// Extremes returns the least and the most of each figure that the epochs have.
func Extremes(epochs []result.Epoch) (all []result.Extremes) {
	for _, figure := range []struct {
		name string
		of   func(result.Epoch) result.Number
	}{
		{"training_loss", func(e result.Epoch) result.Number { return e.TrainingLoss }},
		{"training_accuracy", func(e result.Epoch) result.Number { return e.TrainingAccuracy }},
		{"training_cpu", func(e result.Epoch) result.Number { return e.Training.CPU }},
		{"training_memory", func(e result.Epoch) result.Number { return e.Training.Memory }},
		{"validation_loss", func(e result.Epoch) result.Number { return e.ValidationLoss }},
		{"validation_accuracy", func(e result.Epoch) result.Number { return e.ValidationAccuracy }},
		{"validation_cpu", func(e result.Epoch) result.Number { return e.Validation.CPU }},
		{"validation_memory", func(e result.Epoch) result.Number { return e.Validation.Memory }},
		{"validation_sharpe", func(e result.Epoch) result.Number { return e.ValidationSharpe }},
	} {
		x := result.Extremes{Name: figure.name}
		for _, e := range epochs {
			value := figure.of(e)
			if value.Defined() && (x.MinEpoch == 0 || value < x.Min) {
				x.Min, x.MinEpoch = value, e.Number
			}
			if value.Defined() && (x.MaxEpoch == 0 || value > x.Max) {
				x.Max, x.MaxEpoch = value, e.Number
			}
		}
		if x.MinEpoch > 0 {
			all = append(all, x)
		}
	}
	return all
}

// Sample returns at most n of the rows, evenly spread.
func Sample(d model.Dataset, n int) model.Dataset { return SampleRuns(d, n, 1) }

// SampleRuns is [Sample] with the rows taken in adjacent runs of that length.
func SampleRuns(d model.Dataset, n, run int) model.Dataset {
	rows := make([]int32, min(n, d.Len()))
	for i := range rows {
		rows[i] = d.Rows[int64(i-i%run)*int64(d.Len())/int64(len(rows))+int64(i%run)]
	}
	return d.View(rows)
}
