// Package study holds everything that defines a run, as plain data with a TOML
// form. Each stage owns its settings, defaults and checks; Study composes them.
package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/hedge"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/text"
	"github.com/assay/assay/screen"
	"github.com/assay/assay/split"
	"github.com/assay/assay/trade"
)

// Study is the settings of a run. Start from [Default].
type Study struct {
	Seed     int64            `toml:"seed" comment:"the same seed gives the same result"`
	Data     prepare.Settings `toml:"data"`
	Features feature.Settings `toml:"features"`
	Label    label.Settings   `toml:"label"`
	Model    model.Settings   `toml:"model"`
	Text     text.Settings    `toml:"text"`
	Split    split.Settings   `toml:"split"`
	Trade    trade.Settings   `toml:"trade"`
	Book     book.Settings    `toml:"book"`
	Verdict  Verdict          `toml:"verdict"`
	Screen   screen.Settings  `toml:"screen"`
	Hedge    hedge.Settings   `toml:"hedge"`
	Search   Search           `toml:"-"`
}

// Verdict is the [verdict] table of a study.
type Verdict struct {
	Surrogates *int `toml:"surrogates,omitempty" comment:"no-edge markets to rerun the study on; 0 skips the test; left out, 199, or fewer for a heavy study"`
	Declared   int  `toml:"declared"             comment:"tries made on this market outside assay, for the ledger to count"`
}

// Default returns the study that runs when no key is given, on these files.
func Default(files ...string) Study {
	s := Study{
		Seed: 1, Features: feature.Defaults(), Label: label.Defaults(),
		Model: model.Defaults(), Text: text.Defaults(), Split: split.Defaults(), Trade: trade.Defaults(), Book: book.Defaults(),
		Hedge: hedge.Defaults(),
	}
	s.Data.Files = files
	return s
}

// Validate reports the first key that is wrong, in the study or in any of its trials.
func (s Study) Validate() error {
	_, err := s.Trials()
	return err
}

func (s Study) validateStages() error {
	var surrogates error
	if n := s.Verdict.Surrogates; n != nil {
		surrogates = setting.Between("verdict.surrogates", *n, 0, 100_000)
	}
	return cmp.Or(
		s.Data.Validate(), s.Features.Validate(), s.Label.Validate(), s.Model.Validate(), s.Text.Validate(),
		s.Split.Validate(), s.Trade.Validate(), s.Book.Validate(), s.Screen.Validate(), s.Hedge.Validate(), surrogates,
		setting.Between("verdict.declared", s.Verdict.Declared, 0, 1_000_000_000),
	)
}

// Fingerprint identifies the strategy that the study describes, whatever data
// it is run on, whichever dates are locked and however it is tested.
func (s Study) Fingerprint() string {
	s.Data, s.Verdict, s.Split.Holdout = prepare.Settings{Resample: s.Data.Resample}, Verdict{}, 0
	s.Screen, s.Hedge = screen.Settings{}, hedge.Defaults()
	sum := sha256.Sum256([]byte(s.changes()))
	return hex.EncodeToString(sum[:])
}
