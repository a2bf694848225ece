package live_test

import (
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/live/broker/brokertest"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
)

// brokered starts an account that holds f's one symbol at a broker, whose fills are so much worse than the next open.
func brokered(t *testing.T, f *market.Frame, d *desk, slip float64) (server *brokertest.Server, quote func(bar int)) {
	t.Helper()
	server = brokertest.New(t)
	quote = func(bar int) {
		server.List(f.Symbols[0], brokertest.Asset{Price: f.Column(market.Open)[bar] * (1 + slip)})
	}
	quote(300)
	d.env.Broker = server.Broker()
	d.start(f.Head(300), assay.Paper{Alpaca: true, Capital: 10_000, Limits: watch.Limits{Drawdown: 0.15}})
	return server, quote
}

func TestTheBrokerCopiesTheAccountAndGoesFlatWithIt(t *testing.T) {
	f := scaled(generated(310, 1), 306, 310, 0.8, 1)
	d, symbol := newDesk(t, alwaysLong()), f.Symbols[0]
	server, quote := brokered(t, f, d, 0.0002)

	server.Inject(func(r *http.Request) brokertest.Fault {
		if r.Method == http.MethodPost || len(r.URL.Query()["client_order_id"]) > 0 {
			return brokertest.ErrorAfter
		}
		return brokertest.None
	})
	if _, err := d.Step(t.Context()); err == nil || strings.Contains(err.Error(), brokertest.Secret) {
		t.Errorf("err = %v", err)
	}
	server.Inject(nil)
	must(d.open().Step(t.Context()))
	if want := 10_000 / f.Column(market.Close)[299]; len(server.Orders()) != 1 || math.Abs(server.Held(symbol)/want-1) > 1e-6 {
		t.Fatalf("orders %v, want one for %v", server.Orders(), want)
	}
	quote(301)
	d.step(f.Head(301))
	if p := d.status(); math.Abs(float64(p.Live.SlippageBps)-2) > 0.01 || p.Broker != "alpaca" {
		t.Errorf("slippage = %v bp, want 2", p.Live.SlippageBps)
	}
	sent := len(server.Orders())
	if d.follow(f, 301, 304); len(server.Orders()) != sent {
		t.Errorf("a position that was only held was traded: %v", server.Orders())
	}

	held := server.Held(symbol)
	server.Hold(symbol, 3)
	if step := d.step(f.Head(305)); len(step.Warnings) != 1 || !strings.Contains(step.Warnings[0], "held 3 ") || math.Abs(server.Held(symbol)-held) > 1e-6 {
		t.Errorf("warnings %q; the broker holds %v, want %v", step.Warnings, server.Held(symbol), held)
	}
	if step := d.step(f); step.Halt == nil || server.Held(symbol) != 0 {
		t.Errorf("halt %+v; the broker holds %v", step.Halt, server.Held(symbol))
	}
	server.Hold(symbol, 7) // as its successor might
	if d.step(f); server.Held(symbol) != 7 {
		t.Error("a halted account closed a position that was opened after it had gone flat")
	}
}

func TestASplitAtTheBrokerIsFollowedAndReported(t *testing.T) {
	f := generated(301, 1)
	d := newDesk(t, alwaysLong())
	server, _ := brokered(t, f, d, 0)
	must(d.Step(t.Context()))
	symbol, sent := f.Symbols[0], len(server.Orders())
	server.List(symbol, brokertest.Asset{Price: 10 * f.Column(market.Open)[300]})
	server.Hold(symbol, server.Held(symbol)/10)
	if step := must(d.Step(t.Context())); len(step.Warnings) != 1 || !strings.Contains(step.Warnings[0], "split") || len(server.Orders()) != sent {
		t.Errorf("warnings %q; orders %v", step.Warnings, server.Orders())
	}
}

func TestBadFillsTripTheSlippageLimit(t *testing.T) {
	f := generated(340, 1)
	d := newDesk(t, alwaysLong("model.entry=ret(1) > 0"))
	server, _ := brokered(t, f, d, 0)
	for bar := 300; bar < 339; bar++ {
		slip := math.Copysign(0.005, f.Column(market.Close)[bar]-f.Column(market.Close)[bar-1])
		server.List(f.Symbols[0], brokertest.Asset{Price: f.Column(market.Open)[bar+1] * (1 + slip)})
		if step := d.step(f.Head(bar + 1)); step.Halt != nil {
			if step.Halt.Limit != watch.Slippage || server.Held(f.Symbols[0]) != 0 {
				t.Errorf("halt %+v; the broker holds %v", step.Halt, server.Held(f.Symbols[0]))
			}
			return
		}
	}
	t.Errorf("no halt: %+v", d.status().Limits)
}

func TestAnAccountLeavesOthersPositionsAlone(t *testing.T) {
	f, server := generated(300, 1), brokertest.New(t)
	server.List(f.Symbols[0], brokertest.Asset{Price: 10})
	server.Hold(f.Symbols[0], 5)
	d := newDesk(t, alwaysLong())
	d.env.Broker = server.Broker()
	d.publish(f)
	if _, err := assay.StartPaper(t.Context(), d.study, assay.Paper{Name: "a", Alpaca: true, Env: d.env}, d.options()); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Errorf("err = %v", err)
	}
}
