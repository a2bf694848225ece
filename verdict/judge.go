package verdict

import (
	"fmt"
	"math"

	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

const (
	z95 = 1.645 // one-sided
	z80 = 0.84
	// worthHaving is the net timing ratio under which an edge is too small to matter.
	worthHaving = 0.5
)

// Case is all that a verdict rests on.
type Case struct {
	Evidence
	Years  float64 // out of sample
	Runs   int     // distinct tries that the ledger counts, this one included
	Ruined bool    // the account lost everything
}

// Judge gives the verdict. With no draws it is "untested".
func (c Case) Judge() *result.Judgement {
	j := &result.Judgement{
		Statistic: result.Number(c.Statistic), Surrogates: len(c.Null), Null: []result.Number{},
		PValue: result.Undefined(), LedgerPValue: result.Undefined(), SmallestEdge: result.Undefined(),
	}
	if len(c.Null) == 0 {
		j.Verdict, j.Sentence = result.Untested, "The test was skipped, so nothing here tells an edge from luck."
		j.Next = []string{"Run again without verdict.surrogates = 0 before you believe these figures."}
		return j
	}
	for _, v := range c.Null {
		j.Null = append(j.Null, result.Number(v))
	}
	standardError := 1 / math.Sqrt(c.Years)
	centre, spread := stats.Mean(c.Null), stats.SD(c.Null)
	if len(c.Null) < 5 { // a heavy study can stop this early; theory then says more than the draws
		centre, spread = min(centre, 0), standardError
	}
	ledgerP := min(penalty(c.Runs)*c.P, 1)
	j.PValue, j.LedgerPValue = result.Number(c.P), result.Number(ledgerP)
	j.SmallestEdge = result.Number(max(0, centre+z95*spread) + z80*standardError)
	j.Hurdles = c.hurdles(centre, spread)

	const rounding = 1e-12
	switch {
	case ledgerP <= alpha+rounding && c.Statistic > 0 && !c.Ruined:
		c.edge(j)
	case c.P <= alpha+rounding:
		c.unconfirmed(j)
	case c.Statistic-max(0, centre)+z95*standardError < worthHaving:
		c.noEdge(j)
	default:
		c.tooLittleData(j)
	}
	if need := drawsToSettle(c.Runs); j.Verdict != result.Edge && c.Statistic > 0 && c.Matches == 0 && len(c.Null) < need {
		j.Next = append([]string{fmt.Sprintf(
			"No surrogate matched it, but %d draws are too few for it to pass: --set verdict.surrogates=%d would settle it.",
			len(c.Null), need)}, j.Next...)
	}
	return j
}

func (c Case) tally() string {
	count := fmt.Sprint(c.Matches)
	if c.Matches == 0 {
		count = "none"
	}
	return fmt.Sprintf("%s of %d markets with no edge in them gave as good a result", count, len(c.Null))
}

const (
	searchAtOnce = "Try further ideas as one [search]: that counts as one try, while each separate run raises the bar."
	newData      = "New data is the only clean slate: later bars, or any dates still locked, through `assay holdout`."
)

func (c Case) edge(j *result.Judgement) {
	j.Verdict, j.Sentence = result.Edge, "This edge is unlikely to be luck: "+c.tally()+"."
	j.Next = []string{
		"Check that the costs are yours and that you could have traded at these prices: the test cannot see stale prices or survivorship.",
		"When you have settled on one study, `assay holdout` scores it once on any dates still locked.",
	}
}

func (c Case) unconfirmed(j *result.Judgement) {
	j.Verdict = result.Unconfirmed
	if c.Ruined {
		j.Sentence = "There is a pattern (" + c.tally() + "), but trading it lost the whole account."
		j.Next = []string{"Do not trade it like this. Limit the risk with trade.short = false, a stop or trade.max_leverage.", searchAtOnce}
		return
	}
	if c.Statistic <= 0 {
		j.Sentence = "There is a pattern, but costs take all of it: " + c.tally() + ", yet its timing still lost money."
		j.Next = []string{"Trade less (a longer label.horizon), or lower trade.cost_bps if you really pay less.", searchAtOnce}
		return
	}
	j.Sentence = fmt.Sprintf("Alone this would pass (%s), but in %d tries luck could well have produced it.", c.tally(), c.Runs)
	j.Next = []string{newData, searchAtOnce}
}

func (c Case) noEdge(j *result.Judgement) {
	j.Verdict = result.NoEdge
	j.Sentence = "This study has no edge worth trading: " + c.tally() + ", and the test was long enough to rule out a useful one."
	j.Next = []string{"Do not trade it. Other information, or many symbols at once, helps more often than a larger network.", searchAtOnce}
}

func (c Case) tooLittleData(j *result.Judgement) {
	j.Verdict = result.TooLittleData
	j.Sentence = fmt.Sprintf("No edge was shown: %s. But %.1f years of testing are too few to rule out a modest one.", c.tally(), c.Years)
	j.Next = []string{"Do not trade it on this evidence. A longer history, or many symbols at once, would sharpen the test.", searchAtOnce}
}
