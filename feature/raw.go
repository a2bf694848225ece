package feature

import "github.com/assay/assay/expr"

// rawBar has a way to each of its six features whatever columns there are, so
// that a network's shape does not depend on the file.
var rawBar = []expr.Named{
	named("bar_open", "coalesce(open, close)"),
	named("bar_open", "close"),
	named("bar_high", high),
	named("bar_high", "close"),
	named("bar_low", low),
	named("bar_low", "close"),
	named("bar_close", "close"),
	named("bar_volume", flow),
	named("bar_volume", "0"),
	vwap("volume_weighted_price"),
	vwap("vwap"),
	named("bar_vwap", typicalPrice),
	named("bar_vwap", "close"),
}

const typicalPrice = "typical(" + hlc + ")"

// vwap takes a column only where it lies within the bar. Vendors write 0 for a
// missing one, and one that lacks the prices' adjustment would tell of later splits.
func vwap(column string) expr.Named {
	within := column + " >= " + low + " && " + column + " <= " + high
	return named("bar_vwap", "where(coalesce("+within+", 0), coalesce("+column+", 0), "+typicalPrice+")")
}
