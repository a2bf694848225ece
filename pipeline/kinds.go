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
)

// A kind is a value of model.kind.
type kind struct {
	learner func(study.Study) model.Learner
	empty   func() model.Model // to decode a saved model into
	adapt   func(*study.Study) // overrules the settings that the kind cannot follow; may be nil
	// work is the cost of training on one row, in passes of a network's weight
	// over a row. Only its size matters. It is nil for a rule, whose scores are
	// positions and not forecasts.
	work func(s study.Study, features int) float64
	// regresses is set if the kind forecasts the outcome even where the label has classes.
	regresses bool
}

var kinds = map[string]kind{
	"mlp": {
		learner: func(s study.Study) model.Learner { return net.New(s.Model, s.Features.Scale) },
		empty:   func() model.Model { return new(net.Model) },
		work: func(s study.Study, features int) float64 {
			weights := 0
			for _, units := range append(slices.Clone(s.Model.Hidden), max(s.Label.Classes(), 1)) {
				weights, features = weights+(features+1)*units, units
			}
			return float64(weights) * float64(s.Model.Epochs*s.Model.Seeds)
		},
	},
	"gbm": {
		learner: func(s study.Study) model.Learner { return tree.New(s.Model) },
		empty:   func() model.Model { return new(tree.Model) },
		work: func(s study.Study, features int) float64 {
			return 25 * float64((features+30)*s.Model.Trees*max(s.Label.Classes()-1, 1))
		},
	},
	"ridge": {
		learner:   func(s study.Study) model.Learner { return linear.Ridge{Scale: s.Features.Scale, L2: s.Model.L2} },
		empty:     func() model.Model { return new(linear.Model) },
		work:      func(_ study.Study, features int) float64 { return 10 * float64(features*(features+20)) },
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
		work: func(_ study.Study, features int) float64 { return 10 * float64((features+20)*(features+50)) },
	},
	"rsi": {
		learner: func(study.Study) model.Learner { return rule.RSI{Oversold: 30, Overbought: 70} },
		empty:   func() model.Model { return new(rule.RSI) },
		adapt: func(s *study.Study) {
			s.Features.Use, s.Trade.StopLoss = []string{rule.RSIFeature}, cmp.Or(s.Trade.StopLoss, 0.05)
		},
	},
}

func (k kind) isRule() bool { return k.work == nil }

func kindOf(name string) (kind, error) {
	return kinds[name], setting.OneOf("model.kind", name, slices.Sorted(maps.Keys(kinds))...)
}
