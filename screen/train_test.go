package screen

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func labelled(examples []example, criteria int) []Stock {
	stocks := make([]Stock, len(examples))
	for i, e := range examples {
		stocks[i] = Stock{Symbol: strconv.Itoa(i), Label: &e.buy, Checks: make([]Check, criteria)}
		for c := range e.met.criteria() {
			stocks[i].Checks[c].Met = true
		}
	}
	return stocks
}

// trains checks the outcome on its own evidence: weights that fit, or a
// conflict that weights do fit once any row is gone.
func trains(t *testing.T, examples []example, criteria int) Outcome {
	t.Helper()
	p := perceptron{weights: make([]points, criteria), threshold: toPoints(8)}
	training, err := p.train(t.Context(), labelled(examples, criteria))
	if err != nil {
		t.Fatal(err)
	}
	if training.Outcome != Conflict && slices.ContainsFunc(examples, p.errs) {
		t.Fatalf("%v does not fit %v", p.weights, examples)
	}
	var conflict []example
	for _, symbol := range training.Conflict {
		i, _ := strconv.Atoi(symbol)
		conflict = append(conflict, examples[i])
	}
	for i := range conflict {
		if trains(t, slices.Delete(slices.Clone(conflict), i, i+1), criteria) == Conflict {
			t.Fatalf("%v is not minimal", conflict)
		}
	}
	if _, still, _ := solve(t.Context(), conflict, criteria); conflict != nil && still == nil {
		t.Fatalf("%v is no conflict", conflict)
	}
	return training.Outcome
}

// Of the functions of 1 to 4 inputs, 4, 14, 104 and 1,882 are threshold
// functions, and half of those are false when no input is true.
func TestExactlyTheThresholdFunctionsFit(t *testing.T) {
	for criteria, want := range map[int]int{1: 2, 2: 7, 3: 52, 4: 941} {
		fitted := 0
		for function := 0; function < 1<<(1<<criteria); function += 2 {
			examples := make([]example, 1<<criteria)
			for met := range examples {
				examples[met] = example{pattern(met), function>>met&1 == 1}
			}
			if criteria == 4 {
				if _, conflict, _ := solve(t.Context(), examples, criteria); conflict != nil {
					continue
				}
			}
			if trains(t, examples, criteria) != Conflict {
				fitted++
			}
		}
		if fitted != want {
			t.Errorf("%d functions of %d criteria fit, want %d", fitted, criteria, want)
		}
	}
}

func planted(rows, criteria int) []example {
	rng := rand.New(rand.NewPCG(1, 2))
	truth := perceptron{threshold: 1000}
	for range criteria {
		truth.weights = append(truth.weights, points(rng.IntN(2000)-950))
	}
	examples := make([]example, rows)
	for i := range examples {
		met := pattern(rng.Uint32() >> (32 - criteria))
		examples[i] = example{met, truth.score(met) >= truth.threshold}
	}
	return examples
}

func TestPlantedWeightsAreFittedAndSpoiledLabelsAreNot(t *testing.T) {
	for _, criteria := range []int{6, 14, maxCriteria} {
		examples := planted(1000, criteria)
		if outcome := trains(t, examples, criteria); outcome == Conflict {
			t.Errorf("%d criteria did not fit", criteria)
		}
		for i := range 100 {
			examples[i].buy = !examples[i].buy
		}
		if criteria < maxCriteria && trains(t, examples, criteria) != Conflict {
			t.Errorf("%d criteria fitted noise", criteria)
		}
	}
}

// "The last criterion met is an even one" needs weights that grow exponentially.
func TestWhatThePerceptronRuleCannotReachIsSolved(t *testing.T) {
	const criteria = 20
	var examples []example
	for last := range criteria {
		const even = 0x55555555
		opposed := pattern(even) << (1 - last%2) & (1<<last - 1)
		examples = append(examples, example{1<<last | opposed, last%2 == 0})
	}
	if outcome := trains(t, examples, criteria); outcome != Solved {
		t.Errorf("got %s", outcome)
	}
}

func BenchmarkTrain(b *testing.B) {
	stocks := labelled(planted(100_000, maxCriteria), maxCriteria)
	for b.Loop() {
		p := perceptron{weights: make([]points, maxCriteria), threshold: toPoints(8)}
		if _, err := p.train(b.Context(), stocks); err != nil {
			b.Fatal(err)
		}
	}
}
