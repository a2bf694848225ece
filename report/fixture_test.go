package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/assay/assay/result"
)

// The results here are made up: views must draw whatever they are given.

func strategy(name string, seed uint64, bars int, drift, volatility float64) result.Strategy {
	random := rand.New(rand.NewPCG(seed, 0))
	equity, level, peak, fall := make([]float64, bars), 1.0, 1.0, 0.0
	days := min(1, 2500/float64(bars)) // in a bar
	for i := range equity {
		level *= 1 + drift*days + volatility*math.Sqrt(days)*random.NormFloat64()
		equity[i], peak = level, max(peak, level)
		fall = max(fall, 1-level/peak)
	}
	sharpe := result.Number(drift / volatility * math.Sqrt(252))
	return result.Strategy{
		Name: name, TotalReturn: result.Number(level - 1), CAGR: result.Number(math.Pow(level, 252/float64(bars)) - 1),
		Sharpe: sharpe, SharpeLow: sharpe - 0.61, SharpeHigh: sharpe + 0.63, Sortino: 1.4 * sharpe,
		MaxDrawdown: result.Number(fall), PSR: 0.81, DSR: 0.4, Equity: equity,
		Trading: &result.Trading{Trades: 46 * int(seed), WinRate: 0.52, TimingRatio: sharpe - 0.3, IC: 0.012, Turnover: 31.5, Exposure: 0.64},
	}
}

func runResult(bars int) *result.Result {
	r := &result.Result{
		Format: result.Format, Command: "run", Runs: 1, Trials: 1, BarsPerYear: 252, PBO: result.Undefined(), Out: "assay-out/acme",
		Judgement: &result.Judgement{
			Verdict:  result.TooLittleData,
			Sentence: "No edge was shown: 10 of 64 markets with no edge in them gave as good a result. But 9.9 years of testing are too few to rule out a modest one.",
			Next:     []string{"Do not trade it on this evidence.", "New data is the only clean slate: try `assay holdout`."},
			PValue:   0.156, LedgerPValue: 0.156, Surrogates: 64, Statistic: 0.18, SmallestEdge: 0.7,
		},
		Warnings: []string{"Buying and holding had a higher Sharpe ratio."},
		Strategies: []result.Strategy{
			strategy("mlp", 1, bars, 0.0003, 0.01), strategy("ridge", 2, bars, 0.0002, 0.009),
			strategy("rsi", 3, bars, -0.0001, 0.008), strategy("buy-and-hold", 4, bars, 0.0009, 0.02),
		},
		Margin: &result.Estimate{Value: 0.12, Low: -0.31, High: 0.55},
		Diagnostics: &result.Diagnostics{
			EffectiveTrials: 1, MinTrackRecord: 12.3, BreakEvenBPS: 7.25,
			Forecast: &result.Forecast{IC: 0.012, ICT: 0.6, RankIC: 0.018, RankICT: 0.9, Params: 193, Rows: 2714, ByLabel: 2714, ByWindow: 43, Scored: 2410},
			Market:   &result.Exposure{Alpha: 0.012, AlphaT: 0.4, Betas: []result.Beta{{Name: "market", Value: 0.21, T: 5.2}}},
		},
		Data: result.Data{
			Files: []string{"prices/ACME.csv"}, Symbols: []string{"ACME"}, Interval: "daily", Bars: 3030, From: "2012-05-18", To: "2024-06-03",
			Notes:      []string{"Prices were adjusted by Adj Close."},
			ScoredFrom: "2014-08-20", ScoredTo: "2024-06-03", ScoredYears: 9.9, LockedFrom: "2024-06-04", LockedBars: 336,
		},
		Costs: &result.Costs{BPS: 5, Fills: "the next open"},
		Study: "seed = 1\n\n[model]\nkind = \"mlp\"\n",
	}
	random := rand.New(rand.NewPCG(9, 0))
	r.Course = &result.Course{}
	peak := 1.0
	for _, v := range r.Strategies[0].Equity {
		peak = max(peak, v)
		r.Course.Drawdown = append(r.Course.Drawdown, 1-v/peak)
	}
	for range r.Surrogates {
		r.Null = append(r.Null, result.Number(0.3*random.NormFloat64()-0.12))
	}
	start, step, layout := time.Date(2014, 8, 20, 0, 0, 0, 0, time.UTC), 35*time.Hour, time.DateOnly
	if bars > 10_000 {
		step, layout = time.Minute, time.RFC3339
	}
	for i := range bars {
		r.Times = append(r.Times, start.Add(time.Duration(i)*step).Format(layout))
	}
	for from := 0; from+bars/10 <= bars; from += bars / 10 {
		to := from + bars/10 - 1
		w := result.Window{TrainFrom: r.Data.From, TrainTo: r.Times[from], From: r.Times[from], To: r.Times[to]}
		for _, s := range r.Strategies {
			w.Returns = append(w.Returns, result.Number(s.Equity[to]/s.Equity[from]-1))
		}
		r.Windows = append(r.Windows, w)
	}
	return r
}

// detailed gives r every part that only the page draws, with a trade on every other bar.
func detailed(r *result.Result, symbols int) *result.Result {
	n := len(r.Times)
	noise := func(seed int) []float64 { return strategy("", uint64(seed), n, 0, 0.02).Equity }
	r.Course.Window, r.Course.Sharpe, r.Course.IC, r.Course.DailyIC = 252, noise(20), noise(21), noise(22)
	r.Course.Years = []result.Year{{Year: 2020, Months: [12]result.Number{0.01, -0.02, result.Undefined()}, Total: -0.01}}
	r.Panel = &result.Panel{Quantiles: []result.Number{-0.02, 0, 0.03, 0.05, 0.11}}
	for s := range symbols {
		r.Prices = append(r.Prices, result.Prices{Symbol: fmt.Sprint("S", s), Close: noise(s)})
		r.Panel.Symbols = append(r.Panel.Symbols, result.Symbol{Symbol: r.Prices[s].Symbol, Profit: 0.1, Trades: 3})
	}
	for bar := 0; bar+1 < n; bar += 2 {
		p := r.Prices[bar/2%symbols]
		from, to := result.Number(p.Close[bar]), result.Number(p.Close[bar+1])
		r.Trades = append(r.Trades, result.Trade{
			Symbol: p.Symbol, Entry: bar, Exit: bar + 1, EntryPrice: from, ExitPrice: to, Profit: to - from, Return: to/from - 1, Reason: "signal",
		})
	}
	r.Hurdles = []result.Hurdle{{Tries: 1, Ratio: 0.4}, {Tries: 3, Ratio: 0.6}, {Tries: 10, Ratio: 0.8, Estimated: true}}
	r.Diagnostics.Costs = []result.CostLevel{{Sharpe: 0.6}, {BPS: 5, Sharpe: 0.48}, {BPS: 20, Sharpe: -0.1}}
	stretch := func(start, bars int) result.Period {
		return result.Period{Start: start, Bars: bars, From: r.Times[start], To: r.Times[start+bars]}
	}
	r.Timeline = &result.Timeline{
		Folds: []result.Fold{{Train: stretch(0, 100), Purge: stretch(100, 1), Embargo: stretch(101, 5), Test: stretch(106, 50)}}, Holdout: stretch(156, 20),
	}
	bins := []result.Bin{{Said: 0.4, Happened: 0.45, Rows: 50}, {Said: 0.6, Happened: 0.55, Rows: 50}}
	r.Model = &result.Model{
		Sampled: 100, Importance: []result.Importance{{Feature: "rsi(14)", Sway: 0.8, ICLost: result.Estimate{Value: 0.01, Low: -0.01, High: 0.03}}},
		Classes: &result.Classes{Names: []string{"down", "up"}, Confusion: [][]int{{30, 20}, {25, 25}}, Calibration: [][]result.Bin{bins, bins}},
		Losses:  []result.Losses{{Training: []result.Number{0.7, 0.6, 0.5}, Validation: []result.Number{result.Undefined(), 0.65, 0.7}, Kept: 2}},
		Network: &result.Network{Inputs: []string{"rsi(14)"}, Outputs: []string{"up"}, Weights: [][][]result.Number{{{1}, {-2}}, {{0.5, -1}}}},
	}
	r.Repeat = "assay run --study study.toml"
	return r
}

func searchResult() *result.Result {
	r := detailed(runResult(2500), 2)
	r.Diagnostics.Forecast.Across, r.Diagnostics.Forecast.ICIR = true, 0.123
	r.Runs, r.Trials, r.PBO, r.LedgerPValue = 3, 22, 0.43, 0.936
	r.Diagnostics.ExpectedBest, r.Diagnostics.EffectiveTrials = 0.61, 6.4
	r.Diagnostics.Factors = &result.Exposure{Alpha: -0.004, AlphaT: -0.1, RSquared: 0.18, Bars: 2480, Betas: []result.Beta{
		{Name: "Mkt-RF", Value: 0.3, T: 6.1}, {Name: "SMB", Value: -0.05, T: -0.8}, {Name: "HML", Value: -0.11, T: -2.2},
	}}
	r.Paths = &result.Paths{Splits: 15, Sharpes: []result.Number{0.1, -0.2, 0.45, 0.3, 0.2}, TimingRatios: []result.Number{0, -0.3, 0.2, 0.1, 0.1}}
	for i := range 20 {
		in, out := result.Number(2.4-0.09*float64(i)), result.Number(0.1+0.5*math.Sin(float64(i*i)))
		r.Search = append(r.Search, result.Trial{
			Name: fmt.Sprintf("model.l2=%g model.hidden=[%d]", float64(1+i/4)/100, 4<<(i%4)), InSampleSharpe: in, Sharpe: out, Tax: in - out, TimingRatio: out - 0.3,
		})
	}
	best := strategy(r.Search[8].Name, 7, 2500, 0.0004, 0.01)
	r.BestTrial, r.Windows[1].Trial = &best, best.Name
	return r
}

func backtestResult() *result.Result {
	r := runResult(2500)
	r.Command, r.Judgement, r.Margin, r.Diagnostics, r.Windows, r.Runs, r.Trials, r.Study = "backtest", nil, nil, nil, nil, 0, 0, ""
	r.Strategies = []result.Strategy{strategy("positions", 5, 2500, 0.0002, 0.01), r.Strategies[3]}
	r.Data.LockedBars = 0
	return r
}

func judgeResult(strategies int) *result.Result {
	r := backtestResult()
	r.Command, r.Costs, r.Strategies, r.Trials, r.PBO, r.Warnings = "judge", nil, nil, strategies, 0.55, nil
	for i := range strategies {
		s := strategy(fmt.Sprint("idea ", i), uint64(i), 2500, 0.0004*math.Cos(float64(i)), 0.01)
		s.Trading = nil
		r.Strategies = append(r.Strategies, s)
	}
	return r
}

func holdoutResult() *result.Result {
	r := runResult(330)
	r.Command, r.Judgement, r.Margin, r.Windows = "holdout", nil, nil, nil
	r.Holdout = &result.Holdout{
		Outcome: result.Inconclusive, Sentence: "On 1.3 locked years the timing ratio was 0.31, give or take 0.87.",
		TimingRatio: 0.31, StandardError: 0.87, Backtest: 0.18, LeftOut: []string{"BETA"}, Stored: true,
	}
	return r
}
