package model

import (
	"cmp"

	"github.com/assay/assay/internal/setting"
)

// Rules are the keys of the [model] table that hand-written strategies read.
type Rules struct {
	Period     int     `toml:"period"      comment:"rsi: bars in the index"`
	Oversold   float64 `toml:"oversold"    comment:"rsi: buy below this"`
	Overbought float64 `toml:"overbought"  comment:"rsi: sell short above this"`
	Lookback   int     `toml:"lookback"    comment:"momentum, dual-momentum: bars over which returns are compared"`
	Skip       int     `toml:"skip"        comment:"momentum: latest bars left out of that return"`
	Safe       string  `toml:"safe"        comment:"dual-momentum: the symbol to hold when no other has risen; empty for cash"`
	Entry      string  `toml:"entry"       comment:"rule: go long when this expression is true"`
	Exit       string  `toml:"exit"        comment:"rule: and stay until this is; empty for as long as entry is true"`
	ShortEntry string  `toml:"short_entry" comment:"rule: go short when this is true"`
	ShortExit  string  `toml:"short_exit"  comment:"rule: and stay until this is"`
}

func defaultRules() Rules {
	return Rules{Period: 14, Oversold: 30, Overbought: 70, Lookback: 252, Skip: 21}
}

func (r Rules) validate() error {
	return cmp.Or(
		setting.Between("model.period", r.Period, 2, 100_000),
		setting.Between("model.oversold", r.Oversold, 0, 50),
		setting.Between("model.overbought", r.Overbought, 50, 100),
		setting.Between("model.lookback", r.Lookback, 1, 100_000),
		setting.Between("model.skip", r.Skip, 0, 100_000),
	)
}
