// Package label turns what happened after each bar into a target to learn.
//
// An order decided at a bar's close fills on the next bar, so a label of
// horizon h runs from the fill of bar i+1 to the fill of bar i+1+h, counted in
// the symbol's own bars. It is known only from that last bar on.
package label

import (
	"cmp"
	"math"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// The kinds of label.
const (
	Return    = "return"    // the forward return, as a regression
	Direction = "direction" // Sell, Hold or Buy
	UpDown    = "updown"    // Down or Up
)

// The classes of a Direction label.
const (
	Sell = iota
	Hold
	Buy
)

// The classes of an UpDown label.
const (
	Down = iota
	Up
)

// clip keeps one crash from steering a whole fit.
const clip = 4

// Settings is the [label] table of a study.
type Settings struct {
	Kind     string  `toml:"kind"      comment:"return, direction (buy, hold or sell) or updown"`
	Horizon  int     `toml:"horizon"   comment:"bars from the entry's fill to the exit's"`
	DeadBand float64 `toml:"dead_band" comment:"moves under this many standard deviations are a hold, or for updown are not trained on"`
}

// Defaults returns the label of the next bar's return.
func Defaults() Settings { return Settings{Kind: Return, Horizon: 1, DeadBand: 0.25} }

// Validate reports the first key that is out of range.
func (s Settings) Validate() error {
	return cmp.Or(
		setting.OneOf("label.kind", s.Kind, Return, Direction, UpDown),
		setting.Between("label.horizon", s.Horizon, 1, 100_000),
		setting.Between("label.dead_band", s.DeadBand, 0, 3),
	)
}

// Classes returns the number of classes, or 0 for a regression.
func (s Settings) Classes() int { return map[string]int{Direction: 3, UpDown: 2}[s.Kind] }

// Labels holds one entry for each cell of a frame.
type Labels struct {
	Unit    []float64 // σ√h: the size of a usual move over the horizon, known at the cell's close
	Outcome []float32 // the forward return over Unit, clipped to ±4; NaN while it is unknown
	Known   []int32   // the bar of the exit's fill
	Class   []uint8   // nil for a regression
	Usable  []bool    // whether there is a label to train on
}

// Make labels every cell, given each cell's one-bar volatility.
func Make(f *market.Frame, volatility []float64, s Settings) Labels {
	n := f.Cells()
	l := Labels{Unit: make([]float64, n), Outcome: make([]float32, n), Known: make([]int32, n), Usable: make([]bool, n)}
	if s.Classes() > 0 {
		l.Class = make([]uint8, n)
	}
	fills, root := f.FillPrices(), math.Sqrt(float64(s.Horizon))
	for symbol := range f.Symbols {
		for c, end := f.Span(symbol); c < end; c++ {
			l.Unit[c] = volatility[c] * root
			exit := c + 1 + s.Horizon
			if exit >= end {
				l.Outcome[c], l.Known[c] = float32(math.NaN()), math.MaxInt32
				continue
			}
			move := (fills[exit]/fills[c+1] - 1) / l.Unit[c]
			l.Outcome[c], l.Known[c] = float32(min(max(move, -clip), clip)), f.Bars[exit]
			l.Usable[c] = !math.IsNaN(move)
			if l.Usable[c] && l.Class != nil {
				l.Class[c], l.Usable[c] = s.classify(move)
			}
		}
	}
	return l
}

func (s Settings) classify(move float64) (class uint8, usable bool) {
	small := math.Abs(move) < s.DeadBand
	switch {
	case s.Kind == UpDown && move > 0:
		return Up, !small
	case s.Kind == UpDown:
		return Down, !small
	case small || move == 0:
		return Hold, true
	case move > 0:
		return Buy, true
	default:
		return Sell, true
	}
}
