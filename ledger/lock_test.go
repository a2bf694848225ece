package ledger

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"
)

func wantCut(t *testing.T, cut Cut, bar int) {
	t.Helper()
	if !cut.Locked || cut.At != day(bar) {
		t.Errorf("locked = %v from %v, want it from %v", cut.Locked, cut.At.UTC(), day(bar).UTC())
	}
}

func TestTheCutStaysPut(t *testing.T) {
	f := fresh(t)
	wantCut(t, f.cut(0.1, stock(1, 0, 1000)), 900)
	f.try(stock(1, 0, 1000))
	wantCut(t, f.cut(0.3, stock(1, 0, 1000)), 900)
	wantCut(t, f.cut(0.01, stock(1, 0, 1500)), 900)
	wantCut(t, f.cut(0.1, stock(1, 0, 500)), 900)
	wantCut(t, f.cut(0.1, stock(1, 920, 1100)), 900)
}

func TestAskingLeavesNoTrace(t *testing.T) {
	f := fresh(t)
	m := f.market(stock(1, 0, 1000))
	must(m.Cut(t.Context(), 0.9))
	must(m.Cut(t.Context(), 0))
	must(m.Holdout(t.Context(), "study", 0.5))
	must(f.Runs(t.Context(), m))
	if n := f.number("SELECT count(*) FROM series"); n != 0 {
		t.Errorf("%d series were stored", n)
	}
	wantCut(t, must(m.Cut(t.Context(), 0.1)), 900)
}

func TestOnlyDirectMatchesPassOnTheirCut(t *testing.T) {
	f := fresh(t)
	f.try(stock(1, 0, 400))
	f.try(stock(1, 600, 1000))
	wantCut(t, f.cut(0.1, stock(1, 0, 1000)), 360)
	f.try(stock(1, 0, 1000))
	wantCut(t, f.cut(0.1, stock(1, 600, 1000)), 960)
}

func TestAPanelTakesTheEarliestStandingCut(t *testing.T) {
	f := fresh(t)
	a, b, c := stock(1, 0, 1000), stock(2, 0, 1000), stock(3, 0, 1000)
	f.record(0.2, Run{}, f.market(b))
	f.record(0.3, Run{}, f.market(c))
	if cut := f.cut(0.1, a, b, c); cut.At != day(700) || cut.Symbol != "S3" {
		t.Errorf("cut = %+v, want that of S3", cut)
	}
	check(t, f.market(c).Spend(t.Context(), "replayed"))
	wantCut(t, f.cut(0.1, a, b, c), 800)
	f.try(a, b, c)
	wantCut(t, f.cut(0.1, a), 900)
}

func TestADelistedMemberDoesNotLockAPanelEarly(t *testing.T) {
	wantCut(t, fresh(t).cut(0.1, stock(1, 0, 1000), stock(2, 0, 100)), 900)
}

func TestShareZeroSpendsTheLockForGood(t *testing.T) {
	for _, seenBefore := range []bool{false, true} {
		f := fresh(t)
		if seenBefore {
			f.try(stock(1, 0, 990))
		}
		if cut := f.cut(0, stock(1, 0, 1000)); cut.Locked || cut.Spent != nil {
			t.Errorf("cut = %+v, want open and not yet spent", cut)
		}
		entry := f.record(0, Run{Label: "greedy"}, f.market(stock(1, 0, 1000)))
		f.record(0, Run{Label: "later"}, f.market(stock(1, 0, 1000)))
		for _, end := range []int{990, 1000, 1200} {
			cut := f.cut(0.1, stock(1, 0, end))
			if s := cut.Spent; cut.Locked || s == nil || s.Run != entry.ID || s.Label != "greedy" ||
				s.Reason != "split.holdout = 0" || time.Since(s.Time).Abs() > time.Hour {
				t.Errorf("%d bars: cut = %+v", end, cut)
			}
		}
	}
}

func TestRecordRefusesAStaleCut(t *testing.T) {
	f := fresh(t)
	m := f.market(stock(1, 0, 1000))
	cut := must(m.Cut(t.Context(), 0.1))
	f.record(0.2, Run{}, f.market(stock(1, 0, 1000)))
	run := Run{Key: "k", Settings: "s", LastScored: day(899)}
	if _, err := m.Record(t.Context(), cut, run); !errors.Is(err, ErrChanged) {
		t.Errorf("err = %v, want ErrChanged", err)
	}
	if _, err := m.Record(t.Context(), must(m.Cut(t.Context(), 0.1)), run); err == nil || !strings.Contains(err.Error(), "locked from 2002-03-11") {
		t.Errorf("scoring past the cut: err = %v", err)
	}
	if n := len(must(f.Runs(t.Context(), nil))); n != 1 {
		t.Errorf("%d runs, want 1", n)
	}
}

func TestBadShares(t *testing.T) {
	m := fresh(t).market(stock(1, 0, 10))
	for _, share := range []float64{-0.1, 1, math.NaN()} {
		if _, err := m.Cut(t.Context(), share); err == nil {
			t.Errorf("a share of %v was accepted", share)
		}
	}
	wantCut(t, must(m.Cut(t.Context(), 0.999)), 0)
	wantCut(t, must(m.Cut(t.Context(), 0.001)), 9)
}

func TestListingLocks(t *testing.T) {
	f := fresh(t)
	f.try(stock(1, 0, 1000))
	f.try(stock(1, 0, 1010))
	check(t, f.market(stock(2, 0, 100)).Spend(t.Context(), "replayed"))
	locks := must(f.Locks(t.Context(), nil))
	if len(locks) != 2 || locks[0] != (Lock{Symbol: "S1", Cut: day(900)}) || locks[1].Spent.Reason != "replayed" {
		t.Errorf("locks = %+v", locks)
	}
	if locks = must(f.Locks(t.Context(), f.market(stock(2, 0, 200)))); len(locks) != 1 || locks[0].Symbol != "S2" {
		t.Errorf("locks of S2 = %+v", locks)
	}
}
