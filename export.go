package assay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/assay/assay/internal/onnx"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/linear"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// exportFormat is the version of an ONNX file's inputs, outputs and metadata.
const exportFormat = 1

// Exported is a model as an ONNX graph, which takes unscaled features and gives the model's scores.
type Exported struct {
	Format      int            `json:"format"`
	Kind        string         `json:"kind"`
	Verdict     result.Verdict `json:"verdict"`
	Features    []string       `json:"features"`
	Window      int            `json:"window"`   // rows of features in one forecast
	Interval    string         `json:"interval"` // the size of the bars; empty for a table
	Label       string         `json:"label"`    // its kind, or a table's column
	Horizon     int            `json:"horizon"`
	Classes     []string       `json:"classes"` // in the order of the probabilities
	TrainedFrom string         `json:"trained_from"`
	TrainedTo   string         `json:"trained_to"`
	Opset       int            `json:"opset"`
	Inputs      []onnx.Port    `json:"inputs"`
	Outputs     []onnx.Port    `json:"outputs"`

	graph onnx.Graph
}

// Export describes a network, or a ridge or logistic regression, in ONNX. It refuses trees, rules and text.
func Export(m *pipeline.SavedModel) (*Exported, error) {
	if m.Text != nil {
		return nil, errors.New("a model that reads text cannot be written as ONNX, which takes only numbers; score with `assay predict --model`")
	}
	network := asNetwork(m.Model)
	if network == nil {
		return nil, fmt.Errorf("only networks, ridge and logistic can be written as ONNX, and this model's kind is %s; score with `assay predict --model`", m.Kind)
	}
	s, err := study.Parse(m.Study)
	if err != nil {
		return nil, err
	}
	e := &Exported{
		Format: exportFormat, Kind: m.Kind, Verdict: m.Verdict, Features: m.Features, Window: network.Spec.Rows(), Interval: m.Interval,
		Label: s.Label.Kind, Horizon: m.Horizon, Classes: []string{}, TrainedFrom: m.TrainedFrom, TrainedTo: m.TrainedTo, Opset: onnx.Opset,
	}
	g, classes := &e.graph, s.Label.ClassNames()
	score := network.Export(g)
	if m.Label != nil {
		e.Label, classes = m.Label.Column, m.Label.Classes
	}
	if network.Spec.Classes > 0 {
		e.Classes = classes
	} else if m.Label != nil {
		g.Output("forecast", g.Op("Add", g.Op("Mul", score, g.Float(m.Label.SD)), g.Float(m.Label.Mean)))
	}
	e.Inputs, e.Outputs = g.Inputs, g.Outputs
	return e, nil
}

// asNetwork returns nil for a model that is no network. A linear one is a network with no hidden layer.
func asNetwork(m model.Model) *net.Model {
	switch m := m.(type) {
	case *net.Model:
		return m
	case *linear.Model:
		var weights []float32
		for _, row := range m.Weights {
			for _, w := range row {
				weights = append(weights, float32(w))
			}
		}
		spec := nn.Spec{Inputs: len(m.Weights[0]) - 1, Classes: len(m.Scorer.ByClass)}
		return &net.Model{Scaler: m.Scaler, Scorer: m.Scorer, Spec: spec, Weights: [][]float32{weights}}
	}
	return nil
}

// Write writes the ONNX file.
func (e *Exported) Write(w io.Writer) error {
	list := func(names []string) string {
		text, _ := json.Marshal(names) // strings always encode
		return string(text)
	}
	_, err := w.Write(e.graph.File(e.Kind, map[string]string{
		"format": strconv.Itoa(e.Format), "kind": e.Kind, "verdict": string(e.Verdict),
		"features": list(e.Features), "window": strconv.Itoa(e.Window), "interval": e.Interval,
		"label": e.Label, "horizon": strconv.Itoa(e.Horizon), "classes": list(e.Classes),
		"trained_from": e.TrainedFrom, "trained_to": e.TrainedTo,
	}))
	return err
}
