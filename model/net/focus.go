package net

import (
	"math"
	"slices"

	"github.com/assay/assay/model"
)

const (
	// widestFocus is the most features that are weighed. Wider inputs, such as
	// embeddings, spread their signal thinly, and have too many pairs to try.
	widestFocus = 64
	// The odds that some single feature foretells the outcome, and that some
	// pair does, before the rows are seen and allowing for the effect's unknown size.
	singleOdds, pairOdds = 0.1, 0.05
	// leastWeight, against the best input's 1, keeps every input within a network's reach.
	leastWeight = 0.1
	// ampleRows earn a forecast full trust, whatever they show.
	ampleRows = 4000
	// luckyScore is about the highest squared t-statistic that noise gives among the terms.
	luckyScore = 12
)

// Focus adapts a network to the evidence in its training rows. Weight decay
// treats all inputs alike, but in a market few of them matter, and the rest
// add only noise. The zero value changes nothing.
type Focus struct {
	Inputs []float32 `json:"inputs,omitempty"` // multiply the scaled features; their mean square is 1
	Doubt  float32   `json:"doubt,omitempty"`  // the share of each score that is given up
}

// focusOn weighs each feature by the chance that it foretells the outcome,
// alone or times another. A fit on few rows is mostly noise, yet makes the
// boldest forecasts, so it is doubted unless its evidence is beyond luck.
func focusOn(train model.Dataset, standard model.Scaler, meanOutcome float32) Focus {
	n := len(train.Features)
	if n > widestFocus {
		return Focus{}
	}
	odds, best := make([]float64, n), 0.0
	scores := termScores(train, standard, meanOutcome)
	for j := range n {
		for k, score := range scores[:j+2] {
			best = max(best, score)
			evidence := math.Exp(min(score/2, 100))
			if k > j {
				odds[j] += evidence * singleOdds / float64(n)
				continue
			}
			share := evidence * pairOdds / float64(n*(n+1)/2)
			if odds[j] += share; k != j {
				odds[k] += share
			}
		}
		scores = scores[j+2:]
	}
	trust := max(math.Sqrt(float64(train.Len())/ampleRows), 1-luckyScore/best)
	return Focus{Inputs: inputWeights(odds), Doubt: float32(max(1-trust, 0))}
}

func inputWeights(odds []float64) []float32 {
	chance := func(odds float64) float64 { return odds / (1 + odds) }
	highest, squares := chance(slices.Max(odds)), 0.0
	weights := make([]float32, len(odds))
	for j := range odds {
		w := max(chance(odds[j])/highest, leastWeight)
		weights[j], squares = float32(w), squares+w*w
	}
	for j := range weights {
		weights[j] /= float32(math.Sqrt(squares / float64(len(odds))))
	}
	return weights
}

// termScores returns the squared t-statistic of the outcome's covariance with
// each term. For each feature in turn, the terms are its products with the
// features up to itself, and then the feature alone. Overlapping labels and
// symbols that move together are not independent, so the variance is taken
// over blocks of bars, each twice as long as a label.
func termScores(d model.Dataset, standard model.Scaler, meanOutcome float32) []float64 {
	n := len(d.Features)
	terms := n * (n + 3) / 2
	block, sums, squares := make([]float32, terms), make([]float64, terms), make([]float64, terms)
	x := make([]float32, n)
	closeBlock := func() {
		for i, v := range block {
			sums[i] += float64(v)
			squares[i] += float64(v) * float64(v)
		}
		clear(block)
	}
	end := int32(0)
	for _, row := range d.Rows {
		if bar := d.Bar[row]; bar >= end {
			closeBlock()
			end = bar + 2*(d.Known[row]-bar)
		}
		standard.Apply(x, d.Row(row))
		addTerms(block, x, (d.Outcome[row]-meanOutcome)*float32(d.WeightOf(row)))
	}
	closeBlock()
	for i, sum := range sums {
		if sums[i] = sum * sum / squares[i]; math.IsNaN(sums[i]) { // a constant says nothing
			sums[i] = 0
		}
	}
	return sums
}

// addTerms adds y times each term of x.
func addTerms(terms, x []float32, y float32) {
	for j, xj := range x {
		alone, pairs := xj*y, terms[:j+1]
		for k, xk := range x[:len(pairs)] {
			pairs[k] += alone * xk
		}
		terms[j+1] += alone
		terms = terms[j+2:]
	}
}

// weigh multiplies a row of scaled features by their weights.
func (f Focus) weigh(inputs []float32) {
	for j, w := range f.Inputs {
		inputs[j] *= w
	}
}

// temper shrinks the scores. Probabilities stay as the networks gave them.
func (f Focus) temper(p model.Prediction) model.Prediction {
	for i := range p.Score {
		p.Score[i] *= 1 - f.Doubt
	}
	return p
}
