package live_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay/assay"
	"github.com/assay/assay/live"
	"github.com/assay/assay/market"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// contents returns all that an account has decided and earned, as text.
func contents(t *testing.T, home, name string) string {
	t.Helper()
	db := must(sql.Open("sqlite", filepath.Join(home, "paper", name+".db")))
	defer func() { check(t, db.Close()) }()
	var text string
	check(t, db.QueryRowContext(t.Context(), `SELECT
		(SELECT group_concat(time || symbol || quote(weight) ORDER BY id) FROM orders) || (SELECT group_concat(quote(equity) ORDER BY time) FROM marks) ||
		(SELECT group_concat(hex(file) ORDER BY id) FROM models) || (SELECT json_remove(cast(state AS TEXT), '$.Arrived') FROM account)`).Scan(&text))
	return text
}

func killedReplay() (*market.Frame, study.Study) {
	return generated(600, 2, strongEdge), small("model.kind=ridge", "split.test=10")
}

// TestReplayingChild is the process that is killed. It prints a line after each bar.
func TestReplayingChild(t *testing.T) {
	home := os.Getenv("ASSAY_TEST_CHILD_HOME")
	if home == "" {
		t.Skip("it runs only as a child")
	}
	f, _ := killedReplay()
	a := must(live.Open(t.Context(), live.Env{Home: home}, "killed"))
	fmt.Println()
	must(a.Replay(t.Context(), f, &trade.Run{Returns: make([]float64, len(f.Times)-1)}, func(int, int) { fmt.Println() }))
}

func TestKillingAReplayLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	f, s := killedReplay()
	o := assay.Options{Home: t.TempDir(), Frame: f, NoLedger: true}
	began := time.Now()
	want := must(assay.ReplayPaper(t.Context(), s, assay.Replay{Keep: "calm"}, o))
	aStep := time.Since(began) / time.Duration(want.Bars)

	stopped := o
	ctx, stop := context.WithCancel(t.Context())
	stopped.Progress = func(stage string, _, _ int) {
		if stage == "Replaying" {
			stop()
		}
	}
	if _, err := assay.ReplayPaper(ctx, s, assay.Replay{Keep: "killed"}, stopped); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestReplayingChild$")
		child.Env = append(os.Environ(), "ASSAY_TEST_CHILD_HOME="+o.Home)
		lines := must(child.StdoutPipe())
		check(t, child.Start())
		must(io.ReadFull(lines, make([]byte, 1+random.IntN(2))))
		time.Sleep(time.Duration(random.Float64() * float64(min(aStep, time.Millisecond))))
		_, _ = child.Process.Kill(), child.Wait() // it dies of the one, which the other reports
	}
	list := must(live.List(t.Context(), live.Env{Home: o.Home})).Accounts
	t.Logf("the kills left it on %s, of %s to %s", list[1].Time, want.From, want.To)
	got := must(assay.ReplayPaper(t.Context(), s, assay.Replay{Keep: "killed"}, o))
	if got.Mismatches != 0 || got.Orders != want.Orders || list[1].Time < f.When(250) || contents(t, o.Home, "killed") != contents(t, o.Home, "calm") {
		t.Errorf("replay = %+v, want %+v", got, want)
	}
}

func TestStepsAtOnceTradeEachBarOnce(t *testing.T) {
	f := generated(350, 3, strongEdge)
	calm := newDesk(t, small()).start(f.Head(300), assay.Paper{Limits: loose})
	want := calm.step(f).Orders
	d := newDesk(t, small()).start(f.Head(300), assay.Paper{Limits: loose})
	accounts := []*live.Account{d.Account, d.open(), d.open()}
	var got []result.Signal
	for bar := 304; bar < 350; bar += 5 {
		d.publish(f.Head(bar + 1))
		steps := make([]*result.Step, len(accounts))
		var all sync.WaitGroup
		for i, a := range accounts {
			all.Go(func() { steps[i] = must(a.Step(t.Context())) })
		}
		all.Wait()
		for _, step := range steps {
			got = append(got, step.Orders...)
		}
	}
	if len(want) == 0 || !sameOrders(got, want, 0) || contents(t, d.env.Home, "test") != contents(t, calm.env.Home, "test") {
		t.Errorf("%d orders, want %d", len(got), len(want))
	}
}

// formatOne copies the stored account, which later formats must still open, to a new home.
func formatOne(t *testing.T) (d *desk, path string) {
	t.Helper()
	d = newDesk(t, small())
	path = filepath.Join(d.env.Home, "paper", "test.db")
	check(t, os.Mkdir(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, must(os.ReadFile("testdata/format1.db")), 0o600))
	return d, path
}

func TestFormatOneGoesOnTrading(t *testing.T) {
	d, _ := formatOne(t)
	d.Account = d.open()
	history := must(d.History(t.Context()))
	before, last := d.status(), len(history.Times)-1
	if before.Bars != 3 || before.Orders != 1 || len(before.Checklist) != 4 || len(before.Positions) != 1 {
		t.Fatalf("status = %+v", before)
	}
	// It is fully invested, so a rise of a tenth is all its own.
	closed := history.Column(market.Close)[last]
	d.publish(must(market.New(market.Dates, market.Series{
		Symbol: history.Symbols[0], Times: []market.Time{history.Times[last], history.Times[last] + market.Day},
		Columns: []market.Column{{Name: market.Close, Values: []float64{closed, 1.1 * closed}}},
	})))
	if step := must(d.Step(t.Context(), d.file)); math.Abs(float64(step.Equity/before.Equity)-1.1) > 1e-9 || step.Halt != nil {
		t.Errorf("step = %+v", step)
	}
}

func TestStrangeAccountsAreRefusedUntouched(t *testing.T) {
	for statement, want := range map[string]string{
		"PRAGMA user_version = 2": "format 2", "PRAGMA application_id = 5": "another program's",
		"UPDATE account SET terms = '{}'": "damaged", "UPDATE account SET state = '{}'": "damaged", "DELETE FROM bars WHERE id > 1": "damaged",
		"UPDATE bars SET cells = substr(cells, 1, 99)": "damaged", "UPDATE models SET file = replace(file, 'rule', 'rsi')": "checksum",
	} {
		d, path := formatOne(t)
		db := must(sql.Open("sqlite", path))
		must(db.ExecContext(t.Context(), statement))
		check(t, db.Close())
		before := must(os.ReadFile(path))
		a, err := live.Open(t.Context(), d.env, "test")
		if err == nil {
			_, err = a.Status(t.Context())
			check(t, a.Close())
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) || !bytes.Equal(before, must(os.ReadFile(path))) {
			t.Errorf("%s: err = %v, want the path and %q", statement, err, want)
		}
	}
}

// BenchmarkStep is a whole step in a new process, file and all, on ten years of 500 symbols.
func BenchmarkStep(b *testing.B) {
	const bars = 2520
	f := generated(bars+100, 500)
	d := newDesk(b, small("split.train=2400", "split.test=1000", "model.hidden=[16]", "model.seeds=5", "model.epochs=1", "split.holdout=0")).start(f.Head(bars), assay.Paper{Limits: loose})
	for n := bars + 1; b.Loop(); n++ {
		b.StopTimer()
		d.publish(f.Head(n))
		b.StartTimer()
		a := must(live.Open(b.Context(), d.env, "test"))
		if step := must(a.Step(b.Context())); step.Bars != 1 {
			b.Fatal(step)
		}
		check(b, a.Close())
	}
}
