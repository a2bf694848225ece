package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/text"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// WithoutText names the baseline that is the subject itself, kept from the text.
const WithoutText = "without-text"

// readerFor returns what gives the source features of f's text, or nil if it takes none.
func (l *learned) readerFor(f *market.Frame) *text.Learner {
	if f.Text == nil || !l.study.Text.Use || l.kind.isRule() {
		return nil
	}
	return &text.Learner{
		Settings: l.study.Text, Inner: l.learner, Words: f.Text.HasWords(), Dimensions: f.Text.Dimensions(),
		Reach: l.window(), Horizon: l.study.Label.Horizon, Sided: l.study.Label.Kind == label.Meta,
	}
}

// fitter returns the whole of what is fitted in a fold.
func (l *learned) fitter(threads int) model.Learner {
	learner := onThreads(l.learner, threads)
	if l.reader == nil {
		return learner
	}
	reader := *l.reader
	reader.Inner = learner
	return reader
}

// inputs returns the number of features that the source's model takes.
func (l *learned) inputs() int { return len(l.features.Names()) + l.reader.Features() }

func (c contender) readsText() bool {
	return slices.ContainsFunc(c.sources(), func(l *learned) bool { return l.reader != nil })
}

// withoutText returns the subject's own search with no text, if it reads any.
func (c *contenders) withoutText(trials []study.Trial, subject contender) ([]contender, error) {
	if !subject.readsText() {
		return nil, nil
	}
	var plain []study.Trial
	seen := map[string]bool{}
	for _, t := range trials {
		t.Study.Text = text.Defaults()
		if t.Study.Text.Use = false; !seen[t.Study.Fingerprint()] {
			seen[t.Study.Fingerprint()], plain = true, append(plain, t)
		}
	}
	baseline, err := c.subject(plain)
	baseline.name = WithoutText
	return []contender{baseline}, err
}

// unwrapped returns the model that trades, and the rows as that sees them.
func unwrapped(m model.Model, d model.Dataset) (model.Model, model.Dataset) {
	if whole, ok := m.(text.Model); ok {
		return whole.Inner, whole.Reader.Extend(d)
	}
	return m, d
}

// keep stores a fitted model, with its reader apart if it has one.
func (m *SavedModel) keep(fitted model.Model) *SavedModel {
	if whole, ok := fitted.(text.Model); ok {
		fitted, m.Text, m.Features = whole.Inner, whole.Reader, slices.Concat(m.Features, whole.Reader.Features())
	}
	m.Model = fitted
	return m
}

// whole is the reverse of keep.
func (m *SavedModel) whole() model.Model {
	if m.Text != nil {
		return text.Model{Reader: m.Text, Inner: m.Model}
	}
	return m.Model
}

// hasText returns an error unless f has the kinds of text that the model learned from.
func (m *SavedModel) hasText(f *market.Frame) error {
	switch r := m.Text; {
	case r == nil:
	case r.Networks != nil && !f.Text.HasWords():
		return errors.New("the model learned from text, and the bars have none; give it with --set data.text=FILE")
	case r.Reduction != nil && f.Text.Dimensions() != len(r.Reduction.Mean):
		return fmt.Errorf("the model learned from vectors of %d numbers, and the bars' have %d; give such vectors with --set data.vectors=FILE",
			len(r.Reduction.Mean), f.Text.Dimensions())
	}
	return nil
}

// read gives a divided lesson the features of its text, fitted to its training
// rows, so that its model and its rivals all learn from the same ones. scored
// are all the rows that trade could be asked for, from the validation on.
func (l *lesson) read(ctx context.Context, reader *text.Learner, scored model.Dataset, trade func(model.Dataset) func(model.Model) []float64) error {
	plain := *l
	fitted, wide, err := reader.Read(ctx, l.train, scored.Rows, foldSeed(l.study, 0))
	if err != nil {
		return err
	}
	widened := func(d model.Dataset) model.Dataset {
		d.Features, d.Matrix, d.Categorical = wide.Features, wide.Matrix, wide.Categorical
		return d
	}
	l.train, l.validation, l.returns, l.plain = wide, widened(l.validation), trade(widened(scored)), &plain
	l.save = func(last fit) *SavedModel {
		last.model = text.Model{Reader: fitted, Inner: last.model}
		return plain.save(last)
	}
	return nil
}

// withoutText scores the lesson's own model, kept from the text. It returns nothing if there is no text.
func (l *lesson) withoutText(ctx context.Context, w Watch) ([]result.Scored, error) {
	if l.plain == nil {
		return nil, nil
	}
	a, err := l.plain.fit(ctx, w, "Fitting without the text")
	if err != nil {
		return nil, err
	}
	a.Model.Name = WithoutText
	return []result.Scored{a.Model}, nil
}
