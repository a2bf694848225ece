// Package label turns what happened after each bar into a target to learn.
//
// An order decided at a bar's close fills on the next bar, so a label of
// horizon h runs from the fill of bar i+1 to the fill of bar i+1+h, counted in
// the symbol's own bars, unless a barrier ends it sooner. It is known only from
// its last bar on.
package label

import (
	"cmp"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// The kinds of label.
const (
	Return    = "return"    // the forward return, as a regression
	Direction = "direction" // Sell, Hold or Buy
	UpDown    = "updown"    // Down or Up
	Barrier   = "barrier"   // Sell, Hold or Buy: the stop, the horizon or the target came first
	Meta      = "meta"      // Down or Up: a primary rule's position lost or won, between the same barriers
)

// The classes of a Direction or Barrier label.
const (
	Sell = iota
	Hold
	Buy
)

// The classes of an UpDown or Meta label.
const (
	Down = iota
	Up
)

// What a return can be measured against.
const (
	Absolute = "none"
	Date     = "date"   // the mean of all symbols
	Sector   = "sector" // the mean of the symbol's sector
)

// Settings is the [label] table of a study.
type Settings struct {
	Kind     string  `toml:"kind"      comment:"return, direction (buy, hold or sell), updown, barrier or meta"`
	Horizon  int     `toml:"horizon"   comment:"bars from the entry's fill to the exit's"`
	DeadBand float64 `toml:"dead_band" comment:"moves under this many standard deviations are a hold, or for updown are not trained on"`
	Relative string  `toml:"relative"  comment:"none, or date or sector to learn the return less the mean of those peers"`
	Target   float64 `toml:"target"    comment:"barrier, meta: the gain that ends a label, in standard deviations over the horizon"`
	Stop     float64 `toml:"stop"      comment:"barrier, meta: the loss that ends it"`
	Primary  string  `toml:"primary"   comment:"meta: the rule whose signals are filtered, rsi or rule; its keys are under [model]"`
}

// Defaults returns the label of the next bar's return.
func Defaults() Settings {
	return Settings{Kind: Return, Horizon: 1, DeadBand: 0.25, Relative: Absolute, Target: 1, Stop: 1, Primary: "rsi"}
}

// Validate reports the first key that is out of range.
func (s Settings) Validate() error {
	if s.isRelative() && (s.Kind == Barrier || s.Kind == Meta) {
		return setting.Errorf("label.relative", "barriers follow a symbol's own price; use none, or another label.kind")
	}
	return cmp.Or(
		setting.OneOf("label.kind", s.Kind, Return, Direction, UpDown, Barrier, Meta),
		setting.Between("label.horizon", s.Horizon, 1, 100_000),
		setting.Between("label.dead_band", s.DeadBand, 0, 3),
		setting.OneOf("label.relative", s.Relative, Absolute, Date, Sector),
		setting.Between("label.target", s.Target, 0.01, 100),
		setting.Between("label.stop", s.Stop, 0.01, 100),
		setting.OneOf("label.primary", s.Primary, "rsi", "rule"),
	)
}

// Suits reports why f cannot be labelled so, if it cannot.
func (s Settings) Suits(f *market.Frame) error {
	switch {
	case s.isRelative() && len(f.Symbols) < 2:
		return setting.Errorf("label.relative", "there is only one symbol, so it has no peers; give more files")
	case s.Relative == Sector && f.Column(market.Sector) == nil:
		return setting.Errorf("label.relative", "no sectors are known; give a table of them as data.sectors")
	}
	return nil
}

func (s Settings) isRelative() bool { return s.Relative == Date || s.Relative == Sector }

// Classes returns the number of classes, or 0 for a regression.
func (s Settings) Classes() int {
	return map[string]int{Direction: 3, Barrier: 3, UpDown: 2, Meta: 2}[s.Kind]
}
