package pipeline

import (
	"encoding/json"
	"fmt"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/model"
)

// modelFormat is the version of a saved model's JSON form.
const modelFormat = 1

// SavedModel is a fitted model with all that is needed to use it again.
type SavedModel struct {
	Format      int         `json:"format"`
	Kind        string      `json:"kind"`
	Study       string      `json:"study"`    // as TOML: its features, label and way of trading
	Features    []string    `json:"features"` // in the order that the model takes them
	Window      int         `json:"window"`   // bars that pass before the first forecast can be made
	Horizon     int         `json:"horizon"`
	TrainedFrom string      `json:"trained_from"`
	TrainedTo   string      `json:"trained_to"`
	Rows        int         `json:"rows"`
	Model       model.Model `json:"model"`
}

func (l *learned) save(f *market.Frame, t *trial, last fit) *SavedModel {
	s := t.study
	s.Data = prepare.Settings{Resample: s.Data.Resample} // a model may be passed on, and paths are private
	return &SavedModel{
		Format: modelFormat, Kind: s.Model.Kind, Study: s.TOML(),
		Features: l.features.Names(), Window: l.features.Window() + l.window() - 1, Horizon: s.Label.Horizon,
		TrainedFrom: f.When(last.bars.From), TrainedTo: f.When(max(last.bars.To-1, 0)), Rows: last.rows, Model: last.model,
	}
}

// UnmarshalJSON reads a saved model of any kind.
func (m *SavedModel) UnmarshalJSON(data []byte) error {
	var head struct {
		Format int
		Kind   string
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	k, known := kinds[head.Kind]
	if head.Format != modelFormat || !known {
		return fmt.Errorf("this assay cannot read a model of format %d and kind %q; upgrade it", head.Format, head.Kind)
	}
	type plain SavedModel
	m.Model = k.empty()
	return json.Unmarshal(data, (*plain)(m))
}
