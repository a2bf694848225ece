package calibration

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"sync"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/study"
	"github.com/assay/assay/verdict"
)

// A tally counts the markets that each test passed, on any of the user's tries.
type tally struct {
	markets int
	edge    int // the verdict
	lowP    int // p ≤ 0.05 on the first try, whether or not it made money
	tTest   int // a one-sided t-test of the best trial's mean return
	dsr     int // that trial's deflated Sharpe ratio is above 0.95
}

func (t *tally) add(other tally) {
	t.markets += other.markets
	t.edge += other.edge
	t.lowP += other.lowP
	t.tTest += other.tTest
	t.dsr += other.dsr
}

// measure runs the row on its markets, numbered from first.
func (r row) measure(ctx context.Context, first, threads int, changes []string) (total tally, err error) {
	var mu sync.Mutex
	err = parallel.For(ctx, threads, r.markets, func(i int) error {
		one, err := r.hunt(ctx, first+i, changes)
		if err != nil {
			return fmt.Errorf("%s, market %d: %w", r.name, first+i, err)
		}
		mu.Lock()
		defer mu.Unlock()
		total.add(one)
		return nil
	})
	return total, err
}

// generate returns a market without its holdout. Worlds that share a seed share
// their shocks, so each row has seeds of its own.
func (r row) generate(number int) (*market.Frame, error) {
	r.market.Seed = uint64(crc32.ChecksumIEEE([]byte(r.name)))<<32 + uint64(number)
	f, err := synth.Market(r.market)
	if err != nil {
		return nil, err
	}
	bars := len(f.Times)
	return f.Head(bars - int(math.Round(study.Default().Split.Holdout*float64(bars)))), nil
}

// hunt makes the row's tries on one market, counting them as the ledger would.
func (r row) hunt(ctx context.Context, number int, changes []string) (tally, error) {
	found := tally{markets: 1}
	f, err := r.generate(number)
	if err != nil {
		return found, err
	}
	var sharpes []float64
	for earlier, try := range r.tries {
		p, err := plan(f, try, changes)
		if err != nil {
			return found, err
		}
		out, err := p.Run(ctx, 1, nil)
		if err != nil {
			return found, err
		}
		sharpes = found.naive(p, out.Trials, sharpes)
		if found.edge > 0 || earlier > 0 && out.Statistic <= 0 {
			continue // the test could change no count
		}
		j, err := judge(ctx, p, out, earlier+1)
		if err != nil {
			return found, err
		}
		if j.Verdict == result.Edge {
			found.edge = 1
		}
		if earlier == 0 && j.PValue <= 0.05 {
			found.lowP = 1
		}
	}
	return found, nil
}

func plan(f *market.Frame, changes ...[]string) (*pipeline.Plan, error) {
	s := study.Default()
	for _, list := range changes {
		for _, change := range list {
			if err := s.Set(change); err != nil {
				return nil, err
			}
		}
	}
	p, err := pipeline.New(s, f, nil)
	if err != nil {
		return nil, err
	}
	return p.WithoutBaselines(), nil
}

// naive applies the usual tests to the trial with the best Sharpe ratio. It
// returns the Sharpe ratios of all trials so far.
func (t *tally) naive(p *pipeline.Plan, trials []pipeline.Trial, sharpes []float64) []float64 {
	best, highest := trials[0].Returns, math.Inf(-1)
	for _, trial := range trials {
		sharpe := stats.Sharpe(trial.Returns, p.Calendar.BarsPerYear)
		if sharpes = append(sharpes, sharpe); sharpe > highest {
			best, highest = trial.Returns, sharpe
		}
	}
	if stats.Sharpe(best, float64(len(best))) > 1.645 { // which is the t statistic
		t.tTest = 1
	}
	y := measure.Yardstick{PerYear: p.Calendar.BarsPerYear, Years: p.Years(), Trials: len(sharpes), Sharpes: sharpes}
	if y.Strategy("", best).DSR > 0.95 {
		t.dsr = 1
	}
	return sharpes
}

// judge gives the verdict on the last of so many runs.
func judge(ctx context.Context, p *pipeline.Plan, out *pipeline.Outcome, runs int) (*result.Judgement, error) {
	test := verdict.Design(p.Study.Verdict.Surrogates, p.Work(), runs)
	draw, _ := p.Unit(out, 0, test.Draws).Share(ctx, p, 1)
	evidence, err := hasten(ctx, test, runs, out.Statistic, draw)
	return verdict.Case{Evidence: evidence, Years: p.Years(), Runs: runs, Ruined: out.Strategies[0].RuinedAt >= 0}.Judge(), err
}

// hasten runs the test, but gives up, with a p of 1, at the first match that
// rules out a pass. It passes exactly what the whole test does.
func hasten(ctx context.Context, t verdict.Test, runs int, statistic float64, draw verdict.Draw) (verdict.Evidence, error) {
	canPass := func(matches int) bool {
		e := verdict.Evidence{Statistic: 1, Null: []float64{0}, Matches: matches, P: float64(matches+1) / float64(t.Draws+1)}
		return verdict.Case{Evidence: e, Years: 1, Runs: runs}.Judge().Verdict == result.Edge
	}
	for t.Matches > 1 && !canPass(t.Matches-1) {
		t.Matches--
	}
	t.Fewest = 0
	e, err := t.Run(ctx, statistic, draw, 1, nil)
	if e.Matches >= t.Matches {
		e.P = 1
	}
	return e, err
}
