package hedge

import (
	"math"
	"math/rand/v2"

	"github.com/assay/assay/hedge/pricing"
)

// A path is one future. Its prices are discounted, and start at 1.
type path struct {
	prices []float32 // at each step, and then at expiry
	sds    []float32 // at each step, the deviation that a hedger expects of the log return to expiry
}

// A source fills in a path after its first price. Prices have no drift, so a
// hedge can gain nothing by betting on a direction.
type source func(p path, random *rand.Rand)

func (s source) draw(count, steps int, random *rand.Rand) []path {
	paths, cells := make([]path, count), make([]float32, count*(2*steps+1))
	for i := range paths {
		own := cells[i*(2*steps+1):][:2*steps+1]
		paths[i], own[0] = path{own[:steps+1], own[steps+1:]}, 1
		s(paths[i], random)
	}
	return paths
}

// A world is where a hedge is learned and tested.
type world struct {
	Market
	timeValue  func(k float64) float64 // of the option when it is sold
	stochastic bool                    // the sds differ between paths
	training   source
	test       func(random *rand.Rand) source // for one group of paths
}

// expect sets the sds for a constant volatility.
func (p path) expect(stepSD float64) {
	for t := range p.sds {
		p.sds[t] = float32(stepSD * math.Sqrt(float64(len(p.sds)-t)))
	}
}

func simulated(s Settings) world {
	w := world{Market: Market{Kind: s.Market, Steps: s.Steps, Years: s.Days / 365, Volatility: s.Volatility}}
	if s.Market == "heston" {
		h := s.heston()
		w.Heston, w.stochastic, w.training = &h, true, heston(h, w.Years, w.Steps)
		w.timeValue = func(k float64) float64 { return h.TimeValues(w.Years, []float64{k})[0] }
	} else {
		w.training, w.timeValue = brownian(w.stepSD()), w.black
	}
	w.test = func(*rand.Rand) source { return w.training }
	return w
}

func (m Market) stepSD() float64 { return m.Volatility * math.Sqrt(m.Years/float64(m.Steps)) }

func (m Market) black(k float64) float64 { return pricing.Black(k, m.usualSD()) }

func brownian(stepSD float64) source {
	return func(p path, random *rand.Rand) {
		p.expect(stepSD)
		logPrice := 0.0
		for t := range p.sds {
			logPrice += stepSD * (random.NormFloat64() - stepSD/2)
			p.prices[t+1] = float32(math.Exp(logPrice))
		}
	}
}

// heston simulates by Andersen's quadratic-exponential scheme with its
// martingale correction, in moves of at most a week. The hedger sees the variance.
func heston(h pricing.Heston, years float64, steps int) source {
	const leastSD = 1e-6
	moves := int(math.Ceil(52 * years / float64(steps)))
	dt := years / float64(steps*moves)
	decay := math.Exp(-h.Kappa * dt)
	own := dt * (1 - h.Rho*h.Rho) / 2
	lean := dt*(h.Kappa*h.Rho/h.Xi-0.5)/2 + h.Rho/h.Xi // of the log price on the next variance
	memory := make([]float64, steps)
	left := func(t int) float64 { return years * float64(steps-t) / float64(steps) }
	for t := range memory {
		memory[t] = h.Memory(left(t))
	}
	return func(p path, random *rand.Rand) {
		v, logPrice := h.V0, 0.0
		for t := range p.sds {
			p.sds[t] = float32(max(math.Sqrt(left(t)*(h.Theta+(v-h.Theta)*memory[t])), leastSD))
			for range moves {
				mean := h.Theta + (v-h.Theta)*decay
				variance := h.Xi * h.Xi * (1 - decay) / h.Kappa * (v*decay + h.Theta*(1-decay)/2)
				next, drift := nextVariance(mean, variance/(mean*mean), lean+own/2, random)
				logPrice += lean*next - drift - own*v/2 + math.Sqrt(own*(v+next))*random.NormFloat64()
				v = next
			}
			p.prices[t+1] = float32(math.Exp(logPrice))
		}
	}
}

// nextVariance draws a v of that mean, and whose variance is spread times its
// squared mean. It also returns log E[exp(power·v)].
func nextVariance(mean, spread, power float64, random *rand.Rand) (v, logMoment float64) {
	if spread <= 1.5 {
		b2 := 2/spread - 1 + math.Sqrt(2/spread*(2/spread-1))
		a, root := mean/(1+b2), math.Sqrt(b2)+random.NormFloat64()
		return a * root * root, power*b2*a/(1-2*power*a) - math.Log1p(-2*power*a)/2
	}
	zero := (spread - 1) / (spread + 1) // the chance that v is 0
	rate := (1 - zero) / mean
	return max(random.ExpFloat64()+math.Log1p(-zero), 0) / rate, math.Log(zero + rate*(1-zero)/(rate-power))
}

// usualSD returns the deviation of the log return over the option's whole life.
func (m Market) usualSD() float64 {
	if m.Heston != nil {
		return math.Sqrt(m.Heston.MeanVariance(m.Years) * m.Years)
	}
	return m.Volatility * math.Sqrt(m.Years)
}
