package pricing

import (
	"math"
	"math/cmplx"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
)

// Heston is a market whose variance v follows dv = Kappa·(Theta - v)·dt + Xi·√v·dW,
// from V0, where W has a correlation of Rho with the price's own noise.
type Heston struct {
	V0    float64 `json:"v0"`
	Kappa float64 `json:"kappa"`
	Theta float64 `json:"theta"`
	Xi    float64 `json:"xi"`
	Rho   float64 `json:"rho"`
}

// Memory returns the weight that today's variance has in the mean variance of the next years.
func (h Heston) Memory(years float64) float64 {
	return -math.Expm1(-h.Kappa*years) / (h.Kappa * years)
}

// MeanVariance returns the variance that is expected on average over the next years.
func (h Heston) MeanVariance(years float64) float64 {
	return h.Theta + (h.V0-h.Theta)*h.Memory(years)
}

// exponent returns the logarithm of the log return's characteristic function at
// u - i/2, in the form whose complex logarithm stays on its principal branch.
func (h Heston) exponent(u, years float64) complex128 {
	size, xi2, t := complex(u*u+0.25, 0), complex(h.Xi*h.Xi, 0), complex(years, 0)
	beta := complex(h.Kappa-h.Rho*h.Xi/2, -h.Rho*h.Xi*u)
	d := cmplx.Sqrt(beta*beta + xi2*size)
	root := -size / (beta + d) // (beta - d)/xi², without the cancellation
	decayed := 1 - cmplx.Exp(-d*t)
	ratio := 1 + xi2*root*decayed/(2*d)
	return complex(h.Kappa*h.Theta, 0)*(root*t-2/xi2*cmplx.Log(ratio)) - complex(h.V0, 0)*size*decayed/(2*d*ratio)
}

const panelNodes = 16

var legendre = sync.OnceValues(func() (places, weights []float64) {
	places, weights = make([]float64, panelNodes), make([]float64, panelNodes)
	quad.Legendre{}.FixedLocations(places, weights, 0, 1)
	return places, weights
})

// TimeValues returns the time value at each strike, to about 1e-11.
//
// It takes Lewis's Fourier integral of the difference from Black-Scholes at the
// same mean variance. The Gauss-Legendre panels double in width for as long as
// the integrand turns slowly enough, and end where it has died away.
func (h Heston) TimeValues(years float64, ks []float64) []float64 {
	const (
		turn       = 18 // the most that the integrand's exponent may change across a panel
		negligible = 1e-12
	)
	variance, farthest := h.MeanVariance(years)*years, 0.0
	for _, k := range ks {
		farthest = max(farthest, math.Abs(k))
	}
	places, weights := legendre()
	values, before := make([]float64, len(ks)), h.exponent(0, years)
	for from, width := 0.0, 1.0; ; {
		for j, place := range places {
			u := from + width*place
			size := u*u + 0.25
			gap, weight := complex(math.Exp(-variance*size/2), 0)-cmplx.Exp(h.exponent(u, years)), width*weights[j]/size
			for i, k := range ks {
				sin, cos := math.Sincos(u * k)
				values[i] += weight * (real(gap)*cos + imag(gap)*sin)
			}
		}
		from += width
		after, black := h.exponent(from, years), math.Exp(-variance*from*from/2)
		if !(math.Exp(real(after))+black > negligible*from) {
			break
		}
		pace := farthest + cmplx.Abs(after-before)/width
		if black > negligible {
			pace = max(pace, farthest+variance*from)
		}
		before, width = after, min(2*width, turn/pace)
	}
	for i, k := range ks {
		values[i] = max(Black(k, math.Sqrt(variance))+math.Exp(k/2)/math.Pi*values[i], 0)
	}
	return values
}
