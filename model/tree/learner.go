package tree

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/model"
)

// Learner fits boosted trees: by squared error for a regression, and by
// log-loss for classes.
type Learner struct {
	Rounds    int     // the most; each adds a tree, or one a class where there are over two
	Leaves    int     // the most in a tree
	Bins      int     // the most for a feature that is a number
	Shrinkage float64 // multiplies each leaf's value

	// These two count rows by their hessians. A row counts its weight over the
	// mean weight and, in a classifier, 4p(1-p) times that.
	MinLeaf float64 // the fewest sampled rows in a leaf
	L2      float64 // rows with nothing to correct that every leaf is taken to hold

	RowShare, ColumnShare float64 // drawn afresh for each tree

	// Patience is how many rounds may pass without a better loss on the purged
	// last share, Validation, of the rows. The count of rounds and the size of
	// tree that did best there are then fitted to all rows. 0 chooses nothing.
	Patience   int
	Validation float64
	MinRounds  int // the fewest that may be chosen

	Threads int // the most to use; at 0 or 1, Fit stays on its own goroutine
}

var _ model.MissingLearner = Learner{}

// New returns the learner that a study describes, on one thread. What a study
// cannot set suits labels that are mostly noise: coarse bins, leaves shrunk hard
// towards 0, and some trees kept whatever a short, noisy tail says of them.
func New(s model.Settings) Learner {
	return Learner{
		Rounds: s.Trees, Leaves: s.Leaves, Bins: 31, Shrinkage: s.Shrinkage,
		MinLeaf: float64(s.MinLeaf), L2: 200, RowShare: s.RowShare, ColumnShare: s.ColumnShare,
		Patience: s.TreePatience, Validation: s.Validation, MinRounds: 40,
	}
}

// TakesMissing implements [model.MissingLearner].
func (Learner) TakesMissing() {}

func (l Learner) validate() error {
	return cmp.Or(
		setting.Between("model.trees", l.Rounds, 1, 10_000),
		setting.Between("model.leaves", l.Leaves, 2, 256),
		setting.Between("bins", l.Bins, 2, maxBins),
		setting.Between("model.shrinkage", l.Shrinkage, 1e-4, 1),
		setting.Between("model.min_leaf", l.MinLeaf, 1, 1e6),
		setting.Between("l2", l.L2, 0, 1e9),
		setting.Between("model.row_share", l.RowShare, 0.01, 1),
		setting.Between("model.column_share", l.ColumnShare, 0.01, 1),
		setting.Between("model.validation", l.Validation, 0, 0.5),
	)
}

// Fit implements [model.Learner].
func (l Learner) Fit(ctx context.Context, train model.Dataset, seed uint64) (model.Model, error) {
	if err := cmp.Or(l.validate(), train.TrainableWithMissing()); err != nil {
		return nil, err
	}
	if len(train.Features) == 0 {
		return nil, setting.Errorf("features.use", "trees need at least one feature")
	}
	if !hasWeight(train) || slices.ContainsFunc(train.Rows, func(row int32) bool { return !isWeight(train.WeightOf(row)) }) {
		return nil, errors.New("the training rows' weights must be finite, none negative and not all 0")
	}
	f := fit{ctx: ctx, seed: seed, workers: newCrew(l.Threads, train.Len())}
	defer f.workers.Close()
	f.data, f.head, f.tail = l.arrange(train)
	f.table = newTable(f.data, l.Bins, f.workers)
	if f.tail > 0 {
		l = f.tune(l)
	}
	b := newBooster(l, f.data, f.table, train.Len(), 0, seed, f.workers)
	m := &Model{Features: len(train.Features), Scorer: model.FitScorer(train), Base: b.base}
	for round := 0; round < l.Rounds && ctx.Err() == nil; round++ {
		m.Trees = append(m.Trees, b.round()...)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return m, nil
}

// arrange orders the rows as tuning needs them: those to learn from, those to
// watch, and last those purged from between them. Where a tail is not wanted,
// or the rows cannot spare one, it has no rows.
func (l Learner) arrange(train model.Dataset) (ordered model.Dataset, headRows, tailRows int) {
	if l.Patience <= 0 {
		return train, train.Len(), 0
	}
	head, tail := train.PurgedTail(l.Validation)
	if !hasWeight(head) || !hasWeight(tail) {
		return train, train.Len(), 0
	}
	rows, kept := slices.Concat(head.Rows, tail.Rows), head.Rows
	for _, row := range train.Rows[:train.Len()-tail.Len()] {
		if len(kept) > 0 && kept[0] == row {
			kept = kept[1:]
		} else {
			rows = append(rows, row)
		}
	}
	return train.View(rows), head.Len(), tail.Len()
}

func isWeight(w float64) bool { return w >= 0 && w <= math.MaxFloat32 }

func hasWeight(d model.Dataset) bool {
	return slices.ContainsFunc(d.Rows, func(row int32) bool { return d.WeightOf(row) > 0 })
}

// A fit holds what the boosters of one call to Fit share.
type fit struct {
	ctx        context.Context
	seed       uint64
	workers    *crew
	data       model.Dataset
	table      *table
	head, tail int // counts of rows
}

// smallTree is the size that tuning tries beside the largest allowed. It can
// still hold an interaction of two features.
const smallTree = 4

// tune returns the learner with the size and count of trees that do best on the tail.
func (f fit) tune(l Learner) Learner {
	best, least := l, math.Inf(1)
	for _, leaves := range slices.Compact([]int{min(smallTree, l.Leaves), l.Leaves}) {
		l.Leaves = leaves
		if rounds, loss := f.stop(l); loss < least {
			best.Leaves, best.Rounds, least = leaves, rounds, loss
		}
	}
	return best
}

// stop boosts on the head until the tail's loss stops falling, and returns where it was least.
func (f fit) stop(l Learner) (rounds int, least float64) {
	b := newBooster(l, f.data, f.table, f.head, f.tail, f.seed, f.workers)
	first := min(l.MinRounds, l.Rounds)
	rounds, least = first, math.Inf(1)
	for round := 1; round <= min(l.Rounds, rounds+l.Patience) && f.ctx.Err() == nil; round++ {
		if b.round(); round < first {
			continue
		}
		if loss := b.loss(); loss < least {
			rounds, least = round, loss
		}
	}
	return rounds, least
}
