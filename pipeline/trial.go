package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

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
	k, s, err := resolve(s)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.Label.Suits(c.frame), s.Trade.Suits(c.frame.Symbols), c.hasSafe(s.Model.Safe), c.checkRule(s)); err != nil {
		return nil, err
	}
	features, err := c.featuresFor(k, s.Features.Use)
	if err != nil {
		return nil, err
	}
	fitting := s
	fitting.Trade = trade.Settings{}
	key := fitting.Fingerprint()
	if c.learned[key] == nil {
		c.learned[key] = &learned{study: s, kind: k, features: features, learner: k.learner(s)}
		c.learned[key].reader = c.learned[key].readerFor(c.frame)
		c.all = append(c.all, c.learned[key])
	}
	return &trial{name: name, source: c.learned[key], policy: c.learned[key].reading().policy(s.Trade), study: s}, nil
}

// featuresFor compiles a list of features, less any category that the kind would take for an amount.
func (c *contenders) featuresFor(k kind, use []string) (_ *feature.Set, err error) {
	key := strings.Join(use, "\n")
	if c.features[key] == nil {
		if c.features[key], err = feature.Compile(use, c.frame); err != nil {
			return nil, err
		}
	}
	if c.features[key].Categorical() == nil || k.categories {
		return c.features[key], nil
	}
	if key += "\x00numbers"; c.features[key] == nil {
		c.features[key], err = feature.CompileNumbers(use, c.frame)
	}
	return c.features[key], err
}

// warnings says what is amiss with the contender's features.
func (c contender) warnings(f *market.Frame) []string {
	return append(c.unusedSector(f), c.loneEmbedding(f)...)
}

// unusedSector warns if the contender lists the sector as a feature, and cannot take it as one.
func (c contender) unusedSector(f *market.Frame) []string {
	for _, l := range c.sources() {
		if all, err := feature.Compile(l.study.Features.Use, f); err == nil && !l.kind.categories && all.Categorical() != nil {
			return []string{"Sectors have no order, so only gbm takes them as a feature, and " + l.study.Model.Kind +
				" ran without. A network can learn them with model.sector_embedding."}
		}
	}
	return nil
}

func (c *contenders) hasSafe(symbol string) error {
	if symbol == "" || slices.ContainsFunc(c.frame.Symbols, func(s string) bool { return strings.EqualFold(s, symbol) }) {
		return nil
	}
	return setting.Errorf("model.safe", "the bars have no symbol %s; give its file too, or did you mean %s?", symbol, setting.Nearest(symbol, c.frame.Symbols))
}

// checkRule compiles the user's entries and exits one by one, so that a mistake
// is shown under its own key, and not in the expression that they are joined into.
func (c *contenders) checkRule(s study.Study) error {
	if s.Model.Kind != "rule" && (s.Label.Kind != label.Meta || s.Label.Primary != "rule") {
		return nil
	}
	for _, part := range []struct{ key, text string }{
		{"model.entry", s.Model.Entry}, {"model.exit", s.Model.Exit},
		{"model.short_entry", s.Model.ShortEntry}, {"model.short_exit", s.Model.ShortExit},
	} {
		if part.text == "" {
			continue
		}
		set, err := feature.Compile([]string{part.text}, c.frame)
		switch mistake, ok := errors.AsType[*setting.Error](err); {
		case ok:
			return &setting.Error{Key: part.key, Err: mistake.Err}
		case err != nil:
			return fmt.Errorf("%s: %w", part.key, err)
		case len(set.Names()) > 1:
			return setting.Errorf(part.key, "%s stands for %d values, and a rule takes one", part.text, len(set.Names()))
		}
	}
	return nil
}

// loneEmbedding warns if the contender learns a vector for each symbol, and there is only one.
func (c contender) loneEmbedding(f *market.Frame) []string {
	if len(f.Symbols) == 1 && slices.ContainsFunc(c.sources(), func(l *learned) bool { return l.study.Model.SymbolEmbedding > 0 }) {
		return []string{"model.symbol_embedding tells symbols apart, and there is only one, so it adds nothing. Give more files, or set it to 0."}
	}
	return nil
}

// AgainstAdjusted returns the first of the subject's features that gives away later splits and dividends, or "".
func (p *Plan) AgainstAdjusted() string {
	checked := map[string]bool{}
	for _, l := range p.subject.sources() {
		key := fmt.Sprintf("%q %q", l.study.Features.Use, l.study.Features.Adjusted)
		if checked[key] {
			continue
		}
		checked[key] = true
		if name := feature.AgainstAdjusted(l.study.Features, p.Frame); name != "" {
			return name
		}
	}
	return ""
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

// signals returns what the trial's policy reads: ranks go by the scores themselves.
func (t *trial) signals(fc *forecast) trade.Signals {
	if t.study.Trade.Ranks() {
		return trade.Signals{Score: fc.score, Volatility: fc.signals.Volatility}
	}
	return fc.signals
}

// backtest trades a forecast over some bars.
func (t *trial) backtest(f *market.Frame, fc *forecast, bars split.Range) *trade.Run {
	return trade.Backtest(f, t.policy, t.signals(fc), t.study.Trade, bars.From, bars.To)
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
