package screen

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// Training says what the labelled rows did to the weights.
type Training struct {
	Outcome  Outcome  `json:"outcome"`
	Labelled int      `json:"labelled"`
	Wrong    int      `json:"wrong_before"` // labelled rows that the given weights get wrong
	Updates  int      `json:"updates"`      // steps of the perceptron rule
	Conflict []string `json:"conflict"`     // symbols whose labels no weights fit, though some fit any fewer of them
}

// Outcome is how training ended.
type Outcome string

// The outcomes.
const (
	Kept     Outcome = "kept"     // the given weights fit every label
	Trained  Outcome = "trained"  // the perceptron rule found weights that do
	Solved   Outcome = "solved"   // the rule was too slow, and a linear program found them
	Conflict Outcome = "conflict" // there are none, and the given weights stand
)

// points are billionths of a weight, so that 0.1 + 0.7 reaches 0.8.
type points int64

func toPoints(weight float64) points { return points(math.Round(weight * 1e9)) }
func (p points) float() float64      { return float64(p) / 1e9 }

// A pattern has a bit for each criterion that is met.
type pattern uint32

func (p pattern) criteria() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; p != 0 && yield(bits.TrailingZeros32(uint32(p))); p &= p - 1 {
			continue
		}
	}
}

type example struct {
	met pattern
	buy bool
}

// sign is the way in which the example's score should lie from the threshold.
func (e example) sign() int64 {
	if e.buy {
		return 1
	}
	return -1
}

type perceptron struct {
	weights   []points
	threshold points
}

func (p *perceptron) score(met pattern) (sum points) {
	for i := range met.criteria() {
		sum += p.weights[i]
	}
	return sum
}

func (p *perceptron) errs(e example) bool { return p.score(e.met) >= p.threshold != e.buy }

// train fits the weights to the labelled stocks. It first settles whether any
// weights fit, which the perceptron rule alone could never show.
func (p *perceptron) train(ctx context.Context, stocks []Stock) (*Training, error) {
	t := &Training{Outcome: Kept, Conflict: []string{}}
	var examples []example
	symbols := map[example]string{}
	for _, stock := range stocks {
		if stock.Label == nil {
			continue
		}
		e := example{stock.pattern(), *stock.Label}
		if t.Labelled++; p.errs(e) {
			t.Wrong++
		}
		if _, seen := symbols[e]; !seen {
			examples, symbols[e] = append(examples, e), stock.Symbol
		}
	}
	if t.Wrong == 0 {
		return t, nil
	}
	shares, conflict, err := separate(ctx, examples, len(p.weights))
	if err != nil {
		return nil, err
	}
	for _, e := range conflict {
		t.Outcome, t.Conflict = Conflict, append(t.Conflict, symbols[e])
	}
	if conflict != nil {
		return t, nil
	}
	var fitted bool
	if t.Updates, fitted = p.learn(examples); fitted {
		t.Outcome = Trained
		return t, nil
	}
	t.Outcome = Solved
	return t, p.adopt(shares, examples)
}

// firstStep is the power of ten that goes into the threshold 4 to 40 times: 1 for 8.
func (p *perceptron) firstStep() points {
	step := points(1)
	for step*40 <= p.threshold {
		step *= 10
	}
	return step
}

// learn applies Rosenblatt's rule: at each mistake, the weights of the criteria
// met move a step towards the label. As the threshold is fixed, a step can be
// too coarse ever to fit, so it halves from time to time.
func (p *perceptron) learn(examples []example) (updates int, fitted bool) {
	const passesPerStep, mostVisits = 100, 5_000_000
	step := p.firstStep()
	for pass := 1; step > 0 && (pass-1)*len(examples) < mostVisits; pass++ {
		before := updates
		for _, e := range examples {
			if p.errs(e) {
				updates++
				for i := range e.met.criteria() {
					p.weights[i] += points(e.sign()) * step
				}
			}
		}
		if updates == before {
			return updates, true
		}
		if pass%passesPerStep == 0 {
			step /= 2
		}
	}
	return updates, false
}

// adopt takes weights given as shares of the threshold, with the fewest decimals that fit.
func (p *perceptron) adopt(shares []float64, examples []example) error {
	const largest = math.MaxInt64 / maxCriteria
	for step := p.firstStep(); step > 0; step /= 10 {
		for i, share := range shares {
			weight := min(max(share*float64(p.threshold), -largest), largest)
			p.weights[i] = points(math.Round(weight/float64(step))) * step
		}
		if !slices.ContainsFunc(examples, p.errs) {
			return nil
		}
	}
	return errors.New("weights can fit the labels, but none were found that have at most nine decimals; use fewer criteria")
}
