package broker_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/live/broker"
	"github.com/assay/assay/live/broker/brokertest"
)

func TestAFaultyOrderIsPlacedOnce(t *testing.T) {
	for fault := brokertest.Timeout; fault <= brokertest.ErrorAfter; fault++ {
		s, posts := serve(t), 0
		s.Inject(func(r *http.Request) brokertest.Fault {
			if r.Method == http.MethodPost {
				if posts++; posts == 1 {
					return fault
				}
			}
			return brokertest.None
		})
		if r := sync(t, s, target(0, amounts{"AAA": 0.5})); !r.Done || len(r.Sent) != 1 {
			t.Errorf("fault %d: %+v", fault, r)
		}
		wantOrders(t, s, "AAA 50 filled")
		if arrived := fault == brokertest.TimeoutAfter || fault == brokertest.DropAfter || fault == brokertest.ErrorAfter; arrived != (posts == 1) {
			t.Errorf("fault %d took %d posts", fault, posts)
		}
	}
}

func TestADuplicateIsTheFirstOrder(t *testing.T) {
	s := serve(t)
	s.SetOpen(false)
	s.Hold("BBB", 5)
	// The purchase is refused for its id, and the sale for the shares that it holds.
	for _, o := range []broker.Order{{ID: "a", Symbol: "AAA", Shares: 5}, {ID: "b", Symbol: "BBB", Shares: -5}} {
		first, _ := s.Broker().Submit(t.Context(), o)
		if again, err := s.Broker().Submit(t.Context(), o); err != nil || again != first || first.State != broker.Working {
			t.Errorf("%+v, then %+v, %v", first, again, err)
		}
	}
	wantOrders(t, s, "AAA 5 accepted", "BBB -5 accepted")
}

func TestTheServerEnforcesTheRules(t *testing.T) {
	s := serve(t)
	s.Hold("AAA", 5)
	for reason, o := range map[string]broker.Order{
		"insufficient qty":  {ID: "flip", Symbol: "AAA", Shares: -8},
		"fractional orders": {ID: "short", Symbol: "BBB", Shares: -1.5},
		"not fractionable":  {ID: "part", Symbol: "CCC", Shares: 1.5},
		"at least 1":        {ID: "tiny", Symbol: "BBB", Shares: 0.01},
		"buying power":      {ID: "huge", Symbol: "BBB", Shares: 1e5},
		"sold short":        {ID: "coin", Symbol: "BTC/USD", Shares: -1},
		"48 characters":     {ID: strings.Repeat("x", 49), Symbol: "BBB", Shares: 1},
	} {
		if got, err := s.Broker().Submit(t.Context(), o); err != nil || got.State != broker.Rejected || !strings.Contains(got.Reason, reason) {
			t.Errorf("%+v, %v; want %q", got, err, reason)
		}
	}
	wantOrders(t, s)
}

func TestCancellingTooLateIsNoError(t *testing.T) {
	b := serve(t).Broker()
	o, err := b.Submit(t.Context(), broker.Order{ID: "a", Symbol: "AAA", Shares: 5})
	if err = errors.Join(err, b.Cancel(t.Context(), o)); err != nil {
		t.Error(err)
	}
}

func TestKeysAreNeverShown(t *testing.T) {
	s := serve(t)
	s.Inject(func(*http.Request) brokertest.Fault { return brokertest.ErrorAfter })
	b := s.Broker()
	_, err := b.Positions(t.Context())
	if text := fmt.Sprintf("%v %+v", err, b); !strings.Contains(text, "gave up after 6 attempts") || strings.Contains(text, brokertest.Secret) {
		t.Error(text)
	}

	t.Setenv("APCA_API_SECRET_KEY", "wrong")
	if _, err := s.Broker().Positions(t.Context()); err == nil || !strings.Contains(err.Error(), "keys of a paper account") {
		t.Errorf("a wrong key gave %v", err)
	}
	t.Setenv("APCA_API_SECRET_KEY", "")
	_, err = broker.Alpaca(s.Options())
	if _, ok := errors.AsType[*setting.Error](err); !ok || !strings.Contains(err.Error(), "APCA_API_SECRET_KEY") {
		t.Errorf("no key gave %v", err)
	}
}

func TestTheOverrideIsOnlyForThisMachine(t *testing.T) {
	o := serve(t).Options()
	o.Loopback = netip.MustParseAddrPort("192.0.2.1:80") // reserved for documentation, and never dialled
	if _, err := broker.Alpaca(o); err == nil || !strings.Contains(err.Error(), "not a loopback address") {
		t.Errorf("got %v", err)
	}
}
