package model

import (
	"cmp"
	"slices"

	"github.com/assay/assay/internal/setting"
)

// Networks are the keys of the [model] table that go beyond a plain perceptron.
type Networks struct {
	Schedule        string  `toml:"schedule"         comment:"constant, or cosine for a learning rate that falls to 0 over the epochs"`
	WarmUp          float64 `toml:"warmup"           comment:"epochs over which the learning rate first rises from 0"`
	Noise           float64 `toml:"noise"            comment:"standard deviation of noise added to the scaled features in training"`
	Huber           float64 `toml:"huber"            comment:"error, in standard deviations, beyond which the loss is linear; 0 for squared loss"`
	Bootstrap       int     `toml:"bootstrap"        comment:"each seed learns from its own resample, in blocks of about this many bars; 0 for none"`
	LayerNorm       bool    `toml:"layer_norm"       comment:"normalise each hidden layer's output; a transformer always does"`
	SymbolEmbedding int     `toml:"symbol_embedding" comment:"size of a vector learned for each symbol; 0 for none"`
	SectorEmbedding int     `toml:"sector_embedding" comment:"size of a vector learned for each sector; 0 for none"`

	Window   int  `toml:"window"   comment:"rnn, lstm, gru, tcn, transformer: bars of features in each forecast"`
	Kernel   int  `toml:"kernel"   comment:"tcn: steps that each convolution reads"`
	Residual bool `toml:"residual" comment:"tcn: each layer adds its input to its output"`
	Heads    int  `toml:"heads"    comment:"transformer: heads of attention"`
	Causal   bool `toml:"causal"   comment:"transformer: no step of the window attends to a later one"`
}

func defaultNetworks() Networks {
	return Networks{Schedule: "constant", Window: 10, Kernel: 3, Residual: true, Heads: 2}
}

func (n Networks) validate() error {
	return cmp.Or(
		setting.OneOf("model.schedule", n.Schedule, "constant", "cosine"),
		setting.Between("model.warmup", n.WarmUp, 0, 100_000),
		setting.Between("model.noise", n.Noise, 0, 100),
		setting.Between("model.huber", n.Huber, 0, 1e6),
		setting.Between("model.bootstrap", n.Bootstrap, 0, 1_000_000),
		setting.Between("model.symbol_embedding", n.SymbolEmbedding, 0, 256),
		setting.Between("model.sector_embedding", n.SectorEmbedding, 0, 256),
		setting.Between("model.window", n.Window, 1, 1024),
		setting.Between("model.kernel", n.Kernel, 2, 64),
		setting.Between("model.heads", n.Heads, 1, 64),
	)
}

// Sequential reports whether the kind is a network that reads a window of bars.
func (s Settings) Sequential() bool {
	return slices.Contains([]string{"rnn", "lstm", "gru", "tcn", "transformer"}, s.Kind)
}

// validateShape reports keys that are each in range, but make no network together.
func (s Settings) validateShape() error {
	switch {
	case s.Sequential() && len(s.Hidden) == 0:
		return setting.Errorf("model.hidden", "%s needs at least one layer, such as [16]", s.Kind)
	case s.Kind != "transformer":
		return nil
	case slices.Min(s.Hidden) != slices.Max(s.Hidden):
		return setting.Errorf("model.hidden", "a transformer's layers must all have one width, not %v", s.Hidden)
	case s.Heads > 0 && s.Hidden[0]%s.Heads != 0:
		return setting.Errorf("model.heads", "%d does not divide the width, %d; give a number that does, or change model.hidden", s.Heads, s.Hidden[0])
	}
	return nil
}
