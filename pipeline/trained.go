package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay/assay/internal/diagnose"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/result"
)

const logistic = "logistic"

// Watch is how a training is followed. None of it changes a model.
type Watch struct {
	Threads  int
	Progress func(stage string, done, total int) // a stage may add detail after a comma
	// Meter returns a function that reports the usage since its last call.
	Meter func() func() result.Usage
}

// Trained is what a study did on one split.
type Trained struct {
	result.Training // but for what was read and what the ledger counts
	Model           *SavedModel
	Tried           []Tried
	Checkpoints     int // the sets of weights that were scored on the validation rows
}

// Tried is one trial's record.
type Tried struct {
	Name    string
	Sharpe  float64
	Returns []float64 // on the validation bars; nil if nothing was traded
}

// train fits each of n lessons in turn, and reports on the one that saves the
// most of its base rate's validation loss: a measure that different labels share.
func (w Watch) train(ctx context.Context, n int, lessonOf func(int) (*lesson, error)) (*Trained, error) {
	var (
		t        = &Trained{}
		best     *attempt
		chosen   int
		diverged error
	)
	lessonOn := func(i int) (*lesson, error) {
		l, err := lessonOf(i)
		if err == nil {
			l.threads = w.Threads
		}
		return l, err
	}
	for i := range n {
		l, err := lessonOn(i)
		if err != nil {
			return nil, err
		}
		stage := "Training"
		if n > 1 {
			stage = fmt.Sprintf("Trial %d of %d", i+1, n)
		}
		a, err := l.fit(ctx, w, stage)
		switch {
		case errors.Is(err, nn.ErrDiverged): // in a search, that is a finding
			diverged, a = err, l.failed()
			t.Warnings = append(t.Warnings, "While "+err.Error()+".")
		case err != nil:
			return nil, err
		case best == nil || a.beats(best):
			best, chosen = a, i
		}
		t.note(a)
	}
	if best == nil {
		return nil, diverged
	}
	if n == 1 {
		t.Search = nil
	}
	l, err := lessonOn(chosen) // made again, so that only one trial's rows are ever held
	if err != nil {
		return nil, err
	}
	baselines, rivals, err := l.baselines(ctx, w)
	if err != nil {
		return nil, err
	}
	plain, err := l.withoutText(ctx, w)
	if err != nil {
		return nil, err
	}
	baselines = append(baselines, plain...)
	t.Learning, t.Classes, t.Split, t.Warnings = best.Learning, l.classes, l.split, append(t.Warnings, l.warnings...)
	t.Models = append([]result.Scored{best.Model, best.Base}, baselines...)
	if l.review != nil {
		w.Progress("Comparing", 0, 1)
		l.review(t, append([]model.Model{best.fitted, l.base()}, rivals...))
	}
	t.Diagnoses = append([]result.Diagnosis{}, best.diagnoses...)
	t.Model = l.save(fit{model: best.fitted, rows: l.train.Len(), bars: barsOf(l.train)})
	return t, ctx.Err()
}

func (l *lesson) failed() *attempt {
	a := &attempt{diagnoses: []result.Diagnosis{{Code: result.Diverged}}}
	a.Model = result.Scored{Name: l.name, Training: diagnose.Unmeasured(), Validation: diagnose.Unmeasured(), Sharpe: result.Undefined()}
	for _, layer := range net.New(l.study.Model, l.study.Features.Scale).Layers(l.train) {
		a.Model.Params += layer.Params
	}
	return a
}

func (a *attempt) beats(other *attempt) bool {
	mine, theirs := a.Model.Validation.Gain.Value, other.Model.Validation.Gain.Value
	if !mine.Defined() && !theirs.Defined() { // both are rules
		return a.Model.Sharpe > other.Model.Sharpe
	}
	return mine > theirs || !theirs.Defined()
}

func (t *Trained) note(a *attempt) {
	variant := result.Variant{Scored: a.Model, Kept: a.Kept, Diagnoses: []string{}}
	for _, d := range a.diagnoses {
		variant.Diagnoses = append(variant.Diagnoses, d.Code)
	}
	t.Search, t.Tried = append(t.Search, variant), append(t.Tried, Tried{a.Model.Name, float64(a.Model.Sharpe), a.returns})
	t.Checkpoints += max(len(a.Epochs), 1)
}
