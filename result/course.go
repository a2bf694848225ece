package result

// Course is how the subject fared as time went by. Each series has a value for
// each of Result.Times, NaN where it is undefined.
type Course struct {
	Drawdown []float64 // how far equity stood under its peak
	Window   int       // the bars that each rolling figure looks back over
	Sharpe   []float64 // rolling; nil if the test is too short
	IC       []float64 // rolling; nil without forecasts
	DailyIC  []float64 // each date's own; nil unless ICs are measured across symbols
	Years    []Year
}

// Year is the subject's compounded returns in a calendar year.
type Year struct {
	Year   int
	Months [12]Number // undefined for a month with no bar
	Total  Number
}

// Trade is one of the subject's round trips.
type Trade struct {
	Symbol                string
	Entry, Exit           int // places in Result.Times
	EntryPrice, ExitPrice Number
	Profit                Number // as a share of the starting equity, after costs
	Return                Number // Profit over the most that the position cost
	Short                 bool
	Reason                string // why it ended
}

// Prices is a symbol's adjusted close at each of Result.Times, NaN where it has no bar.
type Prices struct {
	Symbol string
	Close  []float64
}

// CostLevel is how the subject's orders would have done at one cost.
type CostLevel struct {
	BPS         Number `json:"cost_bps"`
	TotalReturn Number `json:"total_return"`
	Sharpe      Number `json:"sharpe"`
}

// Timeline is what each bar was used for.
type Timeline struct {
	Folds   []Fold
	Holdout Period // locked or, for the holdout command, opened; may be empty
}

// Fold is one fit and its test.
type Fold struct {
	Train   Period
	Purge   Period // left out, since its labels reach past the end of training
	Embargo Period // left out as well, by split.embargo
	Test    Period
}

// Period is a stretch of bars, counted from the first that was read.
type Period struct {
	Start, Bars int
	From, To    string // its first and last times; empty if it has no bars
}
