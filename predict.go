package assay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/live"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// Predict carries the study's walk-forward on to the last finished bar, and
// returns the weights that its backtest wants there. It shows no performance,
// so it uses the locked dates without spending them, and counts as no try.
func Predict(ctx context.Context, s study.Study, o Options) (*result.Prediction, error) {
	return withLedger(ctx, s, o, (*job).predict)
}

func (j *job) predict(ctx context.Context) (*result.Prediction, error) {
	f, warnings, err := j.finishedBars(time.Now())
	if err != nil {
		return nil, err
	}
	p, err := j.plan(ctx, f)
	if err != nil {
		return nil, err
	}
	out, err := j.fit(ctx, p.WithoutBaselines())
	if err != nil {
		return nil, err
	}
	run, later, err := j.recorded(ctx)
	switch {
	case err != nil:
		return nil, err
	case run != nil:
		out.Model = out.Model.Judged(run.Judgement)
	}
	if later > 0 {
		warnings = append(warnings, laterTries(later))
	}
	if overturned, err := j.contradicted(ctx); err != nil {
		return nil, err
	} else if overturned {
		warnings = append(warnings, "The holdout contradicted this study's backtest. Do not trade these signals.")
	}
	subject := out.Strategies[0]
	return prediction(out.Model, p.Frame, subject.Score, &subject.Standing(p.Frame).Account, append(warnings, p.Warnings...)), nil
}

// ReadModel reads a model.json, given it or the folder that holds it.
func ReadModel(path string) (*pipeline.SavedModel, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "model.json")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	m, err := pipeline.ReadModel(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// PredictWith is [Predict] for a saved model. Of the study it reads only the
// data settings. The weights are those of an account that goes on, with this
// model, from where its backtest ended.
func PredictWith(ctx context.Context, m *pipeline.SavedModel, s study.Study, o Options) (*result.Prediction, error) {
	own, err := study.Parse(m.Study)
	if err != nil {
		return nil, err
	}
	own.Data = s.Data.ReadLike(own.Data)
	j, err := start(ctx, own, o)
	if err != nil {
		return nil, err
	}
	f, warnings, err := j.finishedBars(time.Now())
	if err != nil {
		return nil, err
	}
	if len(f.Times) <= m.Window {
		return nil, fmt.Errorf("there are %d bars, and the model's features need at least %d; give a longer history", len(f.Times), m.Window+1)
	}
	if err := m.Suits(f); err != nil {
		return nil, err
	}
	switch _, to := m.Trained(f); {
	case to == len(f.Times):
		warnings = append(warnings, fmt.Sprintf("The model learned from bars up to %s, so this signal is in sample.", m.TrainedTo))
	case to == 0 && len(f.Times) < settledBars+m.Window:
		warnings = append(warnings, "Moving averages remember their start, so on so few bars the score differs a little from the backtest's; give the whole history.")
	}
	r, err := follow(m, f, warnings)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(r.Signals, func(s result.Signal) bool { return s.Score.Defined() }) {
		return nil, fmt.Errorf("no symbol has its features defined on its last bar: each needs %d bars, with none of their values missing; see them with `assay features`", m.Window+1)
	}
	return r, nil
}

// follow trades a saved model up to the last bar of f, and gives its signals there.
func follow(m *pipeline.SavedModel, f *market.Frame, warnings []string) (*result.Prediction, error) {
	scorer, err := m.Scorer()
	if err != nil {
		return nil, err
	}
	var account *trade.Account
	bars := split.Range{To: len(f.Times)}
	if m.Standing != nil {
		account, bars.From = m.Standing.Resume(f)
	}
	if _, to := m.Trained(f); account == nil && to > 0 && to < bars.To { // its own window starts once the last label is known
		bars.From = min(to+m.Horizon, bars.To-1)
	}
	scores, err := scorer.Score(f, bars)
	if err != nil {
		return nil, err
	}
	next := bars.From + 1
	if account == nil {
		account, next = trade.NewAccount(f.Symbols, scores.Trade), bars.From
		account.Bar = next
		warnings = append(warnings, fmt.Sprintf("A weight depends on the position held, and the model's file has none for these bars. "+
			"These assume an account that was flat before %s and has followed the model since.", f.When(next)))
	}
	for bar := next; bar < bars.To; bar++ {
		account.Step(f.Times[bar], trade.Quotes(scores.Frame, scores.Signals, bar), scores.Policy)
	}
	return prediction(m, f, scores.Score, account, warnings), nil
}

// settledBars is how long the slowest average of the default features takes to forget its start.
const settledBars = 750

// finishedBars returns the job's bars less any that is still open, and warns of what that and their age mean.
func (j *job) finishedBars(now time.Time) (*market.Frame, []string, error) {
	f, unfinished, err := live.Finished(j.data, now)
	if err != nil {
		return nil, nil, err
	}
	warnings := slices.Concat(j.data.Warnings, unfinished)
	if age, old := live.Age(f, now); old {
		warnings = append(warnings, fmt.Sprintf("The last bar, %s, is %s old, so the bar that this is for has passed. `assay fetch` brings a file up to date.",
			f.When(len(f.Times)-1), ageText(age)))
	}
	return f, warnings, nil
}

func ageText(age time.Duration) string {
	if age < 48*time.Hour {
		return age.Round(time.Minute).String()
	}
	return phrase.Plural(int(age.Hours()/24), "day")
}

// prediction gives the signal of each symbol's last bar.
func prediction(m *pipeline.SavedModel, f *market.Frame, scores []float64, account *trade.Account, warnings []string) *result.Prediction {
	r := &result.Prediction{Format: result.Format, Command: "predict", Verdict: m.Verdict, Model: m.Fitted(), Warnings: append([]string{}, warnings...)}
	behind := 0
	for s, symbol := range f.Symbols {
		cell := f.Starts[s+1] - 1
		bar, weight := int(f.Bars[cell]), account.Positions[s].Target
		if bar < len(f.Times)-1 {
			behind++
		}
		r.Signals = append(r.Signals, result.Signal{Symbol: symbol, Time: f.When(bar), Score: result.Number(scores[cell]), Weight: result.Number(weight)})
	}
	if behind > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The last bar is missing for %s; the signal is then that of an earlier one.", phrase.Plural(behind, "symbol")))
	}
	if account.Ruined {
		r.Warnings = append(r.Warnings, "The strategy lost everything on these bars, and so holds nothing.")
	}
	return r
}
