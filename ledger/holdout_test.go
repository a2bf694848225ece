package ledger

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func wantSpent(t *testing.T, err error, words string) {
	t.Helper()
	if _, ok := errors.AsType[*SpentError](err); !ok || !strings.Contains(err.Error(), words) {
		t.Errorf("err = %v, want a SpentError with %q", err, words)
	}
}

func TestTheHoldoutOpensOnce(t *testing.T) {
	for _, seenBefore := range []bool{false, true} {
		f := fresh(t)
		if seenBefore {
			f.try(stock(1, 0, 1000))
		}
		look := must(f.open("first", f.market(stock(1, 0, 1000))))
		if look.Cut != day(900) || !slices.Equal(look.Fresh, []string{"S1"}) || look.Answer != nil {
			t.Errorf("look = %+v", look)
		}
		for _, end := range []int{1000, 1100} {
			m := f.market(stock(1, 0, end))
			_, err := f.open("second", m)
			wantSpent(t, err, ", first;")
			if look = must(f.open("first", m)); string(look.Answer) != `"first"` || look.Opened.Label != "first" {
				t.Errorf("asking again: look = %+v", look)
			}
			if must(m.Cut(t.Context(), 0.1)).Locked {
				t.Error("the dates were not released")
			}
			f.record(0.1, Run{}, m)
		}
	}
}

func TestSeenSymbolsAreLeftOut(t *testing.T) {
	f := fresh(t)
	f.record(0.2, Run{}, f.market(stock(1, 0, 1000)))
	f.try(stock(2, 0, 990))
	f.record(0, Run{}, f.market(stock(3, 0, 1000)))
	m := f.market(stock(1, 0, 1000), stock(2, 0, 1000), stock(3, 0, 1000), stock(4, 0, 1000), stock(5, 0, 500))
	look := must(f.open("study", m))
	if look.Cut != day(800) || !slices.Equal(look.Fresh, []string{"S1", "S4"}) || len(look.LeftOut) != 3 {
		t.Fatalf("look = %+v", look)
	}
	for i, want := range []LeftOut{{"S2", "scored it up to 2002-06-09"}, {"S3", "split.holdout = 0"}, {"S5", "end before"}} {
		if got := look.LeftOut[i]; got.Symbol != want.Symbol || !strings.Contains(got.Why, want.Why) {
			t.Errorf("left out %+v, want %+v", got, want)
		}
	}
	_, err := f.open("another", m)
	wantSpent(t, err, "the holdout was opened")
}

func TestAnAnswerBelongsToItsMarket(t *testing.T) {
	f := fresh(t)
	a, b, c := stock(1, 0, 300), stock(2, 0, 300), stock(3, 0, 300)
	must(f.open("study", f.market(a)))
	must(f.open("study", f.market(a, b)))
	must(f.open("study", f.market(c)))
	if alone, both := must(f.open("study", f.market(a))), must(f.open("study", f.market(b, a))); alone.Opened.Run != 1 || both.Opened.Run != 2 {
		t.Errorf("answers of runs %d and %d, want 1 and 2", alone.Opened.Run, both.Opened.Run)
	}
	for _, m := range []*Market{f.market(b), f.market(b, c)} {
		_, err := f.open("study", m)
		wantSpent(t, err, "the holdout was opened")
	}
}

func TestNothingToOpen(t *testing.T) {
	f := fresh(t)
	check(t, f.market(stock(1, 0, 300)).Spend(t.Context(), "replayed past the cut"))
	_, err := f.open("study", f.market(stock(1, 0, 300)))
	wantSpent(t, err, "replayed past the cut")

	f.try(stock(2, 0, 400))
	f.try(stock(2, 600, 1000))
	_, err = f.open("study", f.market(stock(2, 0, 1000)))
	wantSpent(t, err, "already scored")

	if _, err = f.open("study", f.market(stock(2, 0, 200))); err == nil || !strings.Contains(err.Error(), "end before") {
		t.Errorf("a file that ends early: err = %v", err)
	}
	if _, err = f.market(stock(3, 0, 200)).Holdout(t.Context(), "study", 0); err == nil || !strings.Contains(err.Error(), "locks none") {
		t.Errorf("share 0: err = %v", err)
	}
}

func TestAStaleLookIsRefused(t *testing.T) {
	f := fresh(t)
	a, b := stock(1, 0, 300), stock(2, 0, 300)
	m := f.market(a, b)
	open := func(look Look) error {
		_, err := m.Open(t.Context(), look, f.complete(Run{Settings: look.settings}, m), []byte("{}"))
		return err
	}
	stale := must(m.Holdout(t.Context(), "one", 0.1))
	f.record(0, Run{}, f.market(b))
	if err := open(stale); !errors.Is(err, ErrChanged) {
		t.Errorf("after a member was seen: err = %v", err)
	}
	one, two := must(m.Holdout(t.Context(), "one", 0.1)), must(m.Holdout(t.Context(), "two", 0.1))
	check(t, open(one))
	if err := open(one); !errors.Is(err, ErrChanged) {
		t.Errorf("the same study twice: err = %v", err)
	}
	wantSpent(t, open(two), "the holdout was opened")
}
