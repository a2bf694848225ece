package model

import (
	"cmp"

	"github.com/assay/assay/internal/setting"
)

// Settings is the [model] table of a study. Each kind reads the keys that apply to it.
type Settings struct {
	Kind         string   `toml:"kind"          comment:"mlp, rnn, lstm, gru, tcn, transformer, gbm, ridge, logistic, rsi, momentum, dual-momentum or rule"`
	Hidden       []int    `toml:"hidden"        comment:"units in each hidden layer"`
	Activation   string   `toml:"activation"    comment:"relu, sigmoid or tanh"`
	L2           *float64 `toml:"l2,omitempty"  comment:"weight decay; left out, it is 0.01, or 0.003 for classes, gru, lstm and transformer, and ridge tunes its own"`
	Dropout      float64  `toml:"dropout"       comment:"share of hidden units dropped at each step"`
	Focus        *bool    `toml:"focus,omitempty" comment:"weigh each input by the evidence for it, and shrink forecasts that rest on little; left out, true for bars and false for a ready-made table"`
	Bias         bool     `toml:"bias"          comment:"give each unit a bias"`
	Optimizer    string   `toml:"optimizer"     comment:"adam, adamw or sgd"`
	LearningRate float64  `toml:"learning_rate" comment:"size of the optimiser's steps"`
	Momentum     float64  `toml:"momentum"      comment:"for sgd"`
	Clip         float64  `toml:"clip"          comment:"largest gradient norm; 0 for no clipping"`
	Batch        int      `toml:"batch"         comment:"rows in each step"`
	Shuffle      bool     `toml:"shuffle"       comment:"meet the rows in a new order each epoch; false for time order"`
	Epochs       int      `toml:"epochs"        comment:"most passes over the training rows"`
	Validation   float64  `toml:"validation"    comment:"last share of the training rows, purged, that early stopping watches"`
	Patience     int      `toml:"patience"      comment:"epochs without a better validation loss before stopping; 0 for no early stopping"`
	MinEpochs    int      `toml:"min_epochs"    comment:"first epoch that early stopping may keep"`
	Seeds        int      `toml:"seeds"         comment:"networks whose forecasts are averaged"`

	Networks

	Trees        int     `toml:"trees"         comment:"gbm: most rounds of boosting"`
	Leaves       int     `toml:"leaves"        comment:"gbm: most leaves in a tree; each fold also tries smaller trees"`
	Shrinkage    float64 `toml:"shrinkage"     comment:"gbm: share of each tree's correction that is applied"`
	MinLeaf      int     `toml:"min_leaf"      comment:"gbm: fewest rows in a leaf"`
	RowShare     float64 `toml:"row_share"     comment:"gbm: share of the rows that each tree learns from"`
	ColumnShare  float64 `toml:"column_share"  comment:"gbm: share of the features that each tree may split on"`
	TreePatience int     `toml:"tree_patience" comment:"gbm: rounds without a better validation loss before stopping; 0 for no early stopping or tuning"`

	Rules
}

// Defaults returns the settings of a small, well regularised network, and of cautious trees.
func Defaults() Settings {
	return Settings{
		Kind: "mlp", Hidden: []int{16}, Activation: "relu", Bias: true, Shuffle: true,
		Optimizer: "adam", LearningRate: 0.003, Momentum: 0.9, Batch: 128, Epochs: 60,
		Validation: 0.2, Patience: 10, MinEpochs: 20, Seeds: 5,
		Trees: 200, Leaves: 16, Shrinkage: 0.03, MinLeaf: 30, RowShare: 0.5, ColumnShare: 0.8, TreePatience: 30,
		Networks: defaultNetworks(), Rules: defaultRules(),
	}
}

// Focuses reports whether a network weighs its inputs by their evidence, as it does unless told not to.
func (s Settings) Focuses() bool { return s.Focus == nil || *s.Focus }

// Decay returns the weight decay for a label with that many classes.
func (s Settings) Decay(classes int) float64 {
	switch {
	case s.L2 != nil:
		return *s.L2
	case classes > 0, s.Kind == "gru", s.Kind == "lstm", s.Kind == "transformer": // gates and attention wither under more
		return 0.003
	default:
		return 0.01
	}
}

// Validate reports the first key that is out of range. Whoever builds the
// learner checks the kind.
func (s Settings) Validate() error {
	for _, units := range s.Hidden {
		if err := setting.Between("model.hidden", units, 1, 4096); err != nil {
			return err
		}
	}
	return cmp.Or(
		s.Networks.validate(),
		s.validateShape(),
		s.Rules.validate(),
		setting.Between("model.hidden (layers)", len(s.Hidden), 0, 32),
		setting.OneOf("model.activation", s.Activation, "relu", "sigmoid", "tanh"),
		setting.Between("model.l2", s.Decay(0), 0, 1e6),
		setting.Between("model.dropout", s.Dropout, 0, 0.95),
		setting.OneOf("model.optimizer", s.Optimizer, "adam", "adamw", "sgd"),
		setting.Between("model.learning_rate", s.LearningRate, 1e-9, 1e9),
		setting.Between("model.momentum", s.Momentum, 0, 0.999),
		setting.Between("model.clip", s.Clip, 0, 1e9),
		setting.Between("model.batch", s.Batch, 1, 65536),
		setting.Between("model.epochs", s.Epochs, 1, 100_000),
		setting.Between("model.validation", s.Validation, 0.01, 0.5),
		setting.Between("model.patience", s.Patience, 0, 100_000),
		setting.Between("model.min_epochs", s.MinEpochs, 0, 100_000),
		setting.Between("model.seeds", s.Seeds, 1, 100),
		setting.Between("model.trees", s.Trees, 1, 10_000),
		setting.Between("model.leaves", s.Leaves, 2, 256),
		setting.Between("model.shrinkage", s.Shrinkage, 1e-4, 1),
		setting.Between("model.min_leaf", s.MinLeaf, 1, 1_000_000),
		setting.Between("model.row_share", s.RowShare, 0.01, 1),
		setting.Between("model.column_share", s.ColumnShare, 0.01, 1),
		setting.Between("model.tree_patience", s.TreePatience, 0, 10_000),
	)
}
