package hedge

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/nn"
)

// A policy is a network that decides each trade from the moneyness, the time
// left, the volatility if that varies, and the shares held. Delta is not among its inputs.
type policy struct {
	book
	world   world
	step    nn.Spec
	weights []float32
}

// batch is large enough to hold several paths beyond CVaR's quantile.
func (s Settings) batch() int { return max(256, int(6/(1-s.Level))) }

// learn minimises the risk of the final profit, through all the steps of each path.
func learn(ctx context.Context, s Settings, b book, w world, paths []path, random *rand.Rand) (*policy, error) {
	p := &policy{book: b, world: w, step: nn.Spec{Inputs: 3, Hidden: s.Hidden, Activation: nn.ReLU}}
	if w.stochastic {
		p.step.Inputs++
	}
	objective := p.objective(s.risk(), paths)
	if w.Bars != nil {
		objective = tethered(objective, textbook(s, b, w, random).hold(b.guides(paths), w.Steps))
	}
	network, err := nn.Unrolled{Step: p.step, Steps: w.Steps, Objective: objective}.New(s.batch())
	if err != nil {
		return nil, setting.Errorf("hedge.hidden", "it is too large for %d steps; lower either", w.Steps)
	}
	p.weights = p.step.Init(random)
	ctx, end := gauge.Stage(ctx, "Learning to hedge", float64(s.Epochs))
	defer end()
	_, err = network.Train(ctx, p.weights, p.table(network, paths), nn.Options{
		Optimizer: nn.Adam{Rate: 0.02}, Schedule: nn.Schedule{WarmUp: float64(s.Epochs) / 20, Cosine: true},
		Epochs: s.Epochs, Clip: 1, Seed: random.Uint64(),
		Observer: func(int, nn.Epoch, []float32) { gauge.Add(ctx, 1) },
	})
	return p, err
}

// objective measures a batch of the paths, in deviations of the underlying, so
// that one rate and one clip suit every option.
func (p *policy) objective(measure risk, paths []path) nn.Objective {
	steps, unit := p.world.Steps, float64(paths[0].sds[0])
	var held []float32
	var profits, slopes []float64
	return func(ids []float32, outputs, grads [][]float32) float64 {
		held, profits = held[:0], profits[:0]
		for j, id := range ids {
			for _, shares := range outputs {
				held = append(held, shares[j])
			}
			profit, _ := p.settle(paths[int(id)], held[j*steps:])
			profits = append(profits, profit)
		}
		slopes = append(slopes[:0], profits...)
		loss := measure(profits, slopes)
		for j, id := range ids {
			for t := 0; t < steps && slopes[j] != 0; t++ {
				grads[t][j] = float32(slopes[j] / unit * p.slope(paths[int(id)], held[j*steps:][:steps], t))
			}
		}
		return loss / unit
	}
}

// observe appends what the network is told at step t, but for the shares held.
func (p *policy) observe(inputs []float32, t int, price, sd float32) []float32 {
	const farthest = 5 // deviations from the strike, beyond which nothing changes
	left := math.Sqrt(1 - float64(t)/float64(p.world.Steps))
	inputs = append(inputs, float32(min(max(-p.moneyness(price)/float64(sd), -farthest), farthest)/2), float32(2*left-1))
	if p.world.stochastic {
		ratio := float64(sd) / (left * p.world.usualSD())
		inputs = append(inputs, float32(2*(ratio-1)/(ratio+1)))
	}
	return inputs
}

func (p *policy) table(network *nn.Network, paths []path) *nn.Table {
	return network.NewTable(len(paths), func(i int, inputs []float32) (id, weight float32) {
		inputs = inputs[:0]
		for t, sd := range paths[i].sds {
			inputs = p.observe(inputs, t, paths[i].prices[t], sd)
		}
		return float32(i), 1
	})
}

// hold returns the shares held at each step of each path in turn.
func (p *policy) hold(paths []path) ([]float32, error) {
	network, err := p.trader()
	if err != nil {
		return nil, err
	}
	steps := p.world.Steps
	held, now := make([]float32, len(paths)*steps), make([]float32, len(paths))
	for t := range steps {
		now = p.trade(network, t, now, func(i int) (price, sd float32) { return paths[i].prices[t], paths[i].sds[t] })
		for i, shares := range now {
			held[i*steps+t] = shares
		}
	}
	return held, nil
}

// trader returns a network for trade.
func (p *policy) trader() (*nn.Network, error) { return nn.New(p.step, 256, 1) }

// slack is how far, in shares, a holding may lie outside the range of delta.
// Each holding feeds the next, so in a state that training never met it could otherwise grow without end.
const slack = 0.25

// trade returns what each holding becomes at step t, in the market that it meets.
func (p *policy) trade(network *nn.Network, t int, holdings []float32, meets func(i int) (price, sd float32)) []float32 {
	after := network.Predict(p.weights, network.NewTable(len(holdings), func(i int, inputs []float32) (_, _ float32) {
		price, sd := meets(i)
		inputs[len(p.observe(inputs[:0], t, price, sd))] = holdings[i]
		return 0, 1
	}))
	var least float32
	if p.put {
		least = -1
	}
	for i, before := range holdings {
		after[i] = min(max(before+after[i], least-slack), least+1+slack)
	}
	return after
}
