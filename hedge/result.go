package hedge

import "github.com/assay/assay/hedge/pricing"

// Result compares the hedges of one option sold. Amounts are in today's money,
// and profits are net of the premium and the costs.
type Result struct {
	Option  string  `json:"option"`
	Spot    float64 `json:"spot"`
	Strike  float64 `json:"strike"`
	Premium float64 `json:"premium"` // the market model's price; on bars, Black-Scholes's
	CostBps float64 `json:"cost_bps"`
	Risk    string  `json:"risk"`
	Level   float64 `json:"level"`
	Market  Market  `json:"market"`

	Paths     int `json:"paths"`
	TestPaths int `json:"test_paths"`

	Strategies   []Strategy `json:"strategies"`    // network, none, delta, band
	DeltaGap     float64    `json:"delta_gap"`     // the mean distance, in shares, of the network's holding from delta
	BandAversion float64    `json:"band_aversion"` // as tuned, for each 1% of the spot
	Profits      []float64  `json:"profits"`       // the middles of the bins of each strategy's Shares
	Slices       []Slice    `json:"slices"`
	Warnings     []string   `json:"warnings"`
}

// Market is where the paths came from.
type Market struct {
	Kind       string          `json:"kind"` // gbm, heston or bars
	Steps      int             `json:"steps"`
	Years      float64         `json:"years"`
	Volatility float64         `json:"volatility"`
	Heston     *pricing.Heston `json:"heston,omitempty"`
	Bars       *Bars           `json:"bars,omitempty"`
}

// Bars is the history that was resampled. Its two periods share no return.
type Bars struct {
	Symbol   string `json:"symbol"`
	Block    int    `json:"block"`
	Training Period `json:"training"`
	Test     Period `json:"test"`
}

// Period is a stretch of bars.
type Period struct {
	From       string  `json:"from"`
	To         string  `json:"to"`
	Returns    int     `json:"returns"` // one for each step
	Volatility float64 `json:"volatility"`
}

// Strategy is how one hedge did on the test paths.
type Strategy struct {
	Name string `json:"name"`
	Figures
	Errors Figures `json:"standard_errors"`
	// Excess is its Risk less the network's. Both met the same paths, so its error is small.
	Excess      float64   `json:"excess"`
	ExcessError float64   `json:"excess_standard_error"`
	Shares      []float64 `json:"shares"` // of the paths, by profit; the farthest fall in no bin
}

// Figures sum up the profits of many paths.
type Figures struct {
	CVaR float64 `json:"cvar"` // a loss is positive
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
	Cost float64 `json:"cost"` // on average
	Risk float64 `json:"risk"` // what was minimised: CVaR, entropic risk, or SD for the variance
}

// Slice is how the hedges act at one step, price by price.
type Slice struct {
	DaysLeft float64   `json:"days_left"`
	Prices   []float64 `json:"prices"`
	Delta    []float64 `json:"delta"`
	Network  Edges     `json:"network"`
	Band     Edges     `json:"band"`
}

// Edges bound the holdings, in shares, that a hedge leaves alone.
type Edges struct {
	Low  []float64 `json:"low"`
	High []float64 `json:"high"`
}
