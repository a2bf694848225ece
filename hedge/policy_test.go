package hedge

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/nn"
)

// untrained returns a policy whose weights are random, of that size, and some Heston paths.
func untrained(size float64, put bool) (*policy, []path) {
	s, random := Defaults(), rand.New(rand.NewPCG(1, 2))
	s.Market = "heston"
	p := &policy{book: book{put: put, strike: 1, cost: 0.01}, world: simulated(s), step: nn.Spec{Inputs: 4, Hidden: []int{8}, Activation: nn.ReLU}}
	for range p.step.Params() {
		p.weights = append(p.weights, float32(size*random.NormFloat64()))
	}
	return p, p.world.training.draw(20, s.Steps, random)
}

func holdings(t *testing.T, p *policy, paths []path) []float32 {
	t.Helper()
	held, err := p.hold(paths)
	if err != nil {
		t.Fatal(err)
	}
	return held
}

func TestNoHedgeSeesTheFuture(t *testing.T) {
	const known = 12
	p, paths := untrained(0.1, false)
	p.weights[len(p.weights)-1] = 0 // the output's bias, which would drive it to a limit
	all := func() [][]float32 {
		return [][]float32{holdings(t, p, paths[:1]), band{100}.hold(p.guides(paths[:1]), p.world.Steps)}
	}
	before := all()
	copy(paths[0].prices[known:], paths[1].prices[known:])
	copy(paths[0].sds[known:], paths[1].sds[known:])
	for i, after := range all() {
		if !slices.Equal(after[:known], before[i][:known]) || slices.Equal(after, before[i]) {
			t.Errorf("hedge %d held %v, then %v", i, before[i], after)
		}
	}
}

func TestItTradesAsItWasTrained(t *testing.T) {
	p, paths := untrained(0.003, false)
	network, err := nn.Unrolled{Step: p.step, Steps: p.world.Steps, Objective: p.objective(deviation, paths)}.New(len(paths))
	if err != nil {
		t.Fatal(err)
	}
	near.All(t, "holdings", holdings(t, p, paths), network.Predict(p.weights, p.table(network, paths)), 1e-6)
}

func TestHoldingsCannotRunAway(t *testing.T) {
	for put, middle := range map[bool]float64{false: 0.5, true: -0.5} {
		p, paths := untrained(5, put)
		for _, shares := range holdings(t, p, paths) {
			near.Equal(t, "a holding", shares, middle, 0.75)
		}
	}
}

func TestItDoesNotBetOnAPatternOfTheTrainingBars(t *testing.T) {
	// The moves follow one another in the first 70%, and turn back in the rest.
	random, move := rand.New(rand.NewPCG(1, 2)), 0.0
	bars := daily(t, 2000, func(i int) float64 {
		move = math.Copysign(0.2, 1399.5-float64(i))*move + 0.01*random.NormFloat64()
		return 1 + move
	})
	s := Defaults()
	s.Paths, s.TestPaths = 15_000, 10_000
	r, err := Run(t.Context(), s, bars, 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	if network, delta := r.Strategies[0], r.Strategies[2]; !(network.CVaR < 1.05*delta.CVaR) {
		t.Errorf("%.3f shares from delta, for a CVaR of %.3f against %.3f", r.DeltaGap, network.CVaR, delta.CVaR)
	}
}
