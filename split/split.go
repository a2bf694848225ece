// Package split divides bars into training and test ranges. It yields only bar
// numbers, which all symbols share, so a panel is split by date.
package split

import (
	"cmp"
	"math"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// The kinds of split.
const (
	Expanding = "expanding" // each fold trains on all earlier bars
	Rolling   = "rolling"   // each fold trains on the latest Train bars
	Single    = "single"    // one fit, tested on everything after it
	CPCV      = "cpcv"      // Expanding, and combinatorial purged paths beside it
)

// Settings is the [split] table of a study. Lengths are in bars.
type Settings struct {
	Kind  string `toml:"kind"  comment:"expanding, rolling, single or cpcv"`
	Train int    `toml:"train" comment:"bars in the first training window, or in each rolling one; 0 for two years (intraday: three months)"`
	Test  int    `toml:"test"  comment:"bars between refits; 0 for a year (intraday: three months)"`
	// Folds gives up anchoring: appending bars then moves the edges, and with
	// them earlier predictions.
	Folds      int     `toml:"folds"   comment:"instead of test, this many equal windows, whose edges move as bars are added; for cpcv, the groups (6)"`
	Embargo    int     `toml:"embargo" comment:"extra bars left out between training and test, beyond the labels' own purge"`
	TrainShare float64 `toml:"train_share" comment:"share of the bars that assay train, or a single split, learns from if train is 0"`
	Holdout    float64 `toml:"holdout" comment:"last share of the dates, locked until assay holdout; 0 spends the lock for good"`
}

// Defaults returns an expanding walk-forward with a tenth of the dates locked.
func Defaults() Settings { return Settings{Kind: Expanding, TrainShare: 0.8, Holdout: 0.1} }

// Validate reports the first key that is out of range.
func (s Settings) Validate() error {
	const longest = 1 << 30
	err := cmp.Or(
		setting.OneOf("split.kind", s.Kind, Expanding, Rolling, Single, CPCV),
		setting.Between("split.train", s.Train, 0, longest),
		setting.Between("split.test", s.Test, 0, longest),
		setting.Between("split.folds", s.Folds, 0, 10_000),
		setting.Between("split.embargo", s.Embargo, 0, longest),
		setting.Between("split.train_share", s.TrainShare, 0.05, 0.99),
		setting.Between("split.holdout", s.Holdout, 0, 0.5),
	)
	switch {
	case err != nil || s.Folds == 0:
		return err
	case s.Kind == CPCV:
		return setting.Between("split.folds", s.Folds, 3, 20)
	case s.Test > 0:
		return setting.Errorf("split.folds", "split.test already fixes the windows; give one or the other")
	}
	return nil
}

// On returns the settings with the lengths that were left at 0 taken from a calendar.
func (s Settings) On(c market.Calendar) Settings {
	train, test := 2*c.BarsPerYear, c.BarsPerYear
	if c.Intraday() {
		train, test = c.BarsPerYear/4, c.BarsPerYear/4
	}
	const fewestRows = 100 // two years of monthly bars would teach nothing
	s.Train = cmp.Or(s.Train, max(int(math.Round(train)), fewestRows))
	s.Test = cmp.Or(s.Test, max(int(math.Round(test)), 1))
	return s
}

// Range is the bars from From up to, but not including, To.
type Range struct{ From, To int }

// Fold is one fit and its test. A row may be trained on if it lies in a
// training range and its label is known by the close of that range's To.
type Fold struct {
	Train, Test []Range
}
