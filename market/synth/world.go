package synth

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// A world is a way for prices to move with no edge in them.
type world struct {
	volatility, sharpe float64 // of buying and holding, a year
	// Variance follows a GJR-GARCH(1,1): it answers to any shock, more to a
	// fall, and remembers itself.
	reaction, leverage, memory float64
	degrees                    int  // of the shocks' Student t; 0 for normal shocks
	crashes                    bool // rare falls skew the shocks to about -0.7
	regimes                    bool // calm and stormy spells, about half a year each on daily bars
}

var worlds = map[string]world{
	"iid":     {volatility: 0.16, sharpe: 0.5},
	"garch":   {volatility: 0.16, sharpe: 0.5, reaction: 0.08, memory: 0.9, degrees: 6},
	"gjr":     {volatility: 0.16, sharpe: 0.5, reaction: 0.01, leverage: 0.12, memory: 0.9, degrees: 8, crashes: true},
	"regimes": {volatility: 0.16, sharpe: 0.5, regimes: true},
	"wild":    {volatility: 0.70, sharpe: 1, reaction: 0.08, memory: 0.9, degrees: 6},
}

// Worlds lists the kinds of market.
func Worlds() []string { return slices.Sorted(maps.Keys(worlds)) }

// A shock is the surprise in one bar, in two parts of mean 0 and variance 1.
type shock struct{ gap, session float64 }

func drawShock(rng *rand.Rand, w world) shock {
	s := shock{rng.NormFloat64(), rng.NormFloat64()}
	if w.degrees > 0 {
		chiSquare := 0.0
		for range w.degrees {
			z := rng.NormFloat64()
			chiSquare += z * z
		}
		tail := math.Sqrt(float64(w.degrees-2) / chiSquare)
		s.gap, s.session = s.gap*tail, s.session*tail
	}
	if w.crashes {
		const chance, size = 0.02, 3.7
		s.session = s.session*math.Sqrt(1-size*size*chance*(1-chance)) + size*chance
		if rng.Float64() < chance {
			s.session -= size
		}
	}
	return s
}

// variance is a symbol's variance for the coming bar, over its long-run level.
type variance struct {
	level  float64
	stormy bool
}

func (v *variance) value(w world) float64 {
	switch {
	case !w.regimes:
		return v.level
	case v.stormy:
		return 1.65
	default:
		return 0.35
	}
}

// observe moves the variance on after a bar with that standardised surprise.
func (v *variance) observe(w world, surprise float64, rng *rand.Rand) {
	answer := w.reaction
	if surprise < 0 {
		answer += w.leverage
	}
	const ceiling = 50 // fat tails would otherwise carry a rare path to absurd sizes
	v.level = min(1-w.reaction-w.leverage/2-w.memory+(answer*surprise*surprise+w.memory)*v.level, ceiling)
	if w.regimes && rng.IntN(125) == 0 {
		v.stormy = !v.stormy
	}
}
