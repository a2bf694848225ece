package pipeline_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/trade"
)

// In this market a move carries on after high volume and reverses after low, so
// following every move earns nothing, and a filter that sees volume must help.
func TestAMetaLabelRescuesARuleThatIsRightHalfTheTime(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.Edge, s.Sharpe, s.Years = "xor", 5, 12 })
	_, out := run(t, f, 0, "model.kind=gbm", "label.kind=meta", "label.primary=rule", "trade.cost_bps=1",
		"model.entry=ret(1) > 0", "model.short_entry=ret(1) < 0")
	filtered, primary := out.Strategies[0], out.Strategies[1]
	// Ten years measure a timing ratio to within about 0.3.
	if with, without := filtered.TimingRatio(f, 252), primary.TimingRatio(f, 252); primary.Name != "rule" || with < 0.8 || with < without+1 {
		t.Errorf("%v with the filter, and %v for %s alone", with, without, primary.Name)
	}
	for c, weight := range filtered.Target {
		if weight*primary.Target[c] < 0 {
			t.Fatalf("cell %d takes the other side", c)
		}
	}
}

func TestMomentumRulesHoldWhatTheirDefinitionsSay(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.Edge, s.Symbols, s.Years = "none", 3, 12 })
	closes := f.Column(market.Close)
	change := func(symbol, from, to int) float64 {
		return closes[f.Starts[symbol]+to]/closes[f.Starts[symbol]+from] - 1
	}
	p, dual := run(t, f, 0, "model.kind=dual-momentum", "model.safe=s3")
	_, cross := run(t, f, 0, "model.kind=momentum")
	safeMonths := 0
	for bar := p.Tested.From; bar < p.Tested.To; bar++ {
		if f.Times[bar].UTC().Month() == f.Times[bar-1].UTC().Month() {
			continue
		}
		want := 0
		if a, b := change(0, bar-252, bar), change(1, bar-252, bar); max(a, b) < 0 {
			want, safeMonths = 2, safeMonths+1
		} else if b > a {
			want = 1
		}
		near.Equal(t, "dual momentum's weight", dual.Strategies[0].Target[f.Starts[want]+bar], 1.0, 0)
		best, most := 0, math.Inf(-1)
		for s := range 3 {
			if c := change(s, bar-252, bar-21); c > most {
				best, most = s, c
			}
		}
		near.Equal(t, "the winner's weight", cross.Strategies[0].Target[f.Starts[best]+bar], 0.5, 0)
	}
	if safeMonths == 0 {
		t.Error("the safe asset was never needed")
	}
}

func TestAMistakeInARuleIsShownAsItWasTyped(t *testing.T) {
	f := generated(t, nil)
	for want, keys := range map[string][]string{
		"model.entry: there is no function smaa":     {"model.kind=rule", "model.entry=close > smaa(9)", "model.exit=close < 1"},
		"model.exit: `clse < 1` needs":               {"model.kind=rule", "model.entry=close > 1", "model.exit=clse < 1"},
		`model.entry: cols("*o*") stands for 4`:      {"model.kind=rule", `model.entry=cols("*o*")`},
		"model.short_entry: in ret(x=close, n=1), n": {"label.kind=meta", "label.primary=rule", "model.short_entry=ret(-1) > 0"},
	} {
		if _, err := planned(f, keys...); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "held(") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFigureAgainstAnAdjustedCloseIsFound(t *testing.T) {
	f := generated(t, nil)
	small := slices.Repeat([]float64{0.01}, f.Cells())
	f = f.With(market.Column{Name: "eps", Values: small}, market.Column{Name: market.RawClose, Values: small})
	for price, want := range map[string]bool{market.Close: true, market.RawClose: false} {
		p, err := planned(f, "model.kind=rule", "model.entry=eps / "+price)
		if err != nil {
			t.Fatal(err)
		}
		if found := p.AgainstAdjusted(); (found != "") != want {
			t.Errorf("eps / %s: %q", price, found)
		}
	}
}

func TestARuleFollowsAKeyThatIsSetToItsUsualValue(t *testing.T) {
	f := generated(t, func(s *synth.Settings) { s.Edge, s.Symbols = "none", 5 })
	stopped := func(sets ...string) bool {
		_, out := run(t, f, 0, append(sets, "model.kind=rsi")...)
		return slices.ContainsFunc(out.Strategies[0].Trades, func(trip trade.Trade) bool { return trip.Reason == trade.StopLoss })
	}
	if !stopped() || stopped("trade.stop_loss=0") {
		t.Error("rsi should have a stop unless it is set to 0")
	}
	momentum := func(sets ...string) *trade.Run {
		_, out := run(t, f, 0, append(sets, "model.kind=momentum")...)
		return out.Strategies[0].Run
	}
	if usual, often := momentum(), momentum("trade.rebalance=1"); len(often.Trades) <= len(usual.Trades) {
		t.Errorf("%d trades when ranking on every bar, and %d by default", len(often.Trades), len(usual.Trades))
	}
	if !slices.ContainsFunc(momentum("trade.portfolio=each").Target, func(w float64) bool { return w > 0 && w < 0.2 }) {
		t.Error("momentum ranked the symbols, though each was to follow its own score")
	}
}
