package feature

import (
	"errors"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/model"
)

const useKey = "features.use"

// Settings is the [features] table of a study.
type Settings struct {
	Use   []string    `toml:"use" comment:"presets (compact, classic, broad) and expressions such as \"close / sma(50) - 1\""`
	Scale model.Scale `toml:"scale" comment:"zscore, minmax, rank or none; fitted on each fold's training rows"`
	// Adjusted lifts the refusal of [AgainstAdjusted].
	Adjusted []string `toml:"adjusted,omitempty" comment:"your columns that allow for splits just as the prices do, and so may be set against them"`
}

// Defaults returns the compact preset, standardised.
func Defaults() Settings { return Settings{Use: []string{"compact"}, Scale: model.ZScore} }

// Validate reports the first mistake that shows without any data.
func (s Settings) Validate() error {
	if err := check(s.Use); err != nil {
		return err
	}
	return setting.OneOf("features.scale", s.Scale, model.ZScore, model.MinMax, model.Rank, model.Unscaled)
}

const maxListed = 5000

func check(use []string) error {
	if len(use) == 0 {
		return setting.Errorf(useKey, `there are no features; list a preset such as "compact", or expressions`)
	}
	if len(use) > maxListed {
		return setting.Errorf(useKey, "it lists %d features, and the limit is %d", len(use), maxListed)
	}
	for _, entry := range use {
		if err := language.Check(entry); err != nil {
			return withKey(err)
		}
	}
	return nil
}

// withKey blames a mistake in an expression on the key that holds it.
func withKey(err error) error {
	if mistake, ok := errors.AsType[*setting.Error](err); ok {
		return &setting.Error{Key: useKey, Err: mistake.Err}
	}
	return err
}
