package main

import (
	"context"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
)

// talibOutputs gives the outputs of each of TA-Lib's functions, in its order.
var talibOutputs = []struct {
	name        string
	expressions []string
}{
	{"SMA", []string{"sma(20)"}},
	{"EMA", []string{"ema(20)"}},
	{"WMA", []string{"wma(20)"}},
	{"KAMA", []string{"kama(30)"}},
	{"RSI", []string{"rsi(14)"}},
	{"MACD", []string{"macd(12, 26, 9)", "macd_signal(12, 26, 9)", "macd_hist(12, 26, 9)"}},
	{"BBANDS", []string{"bb_upper(20, 2)", "bb_middle(20, 2)", "bb_lower(20, 2)"}},
	{"ROC", []string{"roc(10)"}},
	{"MOM", []string{"mom(10)"}},
	{"STDDEV", []string{"stddev(20)"}},
	{"TRIX", []string{"trix(15)"}},
	{"LINEARREG_SLOPE", []string{"slope(14)"}},
	{"ATR", []string{"atr(14)"}},
	{"ADX", []string{"adx(14)"}},
	{"CCI", []string{"cci(20)"}},
	{"WILLR", []string{"willr(14)"}},
	{"STOCH", []string{"stoch_k(14, 3, 3)", "stoch_d(14, 3, 3)"}},
	{"AROON", []string{"aroon_down(25)", "aroon_up(25)"}},
	{"OBV", []string{"obv()"}},
	{"MFI", []string{"mfi(14)"}},
}

func indicators(in inputs, threads int) (job, error) {
	frames, err := symbolFrames(in)
	if err != nil {
		return job{}, err
	}
	var use []string
	for _, function := range talibOutputs {
		use = append(use, function.expressions...)
	}
	last := make([][]float64, len(frames)) // by symbol and expression
	run := func() error {
		set, err := feature.Compile(use, frames[0])
		if err != nil {
			return err
		}
		return parallel.For(context.Background(), threads, len(frames), func(s int) error {
			last[s] = make([]float64, len(use))
			set.Stream(frames[s], func(i, _ int, values []float64) { last[s][i] = values[len(values)-1] })
			return nil
		})
	}
	check := func() map[string]any {
		all := make([]float64, len(use))
		for _, row := range last {
			floats.AddScaled(all, 1/float64(len(last)), row)
		}
		means := map[string][]float64{}
		for _, function := range talibOutputs {
			means[function.name], all = all[:len(function.expressions)], all[len(function.expressions):]
		}
		return map[string]any{"mean_last_rsi": means["RSI"][0], "mean_last_bar": means}
	}
	return job{
		amount: float64(len(frames) * frames[0].Cells()), unit: "bars", metric: "mean_last_rsi", run: run, check: check,
		note: "compiling is timed; indicators share their common parts",
	}, nil
}

// symbolFrames returns a frame for each symbol of the inputs.
func symbolFrames(in inputs) ([]*market.Frame, error) {
	arrays, err := in.arrays(market.Standard()...)
	if err != nil {
		return nil, err
	}
	shape := in.shape(market.Close)
	frames, times := make([]*market.Frame, shape[0]), make([]market.Time, shape[1])
	for bar := range times {
		times[bar] = market.Time(bar) * market.Day
	}
	for s := range frames {
		series := market.Series{Symbol: strconv.Itoa(s), Times: times}
		for _, name := range market.Standard() {
			series.Columns = append(series.Columns, market.Column{Name: name, Values: widen(arrays[name][s*len(times):][:len(times)])})
		}
		if frames[s], err = market.New(market.Dates, series); err != nil {
			return nil, err
		}
	}
	return frames, nil
}
