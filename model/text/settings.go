package text

import (
	"cmp"

	"github.com/assay/assay/internal/setting"
)

// Settings is the [text] table of a study. It matters only where data.text or data.vectors is given.
type Settings struct {
	Use        bool    `toml:"use"        comment:"learn from data.text and data.vectors"`
	Window     int     `toml:"window"     comment:"bars for which an item is read"`
	Luck       float64 `toml:"luck"       comment:"share of the network's terms that may have been picked by luck; more takes weaker ones"`
	Terms      int     `toml:"terms"      comment:"most words and word pairs that the network learns a vector for"`
	Size       int     `toml:"size"       comment:"of those vectors, and of the hidden layer"`
	Epochs     int     `toml:"epochs"     comment:"passes of the network over the training text"`
	Components int     `toml:"components" comment:"principal components of data.vectors that become features"`
}

// Defaults returns the settings of a small network, which reads each item on one bar.
func Defaults() Settings {
	return Settings{Use: true, Window: 1, Luck: 0.5, Terms: 500, Size: 8, Epochs: 10, Components: 4}
}

// Validate reports the first key that is out of range.
func (s Settings) Validate() error {
	return cmp.Or(
		setting.Between("text.window", s.Window, 1, 1024),
		setting.Between("text.luck", s.Luck, 0.001, 1),
		setting.Between("text.terms", s.Terms, 1, 50_000),
		setting.Between("text.size", s.Size, 1, 128),
		setting.Between("text.epochs", s.Epochs, 1, 1000),
		setting.Between("text.components", s.Components, 0, 64),
	)
}
