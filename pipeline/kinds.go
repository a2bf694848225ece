package pipeline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/label"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/linear"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/model/rule"
	"github.com/assay/assay/model/tree"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// A kind is a value of model.kind.
type kind struct {
	learner func(study.Study) model.Learner
	empty   func() model.Model // to decode a saved model into
	adapt   func(*study.Study) // overrules the settings that the kind cannot follow; may be nil
	// work is the cost of training on one row, in passes of a network's weight
	// over a row. Only its size matters. It is nil for a rule.
	work       func(s study.Study, features int) float64
	rowBytes   func(features int) int                // the memory that a fit takes for each row; nil for a rule
	fitBytes   func(s study.Study, features int) int // and whatever its rows; nil if that is little
	expression func(model.Settings) (string, error)  // of a rule; nil for a kind that learns
	// regresses is set if the kind forecasts the outcome even where the label has classes.
	regresses  bool
	categories bool // it takes a category as a feature
}

var network = kind{
	learner:  func(s study.Study) model.Learner { return net.New(s.Model, s.Features.Scale) },
	empty:    func() model.Model { return new(net.Model) },
	rowBytes: func(features int) int { return 4*features + 32 },
	fitBytes: func(s study.Study, features int) int { return 64 * net.Weights(s.Model, features, s.Label.Classes()) },
	work:     func(s study.Study, features int) float64 { return net.Work(s.Model, features, s.Label.Classes()) },
}

var kinds = map[string]kind{
	"mlp": network, "rnn": network, "lstm": network, "gru": network, "tcn": network, "transformer": network,

	"gbm": {
		learner:    func(s study.Study) model.Learner { return tree.New(s.Model) },
		empty:      func() model.Model { return new(tree.Model) },
		rowBytes:   func(features int) int { return 2*features + 52 },
		categories: true,
		work: func(s study.Study, features int) float64 {
			return 25 * float64((features+30)*s.Model.Trees*max(s.Label.Classes()-1, 1))
		},
	},
	"ridge": {
		learner:   func(s study.Study) model.Learner { return linear.Ridge{Scale: s.Features.Scale, L2: s.Model.L2} },
		empty:     func() model.Model { return new(linear.Model) },
		work:      func(_ study.Study, features int) float64 { return 10 * float64(features*(features+20)) },
		rowBytes:  func(int) int { return 16 },
		fitBytes:  squareBytes,
		regresses: true,
	},
	"logistic": {
		learner: func(s study.Study) model.Learner {
			return linear.Logistic{Scale: s.Features.Scale, L2: s.Model.Decay(s.Label.Classes())}
		},
		empty: func() model.Model { return new(linear.Model) },
		adapt: func(s *study.Study) {
			if s.Label.Classes() == 0 {
				s.Label.Kind = label.UpDown
			}
		},
		work: func(s study.Study, features int) float64 {
			free := s.Label.Classes() - 1
			return 10 * float64(free*free*(features+20)*(features+50))
		},
		rowBytes: func(int) int { return 16 },
		fitBytes: squareBytes,
	},
	"rule": ruleKind(rule.Custom, nil),
	"rsi":  ruleKind(rule.RSI, func(s *study.Study) { s.Trade.StopLoss = cmp.Or(s.Trade.StopLoss, new(0.05)) }),
	"momentum": ruleKind(rule.Momentum, func(s *study.Study) {
		monthly(s)
		s.Trade.Portfolio = cmp.Or(s.Trade.Portfolio, trade.Quantile)
	}),
	"dual-momentum": ruleKind(rule.DualMomentum, func(s *study.Study) {
		monthly(s)
		s.Trade.Portfolio, s.Trade.Top, s.Trade.Short, s.Trade.MinScore = trade.Top, 1, false, new(0.0)
	}),
}

// squareBytes is the memory for a regression's few matrices of each feature against each.
func squareBytes(_ study.Study, features int) int { return 32 * features * features }

func ruleKind(expression func(model.Settings) (string, error), adapt func(*study.Study)) kind {
	return kind{
		learner: func(s study.Study) model.Learner { return rule.Rule{Safe: s.Model.Safe} },
		empty:   func() model.Model { return new(rule.Rule) },
		adapt:   adapt, expression: expression, categories: true,
	}
}

// monthly slows a rule to its usual pace, unless the study sets another.
func monthly(s *study.Study) { s.Trade.Rebalance = cmp.Or(s.Trade.Rebalance, "monthly") }

// resolve returns a study's kind, and the study as that kind will run it. A
// rule's expression is then its only feature, and a primary rule's the last.
func resolve(s study.Study) (kind, study.Study, error) {
	k, err := kindOf(s.Model.Kind)
	if err != nil {
		return k, s, err
	}
	if k.adapt != nil {
		k.adapt(&s)
	}
	var text string
	switch meta := s.Label.Kind == label.Meta; {
	case meta && (k.isRule() || k.regresses || s.Trade.Ranks()):
		err = setting.Errorf("label.kind", "meta needs a model that gives chances, such as gbm, and trade.portfolio = each")
	case meta:
		text, err = kinds[s.Label.Primary].expression(s.Model)
		s.Features.Use = append(slices.DeleteFunc(slices.Clone(s.Features.Use), func(use string) bool { return use == text }), text)
		if adapt := kinds[s.Label.Primary].adapt; adapt != nil {
			adapt(&s)
		}
	case k.isRule():
		text, err = k.expression(s.Model)
		s.Features.Use = []string{text}
	}
	return k, s, err
}

func (k kind) isRule() bool { return k.expression != nil }

func kindOf(name string) (kind, error) {
	return kinds[name], setting.OneOf("model.kind", name, slices.Sorted(maps.Keys(kinds))...)
}

// onThreads returns the learner with so many threads for each fit, if it can use them. No result changes.
func onThreads(learner model.Learner, threads int) model.Learner {
	switch one := learner.(type) {
	case net.Learner:
		one.Threads = threads
		return one
	case tree.Learner:
		one.Threads = threads
		return one
	}
	return learner
}
