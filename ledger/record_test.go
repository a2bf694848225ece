package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/assay/assay/market"
)

func trials(sharpes ...float64) (out []Trial) {
	for _, sharpe := range sharpes {
		out = append(out, Trial{Sharpe: sharpe})
	}
	return out
}

func TestTally(t *testing.T) {
	f := fresh(t)
	a, b, c := f.market(stock(1, 0, 300)), f.market(stock(2, 0, 300)), f.market(stock(3, 0, 300))
	first := Run{Key: "first", Settings: "shopped", Trials: trials(1, 2)}
	steps := []struct {
		name             string
		on               *Market
		run              Run
		id               int64
		runs, trialCount int
		sharpes          []float64
	}{
		{"first", a, first, 1, 1, 2, []float64{1, 2}},
		{"rerun", a, first, 1, 1, 2, []float64{1, 2}},
		{"variant", a, Run{Trials: trials(math.NaN(), 3)}, 2, 2, 4, []float64{1, 2, 3}},
		{"same settings elsewhere", b, Run{Settings: "shopped", Trials: trials(4)}, 3, 2, 3, []float64{1, 2, 4}},
		{"rerun follows today's count", a, first, 1, 3, 5, []float64{1, 2, 3, 4}},
		{"declared", c, Run{Key: "declared", Declared: 10}, 4, 11, 11, nil},
		{"declared again", c, Run{Declared: 10}, 5, 12, 12, nil},
		{"declaration persists", c, Run{}, 6, 13, 13, nil},
		{"a rerun declares more", c, Run{Key: "declared", Declared: 20}, 4, 23, 23, nil},
		{"a rerun cannot take it back", c, Run{Key: "declared"}, 4, 23, 23, nil},
		{"unrelated to the declaration", b, Run{Trials: trials(5)}, 7, 2, 2, []float64{4, 5}},
	}
	for _, s := range steps {
		e := f.record(0.1, s.run, s.on)
		if e.ID != s.id || e.Runs != s.runs || e.Trials != s.trialCount || !slices.Equal(e.Sharpes, s.sharpes) {
			t.Errorf("%s: entry = %+v, want run %d with %d runs, %d trials, %v", s.name, e, s.id, s.runs, s.trialCount, s.sharpes)
		}
	}
}

func TestDrawsResumeOnlyForTheSameStatistic(t *testing.T) {
	f, ctx := fresh(t), t.Context()
	m := f.market(stock(1, 0, 300))
	old := f.record(0.1, Run{Key: "k", Statistic: 0.5}, m)
	want := map[int]float64{}
	var group sync.WaitGroup
	for i := range 50 {
		want[i] = float64(i) / 7
		group.Go(func() {
			if err := f.SaveDraw(ctx, old, i, float64(i)/7); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	check(t, f.Finish(ctx, old, Summary{Verdict: "edge"}))
	if got := must(f.Draws(ctx, f.record(0.1, Run{Key: "k", Statistic: 0.5}, m))); !maps.Equal(got, want) {
		t.Errorf("draws = %v, want %v", got, want)
	}
	rebuilt := f.record(0.1, Run{Key: "k", Statistic: math.Nextafter(0.5, 1)}, m)
	check(t, f.SaveDraw(ctx, old, 1, 1))
	if d := must(f.Get(ctx, rebuilt.ID)); rebuilt.Runs != 1 || len(d.Draws) != 0 || d.Summary != nil {
		t.Errorf("after another build: %d runs, draws %v, summary %v", rebuilt.Runs, d.Draws, d.Summary)
	}
	check(t, f.SaveDraw(ctx, f.record(0.1, Run{Key: "k", Statistic: math.NaN()}, m), 3, math.NaN()))
	if got := must(f.Draws(ctx, f.record(0.1, Run{Key: "k", Statistic: math.NaN()}, m))); len(got) != 1 || !math.IsNaN(got[3]) {
		t.Errorf("draws = %v, want one NaN", got)
	}
}

func exampleRun() Run {
	return Run{
		Kind: "run", Key: "key", Settings: "settings", Study: "seed = 7\n", Label: `O'Neil "é"; --`, Files: []string{"a b.csv"},
		LastScored: day(269), Times: []market.Time{day(1), day(2), day(5)},
		Trials: []Trial{{"l2=1", 0.3, []float64{0.25, -0.5, 0}}, {"l2=2", -0.1, []float64{}}},
		Seeds:  []int64{7, -8}, Checkpoints: 60, Declared: 2, Statistic: 0.4,
	}
}

func TestReadingRunsBack(t *testing.T) {
	f, ctx := fresh(t), t.Context()
	entry := f.record(0.1, exampleRun(), f.market(stock(1, 0, 300)))
	f.try(stock(2, 0, 300))
	summary := Summary{"untested", math.NaN(), math.NaN(), 0.3, 0.4, "out", []byte(`{"runs":1}`)}
	check(t, f.Finish(ctx, entry, summary))

	d := must(f.Get(ctx, entry.ID))
	if !reflect.DeepEqual(d.Run, exampleRun()) || fmt.Sprint(*d.Summary) != fmt.Sprint(summary) {
		t.Errorf("got %+v with %+v", d.Run, d.Summary)
	}
	if all := must(f.Runs(ctx, nil)); len(all) != 2 || all[0].Summary != nil || all[1].Summary.Verdict != "untested" || all[1].Trials != 2 {
		t.Errorf("runs = %+v, want the interrupted one first", all)
	}
	if related := must(f.Runs(ctx, f.market(stock(1, 0, 400)))); len(related) != 1 || related[0].ID != entry.ID {
		t.Errorf("related runs = %+v", related)
	}
	if related := must(f.Runs(ctx, f.market(stock(3, 0, 400)))); len(related) != 0 {
		t.Errorf("runs on an unknown market = %+v", related)
	}
	if _, err := f.Get(ctx, 99); !errors.Is(err, ErrNoRun) {
		t.Errorf("err = %v, want ErrNoRun", err)
	}
}

func TestRefusedRunsLeaveNothing(t *testing.T) {
	f := fresh(t)
	m := f.market(stock(1, 0, 300))
	cut := must(m.Cut(t.Context(), 0))
	for _, run := range []Run{
		{Settings: "s"},
		{Key: "k"},
		{Key: "k", Settings: "s", Declared: -1},
		{Key: "k", Settings: "s", Declared: math.MaxInt},
		{Key: "k", Settings: "s", Trials: []Trial{{Returns: []float64{1}}}},
	} {
		if _, err := m.Record(t.Context(), cut, run); err == nil {
			t.Errorf("%+v was recorded", run)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Record(cancelled, cut, exampleRun()); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v, want context.Canceled", err)
	}
	if n := f.number("SELECT count(*) FROM series"); n != 0 {
		t.Errorf("%d series were stored", n)
	}
}
