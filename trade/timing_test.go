package trade

import (
	"math"
	"slices"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/stats"
)

func TestTimingReference(t *testing.T) {
	bars, price := []bar{flat(100)}, 100.0
	for _, r := range []float64{.01, -.02, .015, .005, -.01, .02, -.005, .01} {
		bars = append(bars, bar{price, nan, nan, price * (1 + r)})
		price *= 1 + r
	}
	f := frameOf(t, bars)
	u := whole(f, Weights(), Settings{Costs: Costs{CostBps: 1}}, 1, 0, 1, 1, 1, .5, 0, 1, -7).Timing(f)
	if got := stats.Sharpe(u, 252); math.Abs(got-8.250974) > 5e-7 {
		t.Errorf("timing ratio = %v", got)
	}
}

func TestFairTimingUsesNoHindsight(t *testing.T) {
	f := frameOf(t, []bar{flat(1), flat(100), flat(110), {88, nan, nan, 123.2}})
	// The returns are .1, -.2 and .4; from each on they average .1, .1 and .4.
	near(t, "timing", whole(f, Weights(), free, 1, 0, 1).timing(f, true), 0, (0-.5)*(-.2-.1), 0)
}

func TestTimingSumsSymbolsAtTheirOwnDecisions(t *testing.T) {
	f := frameOf(t,
		[]bar{flat(1), flat(100), flat(110), {99, nan, nan, 198}},
		[]bar{flat(1), {}, flat(50), {60, nan, nan, 45}},
	)
	u := whole(f, Weights(), free, .9, 0, 0, 0, 0, .4).Timing(f)
	near(t, "timing", u, .6*.1-.2*.2, -.3*-.1, -.3*1+.2*-.25)
}

func TestTimingCountsWhatAStoppedPositionEarned(t *testing.T) {
	s := Settings{Costs: Costs{CostBps: 100}, StopLoss: new(.05)}
	for name, c := range map[string]struct {
		third bar
		want  []float64
	}{
		// Held for two decisions of three, and stopped during the second.
		"within a bar": {bar{100, 100, 80, 80}, []float64{-.01, -.05 - 2./3*-.2 - .01, 0}},
		// The second decision is never filled, so the position is held for one.
		"at the open": {bar{90, 90, 80, 80}, []float64{2./3*-.1 - .02, -1. / 3 * (80./90 - 1), 0}},
		"no open":     {bar{nan, 100, 80, 80}, []float64{-.05 - 1./3*-.2 - .02, 0, 0}},
	} {
		f := frameOf(t, []bar{flat(100), flat(100), c.third, flat(80)})
		near(t, name, whole(f, Weights(), s, 1).Timing(f), c.want...)
	}
}

func TestRuinIsNotTiming(t *testing.T) {
	f := frameOf(t, []bar{flat(50), flat(50), flat(50), {150, 150, 40, 40}, flat(300), flat(600)})
	near(t, "a constant short", whole(f, Weights(), free, -1).Timing(f), 0, 0, 0, 0, 0)
	near(t, "a late short", whole(f, Weights(), free, 0, -1).Timing(f), 0, -1./3*2, 0, 0, 0)
}

func TestAConstantStanceHasNoTiming(t *testing.T) {
	forScenarios(t, func(s scenario) {
		s.settings.StopLoss, s.settings.TakeProfit = nil, 0
		for _, stance := range []float64{1, .7, -1} {
			for cell := range s.signals.Score {
				s.signals.Score[cell] = stance
			}
			for _, s.policy = range []Policy{Sides(s.settings), Weights()} {
				for _, u := range s.run().Timing(s.frame) {
					if u != 0 {
						t.Fatalf("a stance of %v has timing %v", stance, u)
					}
				}
			}
		}
	})
}

func TestAChangeOfShareIsNotTiming(t *testing.T) {
	// A is held throughout, and only happens to rise while it has the whole account.
	f := frameOf(t, closes(1, 1, 2, 4, 4, 4, 4), closes(0, 0, 0, 1, 1, 1, 1))
	u := whole(f, Sides(free), free, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1).Timing(f)
	near(t, "timing", u, 0, 0, 0, 0, 0, 0)
}

// Fully invested or flat, and free of costs, the positions that timing counts compound to the account's own return.
func TestTimingSeesWhatTheAccountEarned(t *testing.T) {
	forScenarios(t, func(s scenario) {
		s.frame = s.frame.Filter(func(symbol, _ int) bool { return symbol == 0 })
		f, settings := s.frame, Settings{StopLoss: new(.06), TakeProfit: .09}
		scores := s.signals.Score[:f.Cells()]
		for cell := range scores {
			scores[cell] = math.Ceil(scores[cell])
		}
		r := whole(f, Sides(settings), settings, scores...)
		cut := timing{run: r, frame: f, opens: f.Column(market.Open), weights: r.Target}
		cut.applyStops()
		earned := r.Timing(f)
		mean, prices := stats.Mean(cut.weights[:len(earned)]), slices.Concat(f.FillPrices(), f.Column(market.Close)[len(earned):])
		for i := range earned {
			earned[i] += mean * (prices[i+2]/prices[i+1] - 1)
		}
		near(t, "return", []float64{stats.TotalReturn(earned)}, stats.TotalReturn(r.Returns))
	})
}
