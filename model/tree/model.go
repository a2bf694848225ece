package tree

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/assay/assay/model"
)

// Model is a sum of trees.
type Model struct {
	Features int          `json:"features"` // how many a row has
	Scorer   model.Scorer `json:"scorer"`
	// Base starts each output: the forecast, the log-odds of the second of two
	// classes, or else a logit for each class.
	Base  []float32 `json:"base"`
	Trees []Tree    `json:"trees"` // tree i adds to output i % len(Base)
}

// Tree is a decision tree. A row starts at the first split or, if there is
// none, at the only leaf.
type Tree struct {
	Splits []Split   `json:"splits,omitempty"`
	Leaves []float32 `json:"leaves"`
}

// Split sends a row left or right by one feature.
type Split struct {
	Feature     int32   `json:"feature"`
	Threshold   float32 `json:"threshold,omitempty"` // a number up to this goes left
	MissingLeft bool    `json:"missing_left,omitempty"`
	// Categories, if there are any, replaces Threshold. These values, in
	// ascending order, go one way, and all others go where missing ones do.
	Categories []float32 `json:"categories,omitempty"`
	// Next is what lies left and right: a later split i, or leaf i as -1-i.
	Next [2]int32 `json:"next"`
}

// Params returns the number of bases, splits and leaves.
func (m *Model) Params() int {
	n := len(m.Base)
	for _, t := range m.Trees {
		n += len(t.Splits) + len(t.Leaves)
	}
	return n
}

// Shape implements [model.Shaped].
func (m *Model) Shape(int) (model.Shape, error) {
	return model.Shape{Features: m.Features, Window: 1, Classes: len(m.Scorer.ByClass)}, nil
}

// UnmarshalJSON refuses a model that Predict could not follow.
func (m *Model) UnmarshalJSON(data []byte) error {
	type plain Model
	if err := json.Unmarshal(data, (*plain)(m)); err != nil {
		return err
	}
	outputs := len(m.Scorer.ByClass)
	if outputs <= 2 {
		outputs = 1
	}
	if len(m.Base) != outputs || slices.ContainsFunc(m.Trees, func(t Tree) bool { return !t.sound(m.Features) }) {
		return errors.New("the saved trees are damaged; fit them again")
	}
	return nil
}

func (t Tree) sound(features int) bool {
	for i, s := range t.Splits {
		for _, next := range s.Next {
			if next >= 0 && int(next) <= i || int(next) >= len(t.Splits) || int(^next) >= len(t.Leaves) {
				return false
			}
		}
		if s.Feature < 0 || int(s.Feature) >= features {
			return false
		}
	}
	return len(t.Leaves) > 0
}

// Predict scores each row of the view.
func (m *Model) Predict(rows model.Dataset) model.Prediction {
	width := max(len(m.Scorer.ByClass), 1)
	skipped := width - len(m.Base) // the first of two classes keeps a logit of 0
	outputs := make([]float32, rows.Len()*width)
	for out := range slices.Chunk(outputs, width) {
		copy(out[skipped:], m.Base)
	}
	var leaves [walkers]int32
	for from := 0; from < rows.Len(); from += walkers {
		some := rows.Rows[from:min(from+walkers, rows.Len())]
		for i, t := range m.Trees {
			t.walk(&leaves, rows.Matrix, len(rows.Features), some)
			out := outputs[from*width+skipped+i%len(m.Base):]
			for k, leaf := range leaves[:len(some)] {
				out[k*width] += t.Leaves[^leaf]
			}
		}
	}
	if width > 1 {
		for out := range slices.Chunk(outputs, width) {
			softmax(out)
		}
	}
	return m.Scorer.Prediction(outputs)
}

// walkers is how many rows go down a tree together. A row alone would wait on
// each comparison, and mispredict where its path ends.
const walkers = 256

// walk sets at to each row's leaf, written as in [Split.Next].
func (t Tree) walk(at *[walkers]int32, matrix []float32, features int, rows []int32) {
	var pending [walkers]uint8
	start, count := int32(0), len(rows)
	if len(t.Splits) == 0 {
		start, count = ^0, 0
	}
	for k := range rows {
		at[k], pending[k] = start, uint8(k)
	}
	for count > 0 {
		unfinished := 0
		for _, k := range pending[:count] {
			s := &t.Splits[at[k]]
			x := matrix[int(rows[k])*features+int(s.Feature)]
			side := sideOf(x > s.Threshold)
			if isMissing(x) || len(s.Categories) > 0 {
				_, listed := slices.BinarySearch(s.Categories, x)
				side = sideOf(listed == s.MissingLeft)
			}
			at[k], pending[uint8(unfinished)] = s.Next[side], k
			unfinished += int(^at[k]>>31) & 1
		}
		count = unfinished
	}
}

func sideOf(right bool) uint8 {
	if right {
		return 1
	}
	return 0
}

func softmax(logits []float32) {
	largest, sum := slices.Max(logits), float32(0)
	for k, logit := range logits {
		logits[k] = float32(math.Exp(float64(logit - largest)))
		sum += logits[k]
	}
	for k := range logits {
		logits[k] /= sum
	}
}
