package text

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/model/corpus"
)

// evidence gathers what followed one term. Passages of one day share their
// outcome, and overlapping labels most of it, so its variance is taken over blocks of bars.
type evidence struct {
	sum, squares, open float32 // the last is the sum in the latest block
	block, blocks      int32
}

// screen returns the terms that are worth a vector, in the order of their
// hashes. A market moves far too little with any word for thousands of weights
// to be learned, and noise in them would drown the few that matter. So terms are
// ranked by the p-value of their t statistic, and cut off by Benjamini and
// Hochberg's rule. Each is weighted by how often it occurs: most terms are too
// rare to show a plausible effect, and should not raise the bar for the rest.
func (l Learner) screen(c *corpus.Corpus, lessons []lesson) []corpus.Term {
	length, all := int32(2*(max(l.Horizon, 1)+l.Settings.Window-1)-1), make([]evidence, len(c.Common()))
	for _, one := range lessons {
		block := 1 + c.Passages.Bars[one.entry]/length
		for _, term := range c.Passage(one.entry).Common {
			e := &all[term]
			if e.block != block {
				e.squares, e.open, e.block, e.blocks = e.squares+e.open*e.open, 0, block, e.blocks+1
			}
			e.sum, e.open = e.sum+one.result, e.open+one.result
		}
	}
	type candidate struct {
		corpus.Term
		p float64 // over its weight
	}
	var candidates []candidate
	tested := 0.0
	for term, e := range all {
		if squares := float64(e.squares + e.open*e.open); e.blocks >= corpus.Rare && squares > 0 {
			weight := float64(e.blocks)
			tested += weight
			candidates = append(candidates, candidate{c.Common()[term], math.Erfc(math.Abs(float64(e.sum))/math.Sqrt(2*squares)) / weight})
		}
	}
	// The cut-off is the fixed point of the rule, which spares sorting the many that fail.
	for before := -1; before != len(candidates); {
		before = len(candidates)
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.p > l.Settings.Luck*float64(before)/tested })
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.p, b.p), cmp.Compare(a.Hash, b.Hash)) })
	terms := make([]corpus.Term, min(len(candidates), l.Settings.Terms))
	for i := range terms {
		terms[i] = candidates[i].Term
	}
	slices.SortFunc(terms, func(a, b corpus.Term) int { return cmp.Compare(a.Hash, b.Hash) })
	return terms
}
