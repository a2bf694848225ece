package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/internal/diagnose"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/model/tree"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/study"
)

// A lesson is one trial on one split, wherever its rows came from.
type lesson struct {
	name              string
	study             study.Study
	kind              kind
	train, validation model.Dataset
	split             result.Split
	classes           []string
	zero              float32 // the outcome that parts up from down
	warnings          []string
	when              func(bar int) string
	save              func(fit) *SavedModel
	threads           int

	// These are set if there are prices.
	closes  []float64
	returns func(model.Model) []float64 // of trading on the validation bars
	perYear float64
	plain   *lesson // the same without the features of text; nil if there are none

	// These are set for an order book.
	trees       bool                          // trees are a baseline too
	fixedInputs bool                          // the study cannot change them, so they are not diagnosed
	review      func(*Trained, []model.Model) // adds to the findings, given the models that they list
}

// divide splits as the fold says: d has the rows that can be trained on, and scored those that can be validated.
func (l *lesson) divide(d model.Dataset, scored []int32, fold split.Fold) error {
	tested := fold.Test[0]
	l.train, l.validation = trainingRows(d, fold), d.View(scored).Between(int32(tested.From), int32(tested.To))
	if l.train.Len() < 2 || l.validation.Len() == 0 {
		return fmt.Errorf("the split leaves %d labelled rows to train on and %d to validate on; give more rows, or change split.train_share",
			l.train.Len(), l.validation.Len())
	}
	first := l.train.Rows[0]
	if !slices.ContainsFunc(l.train.Rows, func(row int32) bool {
		return d.Classes == 0 && d.Outcome[row] != d.Outcome[first] || d.Classes > 0 && d.Class[row] != d.Class[first]
	}) {
		return fmt.Errorf("all %d training rows have the same label, so there is nothing to learn", l.train.Len())
	}
	part := func(d model.Dataset) result.Part {
		bars := barsOf(d)
		return result.Part{Rows: d.Len(), From: l.when(bars.From), To: l.when(bars.To - 1)}
	}
	purged := d.Between(int32(fold.Train[0].From), int32(tested.From)).Len() - l.train.Len()
	l.split = result.Split{Training: part(l.train), Validation: part(l.validation), Purged: purged}
	return nil
}

func (l *lesson) base() diagnose.Base {
	base := diagnose.NewBase(l.train, l.zero, l.study.Label.Horizon)
	base.Threads = l.threads
	return base
}

// An attempt is what came of a lesson.
type attempt struct {
	diagnose.Fit
	fitted    model.Model
	returns   []float64
	diagnoses []result.Diagnosis
}

// fit trains the lesson's model, and measures it.
func (l *lesson) fit(ctx context.Context, w Watch, stage string) (*attempt, error) {
	s, base, a := l.study.Model, l.base(), &attempt{}
	a.Learning = result.Learning{Kind: s.Kind, Inputs: l.train.Features, Layers: []result.Layer{}, Epochs: []result.Epoch{}, Dead: result.Undefined()}
	learner := onThreads(l.kind.learner(l.study), w.Threads)
	w.Progress(stage, 0, 1)
	switch one := learner.(type) {
	case net.Learner:
		one.Observer = l.observer(w, stage, base, &a.Learning)
		if learner = one; s.Patience > 0 {
			a.Watched = s.Validation
		}
	case tree.Learner:
		if s.TreePatience > 0 {
			a.Watched = s.Validation
		}
	}
	var err error
	if a.fitted, err = learner.Fit(ctx, l.train, foldSeed(l.study, 0)); err != nil {
		return nil, fmt.Errorf("fitting %s: %w", cmp.Or(l.name, s.Kind), err)
	}
	if m, ok := a.fitted.(*net.Model); ok {
		const enough = 4000
		a.Networks, a.Kept, a.Extremes = len(m.Weights), m.Curves[0].Kept, diagnose.Extremes(a.Epochs)
		a.Dead = result.Number(m.DeadShare(diagnose.Sample(l.train, enough)))
		if n := len(m.Focus.Inputs); n > 0 {
			a.Layers = append(a.Layers, result.Layer{Name: "model.focus", Inputs: n, Units: n})
		}
		for _, layer := range m.Layers() {
			a.Layers = append(a.Layers, result.Layer{Name: layer.Name, Inputs: layer.Inputs, Units: layer.Units, Params: layer.Params})
		}
	}
	a.Params, a.Classes, a.LearningRate = a.fitted.Params(), l.classes, s.LearningRate
	a.Base = score("mean", base, base.Measure, l)
	if l.classes != nil {
		a.Base.Name = "majority"
	}
	measure := base.Measure
	if l.kind.isRule() {
		measure = base.MeasureRule
	}
	a.Model = score(cmp.Or(l.name, s.Kind), a.fitted, measure, l)
	a.returns, a.Model.Sharpe = l.trade(a.fitted)
	if l.kind.isRule() {
		return a, nil
	}
	if !a.Model.Validation.Loss.Defined() {
		return nil, fmt.Errorf("the loss of %s is not finite on the validation rows; %s", a.Model.Name, l.furthest())
	}
	if a.diagnoses = a.Diagnoses(); !l.fixedInputs {
		a.diagnoses = append(a.diagnoses, diagnose.Inputs(l.train, l.closes)...)
	}
	return a, nil
}

// furthest names the validation input that lies furthest outside the training rows' range.
func (l *lesson) furthest() string {
	scaler, scaled := model.FitScaler(model.MinMax, l.train), make([]float32, len(l.train.Features))
	text, most := "", -1.0
	for _, row := range l.validation.Rows {
		scaler.Apply(scaled, l.validation.Row(row))
		for j, x := range scaled {
			if size := math.Abs(float64(x)); size > most {
				most, text = size, fmt.Sprintf("feature %s reaches %g at %s", l.train.Features[j], l.validation.Row(row)[j], l.when(int(l.validation.Bar[row])))
			}
		}
	}
	return text
}

// observer measures the first network after each epoch. The learner is never
// given the validation rows, so they cannot choose when it stops, and progress
// tells nothing of them before the try has been counted.
func (l *lesson) observer(w Watch, stage string, base diagnose.Base, c *result.Learning) func(net.Epoch) {
	s, meter, done := l.study.Model, w.Meter(), 0
	beside := base // the one thread that trades
	if l.returns != nil {
		beside.Threads--
	}
	return func(e net.Epoch) {
		if l.classes == nil {
			e.Loss *= 2 // the optimiser's is half the squared error
		}
		if e.Member == 1 {
			m, epoch := e.Model(), result.Epoch{Number: e.Number, BatchLoss: result.Number(e.Loss), Training: meter()}
			var validation result.Figures
			parallel.NewPool(w.Threads).Do(func() { _, epoch.ValidationSharpe = l.trade(m) }, func() { validation = beside.Measure(m, l.validation) })
			epoch.ValidationLoss, epoch.ValidationAccuracy, epoch.Validation = validation.Loss, validation.Accuracy, meter()
			training := base.Measure(m, l.train)
			epoch.TrainingLoss, epoch.TrainingAccuracy = training.Loss, training.Accuracy
			c.Epochs = append(c.Epochs, epoch)
			meter() // the next pass starts here
		}
		done++
		w.Progress(fmt.Sprintf("%s, loss %.4f", stage, e.Loss), done, s.Seeds*s.Epochs)
	}
}

func (l *lesson) trade(m model.Model) (returns []float64, sharpe result.Number) {
	if l.returns == nil {
		return nil, result.Undefined()
	}
	returns = l.returns(m)
	return returns, result.Number(stats.Sharpe(returns, l.perYear))
}

func score(name string, m model.Model, measure func(model.Model, model.Dataset) result.Figures, on *lesson) result.Scored {
	return result.Scored{Name: name, Params: m.Params(), Training: measure(m, on.train), Validation: measure(m, on.validation), Sharpe: result.Undefined()}
}
