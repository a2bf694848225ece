package result

import "slices"

// The marks that figures are held against.
const (
	PassMark     = 0.05 // a ledger p-value must not be above it
	DeflatedMark = 0.95 // a deflated Sharpe ratio should be above it; it gates nothing
)

// Verdict is the answer to whether an edge is real.
type Verdict string

// The verdicts.
const (
	Edge          Verdict = "edge"
	Unconfirmed   Verdict = "unconfirmed"
	NoEdge        Verdict = "no-edge"
	TooLittleData Verdict = "too-little-data"
	Untested      Verdict = "untested"
)

// Judgement is the outcome of the surrogate test.
type Judgement struct {
	Verdict      Verdict  `json:"verdict"`
	Sentence     string   `json:"sentence"` // the verdict in plain words
	Next         []string `json:"next"`     // what to do about it
	PValue       Number   `json:"p_value"`
	LedgerPValue Number   `json:"ledger_p_value"` // after allowing for every try that the ledger counts
	Surrogates   int      `json:"surrogates"`     // draws made
	Statistic    Number   `json:"statistic"`      // the real market's timing ratio: the best, after a search
	Null         []Number `json:"surrogate_statistics"`
	// SmallestEdge is the net timing ratio that the test would have found four times in five.
	SmallestEdge Number `json:"smallest_edge"`
	// Hurdles are the timing ratios that would pass as the last of so many runs.
	Hurdles []Hurdle `json:"hurdles,omitempty"`
}

// Hurdle is the ratio to beat after a count of tries.
type Hurdle struct {
	Tries     int    `json:"tries"`
	Ratio     Number `json:"ratio"`
	Estimated bool   `json:"estimated,omitempty"` // from a normal curve, since too few surrogates were drawn
}

// Tries returns the counts at which hurdles are given: round ones, and the count so far.
func Tries(sofar int) []int {
	counts := []int{1, 2, 5, 10, 20, 50, 100, max(sofar, 1)}
	for n := 1000; n/10 < sofar; n *= 10 {
		counts = append(counts, n)
	}
	slices.Sort(counts)
	return slices.Compact(counts)
}

// The outcomes of opening the holdout.
const (
	Confirmed    = "confirmed"
	Contradicted = "contradicted"
	Inconclusive = "inconclusive"
)

// Holdout is how a study did on the locked dates.
type Holdout struct {
	Outcome       string   `json:"outcome"`
	Sentence      string   `json:"sentence"`
	TimingRatio   Number   `json:"timing_ratio"`
	StandardError Number   `json:"standard_error"`
	Backtest      Number   `json:"backtest_timing_ratio"`
	LeftOut       []string `json:"left_out"` // symbols whose locked dates some run had already scored
	Stored        bool     `json:"stored"`   // this is the answer of an earlier opening
}
