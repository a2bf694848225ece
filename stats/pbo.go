package stats

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/internal/parallel"
)

// MaxBlocks is the most blocks that [PBO] takes: they make 2.7 million splits.
const MaxBlocks = 24

// Overfit says how the trial that was best in sample ranked out of sample. With
// N trials, ω is that rank, 1 for the worst, divided by N+1.
type Overfit struct {
	PBO       float64 // the share of splits with ω <= 0.5
	MeanLogit float64 // the mean of ln(ω/(1-ω))
	Splits    int
}

// PBO returns the probability of backtest overfitting, by the combinatorially
// symmetric cross-validation of Bailey, Borwein, López de Prado and Zhu (2017).
// Each trial is a series of returns. They are cut into blocks, and every choice
// of half the blocks serves once as the sample. Trials are ranked by Sharpe
// ratio, which for a flat trial counts as 0.
//
// Of trials that tie in sample the first is taken. A tie out of sample counts
// as if broken at random for PBO, and as its mean rank for the logit.
//
// The result is undefined, with no splits, unless there are two trials or more,
// not all constant, and blocks is even and at most [MaxBlocks] and their length.
// It does not depend on threads; 0 uses every core.
func PBO(trials [][]float64, blocks, threads int) Overfit {
	undefined := Overfit{PBO: math.NaN(), MeanLogit: math.NaN()}
	if len(trials) < 2 || blocks < 2 || blocks%2 != 0 || blocks > min(MaxBlocks, len(trials[0])) {
		return undefined
	}
	v := newValidation(trials, blocks, threads)
	if v == nil {
		return undefined
	}
	// A split and its mirror image are scored together, so the last block is never chosen.
	parts := make([]Overfit, 1<<(blocks-v.early-1))
	each(threads, len(parts), func(late int) { parts[late] = v.splitsWith(uint(late)) })
	var total Overfit
	for _, part := range parts {
		total = Overfit{total.PBO + part.PBO, total.MeanLogit + part.MeanLogit, total.Splits + part.Splits}
	}
	return Overfit{total.PBO / float64(total.Splits), total.MeanLogit / float64(total.Splits), total.Splits}
}

func each(threads, n int, job func(i int)) {
	// No job fails, and nothing cancels them.
	_ = parallel.For(context.Background(), threads, n, func(i int) error { job(i); return nil })
}

// validation holds what all splits share. A set of blocks is a bit mask. Its
// row holds each trial's sum over those blocks, and then each sum of squares.
type validation struct {
	trials  int
	width   int         // trials, padded to whole vectors
	blocks  [][]float64 // the row of each block
	early   int         // how many of the first blocks have their subsets tabulated
	subsets [][]float64 // the row of each set of early blocks
	logits  []float64   // by twice the rank, since ties make half ranks
}

// newValidation returns nil if the trials are ragged, not finite or all constant.
func newValidation(trials [][]float64, blocks, threads int) *validation {
	n, bars := len(trials), len(trials[0])
	if slices.ContainsFunc(trials, func(x []float64) bool { return len(x) != bars }) {
		return nil
	}
	v := &validation{trials: n, width: (n + lanes - 1) / lanes * lanes, early: min(blocks/2, 7)}
	for range blocks {
		v.blocks = append(v.blocks, make([]float64, 2*v.width))
	}
	variation := make([]float64, n)
	each(threads, (n+15)/16, func(group int) { // neighbours share a cache line
		for i := 16 * group; i < min(16*group+16, n); i++ {
			variation[i] = v.tabulate(i, trials[i])
		}
	})
	if total := floats.Sum(variation); !(total > 0) || math.IsInf(total, 0) {
		return nil
	}
	v.subsets = [][]float64{v.row(0)}
	for _, block := range v.blocks[:v.early] {
		for _, without := range v.subsets {
			v.subsets = append(v.subsets, floats.AddTo(make([]float64, len(block)), without, block))
		}
	}
	for twice := range 2*n + 1 {
		v.logits = append(v.logits, math.Log(float64(twice)/float64(2*n+2-twice)))
	}
	return v
}

// tabulate enters a trial in the row of each block, and returns its sum of
// squares about its mean. A constant trial is entered as zeros.
func (v *validation) tabulate(trial int, x []float64) (variation float64) {
	var all sums
	for b, row := range v.blocks {
		part := x[b*len(x)/len(v.blocks) : (b+1)*len(x)/len(v.blocks)]
		row[trial], row[v.width+trial] = floats.Sum(part), floats.Dot(part, part)
		all = sums{all.values + row[trial], all.squares + row[v.width+trial]}
	}
	variation = all.squares - all.values*all.values/float64(len(x))
	if variation <= noise*all.squares {
		for _, row := range v.blocks {
			row[trial] = 0
		}
		return 0
	}
	return variation
}

func (v *validation) row(set uint) []float64 {
	const tiny = 1e-300 // gives a flat trial a score of 0; the padding's stays 0/0
	row := make([]float64, 2*v.width)
	floats.AddConst(tiny, row[v.width:v.width+v.trials])
	for ; set != 0; set &= set - 1 {
		floats.Add(row, v.blocks[bits.TrailingZeros(set)])
	}
	return row
}

// splitsWith sums the outcomes of the splits that choose these late blocks, and of their mirror images.
func (v *validation) splitsWith(late uint) (sum Overfit) {
	blocks := len(v.blocks)
	chosen, rest := v.row(late<<v.early), v.row((1<<(blocks-v.early)-1-late)<<v.early)
	a, b := make([]float64, v.width), make([]float64, v.width)
	for set, row := range v.subsets {
		if bits.OnesCount(uint(set))+bits.OnesCount(late) != blocks/2 {
			continue
		}
		topA, topB := score(a, chosen, row), score(b, rest, v.subsets[len(v.subsets)-1-set])
		v.add(&sum, b, slices.Index(a, topA))
		v.add(&sum, a, slices.Index(b, topB))
	}
	return sum
}

// add counts a split on which the trial that was best in sample has these scores to face.
func (v *validation) add(sum *Overfit, scores []float64, best int) {
	below, upTo := rank(scores, scores[best])
	median := (v.trials + 1) / 2
	sum.PBO += float64(max(0, min(upTo, median)-below)) / float64(upTo-below)
	sum.MeanLogit += v.logits[below+1+upTo]
	sum.Splits++
}
