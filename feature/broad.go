package feature

import (
	"strconv"
	"strings"

	"github.com/assay/assay/expr"
)

const (
	opening      = "coalesce(open, lag(1))"
	volumeChange = "coalesce(mom(" + logVolume + ", 1), 0)"
)

// broad is one bar's shape, and then the same measures over each of five windows.
var broad = append([]expr.Named{
	clipped("move_1", move),
	clipped("move_before", "ratio(lag(log_ret(1), 1), sigma())"),
	clipped("gap_size", "ratio(log("+opening+" / lag(1)), sigma())"),
	clipped("body_size", "ratio(log(close / "+opening+"), sigma())"),
	clipped("upper_wick", "ratio(max("+high+" - max(close, "+opening+"), 0) / close, sigma())"),
	clipped("lower_wick", "ratio(max(min(close, "+opening+") - "+low+", 0) / close, sigma())"),
	clipped("range_size", "ratio("+spread+" / close, sigma())"),
	clipped("close_location", closeLocation),
	clipped("volume_surprise", volumeSurprise),
	clipped("sigma_trend", "ratio(sigma(), sigma(0.996), 1) - 1"),
}, overWindows([]int{5, 10, 21, 63, 126},
	// Trend.
	clipped("move", "ratio(sum(log_ret(1), #), sigma() * sqrt(#))"),
	clipped("stretch", "ratio(log(close / sma(#)), sigma() * sqrt(#))"),
	clipped("drift", "ratio(slope(#) / close * sqrt(#), sigma())"),
	named("zscore", "zscore(#)"),
	named("rsi", "rsi(#)"),
	named("up_share", "sma(sign(mom(1)), #)"),
	named("efficiency", "ratio(abs(mom(#)), sum(abs(mom(1)), #))"),
	clipped("overnight", "ratio(sum(log("+opening+" / lag(1)), #), sigma() * sqrt(#))"),
	// Place in the range.
	named("below_high", "close / highest(#) - 1"),
	named("above_low", "close / lowest(#) - 1"),
	named("place", "willr("+hlc+", #)"),
	named("high_age", "aroon_up(close, #)"),
	named("low_age", "aroon_down(close, #)"),
	named("closing_strength", "sma(clip("+closeLocation+", -1, 1), #)"),
	// Risk.
	named("volatility", "volatility(#)"),
	named("mean_range", "sma("+spread+" / close, #)"),
	named("downside", "ratio(sum(min(ret(1), 0) * ret(1), #), sum(ret(1) * ret(1), #))"),
	named("best_bar", "highest(log_ret(1), #)"),
	named("worst_bar", "lowest(log_ret(1), #)"),
	named("skew", "sma("+move+" * "+move+" * "+move+", #)"),
	named("persistence", "sma("+move+" * lag("+move+", 1), #)"),
	// Volume.
	clipped("volume_level", "coalesce(ratio(volume, sma("+flow+", #), 1) - 1, 0)"),
	named("volume_trend", "sma("+volumeSurprise+", #)"),
	named("volume_unrest", "sma(abs("+volumeChange+"), #)"),
	named("volume_with_move", "sma("+volumeSurprise+" * "+move+", #)"),
	named("volume_with_size", "sma("+volumeSurprise+" * abs("+move+"), #)"),
	named("obv", "ratio(mom(obv(close, "+flow+"), #), sum("+flow+", #))"),
	named("money_flow", "ratio(sum("+closeLocation+" * "+flow+", #), sum("+flow+", #))"),
)...)

// overWindows returns each measure once for each window, which takes the place of its #.
func overWindows(windows []int, measures ...expr.Named) (features []expr.Named) {
	for _, m := range measures {
		for _, window := range windows {
			n := strconv.Itoa(window)
			features = append(features, named(m.Name+"_"+n, strings.ReplaceAll(m.Text, "#", n)))
		}
	}
	return features
}
