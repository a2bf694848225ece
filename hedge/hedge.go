// Package hedge learns to hedge a European option that has been sold, under
// trading costs, and compares the result with the textbook rules on fresh paths.
//
// One small network decides every trade. It is trained on simulated or
// resampled paths, by backpropagating the risk of the final profit through all
// of their steps. Package pricing has the exact prices, and package surface a
// network that learns them.
package hedge

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// groups is the number of independent parts in which paths are drawn. The
// spread of a figure between them gives its standard error.
const groups = 50

// widest is the largest deviation of the log return to expiry that can be simulated well.
const widest = 1.0

// A seed has a stream for each use, and within that for each group, so the thread count changes nothing.
type seed int64

const (
	forWeights = iota
	forTraining
	forTest
)

func (s seed) stream(use, group int) *rand.Rand {
	first := rand.NewPCG(uint64(s), uint64(use*groups+group)) // neighbouring states are alike at first
	first.Uint64()
	return rand.New(rand.NewPCG(first.Uint64(), first.Uint64()))
}

// groupSize shares count among the groups.
func groupSize(count, group int) int { return (count + group) / groups }

// Run learns a hedge and tests it. Paths are resampled from the bars, or
// simulated if those are nil. The result does not depend on the threads.
func Run(ctx context.Context, s Settings, bars *market.Frame, randomSeed int64, threads int) (*Result, error) {
	err := s.Validate()
	if err != nil {
		return nil, err
	}
	const perStep, perTestPath = 22, 200 // bytes
	if err := memory.Check("this hedge", float64(perStep*s.Paths*s.Steps+perTestPath*s.TestPaths), "lower hedge.paths, hedge.steps or hedge.test_paths"); err != nil {
		return nil, err
	}
	w, seed := simulated(s), seed(randomSeed)
	if bars != nil {
		if w, err = resampled(s, bars); err != nil {
			return nil, err
		}
	}
	if sd := w.usualSD(); sd > widest {
		return nil, setting.Errorf("hedge.days", "the volatility times the square root of the years is %.2f, and above %g the paths miss the outcomes that matter; shorten the option", sd, widest)
	}
	b := book{put: s.Option == "put", strike: s.strike() / s.spot() * math.Exp(-s.Rate*w.Years), cost: s.CostBps / 1e4}
	b.premium = w.timeValue(b.moneyness(1)) + pricing.Intrinsic(b.moneyness(1), b.put)

	c := contest{Settings: s, book: b, world: w}
	if err := c.train(ctx, seed, threads); err != nil {
		return nil, err
	}
	r := &Result{
		Option: s.Option, Spot: s.spot(), Strike: s.strike(), Premium: b.premium * s.spot(), CostBps: s.CostBps,
		Risk: s.Risk, Level: s.Level, Market: w.Market, Paths: s.Paths, TestPaths: s.TestPaths,
		BandAversion: c.band.aversion / 100, Warnings: warnings(s, w.Market),
	}
	if err := c.test(ctx, r, seed, threads); err != nil {
		return nil, err
	}
	r.Slices, err = c.slices()
	return r, err
}

// A contest is the hedges of one book in one world.
type contest struct {
	Settings
	book   book
	world  world
	policy *policy
	band   band
}

// train fits the network and the band to the same paths.
func (c *contest) train(ctx context.Context, seed seed, threads int) error {
	const mostTuned = 30_000 // paths are plenty for one parameter
	parts := make([][]path, groups)
	if err := parallel.For(ctx, threads, groups, func(g int) error {
		parts[g] = c.world.training.draw(groupSize(c.Paths, g), c.world.Steps, seed.stream(forTraining, g))
		return nil
	}); err != nil {
		return err
	}
	paths := slices.Concat(parts...)
	return parallel.For(ctx, threads, 2, func(job int) (err error) {
		if job == 0 {
			c.policy, err = learn(ctx, c.Settings, c.book, c.world, paths, seed.stream(forWeights, 0))
		} else {
			c.band = tuneBand(c.book, c.risk(), paths[:min(len(paths), mostTuned)])
		}
		return err
	})
}

func warnings(s Settings, m Market) []string {
	list := []string{}
	if s.Risk == Variance && s.CostBps > 0 {
		list = append(list, "Variance ignores the mean, so this hedge does not try to save costs; cvar and entropic do.")
	}
	if b := m.Bars; b != nil && math.Abs(math.Log(b.Test.Volatility/b.Training.Volatility)) > 0.15 {
		list = append(list, fmt.Sprintf("Volatility was %.1f%% in the training bars and %.1f%% in the test bars. The premium and every hedge "+
			"assume the first, so the difference shows in all the profits.", 100*b.Training.Volatility, 100*b.Test.Volatility))
	}
	return list
}
