package feature

import (
	"strings"

	"github.com/assay/assay/expr"
)

var presets = map[string][]expr.Named{"compact": compact, "classic": classic, "raw_bar": rawBar, "broad": broad}

func presetNamed(name string) []expr.Named { return presets[strings.ToLower(strings.TrimSpace(name))] }

// A preset must be defined at every cell after its warm-up, or one gap in the
// data would cost the whole row. So a missing high or low counts as the close,
// a missing volume as an ordinary one, and a ratio over no movement as 0.
const (
	high   = "coalesce(high, close)"
	low    = "coalesce(low, close)"
	hl     = high + ", " + low
	hlc    = hl + ", close"
	spread = "bar_range(" + hl + ")"

	move           = "ratio(log_ret(1), sigma())"
	logVolume      = "log(1 + volume)"
	volumeSurprise = "coalesce(" + logVolume + " - ewma(" + logVolume + ", 0.95), 0)"
	closeLocation  = "ratio(2*close - " + high + " - " + low + ", " + spread + ")"
	flow           = "coalesce(volume, 0)"
)

func clipped(name, text string) expr.Named { return named(name, "clip("+text+", -4, 4)") }

func named(name, text string) expr.Named { return expr.Named{Name: name, Text: text} }

// Summing one-bar returns takes one logarithm a bar for all the horizons.
var compact = []expr.Named{
	clipped("move_1", move),
	clipped("move_before", "ratio(lag(log_ret(1), 1), sigma())"),
	clipped("move_5", "ratio(sum(log_ret(1), 5), sigma() * sqrt(5))"),
	clipped("move_21", "ratio(sum(log_ret(1), 21), sigma() * sqrt(21))"),
	clipped("move_63", "ratio(sum(log_ret(1), 63), sigma() * sqrt(63))"),
	clipped("move_size", "abs(ratio(log_ret(1), sigma()))"),
	clipped("sigma_trend", "ratio(sigma(), sigma(0.996), 1) - 1"),
	clipped("range_size", "ratio("+spread+" / close, sigma())"),
	clipped("close_location", closeLocation),
	clipped("volume_surprise", volumeSurprise),
}

var classic = []expr.Named{
	// Price against its own past.
	named("sma_10", "close / sma(10) - 1"),
	named("sma_20", "close / sma(20) - 1"),
	named("sma_50", "close / sma(50) - 1"),
	named("sma_200", "close / sma(200) - 1"),
	named("sma_50_200", "sma(50) / sma(200) - 1"),
	named("ema_9", "close / ema(9) - 1"),
	named("ema_50", "close / ema(50) - 1"),
	named("wma_20", "close / wma(20) - 1"),
	named("kama_30", "close / kama(30) - 1"),
	named("zscore_20", "zscore(20)"),
	named("below_high_126", "close / highest(126) - 1"),
	named("above_low_126", "close / lowest(126) - 1"),
	named("gap", "coalesce(open, lag(1)) / lag(1) - 1"),
	clipped("close_location", closeLocation),

	// Momentum and trend.
	named("ret_1", "ret(1)"),
	named("ret_5", "ret(5)"),
	named("ret_10", "ret(10)"),
	named("ret_21", "ret(21)"),
	named("ret_63", "ret(63)"),
	named("ret_126", "ret(126)"),
	named("rsi_5", "rsi(5)"),
	named("rsi_14", "rsi(14)"),
	named("macd_line", "macd() / close"),
	named("macd_histogram", "macd_hist() / close"),
	named("trix_15", "trix(15)"),
	named("slope_14", "slope(14) / close"),
	named("stoch_k_14", "stoch_k("+hlc+")"),
	named("stoch_d_14", "stoch_d("+hlc+")"),
	named("willr_14", "willr("+hlc+")"),
	named("cci_20", "cci("+hlc+")"),
	named("adx_14", "adx("+hl+")"),
	named("aroon_25", "aroon_up("+high+") - aroon_down("+low+")"),

	// Volatility.
	named("volatility_10", "volatility(10)"),
	named("volatility_63", "volatility(63)"),
	named("band_width_20", "4 * stddev(20) / sma(20)"),
	named("atr_14", "atr("+hlc+") / close"),
	named("range_1", spread+" / close"),

	// Volume.
	clipped("volume_surprise", volumeSurprise),
	named("volume_5_50", "skip(coalesce(ratio(sma(volume, 5), sma(volume, 50), 1) - 1, 0), 49)"),
	named("obv_20", "ratio(mom(obv(close, "+flow+"), 20), sum("+flow+", 20))"),
	named("mfi_14", "mfi("+hlc+", "+flow+")"),
	named("money_flow_20", "ratio(sum("+closeLocation+" * "+flow+", 20), sum("+flow+", 20))"),
}
