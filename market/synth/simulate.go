package synth

import (
	"math"
	"math/rand/v2"

	"github.com/assay/assay/market"
)

const (
	gapShare    = 0.2 // of a stock's daily variance comes overnight
	commonShare = 0.3 // of each symbol's variance is shared with the others
	worstMove   = -0.9
)

func (s Settings) shared() float64 {
	if s.Symbols == 1 {
		return 0
	}
	return commonShare
}

// strength returns the edge's move for each unit of its signal, in standard deviations of a bar.
func (s Settings) strength() float64 {
	if s.IC == 0 || s.Edge == "none" {
		return s.Sharpe / math.Sqrt(barsPerYear(s.Interval))
	}
	// Across symbols, the shared part of both the signal and the noise cancels.
	return s.IC / math.Sqrt(1-s.IC*s.IC) * math.Sqrt((1-s.shared())/ownVariance(edges[s.Edge], s.shared()))
}

// simulate generates one symbol's columns. The edge goes into the open-to-close
// return, since an order placed at the close cannot earn the gap.
func simulate(s Settings, strength float64, common []shock, symbol uint64) []market.Column {
	w, edge, perYear := worlds[s.World], edges[s.Edge], barsPerYear(s.Interval)
	rng := rand.New(rand.NewPCG(s.Seed, symbol+1))
	shared, overnight := s.shared(), gapShare
	if s.Interval < day {
		overnight = 0.01
	}
	blend := func(all, own float64) float64 { return math.Sqrt(shared)*all + math.Sqrt(1-shared)*own }
	drift := w.sharpe * w.volatility / perYear

	columns := make([]market.Column, 0, 5)
	for _, name := range market.Standard() {
		columns = append(columns, market.Column{Name: name, Values: make([]float64, len(common))})
	}
	var known past
	nextTone := tones(s.Seed, symbol)
	v, price, activity := variance{level: 1, stormy: rng.IntN(2) == 0}, 100.0, 0.0
	for i, all := range common {
		own := drawShock(rng, w)
		gap := math.Sqrt(overnight) * blend(all.gap, own.gap)
		session := math.Sqrt(1-overnight) * blend(all.session, own.session)
		planted := strength * edge(known)
		sigma := w.volatility * math.Sqrt(v.value(w)/perYear)

		open := price * (1 + max(sigma*gap, worstMove))
		price = open * (1 + max(drift+sigma*(session+planted), worstMove))
		high := max(open, price) * math.Exp(0.4*sigma*math.Abs(rng.NormFloat64()))
		low := min(open, price) * math.Exp(-0.4*sigma*math.Abs(rng.NormFloat64()))
		surprise := rng.NormFloat64()
		activity = 0.98*activity + 0.02*rng.NormFloat64()
		volume := math.Round(1e6 * math.Exp(activity+0.3*surprise))
		for c, value := range [...]float64{open, high, low, price, volume} {
			columns[c].Values[i] = value
		}

		v.observe(w, gap+session, rng)
		known.observe(gap+session, surprise)
		known.tone = nextTone()
	}
	return columns
}
