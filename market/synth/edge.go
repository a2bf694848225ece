package synth

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// past is what an edge may depend on: standardised values known at the close.
type past struct {
	move   float64    // the last return
	volume float64    // the last volume's surprise
	moves  [5]float64 // the last week of returns, newest first
	trend  float64    // a slow average of returns
	tone   float64    // of the bar's headlines
}

func (p *past) observe(move, volume float64) {
	const decay = 0.95
	copy(p.moves[1:], p.moves[:])
	p.move, p.moves[0], p.volume = move, move, volume
	p.trend = decay*p.trend + math.Sqrt(1-decay*decay)*move
}

// An edge gives the signal for the next session, with a variance of about 1.
var edges = map[string]func(past) float64{
	"none":    func(past) float64 { return 0 },
	"ar":      func(p past) float64 { return p.move },
	"product": func(p past) float64 { return p.move * p.volume },
	"xor":     func(p past) float64 { return math.Copysign(1, p.move*p.volume) },
	"volume":  func(p past) float64 { return p.volume },
	"trend":   func(p past) float64 { return p.trend },
	"blend":   func(p past) float64 { return (p.move - p.moves[1] + p.volume + p.trend) / 2 }, // no one cause leads
	"echo":    func(p past) float64 { return p.moves[3] },                                     // needs memory: the last bar says nothing of it
	"words":   func(p past) float64 { return p.tone },
	"reversal": func(p past) float64 {
		sum := 0.0
		for _, move := range p.moves {
			sum += move
		}
		return -sum / math.Sqrt(float64(len(p.moves)))
	},
}

// Edges lists the kinds of edge that can be planted.
func Edges() []string { return slices.Sorted(maps.Keys(edges)) }

// ownVariance measures the variance of an edge's signal across symbols, when
// that share of their moves' variance is common to them.
func ownVariance(edge func(past) float64, shared float64) float64 {
	const draws = 100_000
	rng, sum := rand.New(rand.NewPCG(0, 0)), 0.0
	var two [2]past
	nextTone := tones(0, 0)
	for range draws {
		common := math.Sqrt(shared) * rng.NormFloat64()
		for i := range two {
			two[i].observe(common+math.Sqrt(1-shared)*rng.NormFloat64(), rng.NormFloat64())
			two[i].tone = nextTone()
		}
		gap := edge(two[0]) - edge(two[1])
		sum += gap * gap / 2
	}
	return sum / draws
}
