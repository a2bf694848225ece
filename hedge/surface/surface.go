// Package surface learns Heston's map from parameters, strike and maturity to
// implied volatility, and uses it to calibrate the model to quotes.
package surface

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/nn"
)

// Surface is a trained network. Its output is the implied volatility over that which the model expects, less 1.
type Surface struct {
	Format   int       `json:"format"`
	Seed     int64     `json:"seed"`
	Accuracy Accuracy  `json:"accuracy"`
	Weights  []float32 `json:"weights"`
	Checksum uint32    `json:"checksum"`
}

// Accuracy is the error against the Fourier pricer, in volatility points, on
// points from all over the box whose markets were not trained on.
type Accuracy struct {
	Points int     `json:"points"`
	RMS    float64 `json:"rms"`
	P99    float64 `json:"p99"`
	Worst  float64 `json:"worst"`
}

var spec = nn.Spec{Inputs: inputs, Hidden: []int{48, 48, 48}, Activation: nn.Tanh}

const batch = 256

// A point is one option with its exact implied volatility.
type point struct {
	smile
	k, implied float64
}

// train prices random markets exactly, and fits a network to them. The result does not depend on the threads.
func train(ctx context.Context, seed int64, threads int) (*Surface, error) {
	const smiles, testSmiles, epochs = 12_000, 1500, 60
	ctx, end := gauge.Stage(ctx, "Learning the surface", epochs)
	defer end()
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	learned, err := sample(ctx, smiles, random, threads)
	if err != nil {
		return nil, err
	}
	fresh, err := sample(ctx, testSmiles, random, threads)
	if err != nil {
		return nil, err
	}
	network, err := nn.New(spec, batch, 1)
	if err != nil {
		return nil, err
	}
	s := &Surface{Format: storedFormat, Seed: seed, Weights: spec.Init(random)}
	if _, err := network.Train(ctx, s.Weights, tableOf(network, learned), nn.Options{
		Optimizer: nn.Adam{Rate: 0.006}, Schedule: nn.Schedule{WarmUp: 1, Cosine: true}, Epochs: epochs, Seed: random.Uint64(),
		Observer: func(int, nn.Epoch, []float32) { gauge.Add(ctx, 1) },
	}); err != nil {
		return nil, err
	}
	misses := s.volatilities(network, fresh)
	for i, p := range fresh {
		misses[i] = 100 * math.Abs(misses[i]-p.implied)
	}
	slices.Sort(misses)
	s.Accuracy = Accuracy{len(misses), rms(misses), misses[len(misses)*99/100], misses[len(misses)-1]}
	s.Checksum = s.checksum()
	return s, nil
}

// sample draws markets and maturities evenly from the box, with a row of strikes across each.
func sample(ctx context.Context, smiles int, random *rand.Rand, threads int) ([]point, error) {
	const perSmile = 10
	type draw struct {
		market       pricing.Heston
		years, shift float64
	}
	draws, rows := make([]draw, smiles), make([][]point, smiles)
	for i := range draws {
		draws[i] = draw{randomPlace(random).heston(), maturities.at(random.Float64()), random.Float64()}
	}
	err := parallel.For(ctx, threads, smiles, func(i int) error {
		d := draws[i]
		s, ks := smileOf(d.market, d.years), make([]float64, perSmile)
		for j := range ks {
			ks[j] = s.sd * strikes.at((float64(j)+d.shift)/perSmile)
		}
		for j, value := range d.market.TimeValues(d.years, ks) {
			if value >= leastValue {
				rows[i] = append(rows[i], point{s, ks[j], pricing.Implied(ks[j], value) / math.Sqrt(d.years)})
			}
		}
		return nil
	})
	return slices.Concat(rows...), err
}

func randomPlace(random *rand.Rand) (p place) {
	for i := range p {
		p[i] = random.Float64()
	}
	return p
}

// tableOf weighs the points so that the loss is in volatility points.
func tableOf(network *nn.Network, points []point) *nn.Table {
	return network.NewTable(len(points), func(i int, row []float32) (target, weight float32) {
		p := &points[i]
		p.describe(row, p.k)
		return float32(p.implied/p.volatility - 1), float32(p.volatility * p.volatility)
	})
}

// volatilities returns the network's implied volatility for each point.
func (s *Surface) volatilities(network *nn.Network, points []point) []float64 {
	all := make([]float64, len(points))
	for i, y := range network.Predict(s.Weights, tableOf(network, points)) {
		all[i] = points[i].volatility * (1 + float64(y))
	}
	return all
}

func rms(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v * v
	}
	return math.Sqrt(total / float64(len(values)))
}
