package model

import (
	"fmt"
	"math"
	"sort"

	"github.com/assay/assay/model/corpus"
)

// Dataset is a view on some rows of a feature matrix.
type Dataset struct {
	// Rows selects the rows of the view, in time order. Every slice below is
	// indexed by these numbers.
	Rows []int32

	Features []string  // the names of the matrix's columns
	Matrix   []float32 // row-major; a symbol's rows are adjacent and in time order
	// Categorical marks the columns whose values name a category and have no
	// order. It is nil if there are none. Only trees heed it.
	Categorical []bool

	Symbols []string // the names that Symbol indexes
	Sectors []string // the sector of each of those, "" where it is unknown; nil if none is known

	Text *corpus.Corpus // what was written, with a cell for each row; nil if nothing was

	Bar    []int32 // when the row's features are known
	Symbol []int32
	Known  []int32 // the bar by whose close the row's label is known

	Outcome []float32 // what followed, as a number: the target of a regression
	Class   []uint8   // what followed, as a class; nil for a regression
	Classes int       // 0 for a regression
	Weight  []float32 // nil for equal weights
}

// Len returns the number of rows in the view.
func (d Dataset) Len() int { return len(d.Rows) }

// Row returns the features of a row of the matrix.
func (d Dataset) Row(row int32) []float32 {
	n := len(d.Features)
	return d.Matrix[int(row)*n:][:n:n]
}

// View returns the same matrix seen through other rows.
func (d Dataset) View(rows []int32) Dataset {
	d.Rows = rows
	return d
}

// Before returns the rows whose labels are known by the close of bar: all that
// a model may learn from if it is to decide on that bar.
func (d Dataset) Before(bar int32) Dataset {
	earlier := d.Rows[:d.search(bar)]
	rows := make([]int32, 0, len(earlier))
	for _, r := range earlier {
		if d.Known[r] <= bar {
			rows = append(rows, r)
		}
	}
	return d.View(rows)
}

// Between returns the rows whose bars lie in the half-open range.
func (d Dataset) Between(from, to int32) Dataset {
	return d.View(d.Rows[d.search(from):d.search(max(from, to))])
}

func (d Dataset) search(bar int32) int {
	return sort.Search(len(d.Rows), func(i int) bool { return d.Bar[d.Rows[i]] >= bar })
}

// PurgedTail sets aside about the last share of the rows, in whole bars, to
// validate on. Rows whose labels reach into the tail are in neither part.
func (d Dataset) PurgedTail(share float64) (head, tail Dataset) {
	cut := d.Len() - int(share*float64(d.Len()))
	if cut >= d.Len() {
		return d, d.View(nil)
	}
	bar := d.Bar[d.Rows[cut]]
	return d.Before(bar), d.Between(bar, math.MaxInt32)
}

// Trainable reports why the view cannot be learned from, if it cannot.
func (d Dataset) Trainable() error { return d.trainable(false) }

// TrainableWithMissing is Trainable for a [MissingLearner]: a feature may be NaN.
func (d Dataset) TrainableWithMissing() error { return d.trainable(true) }

func (d Dataset) trainable(missing bool) error {
	if d.Len() < 2 {
		return fmt.Errorf("there are %d training rows, and a fit needs at least 2", d.Len())
	}
	for _, r := range d.Rows {
		// x-x is 0 for every finite x, and NaN otherwise.
		for j, x := range d.Row(r) {
			if x-x != 0 && (!missing || math.IsInf(float64(x), 0)) {
				return fmt.Errorf("feature %s is %v on a training row; guard its division or logarithm", d.Features[j], x)
			}
		}
		if y := d.Outcome[r]; y-y != 0 {
			return fmt.Errorf("the label is %v on a training row", y)
		}
	}
	return nil
}

// WeightOf returns the weight of a row of the matrix.
func (d Dataset) WeightOf(row int32) float64 {
	if d.Weight == nil {
		return 1
	}
	return float64(d.Weight[row])
}
