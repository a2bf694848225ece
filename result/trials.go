package result

import "time"

// Ledger is what has been tried, and which dates are locked.
type Ledger struct {
	Runs  []Run  `json:"runs"` // newest first
	Locks []Lock `json:"locks"`
}

// Run is one try, as the ledger lists it.
type Run struct {
	ID       int64     `json:"id"`
	Command  string    `json:"command"`
	Label    string    `json:"label"`
	Files    []string  `json:"files"`
	Started  time.Time `json:"started"`
	Trials   int       `json:"trials"`
	Declared int       `json:"declared"`
	// Verdict is a [Verdict], a holdout's outcome, [Trained], [Leaked] or [Interrupted].
	Verdict      string `json:"verdict"`
	PValue       Number `json:"p_value"`
	LedgerPValue Number `json:"ledger_p_value"` // as it stood when the run was last made
	Sharpe       Number `json:"sharpe"`
	TimingRatio  Number `json:"timing_ratio"`
	Out          string `json:"out,omitempty"`
}

// How a run ended, if not with a verdict.
const (
	Leaked      = "leak"
	Interrupted = "interrupted" // or still going
)

// Lock is the state of a series' last dates.
type Lock struct {
	Symbol string `json:"symbol"`
	From   string `json:"from"`
	Locked bool   `json:"locked"`
	Spent  string `json:"spent,omitempty"` // when and why
}

// Record is all that the ledger shows of one run.
type Record struct {
	Run
	Study    string    `json:"study"`              // as TOML
	Result   *Result   `json:"result"`             // nil if the run did not end with one
	Training *Training `json:"training,omitempty"` // in its place, for a train
}

// Comparison is runs side by side.
type Comparison struct {
	Runs        []Record     `json:"runs"`
	Differences []Difference `json:"differences"`
}

// Difference is a key on which runs disagree.
type Difference struct {
	Key    string   `json:"key"`
	Values []string `json:"values"` // one a run, as TOML; empty where it is not set
}
