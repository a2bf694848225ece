package verdict_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/result"
	"github.com/assay/assay/verdict"
)

func TestTheHurdleAgreesWithTheVerdict(t *testing.T) {
	random, passed := rand.New(rand.NewPCG(1, 0)), 0
	for range 300 {
		runs, statistic := 1+random.IntN(8), 1+2.5*random.Float64()
		draw := func(context.Context, int) (float64, error) { return random.NormFloat64(), nil }
		evidence, err := verdict.Design(nil, 1, runs).Run(t.Context(), statistic, draw, 1, nil)
		if err != nil {
			t.Fatal(err)
		}
		j := verdict.Case{Evidence: evidence, Years: 10, Runs: runs}.Judge()
		now := j.Hurdles[slices.IndexFunc(j.Hurdles, func(h result.Hurdle) bool { return h.Tries == runs })]
		if j.Verdict == result.Edge {
			passed++
		}
		if (j.Statistic > now.Ratio) != (j.Verdict == result.Edge) {
			t.Fatalf("%v against %+v is %s", statistic, now, j.Verdict)
		}
		if !slices.IsSortedFunc(j.Hurdles, func(a, b result.Hurdle) int { return int(1e9 * (a.Ratio - b.Ratio)) }) {
			t.Fatalf("the hurdle falls: %+v", j.Hurdles)
		}
	}
	if passed < 50 || passed > 250 {
		t.Errorf("%d of 300 passed, which leaves one side untested", passed)
	}
}
