package pipeline

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/text"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

const (
	modelFormat  = 1 // the version of a saved model's JSON form
	largestModel = 512 << 20
)

// SavedModel is a fitted model with all that is needed to use it again.
type SavedModel struct {
	Format      int            `json:"format"`
	Kind        string         `json:"kind"`
	Verdict     result.Verdict `json:"verdict"`  // that its study earned
	Study       string         `json:"study"`    // as TOML: its features, label and way of trading
	Features    []string       `json:"features"` // in the order that the model takes them
	Columns     []string       `json:"columns"`  // that they read
	Interval    string         `json:"interval"` // the size of its bars, such as "daily"
	Window      int            `json:"window"`   // bars that pass before the first forecast can be made
	Horizon     int            `json:"horizon"`
	Label       *Label         `json:"label,omitempty"` // set if it learned from a ready-made table, whose columns Features then names
	TrainedFrom string         `json:"trained_from"`
	TrainedTo   string         `json:"trained_to"`
	Rows        int            `json:"rows"`
	Text        *text.Reader   `json:"text,omitempty"` // makes the last of Features, if the model reads text
	Model       model.Model    `json:"model"`
	// Standing is where its study's backtest ended; nil for a model that was only trained.
	Standing *trade.Standing `json:"standing,omitempty"`
}

func (l *learned) save(f *market.Frame, t *trial, last fit) *SavedModel {
	s := t.study
	s.Data = prepare.Settings{}.ReadLike(s.Data) // a model may be passed on, and paths are private
	var columns []string                         // in the frame's order, which a pattern's features follow
	for _, c := range f.Columns {
		if slices.Contains(l.features.Columns(), c.Name) {
			columns = append(columns, c.Name)
		}
	}
	return (&SavedModel{
		Format: modelFormat, Kind: s.Model.Kind, Verdict: result.Untested, Study: s.TOML(),
		Features: l.features.Names(), Columns: columns, Interval: f.Calendar().String(),
		Window: l.features.Window() + l.window() - 1, Horizon: s.Label.Horizon,
		TrainedFrom: f.When(last.bars.From), TrainedTo: f.When(max(last.bars.To-1, 0)), Rows: last.rows,
	}).keep(last.model)
}

// Judged returns the model with the verdict of a judgement, which may be nil.
func (m *SavedModel) Judged(j *result.Judgement) *SavedModel {
	judged := *m
	if j != nil {
		judged.Verdict = j.Verdict
	}
	return &judged
}

// Fitted describes the model.
func (m *SavedModel) Fitted() result.Fitted {
	return result.Fitted{Kind: m.Kind, TrainedFrom: m.TrainedFrom, TrainedTo: m.TrainedTo}
}

// Suits returns an error unless f's bars are of the size that the model learned from.
func (m *SavedModel) Suits(f *market.Frame) error {
	if m.Label != nil {
		return errOfTable
	}
	if size := f.Calendar().String(); size != m.Interval {
		return fmt.Errorf("the model learned from %s bars, and these are %s; give bars of its size, or set data.resample", m.Interval, size)
	}
	return nil
}

// Trained returns the bars of f that lie in the model's training span.
func (m *SavedModel) Trained(f *market.Frame) (from, to int) {
	// The times that a stamp writes sort as text.
	after := func(text string) int {
		bar, _ := slices.BinarySearchFunc(f.Times, text, func(t market.Time, text string) int {
			return strings.Compare(f.Stamp.Format(t), text)
		})
		return bar
	}
	return after(m.TrainedFrom), after(m.TrainedTo + "~")
}

// Write writes the model's file: one JSON object, whose last field is the SHA-256 of all before it.
func (m *SavedModel) Write(w io.Writer) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	fields := text[:len(text)-1]
	_, err = fmt.Fprintf(w, "%s%s\n", fields, seal(fields))
	return err
}

func seal(fields []byte) string { return fmt.Sprintf(`,"sha256":"%x"}`, sha256.Sum256(fields)) }

// ReadModel reads what [SavedModel.Write] wrote. It refuses a file that is cut
// short, changed in anything but its white space, or of a newer format.
func ReadModel(r io.Reader) (*SavedModel, error) {
	const perByte = 6 // of memory: the text is held more than once, and then its numbers
	limited := &io.LimitedReader{R: r, N: int64(min(largestModel, memory.Spare()/perByte)) + 1}
	most, decoder := limited.N-1, json.NewDecoder(limited)
	var text json.RawMessage
	err := decoder.Decode(&text)
	if err == nil {
		if _, after := decoder.Token(); !errors.Is(after, io.EOF) {
			err = errors.New("something follows it")
		}
	}
	var compact bytes.Buffer
	if limited.N == 0 && most == largestModel {
		return nil, fmt.Errorf("it is larger than the limit of %d MB for a model", largestModel>>20)
	} else if limited.N == 0 {
		return nil, fmt.Errorf("there is no memory for a model of more than %s, as %s", memory.Format(float64(most)), memory.Available())
	} else if err := cmp.Or(err, json.Compact(&compact, text)); err != nil {
		return nil, fmt.Errorf("it is cut short, damaged or not a model (%w); give the model.json that `assay run` wrote", err)
	}
	text = compact.Bytes()
	if _, err := kindIn(text); err != nil {
		return nil, err
	}
	if end := len(text) - len(seal(nil)); end < 0 || string(text[end:]) != seal(text[:end]) {
		return nil, errors.New("the model does not match its checksum, so it was edited or damaged; use the file as `assay run` wrote it")
	}
	m := new(SavedModel)
	if err := json.Unmarshal(text, m); err != nil {
		return nil, err
	}
	return m, nil
}

// kindIn returns the kind of the model in text, if this version can read it.
func kindIn(text []byte) (kind, error) {
	var head struct {
		Format int
		Kind   string
	}
	if err := json.Unmarshal(text, &head); err != nil || head.Format < 1 || head.Format == modelFormat && head.Kind == "" {
		return kind{}, errors.New("it is not a saved model; give the model.json that `assay run` wrote")
	}
	k, known := kinds[head.Kind]
	if head.Format != modelFormat || !known {
		return k, fmt.Errorf("this assay cannot read a model of format %d and kind %q; upgrade it", head.Format, head.Kind)
	}
	return k, nil
}

// UnmarshalJSON reads a saved model of any kind, and refuses one that could not score bars.
func (m *SavedModel) UnmarshalJSON(data []byte) error {
	k, err := kindIn(data)
	if err != nil {
		return err
	}
	type plain SavedModel
	m.Model = k.empty()
	if err = json.Unmarshal(data, (*plain)(m)); err == nil {
		_, err = m.Scorer()
	}
	if err != nil && !errors.Is(err, errOfTable) { // not wrapped: a bad key in it is no mistake of the user's
		return errors.New("the saved model is damaged: " + err.Error())
	}
	return nil
}

var errOfTable = errors.New("the model learned from the columns of a table, so it cannot score bars; train it on a price file")

// Scorer makes the model ready to score bars.
func (m *SavedModel) Scorer() (*Scorer, error) {
	s, err := study.Parse(m.Study)
	if err != nil {
		return nil, err
	}
	s.Search = study.Search{}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	k, s, err := resolve(s)
	if err != nil {
		return nil, err
	}
	// Given only the columns that they read, presets and patterns stand for what they did then.
	then := &market.Frame{}
	for _, name := range append(slices.Clone(m.Columns), market.Close) {
		then = then.With(market.Column{Name: name})
	}
	l := &learned{study: s, kind: k, learner: k.learner(s)}
	if m.Label != nil {
		return nil, cmp.Or(m.fits(l), errOfTable)
	}
	if l.features, err = (&contenders{frame: then, features: map[string]*feature.Set{}}).featuresFor(k, s.Features.Use); err != nil {
		return nil, err
	}
	if !slices.Equal(slices.Concat(l.features.Names(), m.Text.Features()), m.Features) || s.Model.Kind != m.Kind || s.Label.Horizon != m.Horizon {
		return nil, errors.New("its study does not give its kind, features and horizon")
	}
	if err := cmp.Or(m.fits(l), m.Text.Validate(l.window())); err != nil {
		return nil, err
	}
	return &Scorer{m, &trial{source: l, policy: l.reading().policy(s.Trade), study: s}, l}, nil
}

// fits reports why the fitted model cannot take l's rows or give what l reads, if it cannot.
func (m *SavedModel) fits(l *learned) (err error) {
	if m.Model == nil {
		return errors.New("it has no weights")
	}
	want := model.Shape{Features: len(m.Features), Window: l.window(), Classes: l.study.Label.Classes()}
	if l.kind.regresses {
		want.Classes = 0
	} else if m.Label != nil {
		want.Classes = len(m.Label.Classes)
	}
	got := model.Shape{Features: want.Features, Window: 1, Classes: want.Classes}
	if shaped, ok := m.Model.(model.Shaped); ok {
		got, err = shaped.Shape(want.Features)
	}
	if err == nil && got != want {
		err = errors.New("its weights do not fit its features, window and label")
	}
	return err
}
