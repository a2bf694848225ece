package result

// Book is what a training on an order book adds.
type Book struct {
	Levels  int    `json:"levels"`
	Horizon int    `json:"horizon"`    // events from a signal to the mid-price that labels it
	Spread  Number `json:"spread_bps"` // its mean on the validation rows
	FeeBPS  Number `json:"fee_bps"`
	// Crossings price the subject's signals on the validation rows, one for each delay.
	Crossings []Crossing `json:"crossings"`
}

// Crossing is what trades made, each on average and in basis points, when filled after a delay.
type Crossing struct {
	DelayEvents int     `json:"delay_events"`
	DelayMS     float64 `json:"delay_ms"`
	// Threshold is the least forecast, in spreads, that was traded. The last training rows chose it.
	Threshold Number   `json:"threshold"`
	Trades    int      `json:"trades"`
	Gross     Estimate `json:"gross_bps"` // from mid to mid
	Net       Estimate `json:"net_bps"`   // after the spread and fees
}

// Delayed reports whether anything at all could happen before the fill.
func (c Crossing) Delayed() bool { return c.DelayEvents > 0 || c.DelayMS > 0 }

// Intervals are a model's figures on the validation rows, with 95% intervals
// that allow for each row being like its neighbours.
type Intervals struct {
	Loss     Estimate `json:"loss"`
	Accuracy Estimate `json:"accuracy"`
	MacroF1  Estimate `json:"macro_f1"`
	// Behind is its loss less the subject's, row for row.
	Behind Estimate `json:"behind"`
}
