package result

// Diagnostics are further views of the subject. None of them gates the verdict.
type Diagnostics struct {
	// ExpectedBest is the Sharpe ratio that the best of Result.Trials tries
	// with no skill would be expected to show.
	ExpectedBest    Number `json:"expected_best_sharpe"`
	EffectiveTrials Number `json:"effective_trials"`       // of this result's trials, allowing for their likeness
	MinTrackRecord  Number `json:"min_track_record_years"` // to tell the Sharpe ratio from 0, at 95%
	BreakEvenBPS    Number `json:"break_even_cost_bps"`    // the cost that would take the whole compounded return

	Luckiest []Hurdle    `json:"expected_best_by_trials,omitempty"` // ExpectedBest, had there been fewer or more
	Costs    []CostLevel `json:"cost_levels,omitempty"`

	Forecast *Forecast `json:"forecast,omitempty"`
	Market   *Exposure `json:"market,omitempty"`  // against buying and holding
	Factors  *Exposure `json:"factors,omitempty"` // against the user's factor files
}

// Forecast is how well scores foretold outcomes, and how much there was to learn from.
type Forecast struct {
	IC      Number `json:"ic"`
	ICT     Number `json:"ic_t"` // Newey-West
	RankIC  Number `json:"rank_ic"`
	RankICT Number `json:"rank_ic_t"`
	// Across is set if an IC is each date's correlation across symbols, averaged,
	// and not one correlation through time.
	Across   bool   `json:"across_symbols"`
	ICIR     Number `json:"icir"` // the mean of the dates' ICs over their standard deviation
	RankICIR Number `json:"rank_icir"`
	Params   int    `json:"params"`                   // of the last fit
	Rows     int    `json:"training_rows"`            // of the last fit
	ByLabel  int    `json:"effective_rows"`           // Rows over the label's horizon
	ByWindow int    `json:"effective_rows_by_window"` // Rows over the longest feature window, which is stricter
	// Scored is the number of independent dates that the test period is worth.
	Scored Number `json:"effective_sample_size"`
}

// Exposure is a regression of the subject's returns on factors.
type Exposure struct {
	Alpha    Number `json:"alpha"` // a year
	AlphaT   Number `json:"alpha_t"`
	Betas    []Beta `json:"betas"`
	RSquared Number `json:"r_squared"`
	Bars     int    `json:"bars"`
}

// Beta is the exposure to one factor.
type Beta struct {
	Name  string `json:"name"`
	Value Number `json:"beta"`
	T     Number `json:"t"`
	Low   Number `json:"low"` // 95% interval
	High  Number `json:"high"`
}
