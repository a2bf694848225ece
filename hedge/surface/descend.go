package surface

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assay/assay/nn"
)

// A fitter measures places against quotes, with the network alone.
type fitter struct {
	surface *Surface
	network *nn.Network
	quotes  []Quote
}

// misses returns the learned volatility less the quoted one, for each quote.
func (f fitter) misses(p place) []float64 {
	h, points := p.heston(), make([]point, len(f.quotes))
	for i, q := range f.quotes {
		if i > 0 && q.Years == f.quotes[i-1].Years {
			points[i].smile = points[i-1].smile
		} else {
			points[i].smile = smileOf(h, q.Years)
		}
		points[i].k = q.K
	}
	misses := f.surface.volatilities(f.network, points)
	for i, q := range f.quotes {
		misses[i] -= q.Implied
	}
	return misses
}

// descend is Levenberg and Marquardt's method, kept inside the box. It returns
// where it stops, and the root mean square miss there.
func (f fitter) descend(p place) (place, float64) {
	const mostSteps, settled = 60, 1e-5
	misses, damping := f.misses(p), 1e-4
	for range mostSteps {
		curvature, downhill := f.linearise(p, misses)
		for miss := rms(misses); ; damping *= 8 {
			if damping > 1 {
				return p, miss
			}
			next := p.step(curvature, downhill, damping)
			if tried := f.misses(next); rms(tried) < miss {
				if p, misses, damping = next, tried, max(damping/8, 1e-10); rms(tried) > (1-settled)*miss {
					return p, rms(tried)
				}
				break
			}
		}
	}
	return p, rms(misses)
}

// linearise returns the normal equations at p. A parameter that presses against the box is held still.
func (f fitter) linearise(p place, misses []float64) (*mat.SymDense, *mat.VecDense) {
	const nudge = 1e-3 // well above the rounding of float32
	curvature, downhill, n := mat.NewSymDense(len(p), nil), mat.NewVecDense(len(p), nil), float64(len(misses))
	var slopes [len(p)][]float64
	for i := range p {
		nudged := p
		nudged[i] += nudge
		slopes[i] = f.misses(nudged)
		floats.Sub(slopes[i], misses)
		floats.Scale(1/nudge, slopes[i])
		if pull := -floats.Dot(slopes[i], misses) / n; p[i] <= 0 && pull < 0 || p[i] >= 1 && pull > 0 {
			clear(slopes[i])
		} else {
			downhill.SetVec(i, pull)
		}
		for j := range i + 1 {
			curvature.SetSym(i, j, floats.Dot(slopes[i], slopes[j])/n)
		}
	}
	return curvature, downhill
}

func (p place) step(curvature *mat.SymDense, downhill *mat.VecDense, damping float64) place {
	damped := mat.DenseCopyOf(curvature)
	for i := range p {
		damped.Set(i, i, damped.At(i, i)+damping)
	}
	var move mat.VecDense
	if move.SolveVec(damped, downhill) != nil {
		return p // which is no better, so the damping rises
	}
	for i := range p {
		p[i] = min(max(p[i]+move.AtVec(i), 0), 1)
	}
	return p
}
