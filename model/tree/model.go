package tree

import (
	"math"
	"slices"

	"github.com/assay/assay/model"
)

// Model is a sum of trees.
type Model struct {
	Scorer model.Scorer `json:"scorer"`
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

// Params returns the number of splits and leaves.
func (m *Model) Params() int {
	n := len(m.Base)
	for _, t := range m.Trees {
		n += len(t.Splits) + len(t.Leaves)
	}
	return n
}

// Predict scores each row of the view.
func (m *Model) Predict(rows model.Dataset) model.Prediction {
	width := max(len(m.Scorer.ByClass), 1)
	outputs := make([]float32, rows.Len()*width)
	for i, r := range rows.Rows {
		row, out := rows.Row(r), outputs[i*width:][:width]
		sums := out[width-len(m.Base):]
		copy(sums, m.Base)
		for round := range slices.Chunk(m.Trees, len(sums)) {
			for k := range round {
				sums[k] += round[k].value(row)
			}
		}
		if width > 1 {
			softmax(out)
		}
	}
	return m.Scorer.Prediction(outputs)
}

func (t *Tree) value(row []float32) float32 {
	if len(t.Splits) == 0 {
		return t.Leaves[0]
	}
	at := int32(0)
	for at >= 0 {
		s := &t.Splits[at]
		at = s.Next[s.side(row[s.Feature])]
	}
	return t.Leaves[^at]
}

// side returns 0 for left and 1 for right.
func (s *Split) side(x float32) int {
	right := x > s.Threshold
	if len(s.Categories) > 0 {
		_, listed := slices.BinarySearch(s.Categories, x)
		right = listed == s.MissingLeft
	} else if isMissing(x) {
		right = !s.MissingLeft
	}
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
