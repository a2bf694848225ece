package result

import "time"

// Paper is the state of a paper account, beside what its backtest promised.
type Paper struct {
	Format    int       `json:"format"`
	Account   string    `json:"account"`
	Opened    time.Time `json:"opened"`
	Broker    string    `json:"broker"`
	Source    string    `json:"source"` // of new bars
	Verdict   Verdict   `json:"verdict"`
	Checklist []Check   `json:"checklist"`
	Model     Fitted    `json:"model"`
	NextRefit int       `json:"bars_to_refit,omitempty"`
	Halt      *Halt     `json:"halt"`

	From string `json:"from"` // the bar of its first decision
	To   string `json:"to"`
	Bars int    `json:"bars"` // that have earned a return

	Equity   Number      `json:"equity"`   // from 1
	Expected Estimate    `json:"expected"` // the equity after that many bars, if the backtest was right
	Live     Performance `json:"live"`
	Backtest Performance `json:"backtest"`

	Limits []Gauge `json:"limits"`
	// DelayBars is the median time that the IC's alarm takes to notice a real decay.
	DelayBars Number  `json:"bars_to_detect"`
	Outlook   string  `json:"outlook"` // the same in words
	Drift     []Drift `json:"drift"`   // the furthest first

	Orders    int       `json:"orders"`
	Positions []Holding `json:"positions"`
	Events    []Event   `json:"events"` // the latest, oldest first
	Warnings  []string  `json:"warnings"`
	Out       string    `json:"out,omitempty"` // the page

	// These have an entry for each bar from From to To.
	Times                    []string  `json:"-"`
	Curve, Low, Middle, High []float64 `json:"-"`
}

// Check is one line of the checklist for trading a study.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Text   string `json:"text"`
}

// Halt says why the kill-switch tripped.
type Halt struct {
	Limit  string `json:"limit"`
	Reason string `json:"reason"`
	Bar    string `json:"bar"` // the last that the account had seen
}

// Performance holds the figures on which an account and its backtest are compared.
type Performance struct {
	Sharpe      Number `json:"sharpe"`
	MaxDrawdown Number `json:"max_drawdown"`
	IC          Number `json:"ic"`
	SlippageBps Number `json:"slippage_bps"` // for the backtest, its whole cost of trading
}

// Gauge is the distance to one limit.
type Gauge struct {
	Name    string  `json:"name"`
	Value   float64 `json:"value"`
	Limit   float64 `json:"limit"`
	Used    float64 `json:"used"` // the share of the way to the limit
	Off     bool    `json:"off"`
	Tripped bool    `json:"tripped"`
	Text    string  `json:"text"`
}

// Drift is how far a feature's recent values lie from those that the model learned from.
type Drift struct {
	Name    string  `json:"name"`
	Shift   float64 `json:"shift"`   // of the mean, in training standard deviations
	Outside float64 `json:"outside"` // the share beyond the range that held 98% of them
}

// Holding is an account's position in one symbol, in shares of its equity.
type Holding struct {
	Symbol string `json:"symbol"`
	Held   Number `json:"held"`
	Target Number `json:"target"`
}

// Event is something that happened to an account.
type Event struct {
	Bar  string `json:"bar"`
	Text string `json:"text"`
}

// Accounts lists paper accounts.
type Accounts struct {
	Accounts []Account `json:"accounts"`
}

// Account is one line of that list.
type Account struct {
	Name   string `json:"name"`
	Time   string `json:"time"` // of its last bar
	Equity Number `json:"equity"`
	State  string `json:"state"` // trading, halted or replay, or why it cannot be read
}

// Step is what one step of a paper account did.
type Step struct {
	Account  string   `json:"account"`
	Bars     int      `json:"bars"` // new ones
	Time     string   `json:"time"` // of the last bar, new or not
	Equity   Number   `json:"equity"`
	Orders   []Signal `json:"orders"` // the targets that changed
	Refits   int      `json:"refits"`
	Halt     *Halt    `json:"halt"`
	Warnings []string `json:"warnings"`
	Error    string   `json:"error,omitempty"` // what went wrong besides
}

// Replay compares an account that was fed history bar by bar with the backtest.
type Replay struct {
	From       string   `json:"from"`
	To         string   `json:"to"`
	Bars       int      `json:"bars"`
	Steps      int      `json:"steps"`  // that they came in: one each, unless the replay is large
	Refits     int      `json:"refits"` // after the first model
	Orders     int      `json:"orders"`
	Mismatches int      `json:"mismatches"` // orders and returns that differ in any bit
	First      string   `json:"first_mismatch,omitempty"`
	LockedFrom string   `json:"locked_from,omitempty"` // the holdout, which was left alone
	Warnings   []string `json:"warnings"`
}

// Retraining is the outcome of refitting an account's study on recent bars.
type Retraining struct {
	Account  string  `json:"account"`
	Run      *Result `json:"run"`
	Turnover Number  `json:"turnover"` // the share of the account that switching trades
	Cost     Number  `json:"cost"`     // the share that this costs
	Replaced bool    `json:"replaced"`
	Lifted   bool    `json:"halt_lifted"`
	Halt     *Halt   `json:"halt"`
}
