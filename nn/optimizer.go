package nn

import (
	"math"

	"github.com/assay/assay/internal/kernel"
)

// Optimizer is a rule for following gradients: [Adam], [AdamW] or [SGD].
type Optimizer interface {
	// update moves one part of the weights.
	update(d kernel.Device, p *part, c *clock)
}

// A clock is how far a fit has come.
type clock struct {
	steps int
	share float64 // of the optimiser's rate, as the schedule has it
	// These are 1 - betaᵗ for Adam. The powers themselves would become denormal.
	filled1, filled2 float64
}

func (c *clock) tick(s Schedule, stepsPerEpoch, epochs int) {
	c.share = s.share(float64(c.steps), float64(stepsPerEpoch), float64(epochs))
	c.steps++
	c.filled1 = kernel.Beta1*c.filled1 + (1 - kernel.Beta1)
	c.filled2 = kernel.Beta2*c.filled2 + (1 - kernel.Beta2)
}

// Schedule varies the optimiser's rate from step to step. The zero value keeps it constant.
type Schedule struct {
	WarmUp float64 // epochs over which the rate rises in a straight line to its full size
	Cosine bool    // after that it falls along half a cosine, to 0 after the last epoch
}

// share returns the share of the rate that applies after some steps are done.
func (s Schedule) share(done, perEpoch, epochs float64) float64 {
	switch warm := s.WarmUp * perEpoch; {
	case done < warm:
		return min((done+1)/warm, 1)
	case s.Cosine:
		return (1 + math.Cos(math.Pi*(done-warm)/(epochs*perEpoch-warm))) / 2
	default:
		return 1
	}
}

// Adam is the optimiser of Kingma and Ba (2015), with betas of 0.9 and 0.999
// and an epsilon of 1e-8.
type Adam struct{ Rate float64 }

func (a Adam) update(d kernel.Device, p *part, c *clock) { a.follow(d, &p.Params, c) }

func (a Adam) follow(d kernel.Device, p *kernel.Params, c *clock) {
	const epsilon = 1e-8
	root := math.Sqrt(c.filled2)
	d.Adam(p, float32(a.Rate*c.share*root/c.filled1), float32(epsilon*root))
}

// AdamW is [Adam] with its decay kept out of the gradient: each step first
// shrinks the weights by a share Rate·L2 (Loshchilov and Hutter, 2019).
type AdamW struct{ Rate float64 }

func (a AdamW) update(d kernel.Device, p *part, c *clock) {
	d.MulAdd(p.Weights, float32(-a.Rate*c.share), p.Weights, p.Decay, p.Weights)
	Adam(a).follow(d, &p.undecayed, c)
}

// SGD is gradient descent with momentum: velocity = Momentum·velocity +
// gradient, and the weights move by -Rate·velocity.
type SGD struct{ Rate, Momentum float64 }

func (s SGD) update(d kernel.Device, p *part, c *clock) {
	d.SGD(&p.Params, float32(s.Rate*c.share), float32(s.Momentum))
}
