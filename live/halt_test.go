package live_test

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/live"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/result"
)

func TestADrawdownHaltsGoesFlatAndIsAnnouncedOnce(t *testing.T) {
	var told []string
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Halt result.Halt }
		check(t, json.NewDecoder(r.Body).Decode(&message))
		if told = append(told, message.Halt.Limit); len(told) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer hook.Close()
	t.Setenv(live.WebhookVariable, hook.URL+"/secret")

	f := scaled(generated(320, 1), 305, 320, 0.8, 1)
	d := newDesk(t, alwaysLong()).start(f.Head(300), assay.Paper{Limits: watch.Limits{Drawdown: 0.15}})
	d.publish(f.Head(310))
	step, err := d.Step(t.Context())
	if err == nil || !strings.Contains(err.Error(), "502") || strings.Contains(err.Error(), "secret") {
		t.Errorf("err = %v", err)
	}
	if step.Halt == nil || step.Halt.Limit != watch.Drawdown || step.Halt.Bar != f.When(305) || len(step.Orders) != 1 || step.Orders[0].Weight != 0 {
		t.Fatalf("step = %+v", step)
	}
	d.Account = d.open()
	d.follow(f, 310, 320)
	opens := f.Column(market.Open)
	if p := d.status(); p.Halt == nil || len(p.Positions) != 0 || math.Abs(float64(p.Equity)-opens[306]/opens[300]) > 1e-12 || len(told) != 2 || told[1] != watch.Drawdown {
		t.Errorf("status = %+v, and the webhook heard %q", p, told)
	}
}

func TestAWebhookThatIsDownIsNotNamed(t *testing.T) {
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	hook.Close()
	t.Setenv(live.WebhookVariable, hook.URL)
	f := scaled(generated(305, 1), 303, 305, 0.8, 1)
	d := newDesk(t, alwaysLong()).start(f.Head(300), assay.Paper{Limits: watch.Limits{Drawdown: 0.15}})
	d.publish(f)
	if _, err := d.Step(t.Context()); err == nil || strings.Contains(err.Error(), hook.Listener.Addr().String()) {
		t.Errorf("err = %v", err)
	}
}

func TestRunRetriesTheWebhookBeforeItEnds(t *testing.T) {
	for failures, want := range map[int]int{0: 1, 2: 3, 100: 6} {
		calls, shown := 0, 0
		hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if calls++; calls <= failures {
				w.WriteHeader(http.StatusBadGateway)
			}
		}))
		t.Cleanup(hook.Close)
		t.Setenv(live.WebhookVariable, hook.URL)
		f := scaled(generated(305, 1), 303, 305, 0.8, 1)
		d := newDesk(t, alwaysLong()).start(f.Head(300), assay.Paper{Limits: watch.Limits{Drawdown: 0.15}})
		d.publish(f)
		last := must(d.Run(t.Context(), func(_ *result.Step, err error) {
			if err != nil {
				shown++
			}
		}))
		if last.Halt == nil || calls != want || shown != min(failures, want) {
			t.Errorf("with %d failures: %d calls, %d errors shown, and the halt %+v", failures, calls, shown, last.Halt)
		}
	}
}

func TestStaleDataHaltsWithoutHindsight(t *testing.T) {
	f := generated(330, 1)
	d := newDesk(t, alwaysLong()).start(f.Head(300), assay.Paper{})
	d.step(f.Head(302))
	check(t, os.Remove(d.file))
	d.clock.now = f.Times[314].UTC().Add(23 * time.Hour)
	if step, err := d.Step(t.Context()); err == nil || step.Halt == nil || step.Halt.Limit != watch.Stale {
		t.Fatalf("step = %+v, err = %v", step, err)
	}
	// The position was held until the halt, whatever the missing bars turn out to say.
	opens := f.Column(market.Open)
	if step := d.step(f); step.Halt == nil || math.Abs(float64(step.Equity)-opens[315]/opens[300]) > 1e-12 {
		t.Errorf("step = %+v, want an equity of %v", step, opens[315]/opens[300])
	}
}

func strongEdge(s *synth.Settings) { s.Edge, s.Sharpe = "ar", 4 }

// losingEdge returns a panel whose edge is gone from a bar on.
func losingEdge(bars, from int) *market.Frame {
	with, without := generated(bars, 20, strongEdge), generated(bars, 20)
	for _, c := range with.Columns {
		values := without.Column(c.Name)
		for s := range with.Symbols {
			at := with.CellFrom(s, from)
			by := with.Column(market.Close)[at-1] / without.Column(market.Close)[at-1]
			for cell := at; cell < with.Starts[s+1] && c.Name != market.Volume; cell++ {
				c.Values[cell] = values[cell] * by
			}
		}
	}
	return with
}

func TestALostEdgeTripsTheICAndARefitDoesNotLiftIt(t *testing.T) {
	f := losingEdge(900, 500)
	d := newDesk(t, small("model.kind=ridge", "split.test=500", "verdict.surrogates=49")).start(f.Head(450), assay.Paper{Limits: watch.Limits{Drawdown: 0.99}})
	if step := d.step(f.Head(500)); step.Halt != nil || d.status().Live.IC < 0.1 {
		t.Fatalf("with its edge: %+v, IC %v", step.Halt, d.status().Live.IC)
	}
	if step := d.step(f); step.Halt == nil || step.Halt.Limit != watch.IC || step.Halt.Bar > f.When(560) {
		t.Fatalf("without it: %+v", step.Halt)
	}
	how := assay.Retrain{From: f.When(500)}
	if _, err := assay.RetrainPaper(t.Context(), "test", how, d.options()); !gate.Closed(err) {
		t.Errorf("the holdout was not guarded: %v", err)
	}
	how.Locked = true
	model := d.status().Model
	if r := must(assay.RetrainPaper(t.Context(), "test", how, d.options())); r.Replaced || r.Halt == nil || r.Run.Runs != 2 || d.status().Model != model {
		t.Errorf("retraining = %+v after %d runs", r, r.Run.Runs)
	}
}

func TestARefitWithAnEdgeLiftsAHalt(t *testing.T) {
	f := generated(500, 12, strongEdge)
	d := newDesk(t, small("model.kind=ridge", "verdict.surrogates=99")).start(f.Head(450), assay.Paper{})
	d.step(f.Head(460))
	d.clock.now = d.clock.now.AddDate(0, 1, 0)
	must(d.Step(t.Context()))
	d.step(f.Head(490))
	before := d.status()
	r := must(assay.RetrainPaper(t.Context(), "test", assay.Retrain{Locked: true}, d.options()))
	after := d.status()
	if before.Halt == nil || !r.Lifted || after.Halt != nil || after.Model.TrainedTo != f.When(487) || after.NextRefit != before.NextRefit || after.Limits[0].Limit != before.Limits[0].Limit {
		t.Fatalf("retraining = %+v, status = %+v", r, after)
	}
	if !(r.Turnover > 0.5 && r.Turnover <= 1.0001) || math.Abs(float64(r.Cost/r.Turnover)-5e-4) > 1e-12 {
		t.Errorf("from flat, turnover is %v and costs %v", r.Turnover, r.Cost)
	}
	if step := d.step(f); step.Halt != nil || len(step.Orders) == 0 {
		t.Errorf("step = %+v", step)
	}
}
