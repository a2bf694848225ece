package broker_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/live/broker"
	"github.com/assay/assay/live/broker/brokertest"
)

type (
	amounts   = map[string]float64
	positions = map[string]broker.Position
)

var (
	prices = amounts{"AAA": 10, "BBB": 30, "CCC": 70, "BTC/USD": 40_000}
	monday = time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC)
)

func serve(t *testing.T) *brokertest.Server {
	s := brokertest.New(t)
	for symbol, price := range prices {
		s.List(symbol, brokertest.Asset{Price: price, WholeShares: symbol == "CCC"})
	}
	return s
}

func target(day int, weights amounts) broker.Target {
	return broker.Target{Account: "one", Time: monday.AddDate(0, 0, day), Capital: 1000, Weights: weights, Prices: prices}
}

func sync(t *testing.T, s *brokertest.Server, target broker.Target) broker.Report {
	t.Helper()
	r, err := broker.Sync(t.Context(), s.Broker(), target)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func accepted(s *brokertest.Server) (list []string) {
	for _, o := range s.Orders() {
		list = append(list, fmt.Sprint(o.Symbol, " ", o.Shares, " ", o.Status))
	}
	return list
}

func wantOrders(t *testing.T, s *brokertest.Server, want ...string) {
	t.Helper()
	if got := accepted(s); !slices.Equal(got, want) {
		t.Errorf("the broker has %q, want %q", got, want)
	}
}

func TestSizesAndRepeats(t *testing.T) {
	s := serve(t)
	goal := target(0, amounts{"AAA": 0.255, "BBB": -0.5, "CCC": 0.5, "BTC/USD": 0.1})
	s.List("AAA", brokertest.Asset{Price: 10.02})
	for call, sent := range []int{4, 0} {
		r := sync(t, s, goal)
		if !r.Done || len(r.Sent) != sent || len(r.Fills) != 4 || r.Fills[0].Price != 10.02 || r.Fills[1].Filled != -16 {
			t.Errorf("call %d reported %+v", call, r)
		}
		if want := (amounts{"AAA": 25.5, "BBB": -16, "CCC": 7, "BTC/USD": 0.0025}); !maps.Equal(r.Held, want) {
			t.Errorf("held %v, want %v", r.Held, want)
		}
	}
	wantOrders(t, s, "AAA 25.5 filled", "BBB -16 filled", "BTC/USD 0.0025 filled", "CCC 7 filled")
	if equity, err := s.Broker().Equity(t.Context()); equity != 100_000 || err != nil {
		t.Errorf("equity is %v, %v", equity, err)
	}
	// Stored orders are found by this id, so it must never change.
	if id := s.Orders()[0].ClientID; id != "assay-7692c3ad3540-72f10c09bfe72ddb0b36-m0" {
		t.Errorf("the id is %s", id)
	}
}

func TestASplitSinceTheDecisionChangesTheSize(t *testing.T) {
	// The decision is for $500 at a price of 10.
	for name, c := range map[string]struct {
		held, price, split float64
		orders             []string
	}{
		"held through 1:10":  {5, 102, 0.1, nil},
		"held through 3:2":   {75, 6.8, 1.5, nil},
		"added to after 4:1": {80, 2.45, 4, []string{"AAA 120 filled"}},
		"reversed after 1:5": {-4, 50, 0.2, []string{"AAA 4 filled", "AAA 10 filled"}},
		"opened after 1:10":  {0, 100, 0.1, []string{"AAA 50 filled", "AAA -45 filled"}},
		"an ordinary fall":   {50, 8, 0, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t)
			s.List("AAA", brokertest.Asset{Price: c.price})
			s.Hold("AAA", c.held)
			for range 2 {
				if r := sync(t, s, target(0, amounts{"AAA": 0.5})); !r.Done || r.Splits["AAA"] != c.split {
					t.Errorf("%+v", r)
				}
				wantOrders(t, s, c.orders...)
			}
		})
	}
}

func TestAnOrderThatWaitedThroughASplitIsCorrected(t *testing.T) {
	s, goal := serve(t), target(0, amounts{"AAA": 0.5})
	s.SetOpen(false)
	sync(t, s, goal)
	s.List("AAA", brokertest.Asset{Price: 100})
	s.SetOpen(true)
	sync(t, s, goal)
	wantOrders(t, s, "AAA 50 filled", "AAA -45 filled")
}

func TestAnAnnouncedSplitSizesTheFirstOrder(t *testing.T) {
	// The decision, on the evening before, is for $500 at a price of 10.
	for name, c := range map[string]struct {
		days, newShares, oldShares int
		before, after, price       float64
		orders                     []string
	}{
		"opened after 1:10":          {0, 1, 10, 0, 0, 100, []string{"AAA 5 filled"}},
		"opened after 4:1":           {0, 4, 1, 0, 0, 2.5, []string{"AAA 50 filled", "AAA 150 filled"}},
		"added to after 5:4":         {0, 5, 4, 20, 25, 8.1, []string{"AAA 37.5 filled"}},
		"cut after 1:10":             {0, 1, 10, 80, 8, 100, []string{"AAA -3 filled"}},
		"the price allowed for 1:10": {0, 1, 10, 0, 0, 10, []string{"AAA 5 filled", "AAA 45 filled"}},
		"the price allowed for 4:1":  {0, 4, 1, 0, 0, 10, []string{"AAA 50 filled"}},
		"1:10 is still to come":      {3, 1, 10, 0, 0, 10, []string{"AAA 50 filled"}},
		"1:10 is past":               {-1, 1, 10, 0, 0, 10, []string{"AAA 50 filled"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, goal := serve(t), target(0, amounts{"AAA": 0.5})
			goal.Time = s.Now().AddDate(0, 0, -1)
			s.Announce("AAA", s.Now().AddDate(0, 0, c.days), c.newShares, c.oldShares)
			s.Hold("AAA", c.before)
			s.SetOpen(false)
			if r := sync(t, s, goal); !slices.Equal(r.Pending, []string{"AAA"}) || (len(r.Sent) == 0) != (c.days == 0) {
				t.Errorf("in the evening: %+v", r)
			}
			s.Hold("AAA", c.after)
			s.List("AAA", brokertest.Asset{Price: c.price})
			s.SetOpen(true)
			for range 2 {
				if r := sync(t, s, goal); !r.Done {
					t.Errorf("%+v", r)
				}
				wantOrders(t, s, c.orders...)
			}
		})
	}
}

func TestChangesUnderADollarAreLeft(t *testing.T) {
	s := serve(t)
	s.Hold("AAA", 49.95)
	s.Hold("BBB", 0.01)
	if r := sync(t, s, target(0, amounts{"AAA": 0.5, "BBB": 0})); !r.Done {
		t.Errorf("%+v", r)
	}
	wantOrders(t, s, "BBB -0.01 filled")
}

func TestAReversalWaitsForItsClose(t *testing.T) {
	s := serve(t)
	s.Hold("AAA", 5.5)
	s.SetOpen(false)
	goal := target(0, amounts{"AAA": -0.08})
	for range 2 {
		if r := sync(t, s, goal); r.Done || !slices.Equal(r.Pending, []string{"AAA"}) || r.Differences != nil {
			t.Errorf("%+v", r)
		}
	}
	wantOrders(t, s, "AAA -5.5 accepted")
	s.SetOpen(true)
	if r, err := broker.Review(t.Context(), s.Broker(), goal); err != nil || r.Done || len(r.Fills) != 1 || r.Sent != nil {
		t.Errorf("the review is %+v, %v", r, err)
	}
	if r := sync(t, s, goal); !r.Done || len(r.Fills) != 2 {
		t.Errorf("%+v", r)
	}
	wantOrders(t, s, "AAA -5.5 filled", "AAA -8 filled")
}

func TestSalesPayForPurchases(t *testing.T) {
	s := serve(t)
	first, second := target(0, amounts{"AAA": 0, "BBB": 1.5}), target(1, amounts{"AAA": 1.5, "BBB": 0})
	first.Capital, second.Capital = 100_000, 100_000
	sync(t, s, first)
	sync(t, s, second)
	wantOrders(t, s, "BBB 5000 filled", "BBB -5000 filled", "AAA 15000 filled")
}

func TestPartialFills(t *testing.T) {
	s := serve(t)
	s.List("AAA", brokertest.Asset{Price: 10, Part: 0.5})
	goal := target(0, amounts{"AAA": 0.8})
	if r := sync(t, s, goal); r.Done || len(r.Pending) != 1 || r.Fills[0].Filled != 40 {
		t.Errorf("%+v", r)
	}
	s.Expire()
	sync(t, s, goal)
	s.List("AAA", brokertest.Asset{Price: 11})
	s.Fill()
	if r := sync(t, s, goal); !r.Done || r.Fills[1].Price != 10.5 {
		t.Errorf("%+v", r)
	}
	wantOrders(t, s, "AAA 80 expired", "AAA 40 filled")
}

func TestRejectionsStopOnlyTheirSymbol(t *testing.T) {
	s := serve(t)
	s.List("AAA", brokertest.Asset{Price: 10, HardToBorrow: true})
	s.List("BBB", brokertest.Asset{Price: 30, RejectLater: true})
	s.Hold("AAA", 3)
	goal := target(0, amounts{"AAA": -0.1, "BBB": 0.3, "CCC": 0.7, "ZZZ": 0.1})
	goal.Prices = amounts{"AAA": 10, "BBB": 30, "CCC": 70, "ZZZ": 3}
	for range 2 {
		r := sync(t, s, goal)
		if r.Done || r.Pending != nil || len(r.Rejected) != 3 || len(r.Differences) != 3 {
			t.Fatalf("%+v", r)
		}
		for i, reason := range []string{"cannot be sold short", "rejected after", "not found"} {
			if !strings.Contains(r.Rejected[i].Reason, reason) {
				t.Errorf("the reason is %q, want %q", r.Rejected[i].Reason, reason)
			}
		}
	}
	wantOrders(t, s, "AAA -3 filled", "BBB 10 rejected", "CCC 10 filled")
}

func TestReconciles(t *testing.T) {
	s := serve(t)
	next := target(1, amounts{"aaa": 0.5, "BBB": 0.3})
	next.Prices = amounts{"aaa": 10, "BBB": 30}
	next.Expected = amounts{"aaa": 50, "BBB": 10}
	s.Hold("AAA", 20)
	s.Hold("BBB", 10)
	s.Hold("CCC", 9)
	r := sync(t, s, next)
	if want := []broker.Difference{{Symbol: "aaa", Held: 20, Expected: 50, Before: true}}; !r.Done || !slices.Equal(r.Differences, want) {
		t.Errorf("%+v", r)
	}
	wantOrders(t, s, "AAA 30 filled")
}

func TestALaterDecisionReplacesWorkingOrders(t *testing.T) {
	s := serve(t)
	s.List("AAA", brokertest.Asset{Price: 10, Part: 0.5})
	sync(t, s, target(0, amounts{"AAA": 0.8}))
	s.List("AAA", brokertest.Asset{Price: 10})
	if r := sync(t, s, target(1, amounts{"AAA": 0.1})); !r.Done || len(r.Cancelled) != 1 {
		t.Errorf("%+v", r)
	}
	wantOrders(t, s, "AAA 80 canceled", "AAA -30 filled")
}

func TestFlattenTouchesOnlyItsOwn(t *testing.T) {
	s := serve(t)
	sync(t, s, target(0, amounts{"AAA": 0.5, "BBB": -0.3}))
	s.SetOpen(false)
	other := target(1, amounts{"CCC": 0.7})
	other.Account = "two"
	sync(t, s, other)
	sync(t, s, target(1, amounts{"AAA": 0.9, "BBB": -0.3}))
	for _, open := range []bool{false, false, true} {
		s.SetOpen(open)
		r, err := broker.Flatten(t.Context(), s.Broker(), "one", other.Time, []string{"AAA", "BBB"})
		if err != nil || r.Done != open {
			t.Errorf("%+v, %v", r, err)
		}
	}
	wantOrders(t, s, "AAA 50 filled", "BBB -10 filled", "CCC 10 filled", "AAA 40 canceled", "BBB 10 filled", "AAA -50 filled")
}

// lagging never shows a fill in its positions.
type lagging struct {
	broker.Broker
	held positions
}

func (l lagging) Positions(context.Context) (positions, error) { return l.held, nil }

func TestLaggingPositionsDoubleNothing(t *testing.T) {
	s := serve(t)
	s.Hold("AAA", 5)
	for range 2 {
		if _, err := broker.Sync(t.Context(), lagging{s.Broker(), positions{"AAA": {Shares: 5}}}, target(0, amounts{"AAA": -0.08, "BBB": 0.3})); err != nil {
			t.Fatal(err)
		}
	}
	wantOrders(t, s, "AAA -5 filled", "AAA -8 filled", "BBB 10 filled")
}

func TestBadTargetsSendNothing(t *testing.T) {
	s := serve(t)
	for name, spoil := range map[string]func(*broker.Target){
		"no name":       func(g *broker.Target) { g.Account = "" },
		"no capital":    func(g *broker.Target) { g.Capital = 0 },
		"no price":      func(g *broker.Target) { g.Weights["ZZZ"] = 0.1 },
		"no weight":     func(g *broker.Target) { g.Weights["BBB"] = math.NaN() },
		"two spellings": func(g *broker.Target) { g.Weights["aaa"] = 0 },
	} {
		goal := target(0, amounts{"AAA": 0.5})
		spoil(&goal)
		if _, err := broker.Sync(t.Context(), s.Broker(), goal); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	wantOrders(t, s)
}

func TestMoreOrdersThanAPageOrAMinuteHolds(t *testing.T) {
	const symbols = 520
	s := brokertest.New(t)
	goal := broker.Target{Account: "wide", Time: monday, Capital: 1000, Weights: amounts{}, Prices: amounts{}}
	for i := range symbols {
		symbol := fmt.Sprint("S", i)
		s.List(symbol, brokertest.Asset{Price: 10})
		goal.Weights[symbol], goal.Prices[symbol] = 0.02, 10
	}
	requests := 0
	s.Inject(func(*http.Request) brokertest.Fault { requests++; return brokertest.None })
	if r := sync(t, s, goal); !r.Done || len(r.Fills) != symbols || len(s.Orders()) != symbols || requests > symbols+10 {
		t.Errorf("done is %v after %d requests, with %d fills", r.Done, requests, len(r.Fills))
	}
}

// Calls are cut off at random requests, amid faults, and made again by a new client.
func TestInterruptedCallsEndAsUndisturbedOnes(t *testing.T) {
	faults := []brokertest.Fault{brokertest.Drop, brokertest.DropAfter, brokertest.TooMany, brokertest.Unavailable, brokertest.ErrorAfter}
	for seed := range uint64(15) {
		calm, rough := serve(t), serve(t)
		random := rand.New(rand.NewPCG(seed, 1))
		for day := range 5 {
			goal := target(day, amounts{})
			for _, symbol := range []string{"AAA", "BBB", "CCC"} {
				goal.Weights[symbol] = float64(random.IntN(7)-3) / 7
			}
			sync(t, calm, goal)
			for done := false; !done; {
				ctx, kill := context.WithCancel(t.Context())
				chance := rand.New(rand.NewPCG(random.Uint64(), 2))
				rough.Inject(func(*http.Request) brokertest.Fault {
					if chance.IntN(12) == 0 {
						kill()
					} else if i := chance.IntN(4 * len(faults)); i < len(faults) {
						return faults[i]
					}
					return brokertest.None
				})
				r, err := broker.Sync(ctx, rough.Broker(), goal)
				kill()
				if done = err == nil; done && !r.Done {
					t.Fatalf("seed %d: %+v", seed, r)
				}
			}
		}
		got, want := accepted(rough), accepted(calm)
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the broker has %q, want %q", seed, got, want)
		}
	}
}
