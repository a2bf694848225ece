package calibration

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/result"
	"github.com/assay/assay/verdict"
)

// quick keeps a test to seconds without changing its level.
var quick = []string{"verdict.surrogates=19", "model.seeds=1"}

func measured(t *testing.T, r row) tally {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes hundreds of verdicts")
	}
	found, err := r.measure(t.Context(), 1, 0, quick)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// At a true rate of 5%, 200 markets give from 2 to 20 with a chance of 99.8%.
func TestAboutOneBarrenMarketInTwentyPasses(t *testing.T) {
	var all tally
	for _, world := range synth.Worlds() {
		all.add(measured(t, row{world, 40, barren(world), once(cheap)}))
	}
	if all.markets != 200 || all.lowP < 2 || all.lowP > 20 || all.edge > all.lowP {
		t.Errorf("%+v", all)
	}
}

func TestPlantedEdgesPass(t *testing.T) {
	for _, c := range []struct {
		edge, model string
		least, most int
	}{{"ar", "mlp", 8, 10}, {"product", "mlp", 8, 10}, {"product", "ridge", 0, 3}} {
		market := planted(c.edge, 4)
		market.Years = 7
		found := measured(t, row{c.edge, 10, market, once(cheap, "model.kind="+c.model)})
		if found.edge < c.least || found.edge > c.most {
			t.Errorf("%+v: %+v", c, found)
		}
	}
}

func TestAHastyTestPassesWhatTheWholeOneDoes(t *testing.T) {
	random, passes, saved := rand.New(rand.NewPCG(1, 1)), 0, 0
	for range 500 {
		runs, statistic := 1+random.IntN(8), 1-random.Float64()*random.Float64()/10
		whole := verdict.Design(nil, 1, runs)
		null := make([]float64, whole.Draws)
		for i := range null {
			null[i] = random.Float64()
		}
		draw := func(_ context.Context, i int) (float64, error) { return null[i], nil }
		judged := func(e verdict.Evidence, err error) (passed bool, draws int) {
			if err != nil {
				t.Fatal(err)
			}
			return verdict.Case{Evidence: e, Years: 5, Runs: runs}.Judge().Verdict == result.Edge, len(e.Null)
		}
		want, all := judged(whole.Run(t.Context(), statistic, draw, 1, nil))
		got, some := judged(hasten(t.Context(), whole, runs, statistic, draw))
		if got != want {
			t.Fatalf("on run %d the whole test passes: %v, and the hasty one: %v", runs, want, got)
		}
		if saved += all - some; got {
			passes++
		}
	}
	if passes == 0 || passes == 500 || saved <= 0 {
		t.Errorf("%d passes, %d draws saved", passes, saved)
	}
}

func TestEveryRowCanBePlanned(t *testing.T) {
	for _, r := range rows() {
		f, err := r.generate(1)
		if err != nil {
			t.Fatal(r.name, err)
		}
		trials := 0
		for _, try := range r.tries {
			p, err := plan(f, try)
			if err != nil {
				t.Fatal(r.name, err)
			}
			list, _ := p.Study.Trials()
			trials += len(list)
		}
		if strings.HasSuffix(r.name, "-20") != (trials == 20) {
			t.Errorf("%s has %d trials", r.name, trials)
		}
	}
}

func TestCommand(t *testing.T) {
	var out strings.Builder
	args := append(synth.Worlds(), "--markets=2", "--set=verdict.surrogates=1")
	if err := Command(t.Context(), args, &out); err != nil || !strings.Contains(out.String(), "| all worlds | 10 | 0.0 ± 0.0 (0) |") {
		t.Errorf("%v:\n%s", err, &out)
	}
	if err := Command(t.Context(), []string{"mars"}, &out); err == nil || !strings.Contains(err.Error(), "ragged-panel") {
		t.Errorf("got %v", err)
	}
	out.Reset()
	tally{markets: 400, edge: 20, lowP: 40, tTest: 200, dsr: 400}.print(&out, "a")
	if want := "| a | 400 | 5.0 ± 1.1 (20) | 10.0 ± 1.5 (40) | 50.0 ± 2.5 (200) | 100.0 ± 0.0 (400) |\n"; out.String() != want {
		t.Errorf("got %q", &out)
	}
}
