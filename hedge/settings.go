package hedge

import (
	"cmp"
	"slices"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/setting"
)

// Settings is the [hedge] table of a study.
type Settings struct {
	Option  string  `toml:"option"   comment:"the European option that was sold: call or put"`
	Spot    float64 `toml:"spot"     comment:"the underlying's price today; 0 for 100"`
	Strike  float64 `toml:"strike"   comment:"0 for the spot"`
	Days    float64 `toml:"days"     comment:"calendar days to expiry"`
	Steps   int     `toml:"steps"    comment:"chances to trade; on bars, at most one a bar"`
	Rate    float64 `toml:"rate"     comment:"interest a year, compounded continuously"`
	CostBps float64 `toml:"cost_bps" comment:"on the value of each trade, in hundredths of a percent"`

	Risk     string  `toml:"risk"     comment:"what to minimise: cvar, entropic or variance"`
	Level    float64 `toml:"level"    comment:"CVaR is the mean loss beyond this quantile"`
	Aversion float64 `toml:"aversion" comment:"of entropic risk, for each 1% of the spot"`

	Market     string  `toml:"market"     comment:"gbm or heston; given a price file, its bars are resampled instead"`
	Volatility float64 `toml:"volatility" comment:"a year; under heston, today's"`
	LongRun    float64 `toml:"long_run"   comment:"heston: the volatility that it returns to"`
	Kappa      float64 `toml:"kappa"      comment:"heston: how fast, a year"`
	Xi         float64 `toml:"xi"         comment:"heston: the volatility of the variance"`
	Rho        float64 `toml:"rho"        comment:"heston: the correlation of price and variance"`
	Block      int     `toml:"block"      comment:"bars: steps in a row that are resampled together"`

	Hidden    []int `toml:"hidden"     comment:"units in each hidden layer"`
	Epochs    int   `toml:"epochs"     comment:"passes over the training paths"`
	Paths     int   `toml:"paths"      comment:"to train on"`
	TestPaths int   `toml:"test_paths" comment:"fresh ones, to compare the strategies on"`
}

// Defaults returns a one-month call at the money, hedged daily.
func Defaults() Settings {
	return Settings{
		Option: "call", Days: 30, Steps: 30, CostBps: 10,
		Risk: CVaR, Level: 0.95, Aversion: 1,
		Market: "gbm", Volatility: 0.2, LongRun: 0.2, Kappa: 2, Xi: 0.5, Rho: -0.7, Block: 10,
		Hidden: []int{24, 24}, Epochs: 12, Paths: 100_000, TestPaths: 100_000,
	}
}

// maxCells bounds paths times steps, which keeps a run to about a gigabyte. The default paths fit at any number of steps.
const maxCells = 36_500_000

// Validate reports the first key that is wrong.
func (s Settings) Validate() error {
	if s.Volatility > 3 {
		return setting.Errorf("hedge.volatility", "it is a fraction of at most 3; write 20%% as 0.2")
	}
	if len(s.Hidden) < 1 || len(s.Hidden) > 4 || slices.Min(s.Hidden) < 1 || slices.Max(s.Hidden) > 128 {
		return setting.Errorf("hedge.hidden", "give 1 to 4 layers of 1 to 128 units, such as [24, 24]")
	}
	mostPaths := min(maxCells/max(s.Steps, 1), 2_000_000)
	return cmp.Or(
		setting.OneOf("hedge.option", s.Option, "call", "put"),
		setting.Between("hedge.spot", s.spot(), 1e-9, 1e12),
		setting.Between("hedge.strike", s.strike(), s.spot()/4, s.spot()*4),
		setting.Between("hedge.days", s.Days, 0.01, 3650),
		setting.Between("hedge.steps", s.Steps, 1, 365),
		setting.Between("hedge.rate", s.Rate, -0.1, 0.5),
		setting.Between("hedge.cost_bps", s.CostBps, 0, 1000),
		setting.OneOf("hedge.risk", s.Risk, CVaR, Entropic, Variance),
		setting.Between("hedge.level", s.Level, 0.5, 0.99),
		setting.Between("hedge.aversion", s.Aversion, 0.001, 100),
		setting.OneOf("hedge.market", s.Market, "gbm", "heston"),
		setting.Between("hedge.volatility", s.Volatility, 0.01, 3),
		setting.Between("hedge.long_run", s.LongRun, 0.01, 3),
		setting.Between("hedge.kappa", s.Kappa, 0.01, 20),
		setting.Between("hedge.xi", s.Xi, 0.01, 3),
		setting.Between("hedge.rho", s.Rho, -0.99, 0.99),
		setting.Between("hedge.block", s.Block, 1, 365),
		setting.Between("hedge.epochs", s.Epochs, 1, 1000),
		setting.Between("hedge.paths", s.Paths, 1000, mostPaths),
		setting.Between("hedge.test_paths", s.TestPaths, 5000, 2_000_000),
	)
}

func (s Settings) spot() float64 { return cmp.Or(s.Spot, 100) }

func (s Settings) strike() float64 { return cmp.Or(s.Strike, s.spot()) }

func (s Settings) heston() pricing.Heston {
	return pricing.Heston{V0: s.Volatility * s.Volatility, Kappa: s.Kappa, Theta: s.LongRun * s.LongRun, Xi: s.Xi, Rho: s.Rho}
}
