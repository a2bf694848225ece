package surface

import (
	"math"

	"github.com/assay/assay/hedge/pricing"
)

// Range is one side of the box in which the network has learned.
type Range struct {
	Name string  `json:"name"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`

	logarithmic bool
}

// at returns the value that lies a share of the way up.
func (r Range) at(share float64) float64 {
	if r.logarithmic {
		return r.Low * math.Pow(r.High/r.Low, share)
	}
	return r.Low + share*(r.High-r.Low)
}

func (r Range) holds(v float64) bool { return r.Low <= v && v <= r.High }

// A change to the box needs a new storedFormat.
var (
	parameters = [...]Range{
		{"v0", 0.0049, 1, true}, {"kappa", 0.1, 10, true}, {"theta", 0.0064, 0.64, true}, {"xi", 0.1, 2, false}, {"rho", -0.95, 0.5, false},
	}
	maturities = Range{"years", 5.0 / 365, 5, true}
	// strikes are log(strike/forward), over the deviation that the model expects of the log return.
	strikes = Range{"deviations", -5, 3, false}
)

// leastValue is the time value, as a share of the forward, below which nothing
// is quoted and a volatility means little: a hundredth of a cent on 100.
const leastValue = 1e-6

// A place is a market, as the share of the way up each parameter's range.
type place [len(parameters)]float64

func (p place) values() (v [len(parameters)]float64) {
	for i, share := range p {
		v[i] = parameters[i].at(share)
	}
	return v
}

func (p place) heston() pricing.Heston {
	v := p.values()
	return pricing.Heston{V0: v[0], Kappa: v[1], Theta: v[2], Xi: v[3], Rho: v[4]}
}

// A smile is one market at one maturity, as the network sees it. Heston's prices
// are the same on any clock, so it is given only numbers without a unit.
type smile struct {
	volatility, sd float64 // what the model expects: a year, and to expiry
	shape          [inputs - 2]float32
}

const inputs = 8

func smileOf(h pricing.Heston, years float64) smile {
	variance, memory := h.MeanVariance(years), h.Memory(years)
	s := smile{volatility: math.Sqrt(variance), sd: math.Sqrt(variance * years)}
	bend := h.Xi * math.Sqrt(years/variance) / (1 + h.Kappa*years/2) // how far the variance strays, for its size
	for i, v := range [...]float64{
		3*memory - 2, 3*h.V0*memory/variance - 2, math.Log(bend + 0.1), 2 * (h.Rho + 0.2), 3*math.Sqrt(s.sd) - 1.5, 2*h.Rho*bend/(1+bend) + 0.2,
	} {
		s.shape[i] = float32(v)
	}
	return s
}

// describe writes the inputs for a strike. One beyond the box counts as at its edge.
func (s smile) describe(row []float32, k float64) {
	z := min(max(k/s.sd, strikes.Low), strikes.High)
	copy(row, s.shape[:])
	row[inputs-2], row[inputs-1] = float32(z/2), float32(2*z/(1+math.Abs(z)))
}
