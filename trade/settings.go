package trade

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/setting"
)

// The ways to choose what to hold.
const (
	Each     = "each"     // every symbol follows its own score
	Quantile = "quantile" // a share of the symbols with the highest scores, and of those with the lowest
	Top      = "top"      // a number of them
)

// The ways to divide the account among what is held.
const (
	Equal             = "equal"
	InverseVolatility = "inverse-volatility"
)

// Settings is the [trade] table of a study.
type Settings struct {
	Costs
	Short bool    `toml:"short" comment:"false for long only"`
	Gain  float64 `toml:"gain"  comment:"position taken for each unit of forecast; 5 is fully invested at 0.2 standard deviations"`

	StopLoss     *float64 `toml:"stop_loss,omitempty" comment:"exit after losing this fraction of the entry price; 0 for none; left out, none, or 0.05 for rsi"`
	TakeProfit   float64  `toml:"take_profit"   comment:"exit after gaining this fraction of the entry price; 0 for none"`
	TrailingStop float64  `toml:"trailing_stop" comment:"exit this fraction short of the best price since entry; 0 for none"`
	ATRStop      float64  `toml:"atr_stop"      comment:"exit after losing this many 14-bar average true ranges, as of the entry; 0 for none"`

	Portfolio        string   `toml:"portfolio"         comment:"each (every symbol follows its own score), or quantile or top (by rank); empty for each, or quantile for momentum"`
	Quantile         float64  `toml:"quantile"          comment:"for quantile: the share of the symbols on each side"`
	Top              int      `toml:"top"               comment:"for top: the number of symbols on each side"`
	MinScore         *float64 `toml:"min_score" comment:"by rank, buy only scores from this up, and sell only those from its negative down"`
	Buffer           float64  `toml:"buffer"            comment:"keep a holding until its rank is this much past the cut: 0.5 keeps a top 10 until it leaves the top 15"`
	Sizing           string   `toml:"sizing"            comment:"equal or inverse-volatility"`
	Rebalance        string   `toml:"rebalance"         comment:"decide, and restore drifted weights, every 2 or more bars, or daily, weekly, monthly, quarterly or yearly; 1 for no schedule; empty for none, or monthly for momentum"`
	TargetVolatility float64  `toml:"target_volatility" comment:"scale positions towards this annual volatility, such as 0.1; 0 for no scaling"`
	MaxLeverage      float64  `toml:"max_leverage"      comment:"cap on long plus short weights; 0 for no cap"`
}

// Costs are the terms of the market, which no strategy gets to choose.
type Costs struct {
	CostBps       float64            `toml:"cost_bps"        comment:"fee plus slippage, in basis points of the value traded"`
	SymbolCostBps map[string]float64 `toml:"symbol_cost_bps" comment:"the same for particular symbols, as in {JBLU = 12}"`
	BorrowRate    float64            `toml:"borrow_rate"     comment:"annual cost of a short position, such as 0.01"`
	CashRate      float64            `toml:"cash_rate"       comment:"annual interest that cash earns and borrowed cash pays"`
}

// Defaults returns long and short trading at 5 basis points, without stops. The stop-loss,
// the portfolio and the schedule are left unset, for a rule to fill in with its own.
func Defaults() Settings {
	return Settings{
		Costs: Costs{CostBps: 5}, Short: true, Gain: 5,
		Quantile: 0.2, Top: 10, Sizing: Equal,
	}
}

// Validate reports the first key that is out of range.
func (s Settings) Validate() error {
	_, err := scheduleOf(s.Rebalance)
	return cmp.Or(
		s.validate(),
		fraction("trade.stop_loss", s.stopLoss()),
		setting.Between("trade.take_profit", s.TakeProfit, 0, 100),
		fraction("trade.trailing_stop", s.TrailingStop),
		setting.Between("trade.atr_stop", s.ATRStop, 0, 1000),
		setting.Between("trade.gain", s.Gain, 0.001, 1e6),
		setting.OneOf("trade.portfolio", cmp.Or(s.Portfolio, Each), Each, Quantile, Top),
		setting.Between("trade.quantile", s.Quantile, 0.0001, 0.5),
		setting.Between("trade.top", s.Top, 1, 100_000),
		setting.Between("trade.min_score", *cmp.Or(s.MinScore, new(0.0)), -1e18, 1e18),
		setting.Between("trade.buffer", s.Buffer, 0, 100),
		setting.OneOf("trade.sizing", s.Sizing, Equal, InverseVolatility),
		setting.Between("trade.target_volatility", s.TargetVolatility, 0, 2),
		setting.Between("trade.max_leverage", s.MaxLeverage, 0, 100),
		err,
	)
}

func fraction(key string, value float64) error {
	if value >= 1 {
		return setting.Errorf(key, "%v is not below 1; give a fraction, such as 0.05 for 5%%", value)
	}
	return setting.Between(key, value, 0, 1)
}

func (c Costs) validate() error {
	for _, symbol := range slices.Sorted(maps.Keys(c.SymbolCostBps)) {
		if err := setting.Between("trade.symbol_cost_bps."+symbol, c.SymbolCostBps[symbol], 0, 1000); err != nil {
			return err
		}
	}
	return cmp.Or(
		setting.Between("trade.cost_bps", c.CostBps, 0, 1000),
		fraction("trade.borrow_rate", c.BorrowRate),
		setting.Between("trade.cash_rate", c.CashRate, -0.1, 0.99),
	)
}

// Suits reports why the settings cannot be followed with these symbols, if they cannot.
func (s Settings) Suits(symbols []string) error {
	if s.Ranks() && len(symbols) < 2 {
		return setting.Errorf("trade.portfolio", "%s ranks symbols against each other, and there is only one; give more files", s.Portfolio)
	}
	known := map[string]bool{}
	for _, symbol := range symbols {
		known[strings.ToLower(symbol)] = true
	}
	for _, symbol := range slices.Sorted(maps.Keys(s.SymbolCostBps)) {
		if !known[strings.ToLower(symbol)] {
			return setting.Errorf("trade.symbol_cost_bps", "the bars have no symbol %s; did you mean %s?", symbol, setting.Nearest(symbol, symbols))
		}
	}
	return nil
}

// Ranks reports whether symbols are chosen by rank.
func (s Settings) Ranks() bool { return s.Portfolio == Quantile || s.Portfolio == Top }

// of returns each symbol's cost, as a fraction of the value traded.
func (c Costs) of(symbols []string) []float64 {
	special := make(map[string]float64, len(c.SymbolCostBps))
	for _, symbol := range slices.Sorted(maps.Keys(c.SymbolCostBps)) {
		special[strings.ToLower(symbol)] = c.SymbolCostBps[symbol]
	}
	costs := make([]float64, len(symbols))
	for i, symbol := range symbols {
		bps, ok := special[strings.ToLower(symbol)]
		if !ok {
			bps = c.CostBps
		}
		costs[i] = bps / 1e4
	}
	return costs
}

func (c *Costs) accrues() bool { return c.BorrowRate != 0 || c.CashRate != 0 }

func (s *Settings) stopLoss() float64 {
	if s.StopLoss == nil {
		return 0
	}
	return *s.StopLoss
}

func (s *Settings) stops() bool { return s.stopLoss()+s.TakeProfit+s.TrailingStop+s.ATRStop > 0 }
