package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// BuyAndHold names the baseline that holds every symbol in equal shares.
const BuyAndHold = "buy-and-hold"

// Ridge names the linear baseline.
const Ridge = "ridge"

// A contender is a strategy in the result: one trial, or a search among several.
type contender struct {
	name   string
	trials []*trial
}

// A trial is a source of scores and a way to trade them.
type trial struct {
	name   string
	source source // trials that differ only in how they trade share one
	policy trade.Policy
	study  study.Study
}

// contenders builds trials, sharing whatever two of them have in common.
type contenders struct {
	frame    *market.Frame
	features map[string]*feature.Set
	learned  map[string]*learned
	all      []*learned // the same, in order
}

func (c *contenders) trial(name string, s study.Study) (*trial, error) {
	k, err := kindOf(s.Model.Kind)
	if err != nil {
		return nil, err
	}
	if k.adapt != nil {
		k.adapt(&s)
	}
	use := strings.Join(s.Features.Use, "\n")
	if c.features[use] == nil {
		if c.features[use], err = feature.Compile(s.Features.Use, c.frame); err != nil {
			return nil, err
		}
	}
	fitting := s
	fitting.Trade = trade.Settings{}
	key := fitting.Fingerprint()
	if c.learned[key] == nil {
		c.learned[key] = &learned{study: s, kind: k, features: c.features[use], learner: k.learner(s)}
		c.all = append(c.all, c.learned[key])
	}
	t := &trial{name: name, source: c.learned[key], policy: trade.CostAware(s.Trade), study: s}
	if k.isRule() || c.learned[key].callsSides() {
		t.policy = trade.Sides(s.Trade)
	}
	return t, nil
}

// subject returns the contender that the study is about.
func (c *contenders) subject(trials []study.Trial) (contender, error) {
	var subject contender
	for _, t := range trials {
		built, err := c.trial(t.Name, t.Study)
		if err != nil {
			return subject, err
		}
		if subject.trials = append(subject.trials, built); len(subject.trials) == 1 {
			subject.name = t.Study.Model.Kind
		} else if subject.name != t.Study.Model.Kind {
			subject.name = "search"
		}
	}
	return subject, nil
}

// baselines returns what the subject has to beat. Ridge is given the subject's
// own search over everything but the model, so that it loses nothing unfairly.
func (c *contenders) baselines(base study.Study, trials []study.Trial, subject string) ([]contender, error) {
	as := func(kind string, s study.Study) study.Study {
		s.Model, s.Search = model.Defaults(), study.Search{}
		s.Model.Kind = kind
		return s
	}
	var ridges []study.Trial
	seen := map[string]bool{}
	for _, t := range trials {
		if t.Study = as(Ridge, t.Study); !seen[t.Study.Fingerprint()] {
			seen[t.Study.Fingerprint()], ridges = true, append(ridges, t)
		}
	}
	// Features that a search overrules could move the test dates, so the trees take the first trial's.
	gbm, rsi := as("gbm", trials[0].Study), as("rsi", base)
	gbm.Trade = base.Trade
	rsi.Label, rsi.Split = label.Defaults(), trials[0].Study.Split
	var list []contender
	for _, trials := range [][]study.Trial{ridges, {{Study: gbm}}, {{Study: rsi}}} {
		if trials[0].Study.Model.Kind == subject {
			continue
		}
		baseline, err := c.subject(trials)
		if err != nil {
			return nil, fmt.Errorf("the %s baseline: %w", trials[0].Study.Model.Kind, err)
		}
		list = append(list, baseline)
	}
	return append(list, contender{BuyAndHold, []*trial{holdingTrial(base.Trade)}}), nil
}

// holdingTrial buys and holds at the same costs as s, but with no stops.
func holdingTrial(s trade.Settings) *trial {
	plain := trade.Defaults()
	plain.CostBps = s.CostBps
	return &trial{source: holding{}, policy: trade.Sides(plain), study: study.Study{Trade: plain}}
}

// backtest trades a forecast over some bars.
func (t *trial) backtest(f *market.Frame, fc *forecast, bars split.Range) *trade.Run {
	return trade.Backtest(f, t.policy, fc.signals, t.study.Trade, bars.From, bars.To)
}

// sources returns each distinct learned source of the contender.
func (c contender) sources() (list []*learned) {
	for _, t := range c.trials {
		if l, ok := t.source.(*learned); ok && !slices.Contains(list, l) {
			list = append(list, l)
		}
	}
	return list
}
