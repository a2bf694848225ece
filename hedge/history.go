package hedge

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
)

// testShare is the last part of the bars, which no training path touches.
const testShare = 0.3

// resampled makes training paths from the earlier bars and test paths from the later.
func resampled(s Settings, f *market.Frame) (world, error) {
	if len(f.Symbols) > 1 {
		return world{}, setting.Errorf("data.symbols", "an option has one underlying, and there are %d symbols; name one, such as [%q]", len(f.Symbols), f.Symbols[0])
	}
	if s.Market != Defaults().Market {
		return world{}, setting.Errorf("hedge.market", "%s paths are simulated; leave out either this key or the price file", s.Market)
	}
	perYear, closes := f.Calendar().BarsPerYear, f.Column(market.Close)
	life := math.Round(s.Days / 365 * perYear) // in bars
	if len(closes) > 2 && !(life >= 1) {
		return world{}, setting.Errorf("hedge.days", "the option would expire within one bar; give more days, or finer bars")
	}
	stride := max(int(math.Ceil(life/float64(s.Steps))), 1)
	steps := int(math.Round(life / float64(stride)))
	var growth []float64
	for bar := stride; bar < len(closes); bar += stride {
		growth = append(growth, closes[bar]/closes[bar-stride])
	}
	tested, least := int(testShare*float64(len(growth))), max(60, 2*steps, 4*s.Block)
	if tested < least {
		return world{}, fmt.Errorf("%d bars are too few to resample for this option, which needs about %.0f outside the holdout; give more, or lower hedge.days or hedge.block",
			len(closes), math.Ceil(float64(least*stride)/testShare)+1)
	}
	cut, stepsPerYear := len(growth)-tested, perYear/float64(stride)
	early, late := driftless(growth[:cut]), driftless(growth[cut:])
	period := func(from int, growth []float64) Period {
		return Period{f.When(from * stride), f.When((from + len(growth)) * stride), len(growth), stats.SD(growth) * math.Sqrt(stepsPerYear)}
	}
	b := &Bars{Symbol: f.Symbols[0], Block: s.Block, Training: period(0, early), Test: period(cut, late)}
	if !(min(b.Training.Volatility, b.Test.Volatility) > 1e-4) {
		return world{}, errors.New("the price hardly moves, in the earlier bars or the later, so there is nothing to hedge")
	}
	w := world{Market: Market{Kind: "bars", Steps: steps, Years: float64(steps) / stepsPerYear, Volatility: b.Training.Volatility, Bars: b}}
	w.timeValue, w.training = w.black, blocks(early, s.Block, w.stepSD())
	// Each group has a history of its own, so the standard errors know how short the real one is.
	w.test = func(random *rand.Rand) source {
		other := make([]float64, len(late))
		resample(late, 2*s.Block, len(other), random, func(t int, g float64) { other[t] = g })
		return blocks(driftless(other), s.Block, w.stepSD())
	}
	return w, nil
}

// driftless scales the ratios of prices to a mean of 1.
func driftless(growth []float64) []float64 {
	scaled, mean := slices.Clone(growth), stats.Mean(growth)
	for i := range scaled {
		scaled[i] /= mean
	}
	return scaled
}

// resample takes count values in runs of that length, from random starts. The
// values form a ring, so each is as likely as any other.
func resample(values []float64, run, count int, random *rand.Rand, take func(t int, value float64)) {
	for t, at := 0, 0; t < count; t, at = t+1, at+1 {
		if t%run == 0 {
			at = random.IntN(len(values))
		}
		take(t, values[at%len(values)])
	}
}

func blocks(growth []float64, run int, stepSD float64) source {
	return func(p path, random *rand.Rand) {
		p.expect(stepSD)
		resample(growth, run, len(p.sds), random, func(t int, g float64) { p.prices[t+1] = p.prices[t] * float32(g) })
	}
}
