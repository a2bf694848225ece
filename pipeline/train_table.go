package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// Table is rows whose features and labels were made elsewhere.
type Table struct {
	model.Dataset                  // Known is worked out from the study's horizon
	Label         Label            // its name and classes
	Cut           int              // the first bar to validate on; 0 to go by split.train_share
	When          func(int) string // names a bar
}

// Label is the column of a table that a model predicts.
type Label struct {
	Column  string   `json:"column"`
	Classes []string `json:"classes,omitempty"` // nil for a regression
	// A regression's forecast is Mean plus SD times the model's score.
	Mean float32 `json:"mean,omitempty"`
	SD   float32 `json:"sd,omitempty"`
}

// Train is [Plan.Train] for a table. Of the study's features and label, only the scale and the horizon apply.
func (t Table) Train(ctx context.Context, s study.Study, w Watch) (*Trained, error) {
	trials, err := s.Trials()
	if err != nil {
		return nil, err
	}
	return w.train(ctx, len(trials), func(i int) (*lesson, error) { return t.lesson(trials[i]) })
}

func (t Table) lesson(trial study.Trial) (*lesson, error) {
	s, d, label := trial.Study, t.Dataset, t.Label
	k, err := t.kindOf(s.Model.Kind)
	if err != nil {
		return nil, err
	}
	if s.Model.Focus == nil { // its odds are a market's, and a table may hold anything
		s.Model.Focus = new(false)
	}
	if err := t.checkWindows(s.Model); err != nil {
		return nil, err
	}
	d.Known = slices.Clone(d.Bar)
	for row := range d.Known {
		d.Known[row] += int32(s.Label.Horizon)
	}
	bars := int(d.Bar[d.Rows[d.Len()-1]]) + 1
	tested := split.Range{From: t.Cut, To: bars}
	if t.Cut == 0 {
		tested.From = min((&learned{study: s}).trainingBars(bars), bars)
	}
	l := &lesson{name: trial.Name, study: s, kind: k, classes: label.Classes, when: t.When}
	window := s.Split
	window.Train = cmp.Or(window.Train, bars) // a table has no calendar to take a rolling window from
	d = d.Windowed(net.Window(s.Model))
	if err := l.divide(d, d.Rows, window.Fold(tested, 0)); err != nil {
		return nil, err
	}
	if d.Classes == 0 {
		label.Mean, label.SD = l.standardise()
	}
	l.save = func(last fit) *SavedModel {
		s.Data = prepare.Settings{}
		return &SavedModel{
			Format: modelFormat, Kind: s.Model.Kind, Verdict: result.Untested, Study: s.TOML(), Features: d.Features, Label: &label,
			Window: net.Window(s.Model) - 1, Horizon: s.Label.Horizon,
			TrainedFrom: t.When(last.bars.From), TrainedTo: t.When(last.bars.To - 1), Rows: last.rows, Model: last.model,
		}
	}
	return l, nil
}

// checkWindows refuses a sequence network rows that are not one series for each symbol.
func (t Table) checkWindows(s model.Settings) error {
	for row := 1; row < len(t.Bar) && net.Window(s) > 1; row++ {
		if t.Bar[row] == t.Bar[row-1] && t.Symbol[row] == t.Symbol[row-1] {
			return fmt.Errorf("several rows have the date %s, so the windows of %s would mix different series; name the column that tells them apart symbol",
				t.When(int(t.Bar[row])), s.Kind)
		}
	}
	return nil
}

func (t Table) kindOf(name string) (kind, error) {
	k, err := kindOf(name)
	switch {
	case err != nil:
	case k.isRule():
		err = setting.Errorf("model.kind", "%s is a rule on prices, and learns nothing from a table", name)
	case k.regresses && t.Classes > 0:
		err = setting.Errorf("model.kind", "%s forecasts numbers, and %s holds classes; use %s", name, t.Label.Column, logistic)
	case name == logistic && t.Classes == 0:
		err = setting.Errorf("model.kind", "%s needs classes, and %s holds numbers; use %s", name, t.Label.Column, Ridge)
	}
	return k, err
}

// standardise brings the outcome to the size that the learners' defaults are
// made for, by the mean and standard deviation of the training rows.
func (l *lesson) standardise() (mean, sd float32) {
	outcomes := l.train
	outcomes.Features, outcomes.Matrix = []string{"outcome"}, l.train.Outcome
	scaler := model.FitScaler(model.ZScore, outcomes)
	mean, sd = scaler.Shift[0], 1/scaler.Factor[0]
	scaled := make([]float32, len(l.train.Outcome))
	for row, y := range l.train.Outcome {
		scaled[row] = (y - mean) / sd
	}
	l.train.Outcome, l.validation.Outcome, l.zero = scaled, scaled, -mean/sd
	return mean, sd
}
