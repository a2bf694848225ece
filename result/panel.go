package result

// Panel is how the subject did across several symbols.
type Panel struct {
	// Quantiles is the mean annual return, before costs, that followed each
	// fifth of the scores on a date, lowest first. It needs five symbols.
	Quantiles []Number `json:"quantile_returns,omitempty"`
	Symbols   []Symbol `json:"symbols"`
}

// Symbol is the subject's record in one symbol.
type Symbol struct {
	Symbol     string `json:"symbol"`
	Profit     Number `json:"profit"` // as a share of the starting equity, after costs
	Trades     int    `json:"trades"`
	WinRate    Number `json:"win_rate"`
	MeanWeight Number `json:"mean_weight"`
	IC         Number `json:"ic"` // through time
}
