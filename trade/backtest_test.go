package trade

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/stats"
)

func warned(t *testing.T, r *Run, words string) {
	t.Helper()
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], words) {
		t.Errorf("warnings = %q, want one with %q", r.Warnings, words)
	}
}

func TestStops(t *testing.T) {
	for name, c := range map[string]struct {
		side, stop, target float64
		bars               []bar // after that of the decision
		price              float64
		why                Reason
	}{
		"gap through a stop":         {1, .05, 0, []bar{flat(100), {88, 91, 86, 90}}, 88, StopLoss},
		"gap through a short's stop": {-1, .05, 0, []bar{flat(100), {112, 113, 104, 106}}, 112, StopLoss},
		"on the entry bar":           {1, .04, 0, []bar{{100, 101, 93, 94}}, 96, StopLoss},
		"stop beats target":          {1, .05, .05, []bar{flat(100), {100, 106, 94, 100}}, 95, StopLoss},
		"stop beats target, short":   {-1, .05, .05, []bar{flat(100), {100, 106, 94, 100}}, 105, StopLoss},
		"the open comes first":       {1, .05, .05, []bar{flat(100), {107, 108, 94, 100}}, 107, TakeProfit},
		"a touch is enough":          {1, 0, .1, []bar{flat(100), {100, 110, 99, 105}}, 110, TakeProfit},
		"a short's target":           {-1, 0, .1, []bar{flat(100), {99, 100, 85, 99}}, 90, TakeProfit},
		"closes only":                {1, .05, 0, closes(100, 96, 93), 93, StopLoss},
		"no high or low":             {1, .05, 0, []bar{flat(100), {99, nan, nan, 92}}, 92, StopLoss},
		"no open":                    {1, .05, 0, []bar{flat(100), {nan, 99, 90, 98}}, 95, StopLoss},
		"no open, and a gap":         {1, .05, 0, []bar{flat(100), {nan, 91, 86, 90}}, 90, StopLoss},
		"a range before the fill":    {1, .05, 0, []bar{{nan, 101, 80, 100}}, 100, StillOpen},
	} {
		s := Settings{Short: true, StopLoss: new(c.stop), TakeProfit: c.target}
		r := whole(frameOf(t, append([]bar{flat(100)}, c.bars...)), Weights(), s, c.side)
		if len(r.Trades) != 1 || r.Trades[0].Reason != c.why || r.Trades[0].ExitBar != len(c.bars) {
			t.Errorf("%s: trades = %+v", name, r.Trades)
			continue
		}
		near(t, name, []float64{r.Trades[0].ExitPrice, stats.TotalReturn(r.Returns)}, c.price, c.side*(c.price/100-1))
	}
}

func TestStoppedSymbolWaitsForItsSignalToLeave(t *testing.T) {
	f, s := frameOf(t, closes(100, 100, 90, 90, 90, 90, 90, 90)), Settings{Short: true, StopLoss: new(.05), Gain: 5}
	near(t, "flat first", whole(f, Sides(s), s, 1, 1, 1, .5, nan, 0, 1).Target, 1, 1, 0, 0, 0, 0, 1, 1)
	near(t, "reversed", whole(f, Sides(s), s, 1, 1, -1).Target, 1, 1, -1, -1, -1, -1, -1, -1)
	near(t, "forecasts", whole(f, CostAware(s), s, .1, .1, .1, .01, .2, -.1, .1).Target, .5, .5, 0, 0, 0, -.5, .5, .5)
}

func TestStopsFollowTheAveragePricePaid(t *testing.T) {
	s := Settings{StopLoss: new(.1)}
	bars := []bar{flat(100), flat(100), flat(150), {150, 150, 50, 60}}
	// 0.005 shares at 100 grow to 1.25/150 at 150, for 1 in all: 120 each.
	added := whole(frameOf(t, bars), Weights(), s, .5, 1).Trades[0]
	near(t, "added to", []float64{added.EntryPrice, added.ExitPrice, added.Profit, added.Return}, 100, 108, -.1, -.1)
	near(t, "trimmed", []float64{whole(frameOf(t, bars), Weights(), s, 1, .5).Trades[0].ExitPrice}, 90)
}

func TestFees(t *testing.T) {
	r := whole(frameOf(t, closes(100, 100, 100.15)), Weights(), Settings{Costs: Costs{CostBps: 10}}, 1, 0)
	near(t, "profit on 1000", []float64{1000 * r.Trades[0].Profit, 1000 * stats.TotalReturn(r.Returns)}, -.5015, -.5015)
	turnover := 1 + 1001.5/1000.5
	near(t, "totals", []float64{r.Turnover, r.Costs, r.Exposure}, turnover, turnover/1000, 1/.999/2)
}

func TestShortHoldsItsShares(t *testing.T) {
	r := whole(frameOf(t, closes(50, 50, 45, 55)), Weights(), free, -1, -1, -1, -1)
	near(t, "equity", stats.Equity(r.Returns), 1, 1.1, .9)
	if got := r.Trades[0]; !got.Open() || got.Side.String() != "short" || got.Reason.String() != "open" || r.RuinedAt != -1 {
		t.Errorf("trade = %+v, ruined at %d", got, r.RuinedAt)
	}
}

func TestReversalEndsATrade(t *testing.T) {
	r := whole(frameOf(t, closes(100, 100, 125, 250, 125)), Weights(), free, 1, -.5)
	want := []Trade{{0, Long, 1, 2, 100, 125, .25, .25, Signal}, {0, Short, 2, 4, 125, 125, 0, 0, StillOpen}}
	if !slices.Equal(r.Trades, want) {
		t.Errorf("trades = %+v", r.Trades)
	}
}

func TestRuin(t *testing.T) {
	for name, third := range map[string]bar{"at the close": {50, 150, 50, 150}, "at the open": {150, 150, 50, 50}} {
		r := whole(frameOf(t, []bar{flat(50), flat(50), third, flat(40), flat(30)}), Weights(), free, -1, -1, -1, 1)
		near(t, name, r.Returns, 0, -1, 0, 0)
		near(t, name, r.Target, -1, -1, 0, 0, 0)
		warned(t, r, "lost everything on 2020-01-03")
		if r.RuinedAt != 2 || len(r.Trades) != 1 || r.Trades[0].Reason != Ruin || r.Trades[0].Profit != -1 {
			t.Errorf("%s: ruined at %d, trades %+v", name, r.RuinedAt, r.Trades)
		}
	}
}

func TestDelisting(t *testing.T) {
	f := frameOf(t, closes(10, 10, 11, 12, 13), closes(20, 20, 16))
	r := whole(f, Sides(free), free, ones(f.Cells())...)
	near(t, "equity", stats.Equity(r.Returns), 1, .95, 1, 1.05)
	warned(t, r, "B (2020-01-03)")
	if got := r.Trades[1]; got.Reason != Delisted || !got.Open() || got.ExitBar != 2 {
		t.Errorf("trade = %+v", got)
	}
}

func TestBuyAndHoldStartsAtTheFirstPossibleTrade(t *testing.T) {
	r := Backtest(frameOf(t, closes(50, 80, 100, 105, 110)), Sides(free), Signals{Score: ones(5)}, free, 1, 5)
	near(t, "equity", stats.Equity(r.Returns), 1, 1.05, 1.1)
	near(t, "target", r.Target, nan, 1, 1, 1, 1)
}

func TestEmptyRanges(t *testing.T) {
	f := frameOf(t, closes(1, 2, 3))
	for _, span := range [][2]int{{0, 0}, {1, 2}, {2, 1}, {3, 9}} {
		r := Backtest(f, Weights(), Signals{Score: ones(3)}, free, span[0], span[1])
		if len(r.Returns)+len(r.Trades)+len(r.Timing(f)) > 0 || r.Exposure != 0 {
			t.Errorf("bars %v: %+v", span, r)
		}
	}
}

func TestCostAware(t *testing.T) {
	f, s := frameOf(t, closes(ones(8)...)), Defaults()
	signals := Signals{ // the cost is 0.05 of the volatility
		Score:      []float64{.04, .15, .12, nan, 0, 9, -.5, .5},
		Volatility: []float64{.01, .01, .01, .01, .01, .01, .01, nan},
	}
	near(t, "long and short", Backtest(f, CostAware(s), signals, s, 0, 8).Target, 0, .5, .5, .5, .25, 1, -1, -1)
	s.Short = false
	r := Backtest(f, CostAware(s), signals, s, 0, 8)
	near(t, "long only", r.Target, 0, .5, .5, .5, .25, 1, 0, 0)
	if r.Warnings != nil {
		t.Errorf("warnings = %q", r.Warnings)
	}
}

func TestWeightsThatCannotBeHeld(t *testing.T) {
	f := frameOf(t, closes(1, 1, 1))
	r := whole(f, Weights(), Settings{}, 2, -1)
	near(t, "long only", r.Target, 2, 0, 0)
	warned(t, r, "trade.short")
	r = whole(f, Weights(), free, 2, math.Inf(1))
	near(t, "infinite", r.Target, 2, 2, 2)
	warned(t, r, "infinite")
}

func TestEqualShares(t *testing.T) {
	a, b, c := ones(70), ones(70), ones(70)
	clear(a[20:30]) // a long holiday
	clear(b[:10])   // lists late
	clear(c[15:60]) // away for 45 days, of which its share is kept for 35
	f := frameOf(t, closes(a...), closes(b...), closes(c...))
	want := slices.Concat(
		slices.Repeat([]float64{1. / 2}, 10), slices.Repeat([]float64{1. / 3}, 30),
		slices.Repeat([]float64{1. / 2}, 10), slices.Repeat([]float64{1. / 3}, 10),
	)
	near(t, "A's weights", whole(f, Sides(free), free, ones(f.Cells())...).Target[:60], want...)
}

func TestValidate(t *testing.T) {
	if err := Defaults().Validate(); err != nil {
		t.Error(err)
	}
	for key, s := range map[string]Settings{
		"trade.cost_bps": {Costs: Costs{CostBps: nan}, Gain: 5}, "trade.stop_loss": {StopLoss: new(5.0), Gain: 5},
		"trade.take_profit": {TakeProfit: -1, Gain: 5}, "trade.gain": {},
	} {
		if err, ok := errors.AsType[*setting.Error](s.Validate()); !ok || err.Key != key {
			t.Errorf("%s: error = %v", key, err)
		}
	}
}
