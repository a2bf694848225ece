package tree

import (
	"math"
	"slices"

	"github.com/assay/assay/model"
)

// An objective holds the forecasts for a table's rows while trees are added.
// Its slopes are scaled so that a typical row's hessian is 1, which lets
// penalties and leaf sizes be stated in rows.
type objective interface {
	// slopes sets those of the loss with respect to one output, for rows from first on.
	slopes(dst []slope, output, first int)
	// add moves an output by the value of each row's leaf.
	add(output, first int, leafOf []uint8, effects *[256]float64)
	// leaf returns the value of a leaf that asks for this step, and what add must be given for it.
	leaf(step float64) (value float32, effect float64)
	// loss returns that of one row.
	loss(row int) float64
}

// A slope is the first and second derivative of one row's loss.
type slope struct{ gradient, hessian float32 }

// newObjective starts every row of the view at base, which has a number for each output.
func newObjective(d model.Dataset, base []float32) objective {
	if d.Classes == 0 {
		misses := make(squaredError, d.Len())
		for i, row := range d.Rows {
			misses[i] = base[0] - d.Outcome[row]
		}
		return misses
	}
	l := &logLoss{class: make([]uint8, d.Len())}
	for i, row := range d.Rows {
		l.class[i] = d.Class[row]
	}
	for _, logOdds := range base {
		l.odds = append(l.odds, slices.Repeat([]float64{math.Exp(float64(logOdds))}, d.Len()))
	}
	l.reference = d.Classes - len(base)
	return l
}

// baseOf returns the best constant outputs. Two classes share one output: the
// log-odds of the second. More have one each, which a softmax turns into probabilities.
func baseOf(d model.Dataset) []float32 {
	if d.Classes == 0 {
		return []float32{model.FitScorer(d).Mean}
	}
	// Half a row of each class keeps the odds of an absent one finite.
	counts := slices.Repeat([]float64{0.5}, d.Classes)
	for i, w := range weightsOf(d, d.Len()) {
		counts[d.Class[d.Rows[i]]] += float64(w)
	}
	var base []float32
	for _, count := range counts {
		base = append(base, float32(math.Log(count/counts[0])))
	}
	if d.Classes == 2 {
		return base[1:]
	}
	return base
}

// weightsOf returns the weights of a view's rows, scaled so that the first n average 1.
func weightsOf(d model.Dataset, n int) []float32 {
	weights := slices.Repeat([]float32{1}, d.Len())
	if d.Weight == nil {
		return weights
	}
	var total float64
	for _, row := range d.Rows[:n] {
		total += float64(d.Weight[row])
	}
	for i, row := range d.Rows {
		weights[i] = float32(float64(d.Weight[row]) / total * float64(n))
	}
	return weights
}

// squaredError holds each row's forecast less its outcome.
type squaredError []float32

func (e squaredError) slopes(dst []slope, _, first int) {
	for i, miss := range e[first:][:len(dst)] {
		dst[i] = slope{miss, 1}
	}
}

func (e squaredError) add(_, first int, leafOf []uint8, effects *[256]float64) {
	e = e[first:][:len(leafOf)]
	for i, leaf := range leafOf {
		e[i] += float32(effects[leaf])
	}
}

func (squaredError) leaf(step float64) (float32, float64) { return float32(step), step }

func (e squaredError) loss(row int) float64 { return float64(e[row]) * float64(e[row]) }

// logLoss keeps the exponentials of the outputs, so that a tree costs one
// exponential a leaf and not one a row.
type logLoss struct {
	class     []uint8
	odds      [][]float64 // by output, then row
	reference int         // 1 if class 0 has no output and so odds of 1, or else 0
}

func (l *logLoss) total(row int) float64 {
	total := float64(l.reference)
	for _, odds := range l.odds {
		total += odds[row]
	}
	return total
}

func (l *logLoss) slopes(dst []slope, output, first int) {
	const scale = 4 // p(1-p) is 1/4 at even odds
	var truth [256]float32
	truth[output+l.reference] = 1
	class, odds := l.class[first:][:len(dst)], l.odds[output][first:][:len(dst)]
	for i := range dst {
		p := float32(odds[i] / l.total(first+i))
		dst[i] = slope{scale * (p - truth[class[i]]), scale * p * (1 - p)}
	}
}

func (l *logLoss) add(output, first int, leafOf []uint8, effects *[256]float64) {
	odds := l.odds[output][first:][:len(leafOf)]
	for i, leaf := range leafOf {
		odds[i] *= effects[leaf]
	}
}

func (*logLoss) leaf(step float64) (float32, float64) {
	const longest = 2 // where a class is rare, Newton's step overshoots without bound
	value := float32(min(max(step, -longest), longest))
	return value, math.Exp(float64(value))
}

func (l *logLoss) loss(row int) float64 {
	total := l.total(row)
	if output := int(l.class[row]) - l.reference; output >= 0 {
		total /= l.odds[output][row]
	}
	return math.Log(total)
}
