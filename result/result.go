// Package result holds what a run found, as plain data with a JSON form.
//
// Shares are fractions, drawdowns are positive, ratios are annual, and times
// are text in the data's own form. A part that does not apply to a command is
// nil and left out of the JSON; a figure that is undefined is null.
package result

// Format is the version of the JSON form.
const Format = 1

// Result is the findings of run, backtest, judge or holdout.
type Result struct {
	Format  int    `json:"format"`
	Command string `json:"command"`
	*Judgement
	Runs        int      `json:"runs,omitempty"`   // distinct tries that the ledger counts, this one included
	Trials      int      `json:"trials,omitempty"` // their trials, or for judge the declared count
	BarsPerYear float64  `json:"bars_per_year"`
	PBO         Number   `json:"pbo"` // probability of backtest overfitting; undefined without several trials
	Warnings    []string `json:"warnings"`

	// Strategies starts with the subject: after a search, the nested result.
	Strategies []Strategy `json:"strategies"`
	// Margin is the subject's Sharpe ratio less ridge's.
	Margin *Estimate `json:"margin_over_ridge,omitempty"`
	// BestTrial is the trial with the highest timing ratio: the one that was
	// tested, and a flattering guide to the future.
	BestTrial   *Strategy    `json:"best_trial,omitempty"`
	Search      []Trial      `json:"search,omitempty"`
	Diagnostics *Diagnostics `json:"diagnostics,omitempty"`
	Panel       *Panel       `json:"panel,omitempty"`
	Text        *Text        `json:"text,omitempty"`
	Model       *Model       `json:"model,omitempty"`
	Paths       *Paths       `json:"cpcv,omitempty"`
	Windows     []Window     `json:"windows,omitempty"`
	Holdout     *Holdout     `json:"holdout,omitempty"`
	Program     *Program     `json:"program,omitempty"`
	Data        Data         `json:"data"`
	Costs       *Costs       `json:"costs,omitempty"`
	Study       string       `json:"-"`                // as TOML
	Repeat      string       `json:"repeat,omitempty"` // the command that makes this result again, from Out
	Out         string       `json:"out,omitempty"`    // the folder that holds the run's files

	// Times names the bars that were scored: one for each of a strategy's Returns.
	Times []string `json:"-"`

	// These are drawn on the page, and are too bulky for the JSON.
	Course   *Course   `json:"-"`
	Timeline *Timeline `json:"-"`
	Trades   []Trade   `json:"-"` // in the order in which they ended
	Prices   []Prices  `json:"-"` // of the few symbols that made or lost the most
}

// Data says what was read and what was scored.
type Data struct {
	Files    []string `json:"files"`
	Symbols  []string `json:"symbols,omitempty"`
	Interval string   `json:"interval"` // such as "daily"
	Bars     int      `json:"bars"`     // that the run could see, summed over symbols
	From     string   `json:"from"`
	To       string   `json:"to"`
	Notes    []string `json:"notes,omitempty"` // how the files were understood, a sentence each

	ScoredFrom  string  `json:"scored_from"`
	ScoredTo    string  `json:"scored_to"`
	ScoredYears float64 `json:"scored_years"`
	LockedFrom  string  `json:"locked_from,omitempty"` // the holdout's first date
	LockedBars  int     `json:"locked_bars,omitempty"`
}

// Costs are the rules under which orders were priced.
type Costs struct {
	BPS   float64 `json:"cost_bps"`
	Fills string  `json:"fills"` // such as "the next open"
}

// Strategy is how one way of trading did, after costs.
type Strategy struct {
	Name        string `json:"name"`
	TotalReturn Number `json:"total_return"`
	CAGR        Number `json:"cagr"`
	Sharpe      Number `json:"sharpe"`
	SharpeLow   Number `json:"sharpe_low"` // 95% bootstrap interval
	SharpeHigh  Number `json:"sharpe_high"`
	Sortino     Number `json:"sortino"`
	MaxDrawdown Number `json:"max_drawdown"`
	*Trading
	PSR Number `json:"psr"` // the chance that the true Sharpe ratio is above 0
	DSR Number `json:"dsr"` // the same, against the best that so many trials would reach by luck

	Returns []float64 `json:"-"` // one for each of Result.Times
	Equity  []float64 `json:"-"` // after each of them, from 1
}

// Trading is what is known of a strategy whose positions, not just its returns, were seen.
type Trading struct {
	Trades      int    `json:"trades"`
	WinRate     Number `json:"win_rate"`
	TimingRatio Number `json:"timing_ratio"` // the Sharpe ratio of what timing added to the mean position
	IC          Number `json:"ic"`           // the correlation of scores with what followed
	Turnover    Number `json:"turnover"`     // times the account, a year
	Exposure    Number `json:"exposure"`     // mean gross position
}

// Trial is one setting of a search.
type Trial struct {
	Name           string `json:"name"`
	InSampleSharpe Number `json:"in_sample_sharpe"` // on the rows that each fold trained on, averaged
	Sharpe         Number `json:"sharpe"`
	Tax            Number `json:"overfitting_tax"` // the first less the second
	TimingRatio    Number `json:"timing_ratio"`
}

// Window is one test period of the walk-forward.
type Window struct {
	TrainFrom string   `json:"train_from,omitempty"`
	TrainTo   string   `json:"train_to,omitempty"`
	From      string   `json:"from"`
	To        string   `json:"to"`
	Trial     string   `json:"trial,omitempty"` // the one that earlier windows favoured
	Returns   []Number `json:"returns"`         // compounded, one for each strategy
}

// Paths is the spread of the subject over combinatorial purged paths.
type Paths struct {
	Splits       int      `json:"splits"`
	Sharpes      []Number `json:"sharpes"`
	TimingRatios []Number `json:"timing_ratios"`
}
