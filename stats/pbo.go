package stats

import (
	"context"
	"math"
	"math/bits"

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

// validation holds what all splits share. A set of blocks is a bit mask, and a
// []sums has an entry for each trial.
type validation struct {
	byBlock [][]sums
	early   int      // how many of the first blocks have their subsets tabulated
	subsets [][]sums // of the early blocks
	logits  []float64
}

// newValidation returns nil if the trials are ragged, not finite or all constant.
func newValidation(trials [][]float64, blocks, threads int) *validation {
	n, bars := len(trials), len(trials[0])
	if !aligned(bars, trials...) {
		return nil
	}
	v := &validation{byBlock: make([][]sums, blocks), early: min(blocks/2, 7), logits: make([]float64, 2*n+1)}
	for b := range v.byBlock {
		v.byBlock[b] = make([]sums, n)
	}
	varying := make([]int, n)
	each(threads, n, func(i int) {
		if _, squares := spread(trials[i]); math.IsNaN(squares) {
			return
		}
		varying[i] = 1
		for b := range blocks {
			x := trials[i][b*bars/blocks : (b+1)*bars/blocks]
			v.byBlock[b][i] = sums{Mean(x) * float64(len(x)), squaresAbout(x, 0)}
		}
	})
	any := 0
	for _, c := range varying {
		any += c
	}
	if any == 0 {
		return nil
	}
	v.subsets = make([][]sums, 1<<v.early)
	for set := range v.subsets {
		v.subsets[set] = v.total(uint(set))
	}
	for twice := range v.logits {
		v.logits[twice] = math.Log(float64(twice) / float64(2*n+2-twice))
	}
	return v
}

func (v *validation) total(set uint) []sums {
	total := make([]sums, len(v.byBlock[0]))
	for ; set != 0; set &= set - 1 {
		for i, s := range v.byBlock[bits.TrailingZeros(set)] {
			total[i] = sums{total[i].values + s.values, total[i].squares + s.squares}
		}
	}
	return total
}

// splitsWith sums the outcomes of the splits that choose these late blocks, and of their mirror images.
func (v *validation) splitsWith(late uint) (sum Overfit) {
	blocks, n := len(v.byBlock), len(v.byBlock[0])
	chosen, rest := v.total(late<<v.early), v.total((1<<(blocks-v.early)-1-late)<<v.early)
	a, b := make([]float64, n), make([]float64, n)
	for set := range v.subsets {
		if bits.OnesCount(uint(set))+bits.OnesCount(late) != blocks/2 {
			continue
		}
		bestA, bestB := score(a, chosen, v.subsets[set]), score(b, rest, v.subsets[len(v.subsets)-1-set])
		v.add(&sum, b, b[bestA])
		v.add(&sum, a, a[bestB])
	}
	return sum
}

func score(scores []float64, x, y []sums) (best int) {
	top := math.Inf(-1)
	for i := range scores {
		s := x[i].values + y[i].values
		s = s * math.Abs(s) / (x[i].squares + y[i].squares + 1e-300)
		scores[i] = s
		if s > top {
			top, best = s, i
		}
	}
	return best
}

func (v *validation) add(sum *Overfit, scores []float64, own float64) {
	below, upTo := 0, 0
	for _, s := range scores {
		below += count(s < own)
		upTo += count(s <= own)
	}
	median := (len(scores) + 1) / 2
	sum.PBO += float64(max(0, min(upTo, median)-below)) / float64(upTo-below)
	sum.MeanLogit += v.logits[below+1+upTo]
	sum.Splits++
}
