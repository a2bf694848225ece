package feature

import (
	"slices"
	"time"

	"github.com/assay/assay/expr"
	"github.com/assay/assay/market"
)

// language holds every indicator. To add one, give it an entry here: a formula
// if other functions can say it, a kernel if not. Then rewrite the tables in
// docs/features.md with `go test ./feature -run TestDocs -update`.
var language = expr.NewLanguage(slices.Concat(changes, averages, spreads, oscillators, volumes, calendar)...)

// bars returns the parameters that stand for the named columns, then the rest.
func bars(columns []string, rest ...expr.Param) []expr.Param {
	var params []expr.Param
	for _, name := range columns {
		params = append(params, expr.Series(name, name))
	}
	return append(params, rest...)
}

var (
	highLow      = []string{market.High, market.Low}
	highLowClose = []string{market.High, market.Low, market.Close}
)

// series returns the parameter x, which defaults to the close, then the rest.
func series(rest ...expr.Param) []expr.Param {
	return append([]expr.Param{expr.Series("x", market.Close)}, rest...)
}

func window(name string, usual, least int) expr.Param {
	return expr.Window(name, usual, least, expr.MaxWindow)
}

func n(usual int) expr.Param { return window("n", usual, 1) }

var changes = []expr.Function{
	{Name: "lag", Params: series(window("n", 1, 0)), Doc: "x as it was n bars ago.",
		Reach: expr.Shift, Warmup: "n", Kernel: func(c *expr.Call) { copy(c.Out[c.Int(0):], c.In[0]) }},
	{Name: "skip", Params: series(window("n", 1, 0)), Doc: "x, less its first n defined values.",
		Reach: expr.Past, Warmup: "n", Kernel: func(c *expr.Call) { copy(c.Out, c.In[0]) }},
	{Name: "held", Params: []expr.Param{expr.Value("entry", ""), expr.Value("exit", "")},
		Doc: "1 from when entry is true until exit is, and otherwise 0. Exit wins a tie.", Reach: expr.Past, Kernel: held},
	{Name: "mom", Params: series(n(10)), Doc: "Change over n bars.", Formula: "x - lag(x, n)"},
	{Name: "ret", Params: series(n(1)), Doc: "Return over n bars, as a fraction.", Formula: "mom(x, n) / lag(x, n)"},
	{Name: "roc", Params: series(n(10)), Doc: "Return over n bars, in percent.", Formula: "100 * ret(x, n)"},
	{Name: "log_ret", Params: series(n(1)), Doc: "Log return over n bars.", Formula: "log(x / lag(x, n))"},
	{Name: "slope", Params: series(window("n", 14, 2)), Doc: "Slope a bar of the least-squares line through n values.",
		Reach: expr.Past, Warmup: "n - 1", Kernel: slope},
	{Name: "linearreg_slope", Params: series(window("n", 14, 2)), Doc: "TA-Lib's name for slope.", Formula: "slope(x, n)"},
}

var averages = []expr.Function{
	{Name: "sum", Params: series(n(20)), Doc: "Sum of n values.", Reach: expr.Past, Warmup: "n - 1", Kernel: sum},
	{Name: "sma", Params: series(n(20)), Doc: "Mean of n values.", Reach: expr.Past, Warmup: "n - 1", Kernel: sma},
	{Name: "wma", Params: series(n(20)), Doc: "Mean of n values, weighted 1 to n from the oldest.",
		Reach: expr.Past, Warmup: "n - 1", Kernel: wma},
	{Name: "ema", Params: series(n(20)), Doc: "Exponential average with weight 2/(n+1), seeded with the mean of the first n.",
		Reach: expr.Past, Warmup: "n - 1", Kernel: ema},
	{Name: "wilder", Params: series(n(14)), Doc: "Wilder's average: as ema, with weight 1/n.",
		Reach: expr.Past, Warmup: "n - 1", Kernel: wilder},
	{Name: "ewma", Params: series(expr.Number("decay", 0.94, 0, 1)),
		Doc:   "Mean of all values so far, each weighted decay times the next. It has no seed and no warm-up.",
		Reach: expr.Past, Kernel: ewma},
	{Name: "kama", Params: series(n(30)), Doc: "Kaufman's adaptive average, between ema 2 and ema 30.",
		Reach: expr.Past, Warmup: "n", Kernel: kama},
	{Name: "typical", Params: bars(highLowClose), Doc: "Typical price: the mean of high, low and close.",
		Kernel: func(c *expr.Call) { c.Map3(func(h, l, x float64) float64 { return x + ((h-x)+(l-x))*(1.0/3) }) }},
}

var band = series(n(20), expr.Number("k", 2, 0, 100))

var spreads = []expr.Function{
	{Name: "variance", Params: series(n(20)), Doc: "Variance of n values, dividing by n.",
		Reach: expr.Past, Warmup: "n - 1", Kernel: variance},
	{Name: "stddev", Params: series(n(20)), Doc: "Standard deviation of n values, dividing by n.", Formula: "sqrt(variance(x, n))"},
	{Name: "zscore", Params: series(n(20)), Doc: "Distance from sma, in stddevs; 0 on a flat window.",
		Formula: "ratio(x - sma(x, n), stddev(x, n))"},
	{Name: "volatility", Params: series(n(20)), Doc: "stddev of n one-bar log returns, not annualised.",
		Formula: "stddev(log_ret(x, 1), n)"},
	{Name: "sigma", Params: series(expr.Number("decay", 0.94, 0, 1)), Doc: "Root of the ewma of squared one-bar log returns, from the 20th on.",
		Formula: "sqrt(skip(ewma(log_ret(x, 1) * log_ret(x, 1), decay), 19))"},
	{Name: "highest", Params: series(n(20)), Doc: "Largest of n values.", Reach: expr.Past, Warmup: "n - 1",
		Kernel: func(c *expr.Call) { extreme(c, upward) }},
	{Name: "lowest", Params: series(n(20)), Doc: "Smallest of n values.", Reach: expr.Past, Warmup: "n - 1",
		Kernel: func(c *expr.Call) { extreme(c, downward) }},
	{Name: "bb_upper", Params: band, Doc: "Upper Bollinger band: sma plus k stddevs.", Formula: "sma(x, n) + k*stddev(x, n)"},
	{Name: "bb_middle", Params: band, Doc: "Middle Bollinger band: sma.", Formula: "sma(x, n)"},
	{Name: "bb_lower", Params: band, Doc: "Lower Bollinger band: sma less k stddevs.", Formula: "sma(x, n) - k*stddev(x, n)"},
	{Name: "bar_range", Params: bars(highLow), Doc: "High less low.", Formula: "high - low"},
	{Name: "true_range", Params: bars(highLowClose), Doc: "The bar's range, stretched to the previous close.",
		Reach: expr.Past, Warmup: "1", Kernel: trueRange},
	{Name: "atr", Params: bars(highLowClose, n(14)), Doc: "Wilder's average of true_range.",
		Formula: "wilder(true_range(high, low, close), n)"},
}

var (
	macd       = series(window("fast", 12, 1), window("slow", 26, 1), window("signal", 9, 1))
	stochastic = bars(highLowClose, n(14), window("k", 3, 1), window("d", 3, 1))
)

// maxDeviationWindow is low because a mean deviation costs its window at every bar.
const maxDeviationWindow = 2000

var oscillators = []expr.Function{
	{Name: "rsi", Params: series(n(14)), Doc: "Relative strength, 0 to 100; 50 with no movement.",
		Reach: expr.Past, Warmup: "n", Kernel: rsi},
	// TA-Lib seeds both averages at the same bar, and holds the line back until its signal exists.
	{Name: "ema_gap", Params: macd[:3], Formula: "ema(skip(x, max(slow - fast, 0)), fast) - ema(x, slow)"},
	{Name: "macd", Params: macd, Doc: "The fast ema less the slow one.", Formula: "skip(ema_gap(x, fast, slow), signal - 1)"},
	{Name: "macd_signal", Params: macd, Doc: "ema of macd.", Formula: "ema(ema_gap(x, fast, slow), signal)"},
	{Name: "macd_hist", Params: macd, Doc: "macd less macd_signal.", Formula: "ema_gap(x, fast, slow) - macd_signal(x, fast, slow, signal)"},
	{Name: "trix", Params: series(n(15)), Doc: "One-bar roc of a triple ema.", Formula: "roc(ema(ema(ema(x, n), n), n), 1)"},
	{Name: "percent_of_range", Params: bars(highLowClose), Kernel: func(c *expr.Call) { c.Map3(percentOfRange) }},
	{Name: "fast_k", Params: bars(highLowClose, n(14)), Formula: "percent_of_range(highest(high, n), lowest(low, n), close)"},
	{Name: "stoch_k", Params: stochastic, Doc: "Slow %K: the k-bar mean of the close's place in the n-bar range, 0 to 100; 50 if flat.",
		Formula: "skip(sma(fast_k(high, low, close, n), k), d - 1)"},
	{Name: "stoch_d", Params: stochastic, Doc: "Slow %D: the d-bar mean of stoch_k.", Formula: "sma(sma(fast_k(high, low, close, n), k), d)"},
	{Name: "willr", Params: bars(highLowClose, n(14)), Doc: "Williams' %R, -100 to 0; -50 if flat.", Formula: "fast_k(high, low, close, n) - 100"},
	{Name: "channel_index", Params: series(n(20)), Reach: expr.Past, Warmup: "n - 1", Kernel: channelIndex},
	{Name: "cci", Params: bars(highLowClose, expr.Window("n", 20, 1, maxDeviationWindow)),
		Doc: "Commodity channel index; 0 if flat. n is at most 2000.", Formula: "channel_index(typical(high, low, close), n)"},
	{Name: "adx", Params: bars(highLow, window("n", 14, 2)), Doc: "Average directional index, 0 to 100.",
		Reach: expr.Past, Warmup: "2*n - 1", Kernel: adx},
	{Name: "aroon_up", Params: bars(highLow[:1], n(25)), Doc: "100 at a new high, falling to 0 when it is n bars old.",
		Reach: expr.Past, Warmup: "n", Kernel: func(c *expr.Call) { aroon(c, upward) }},
	{Name: "aroon_down", Params: bars(highLow[1:], n(25)), Doc: "100 at a new low, falling to 0 when it is n bars old.",
		Reach: expr.Past, Warmup: "n", Kernel: func(c *expr.Call) { aroon(c, downward) }},
}

var volumes = []expr.Function{
	{Name: "obv", Params: bars([]string{market.Close, market.Volume}), Doc: "On-balance volume, starting from the first bar's.",
		Reach: expr.Past, Kernel: obv},
	{Name: "flow_index", Params: bars([]string{market.Close, market.Volume}, n(14)), Reach: expr.Past, Warmup: "n", Kernel: flowIndex},
	{Name: "mfi", Params: bars([]string{market.High, market.Low, market.Close, market.Volume}, n(14)),
		Doc: "Money flow index, 0 to 100; 50 with no flow.", Formula: "flow_index(typical(high, low, close), volume, n)"},
}

var calendar = slices.Concat(
	term("year", "The bar's year.", time.Time.Year),
	term("quarter", "1 to 4.", func(t time.Time) int { return (int(t.Month()) + 2) / 3 }),
	term("month", "1 to 12.", func(t time.Time) int { return int(t.Month()) }),
	term("day", "Day of the month, 1 to 31.", time.Time.Day),
	term("day_of_year", "1 to 366.", time.Time.YearDay),
	term("weekday", "1 (Monday) to 7 (Sunday).", func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }),
	term("hour", "0 to 23.", time.Time.Hour),
	term("minute", "0 to 59.", time.Time.Minute),
)

// term defines a function of the bar's time, which the clock gives in Unix seconds.
func term(name, doc string, part func(time.Time) int) []expr.Function {
	kernel := func(c *expr.Call) {
		c.Map(func(seconds float64) float64 { return float64(part(time.Unix(int64(seconds), 0).UTC())) })
	}
	return []expr.Function{
		{Name: name, Doc: doc, Formula: name + "_of(clock())"},
		{Name: name + "_of", Params: []expr.Param{expr.Value("seconds", "")}, Kernel: kernel},
	}
}
