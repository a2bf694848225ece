package surface

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/nn"
)

// Calibration is the market that fits some quotes best. Errors are root mean
// squares over the quotes that were fitted, in volatility points.
type Calibration struct {
	pricing.Heston
	RMS        float64 `json:"rms"`         // of the Fourier pricer against the quotes
	NetworkRMS float64 `json:"network_rms"` // of the network against the Fourier pricer
	Fitted     int     `json:"fitted"`
	Quotes     []Fit   `json:"quotes"`
	// AtEdge names the parameters that stopped at a side of the box.
	AtEdge []string `json:"at_edge"`
}

// Fit is a quote beside the calibrated model.
type Fit struct {
	Quote
	Model   *float64 `json:"model"`   // the Fourier pricer's implied volatility; null if the option is worthless
	Outside bool     `json:"outside"` // the box, so it was not fitted
}

// Box lists the ranges in which the network has learned.
func Box() []Range { return append(parameters[:len(parameters):len(parameters)], maturities, strikes) }

// Calibrate finds the parameters whose learned volatilities are nearest to the
// quotes, by least squares, and prices the quotes again with them exactly.
func (s *Surface) Calibrate(ctx context.Context, quotes []Quote, threads int) (c *Calibration, warnings []string, err error) {
	network, err := nn.New(spec, batch, 1)
	if err != nil {
		return nil, nil, err
	}
	c = &Calibration{AtEdge: []string{}}
	for _, q := range quotes {
		c.Quotes = append(c.Quotes, Fit{Quote: q, Outside: !maturities.holds(q.Years) || q.timeValue() < leastValue})
	}
	// Which strikes are inside depends on the parameters, so the fit is repeated without those that prove not to be.
	var best place
	for round, dropped := 0, true; dropped; round++ {
		f := fitter{s, network, c.inside()}
		if c.Fitted = len(f.quotes); c.Fitted < len(parameters) {
			return nil, nil, fmt.Errorf("only %d of the %d quotes lie in the learned box (%s), and %d parameters need as many; check the spot and the maturities' unit",
				c.Fitted, len(quotes), quoteBox, len(parameters))
		}
		if round == 0 {
			best = f.search()
		}
		best, _ = f.descend(best)
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		c.Heston = best.heston()
		dropped = c.dropFarStrikes()
	}
	if err := c.reprice(ctx, threads); err != nil {
		return nil, nil, err
	}
	var misses, slips []float64
	learned := fitter{s, network, c.inside()}.misses(best)
	for _, q := range c.Quotes {
		if !q.Outside {
			miss := *cmp.Or(q.Model, new(0.0)) - q.Implied
			misses, slips = append(misses, miss), append(slips, learned[len(misses)]-miss)
		}
	}
	c.RMS, c.NetworkRMS = 100*rms(misses), 100*rms(slips)
	for i, share := range best {
		if share <= 0 || share >= 1 {
			c.AtEdge = append(c.AtEdge, parameters[i].Name)
		}
	}
	return c, c.warnings(), nil
}

// Poor reports whether the model misses the quotes by too much to stand for them.
func (c *Calibration) Poor() bool { return !(c.RMS <= 2) }

func (c *Calibration) inside() (quotes []Quote) {
	for _, q := range c.Quotes {
		if !q.Outside {
			quotes = append(quotes, q.Quote)
		}
	}
	return quotes
}

func (c *Calibration) dropFarStrikes() (dropped bool) {
	for i, q := range c.Quotes {
		if !q.Outside && !strikes.holds(q.K/smileOf(c.Heston, q.Years).sd) {
			c.Quotes[i].Outside, dropped = true, true
		}
	}
	return dropped
}

// reprice takes one Fourier integral for each maturity.
func (c *Calibration) reprice(ctx context.Context, threads int) error {
	const resolved, farthest = 1e-10, 40 // the pricer's least value; deviations, beyond which none is that large
	byYears := map[float64][]*Fit{}
	for i, q := range c.Quotes {
		if math.Abs(q.K) < farthest*smileOf(c.Heston, q.Years).sd {
			byYears[q.Years] = append(byYears[q.Years], &c.Quotes[i])
		}
	}
	smiles := slices.Collect(maps.Values(byYears))
	return parallel.For(ctx, threads, len(smiles), func(i int) error {
		years, ks := smiles[i][0].Years, make([]float64, len(smiles[i]))
		for j, q := range smiles[i] {
			ks[j] = q.K
		}
		for j, value := range c.TimeValues(years, ks) {
			if sd := pricing.Implied(ks[j], value); value > resolved && sd > 0 {
				smiles[i][j].Model = new(sd / math.Sqrt(years))
			}
		}
		return nil
	})
}

var quoteBox = fmt.Sprintf("%.0f days to %g years, strikes from %g deviations below the forward to %g above, and a time value of at least a millionth of it",
	365*maturities.Low, maturities.High, -strikes.Low, strikes.High)

func (c *Calibration) warnings() (list []string) {
	if first := slices.IndexFunc(c.Quotes, func(q Fit) bool { return q.Outside }); first >= 0 {
		list = append(list, fmt.Sprintf("Outside the learned box, and so priced but not fitted: %d of the %d quotes, the first at %s. The box is %s.",
			len(c.Quotes)-c.Fitted, len(c.Quotes), c.Quotes[first].Where, quoteBox))
	}
	for _, r := range parameters {
		if slices.Contains(c.AtEdge, r.Name) {
			list = append(list, fmt.Sprintf("%s stopped at the edge of the learned box (%g to %g); a better fit may lie beyond it.", r.Name, r.Low, r.High))
		}
	}
	if inside := c.inside(); !slices.ContainsFunc(inside, func(q Quote) bool { return q.Years != inside[0].Years }) {
		list = append(list, "The quotes have one maturity, which cannot tell v0, kappa and theta apart; other values fit as well.")
	}
	if c.Poor() {
		list = append(list, fmt.Sprintf("The fit misses by %.1f volatility points. Check the spot, the rate and the maturities' unit; if they are right, Heston does not describe these quotes.", c.RMS))
	}
	return list
}

// search returns a start in the right valley: the best end of descents, on a
// sample of the quotes, from the best of many places.
func (f fitter) search() place {
	const mostQuotes, places, descents = 150, 64, 4
	random := rand.New(rand.NewPCG(1, 0))
	f.quotes = slices.SortedFunc(slices.Values(f.quotes), func(a, b Quote) int { // so that the file's order does not matter
		return cmp.Or(cmp.Compare(a.Years, b.Years), cmp.Compare(a.K, b.K), cmp.Compare(a.Implied, b.Implied))
	})
	random.Shuffle(len(f.quotes), func(i, j int) { f.quotes[i], f.quotes[j] = f.quotes[j], f.quotes[i] })
	f.quotes = f.quotes[:min(len(f.quotes), mostQuotes)]
	type start struct {
		place
		miss float64
	}
	starts, better := make([]start, places), func(a, b start) int { return cmp.Compare(a.miss, b.miss) }
	for i := range starts {
		p := randomPlace(random)
		starts[i] = start{p, rms(f.misses(p))}
	}
	slices.SortFunc(starts, better)
	for i := range descents {
		starts[i].place, starts[i].miss = f.descend(starts[i].place)
	}
	return slices.MinFunc(starts, better).place
}
