package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
	"github.com/assay/assay/split"
	"github.com/assay/assay/trade"
)

// Scores is what a saved model says of some bars, and its study's way to trade that.
type Scores struct {
	Frame   *market.Frame // as it is traded
	Score   []float64     // for each cell; NaN outside those bars, and where there is no opinion
	Signals trade.Signals // what the policy reads
	Rows    model.Dataset // all that could be scored, on any bar, with their labels
	Policy  trade.Policy  // it brings the settings with it, so it can take over any account
	Trade   trade.Settings
}

// Scorer is a saved model with its features compiled. It is safe for concurrent use.
type Scorer struct {
	*SavedModel
	trial  *trial
	source *learned
}

// Inputs returns the model's features, in its order, if f has the columns that they read.
func (m *Scorer) Inputs(f *market.Frame) (*feature.Set, error) {
	set := m.source.features
	if missing := slices.DeleteFunc(slices.Clone(set.Columns()), func(name string) bool { return f.Column(name) != nil }); len(missing) > 0 {
		return nil, fmt.Errorf("the model's features read columns that the bars lack: %s; give bars that have them", strings.Join(missing, ", "))
	}
	return set, nil
}

// Score scores some bars of f through the stages that a backtest uses. A score
// depends on no later bar.
func (m *Scorer) Score(f *market.Frame, bars split.Range) (*Scores, error) {
	t, l := m.trial, m.source
	if _, err := m.Inputs(f); err != nil {
		return nil, err
	}
	if err := cmp.Or(m.hasText(f), l.study.Label.Suits(f)); err != nil {
		return nil, err
	}
	f, _ = Tradable(f)
	rows, _, unit := lone(f).labelled(l)
	fc := l.blank(rows, unit)
	l.predict(fc, m.whole(), rows, bars)
	return &Scores{
		Frame: f, Score: fc.score, Signals: t.signals(fc), Rows: rows,
		Policy: trade.Staged([]trade.Stage{{Policy: t.policy, Settings: t.study.Trade}}), Trade: t.study.Trade,
	}, nil
}
