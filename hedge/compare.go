package hedge

import (
	"context"
	"math"
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/stats"
)

var names = [...]string{"network", "none", "delta", "band"}

// An outcome is what one strategy made and paid on each of some paths.
type outcome struct{ profits, costs []float64 }

// test runs every strategy on the same fresh paths.
func (c *contest) test(ctx context.Context, r *Result, seed seed, threads int) error {
	var outcomes [len(names)][groups]outcome
	var gaps [groups]float64
	steps := c.world.Steps
	if err := parallel.For(ctx, threads, groups, func(g int) error {
		random := seed.stream(forTest, g)
		paths := c.world.test(random).draw(groupSize(c.TestPaths, g), steps, random)
		learned, err := c.policy.hold(paths)
		if err != nil {
			return err
		}
		guides := c.book.guides(paths)
		for i, held := range [len(names)][]float32{learned, make([]float32, len(guides)), deltaHedge.hold(guides, steps), c.band.hold(guides, steps)} {
			outcomes[i][g].profits, outcomes[i][g].costs = c.book.settleAll(paths, held)
		}
		for i, shares := range learned {
			gaps[g] += math.Abs(float64(shares-guides[i].delta)) / float64(len(learned))
		}
		return nil
	}); err != nil {
		return err
	}
	r.DeltaGap = stats.Mean(gaps[:])

	var byGroup [len(names)][groups]Figures
	var all [len(names)]outcome
	r.Strategies = make([]Strategy, len(names))
	if err := parallel.For(ctx, threads, len(names), func(i int) error {
		for g, o := range outcomes[i] {
			byGroup[i][g] = c.figures(o)
			all[i] = outcome{append(all[i].profits, o.profits...), append(all[i].costs, o.costs...)}
		}
		slices.Sort(all[i].profits)
		r.Strategies[i] = Strategy{Name: names[i], Figures: c.figures(all[i])}
		return nil
	}); err != nil {
		return err
	}
	for i, own := range byGroup {
		s := &r.Strategies[i]
		s.Errors = Figures{
			CVaR: c.standardError(func(g int) float64 { return own[g].CVaR }),
			Mean: c.standardError(func(g int) float64 { return own[g].Mean }),
			SD:   c.standardError(func(g int) float64 { return own[g].SD }),
			Cost: c.standardError(func(g int) float64 { return own[g].Cost }),
			Risk: c.standardError(func(g int) float64 { return own[g].Risk }),
		}
		s.Excess, s.ExcessError = s.Risk-r.Strategies[0].Risk, c.standardError(func(g int) float64 { return own[g].Risk - byGroup[0][g].Risk })
	}
	c.distribute(r, all)
	return nil
}

func (c *contest) figures(o outcome) Figures {
	spot := c.spot()
	return Figures{
		CVaR: spot * shortfall(c.Level)(o.profits, nil), Mean: spot * stats.Mean(o.profits), SD: spot * deviation(o.profits, nil),
		Cost: spot * stats.Mean(o.costs), Risk: spot * c.risk()(o.profits, nil),
	}
}

// standardError is that of a figure of all the paths, given its value in each
// group. On bars a group is a bootstrap of the test history, and more paths do
// not make that history longer.
func (c *contest) standardError(of func(group int) float64) float64 {
	values := make([]float64, groups)
	for g := range values {
		values[g] = of(g)
	}
	if c.world.Bars != nil {
		return deviation(values, nil)
	}
	return deviation(values, nil) / math.Sqrt(groups)
}

// distribute counts sorted profits into bins that show the hedges' tails, and where no hedge ends up most.
func (c *contest) distribute(r *Result, all [len(names)]outcome) {
	const bins, unseen = 80, 0.002
	low, high := math.Inf(1), math.Inf(-1)
	for i, o := range all {
		skipped := int(unseen * float64(len(o.profits)))
		if high = max(high, o.profits[len(o.profits)-1-skipped]); names[i] != "none" {
			low = min(low, o.profits[skipped])
		}
	}
	width := 1.1 * max(high-low, 1e-6) / bins
	low -= 0.05 * bins * width
	for bin := range bins {
		from := low + float64(bin)*width
		r.Profits = append(r.Profits, c.spot()*(from+width/2))
		for i, o := range all {
			first, _ := slices.BinarySearch(o.profits, from)
			end, _ := slices.BinarySearch(o.profits, from+width)
			r.Strategies[i].Shares = append(r.Strategies[i].Shares, float64(end-first)/float64(len(o.profits)))
		}
	}
}
