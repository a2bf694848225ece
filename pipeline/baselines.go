package pipeline

import (
	"fmt"

	"github.com/assay/assay/label"
	"github.com/assay/assay/model"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// Ridge names the linear baseline.
const Ridge = "ridge"

const buyAndHold = "buy-and-hold" // every symbol, in equal shares

// baselines returns what the subject has to beat. Ridge is given the subject's
// own search over everything but the model, so that it loses nothing unfairly.
func (c *contenders) baselines(trials []study.Trial, subject string) (list []contender, err error) {
	var ridges []study.Trial
	seen := map[string]bool{}
	for _, t := range trials {
		t.Study = learnedBy(Ridge, t.Study)
		if key := t.Study.Fingerprint(); !seen[key] {
			seen[key], ridges = true, append(ridges, t)
		}
	}
	// Features that a search overrules could move the test dates, so the rest follow the first trial.
	first := trials[0].Study
	rsi := learnedBy("rsi", first)
	rsi.Label, rsi.Trade = label.Defaults(), plain(first.Trade)
	rsi.Trade.Short, rsi.Trade.StopLoss = first.Trade.Short, first.Trade.StopLoss
	wanted := [][]study.Trial{ridges, {{Study: learnedBy("gbm", first)}}, {{Study: rsi}}}
	if first.Label.Kind == label.Meta { // the rule with no filter comes first
		first.Model.Kind, first.Label = first.Label.Primary, label.Defaults()
		wanted = append([][]study.Trial{{{Study: first}}}, wanted...)
	}
	named := map[string]bool{subject: true}
	for _, trials := range wanted {
		name := trials[0].Study.Model.Kind
		if named[name] {
			continue
		}
		baseline, err := c.subject(trials)
		if err != nil {
			return nil, fmt.Errorf("the %s baseline: %w", name, err)
		}
		named[name], list = true, append(list, baseline)
	}
	return append(list, contender{buyAndHold, []*trial{holdingTrial(first.Trade)}}), nil
}

// learnedBy returns the study with another model, at its defaults, forecasting for itself.
func learnedBy(kind string, s study.Study) study.Study {
	s.Model = model.Defaults()
	if s.Model.Kind = kind; s.Label.Kind == label.Meta {
		s.Label.Kind = label.Return
	}
	return s
}

// plain returns the default way of trading, at the costs of s.
func plain(s trade.Settings) trade.Settings {
	defaults := trade.Defaults()
	defaults.Costs = s.Costs
	return defaults
}

func holdingTrial(s trade.Settings) *trial {
	return &trial{source: holding{}, policy: stances.policy(plain(s)), study: study.Study{Trade: plain(s)}}
}
