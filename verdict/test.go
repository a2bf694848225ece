// Package verdict decides whether a result is more than luck, by rerunning the
// whole study on markets in which no edge can exist, and looks for leaks.
package verdict

import (
	"context"
	"sync"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/result"
)

const (
	alpha = result.PassMark
	// drawsPerMatch is 1/alpha: that many draws allow the real statistic to be matched once.
	drawsPerMatch = 20
	usualDraws    = 199
	usualMatches  = 10
	// fewestDraws are made even when the answer is plain sooner, to measure the null's spread.
	fewestDraws = 20
	// workBudget is what the test may cost unasked, in the units of
	// pipeline.Plan.Work: about two minutes of one core.
	workBudget = 2.5e12
)

// Test is Besag and Clifford's sequential Monte Carlo test. It stops as soon as
// enough surrogates have matched the real statistic, and decides as a full run would.
type Test struct {
	Draws   int // the most surrogates to draw
	Matches int // stop at this many that reach the real statistic
	Fewest  int // but draw at least this many
}

// Design fixes the test before any draw. asked is the study's verdict.surrogates,
// work the cost of one rerun, and runs the ledger's count of tries.
func Design(asked *int, work float64, runs int) Test {
	n := usualDraws
	if asked != nil {
		n = *asked
	}
	if n >= usualDraws {
		n = max(n, drawsToSettle(runs))
	}
	fewest := fewestDraws
	if affordable := workBudget / work; asked == nil && affordable < float64(n) {
		n = max(int(affordable+1)/drawsPerMatch, 1)*drawsPerMatch - 1
		if n < usualDraws {
			fewest = 0
		}
	}
	return Test{Draws: n, Matches: min(max((n+1)/drawsPerMatch, 1), usualMatches), Fewest: min(fewest, n)}
}

// drawsToSettle returns the fewest draws with which a run can pass as the last of so many.
func drawsToSettle(runs int) int { return int(penalty(runs))*drawsPerMatch - 1 }

// penalty is what a p-value is multiplied by on the k-th try.
func penalty(runs int) float64 {
	if runs <= 1 {
		return 1
	}
	return 2 * float64(runs)
}

// Draw returns the statistic of the surrogate with that index.
type Draw func(ctx context.Context, index int) (float64, error)

// Evidence is what a test found.
type Evidence struct {
	Statistic float64   // on the real market
	Null      []float64 // on the surrogates, in index order
	Matches   int       // how many of those reached Statistic
	P         float64
}

// Run draws surrogates on that many threads. They are counted in index order,
// so the evidence does not depend on which finishes first. progress, if not
// nil, is told the count each time that it grows.
func (t Test) Run(ctx context.Context, statistic float64, draw Draw, threads int, progress func(done int)) (Evidence, error) {
	drawing, stop := context.WithCancel(ctx)
	defer stop()
	var mu sync.Mutex
	e, waiting, settled := Evidence{Statistic: statistic}, map[int]float64{}, false
	one := func(i int) error {
		value, err := draw(drawing, i)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		waiting[i] = value
		for value, ok := waiting[len(e.Null)]; ok && !settled; value, ok = waiting[len(e.Null)] {
			settled = t.Count(&e, value)
			if progress != nil {
				progress(len(e.Null))
			}
		}
		if settled {
			stop()
		}
		return nil
	}
	const stretch = 1 << 16 // many declared tries allow more draws than could be listed
	var err error
	for from := 0; from < t.Draws && !settled && err == nil; from += stretch {
		err = parallel.For(drawing, threads, min(stretch, t.Draws-from), func(i int) error { return one(from + i) })
	}
	if !settled && err != nil {
		return e, err
	}
	// A short test's stop says little, so draws that were made beyond it count too.
	if e.Matches < t.Matches || t.Matches < usualMatches && e.P > float64(t.Matches)/float64(len(e.Null)) {
		e.P = float64(e.Matches+1) / float64(len(e.Null)+1)
	}
	return e, nil
}

// Count adds the next draw in index order, and reports whether it is the last one needed.
func (t Test) Count(e *Evidence, value float64) bool {
	e.Null = append(e.Null, value)
	if value >= e.Statistic {
		if e.Matches++; e.Matches == t.Matches {
			e.P = float64(t.Matches) / float64(len(e.Null))
		}
	}
	return len(e.Null) == t.Draws || e.Matches >= t.Matches && len(e.Null) >= t.Fewest
}
