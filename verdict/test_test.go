package verdict_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/result"
	"github.com/assay/assay/verdict"
)

func TestDesign(t *testing.T) {
	for name, c := range map[string]struct{ got, want verdict.Test }{
		"usual":                {verdict.Design(nil, 1e9, 1), verdict.Test{Draws: 199, Matches: 10, Fewest: 20}},
		"the tenth try":        {verdict.Design(nil, 1e9, 10), verdict.Test{Draws: 399, Matches: 10, Fewest: 20}},
		"heavy":                {verdict.Design(nil, 6e10, 1), verdict.Test{Draws: 39, Matches: 2}},
		"very heavy":           {verdict.Design(nil, 1e15, 1), verdict.Test{Draws: 19, Matches: 1}},
		"heavy, but asked for": {verdict.Design(new(199), 1e15, 1), verdict.Test{Draws: 199, Matches: 10, Fewest: 20}},
		"few asked for":        {verdict.Design(new(19), 1, 10), verdict.Test{Draws: 19, Matches: 1, Fewest: 19}},
		"skipped":              {verdict.Design(new(0), 1, 1), verdict.Test{Matches: 1}},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
	}
}

// every returns draws of which each n-th matches a statistic of 1.
func every(n int) verdict.Draw {
	return func(_ context.Context, i int) (float64, error) {
		if i%7 == 0 {
			time.Sleep(200 * time.Microsecond) // so that draws finish out of order
		}
		if (i+1)%n == 0 {
			return 1, nil
		}
		return -float64(i), nil
	}
}

func TestPValuesAreCountedInIndexOrder(t *testing.T) {
	for _, c := range []struct {
		every, draws int
		p            float64
	}{{1, 20, 1}, {3, 30, 10.0 / 30}, {19, 190, 10.0 / 190}, {20, 199, 0.05}, {500, 199, 0.005}} {
		one, err := verdict.Design(nil, 1, 1).Run(t.Context(), 1, every(c.every), 1, nil)
		many, _ := verdict.Design(nil, 1, 1).Run(t.Context(), 1, every(c.every), 8, nil)
		if err != nil || one.P != c.p || len(one.Null) != c.draws || !reflect.DeepEqual(one, many) {
			t.Errorf("every %d: p = %v after %d draws, and on 8 threads %v; %v", c.every, one.P, len(one.Null), many.P, err)
		}
	}
}

func TestAShortTestCountsEveryDrawThatItMade(t *testing.T) {
	e, _ := verdict.Design(new(19), 1, 1).Run(t.Context(), 1, every(2), 1, nil)
	near.Equal(t, "p with 9 matches in 19", e.P, 0.5, 0)
}

func TestNoisePassesOneTimeInTwenty(t *testing.T) {
	const markets = 20_000
	for _, draws := range []int{19, 199} {
		rng, passed := rand.New(rand.NewPCG(1, 1)), 0.0
		for range markets {
			e, _ := verdict.Design(&draws, 1, 1).Run(t.Context(), rng.Float64(), func(context.Context, int) (float64, error) { return rng.Float64(), nil }, 1, nil)
			if e.P <= 0.05 {
				passed++
			}
		}
		near.Equal(t, "the share that passed", passed/markets, 0.05, 0.005)
	}
}

func TestAFailedDrawFailsTheTest(t *testing.T) {
	_, err := verdict.Design(nil, 1, 1).Run(t.Context(), 1, func(context.Context, int) (float64, error) { return 0, io.EOF }, 2, nil)
	if !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestVerdicts(t *testing.T) {
	null := slices.Repeat([]float64{-0.4, 0.2}, 10) // mean -0.1, sd 0.307794
	judge := func(statistic, p, years float64, runs int) *result.Judgement {
		return verdict.Case{Evidence: verdict.Evidence{Statistic: statistic, Null: null, P: p}, Years: years, Runs: runs}.Judge()
	}
	for i, c := range []struct {
		got     *result.Judgement
		want    result.Verdict
		ledgerP float64
	}{
		{judge(0.8, 0.05, 16, 1), result.Edge, 0.05},
		{judge(0.8, 0.005, 16, 5), result.Edge, 0.05},
		{judge(0.8, 0.02, 16, 2), result.Unconfirmed, 0.08},
		{judge(-0.1, 0.01, 16, 1), result.Unconfirmed, 0.01},
		{verdict.Case{Evidence: verdict.Evidence{Statistic: 1, Null: null, P: 0.01}, Years: 9, Runs: 1, Ruined: true}.Judge(), result.Unconfirmed, 0.01},
		{judge(0.08, 0.4, 16, 3), result.NoEdge, 1}, // 0.08 + 1.645/4 is just under 0.5
		{judge(0.09, 0.4, 16, 1), result.TooLittleData, 0.4},
	} {
		if near.Equal(t, "ledger p", c.got.LedgerPValue, c.ledgerP, 1e-12); c.got.Verdict != c.want || len(c.got.Next) == 0 {
			t.Errorf("case %d is %s, want %s", i, c.got.Verdict, c.want)
		}
	}
	near.Equal(t, "smallest edge", judge(0, 1, 16, 1).SmallestEdge, -0.1+1.645*0.307794+0.84/4, 1e-6)
	if next := judge(2, 0.05, 16, 3).Next[0]; !strings.Contains(next, "verdict.surrogates=119") {
		t.Errorf("advice is %q", next)
	}
	if j := (verdict.Case{Years: 5, Runs: 1}).Judge(); j.Verdict != result.Untested || j.PValue.Defined() {
		t.Errorf("with no draws: %+v", j)
	}
}

func TestHoldoutOutcomes(t *testing.T) {
	if got := verdict.Holdout(2, 0.5, 1, 4).Outcome; got != result.Inconclusive {
		t.Errorf("a ratio that owes most to hindsight is %s", got)
	}
	for locked, want := range map[float64]string{0.83: result.Confirmed, 0.82: result.Inconclusive, 0.18: result.Inconclusive, 0.17: result.Contradicted} {
		if got := verdict.Holdout(locked, locked, 1, 4).Outcome; got != want { // 1.645 standard errors are 0.8225
			t.Errorf("%v is %s, want %s", locked, got, want)
		}
	}
}

func TestABillionDeclaredTriesCostOnlyTheDrawsThatAreMade(t *testing.T) {
	const first = 70_000
	draw := func(_ context.Context, index int) (float64, error) { return float64(index - first), nil }
	e, err := verdict.Design(new(199), 1, 1_000_000_000).Run(t.Context(), 0, draw, 2, nil)
	if err != nil || len(e.Null) != first+10 {
		t.Errorf("%d draws; %v", len(e.Null), err)
	}
}
