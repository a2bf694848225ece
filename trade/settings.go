package trade

import (
	"cmp"

	"github.com/assay/assay/internal/setting"
)

// Settings is the [trade] table of a study.
type Settings struct {
	CostBps    float64 `toml:"cost_bps"    comment:"fee plus slippage, in basis points of the value traded"`
	Short      bool    `toml:"short"       comment:"false for long only"`
	StopLoss   float64 `toml:"stop_loss"   comment:"exit after losing this fraction of the entry price; 0 for none"`
	TakeProfit float64 `toml:"take_profit" comment:"exit after gaining this fraction of the entry price; 0 for none"`
	Gain       float64 `toml:"gain"        comment:"position taken for each unit of forecast; 5 is fully invested at 0.2 standard deviations"`
}

// Defaults returns long and short trading at 5 basis points, without stops.
func Defaults() Settings { return Settings{CostBps: 5, Short: true, Gain: 5} }

// Validate reports the first key that is out of range.
func (s Settings) Validate() error {
	if s.StopLoss >= 1 {
		return setting.Errorf("trade.stop_loss", "%v is not below 1; give a fraction of the entry price, such as 0.05 for 5%%", s.StopLoss)
	}
	return cmp.Or(
		setting.Between("trade.cost_bps", s.CostBps, 0, 1000),
		setting.Between("trade.stop_loss", s.StopLoss, 0, 1),
		setting.Between("trade.take_profit", s.TakeProfit, 0, 100),
		setting.Between("trade.gain", s.Gain, 0.001, 1e6),
	)
}

// cost returns the cost of trading as a fraction of the value traded.
func (s *Settings) cost() float64 { return s.CostBps / 1e4 }

func (s *Settings) stops() bool { return s.StopLoss > 0 || s.TakeProfit > 0 }
