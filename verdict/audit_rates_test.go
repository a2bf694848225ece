package verdict_test

import (
	"context"
	flags "flag"
	"math"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/verdict"
)

var rates = flags.Bool("rates", false, "measure the audits' error rates, which takes a minute")

func anyWorld(t *testing.T, years float64, seed int) *market.Frame {
	t.Helper()
	if !*rates {
		t.Skip("needs -rates")
	}
	return generated(t, func(s *synth.Settings) {
		s.Years, s.Seed, s.World = years, uint64(seed), synth.Worlds()[seed%len(synth.Worlds())]
	})
}

func TestColumnRates(t *testing.T) {
	for _, years := range []float64{3, 10} {
		honest, missed := 0, map[string]int{}
		for seed := 1000; seed < 1100; seed++ {
			f := anyWorld(t, years, seed)
			columns := honestColumns(t, f)
			honest += len(columns)
			for name, finding := range refused(t, f, columns) {
				t.Errorf("the honest column %q was refused: %s", name, finding)
			}
			clear(columns)
			for name, value := range leaks {
				columns[name] = columnOf(f, value)
			}
			caught := refused(t, f, columns)
			for name := range columns {
				if caught[name] == "" {
					missed[name]++
				}
			}
		}
		t.Logf("%v years: %d honest columns; of %d leaks in each of 100 markets, missed %v", years, honest, len(leaks), missed)
	}
}

func TestPeekingRates(t *testing.T) {
	for _, every := range []int{20, 50, 100, 250} {
		program := &pipeline.Program{TrainedUntil: pipeline.Never, Weights: func(_ context.Context, f *market.Frame) ([]float64, error) {
			closes, weights := f.Column(market.Close), make([]float64, f.Cells())
			for i := 20; i < len(closes); i++ {
				if weights[i] = math.Copysign(1, closes[i]-closes[i-20]); i%every == 7 && i+1 < len(closes) {
					weights[i] = math.Copysign(1, closes[i+1]-closes[i])
				}
			}
			return weights, nil
		}}
		caught, passing := 0.0, 0.0
		for seed := range 40 {
			p := planned(t, anyWorld(t, 10, seed), program, "trade.cost_bps=0")
			out, err := p.Run(t.Context(), 0, nil)
			if err != nil {
				t.Fatal(err)
			}
			r, err := verdict.NewReferee(t.Context(), program, p, out.Best)
			if err != nil {
				t.Fatal(err)
			}
			leak, err := r.Search(t.Context(), 0, nil)
			passes := out.Statistic*math.Sqrt(p.Years()) > 1.645
			if caught, passing = caught+flag(leak != nil), passing+flag(passes); err != nil || passes && leak == nil {
				t.Errorf("peeking on one bar in %d escaped on market %d: %v", every, seed, err)
			}
		}
		t.Logf("one bar in %d: caught in %v of 40; %v would have passed", every, caught, passing)
	}
}
