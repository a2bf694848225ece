package nn

import (
	"math"

	"github.com/assay/assay/internal/kernel"
)

// Optimizer is a rule for following gradients: [Adam] or [SGD].
type Optimizer interface {
	// start returns the step of a new fit.
	start(d kernel.Device, p *kernel.Params) (step func())
}

// Adam is the optimiser of Kingma and Ba (2015), with betas of 0.9 and 0.999
// and an epsilon of 1e-8.
type Adam struct{ Rate float64 }

func (a Adam) start(d kernel.Device, p *kernel.Params) func() {
	const epsilon = 1e-8
	// These are 1 - betaᵗ. The powers themselves would become denormal.
	var filled1, filled2 float64
	return func() {
		filled1 = kernel.Beta1*filled1 + (1 - kernel.Beta1)
		filled2 = kernel.Beta2*filled2 + (1 - kernel.Beta2)
		root := math.Sqrt(filled2)
		d.Adam(p, float32(a.Rate*root/filled1), float32(epsilon*root))
	}
}

// SGD is gradient descent with momentum: velocity = Momentum·velocity +
// gradient, and the weights move by -Rate·velocity.
type SGD struct{ Rate, Momentum float64 }

func (s SGD) start(d kernel.Device, p *kernel.Params) func() {
	return func() { d.SGD(p, float32(s.Rate), float32(s.Momentum)) }
}
