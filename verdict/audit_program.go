package verdict

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/stats"
)

// Referee audits an outside program, of which only the weights can be seen.
type Referee struct {
	program   *pipeline.Program
	frame     *market.Frame
	tested    split.Range
	weights   []float64 // on the whole frame
	gains     []float64 // what the timing of each tested decision earned
	tolerance float64
	passed    []int // the cuts made so far

	// Deaf is set if the program gives the same weights whatever its input, so
	// that neither a cut nor a surrogate can show anything.
	Deaf bool
}

// NewReferee takes the program's record on the plan's market, and checks that
// it can be repeated and that it depends on the bars.
func NewReferee(ctx context.Context, program *pipeline.Program, p *pipeline.Plan, record pipeline.Traded) (*Referee, error) {
	// Libraries round differently on inputs of different lengths. Weights of any scale can earn.
	const rounding = 1e-5
	r := &Referee{program: program, frame: p.Frame, tested: p.Tested, weights: record.Score, gains: record.Timing(p.Frame)}
	given := slices.DeleteFunc(slices.Clone(r.weights), math.IsNaN)
	if len(given) == 0 {
		return nil, errors.New("the program gave no weights; print a row of time,symbol,weight for each decision")
	}
	mean := stats.Mean(given)
	for _, w := range given {
		r.tolerance += rounding * math.Abs(w-mean) / float64(len(given))
	}
	if err := r.repeats(ctx); err != nil {
		return nil, err
	}
	for _, other := range []*market.Frame{p.Frame.Surrogate(0), perturbed(p.Frame, 0)} {
		if moved, err := r.compare(ctx, other); err != nil {
			return nil, fmt.Errorf("on altered bars, %w", err)
		} else if moved != nil {
			return r, nil
		}
	}
	r.Deaf = true
	return r, nil
}

// compare runs the program on g, and returns the first tested weight that differs.
func (r *Referee) compare(ctx context.Context, g *market.Frame) (*result.Leak, error) {
	weights, err := r.program.Targets(ctx, g)
	if err != nil {
		return nil, err
	}
	return firstMove(r.frame, g, r.weights, weights, split.Range{From: r.tested.From, To: len(g.Times)}, r.tolerance), nil
}

func (r *Referee) repeats(ctx context.Context) error {
	moved, err := r.compare(ctx, r.frame)
	if moved != nil {
		return fmt.Errorf("the program is not deterministic: given the same bars twice, its weight for %s on %s was %s and then %s. "+
			"It cannot be audited like that; fix its random seeds, and let it read no clock and keep no state between runs",
			moved.Symbol, moved.Time, shown(moved.Was), shown(moved.Became))
	}
	return err
}

// Glance makes a few cuts: enough to catch a program that peeks on most bars.
func (r *Referee) Glance(ctx context.Context, threads int, progress func(done, of int)) (*result.Leak, error) {
	return r.cut(ctx, r.cuts(4), threads, progress)
}

// Search makes enough cuts to catch any peeking that could pass for an edge.
//
// Cutting the input after a bar shows whether that bar's weight used later ones,
// but a program may peek on only a few. So the cuts go where the money was made.
// To pass on n bars, peeking must supply some 4/√n of all the gains, and 4√n
// cuts drawn in proportion to gain then hit it about 16 times.
func (r *Referee) Search(ctx context.Context, threads int, progress func(done, of int)) (*result.Leak, error) {
	return r.cut(ctx, r.cuts(max(int(4*math.Sqrt(float64(len(r.gains)))), 100)), threads, progress)
}

// Cuts returns the cuts that the program has passed, in order.
func (r *Referee) Cuts() []int { return slices.Sorted(slices.Values(r.passed)) }

// cuts returns a few even cuts, n in proportion to gain, and n more likewise among
// the bars on which a weight changed, as it does on a rare peek. None was made before.
func (r *Referee) cuts(n int) (cuts []int) {
	const even, golden = 4, 0.6180339887498949
	add := func(decision int) {
		if cut := r.tested.From + decision + 1; !slices.Contains(cuts, cut) && !slices.Contains(r.passed, cut) {
			cuts = append(cuts, cut)
		}
	}
	for i := range even {
		add(len(r.gains) * (2*i + 1) / (2 * even))
	}
	acted := r.acted()
	for pass, counts := range []func(decision int) bool{func(int) bool { return true }, func(d int) bool { return acted[d] }} {
		running, total := make([]float64, len(r.gains)), 0.0
		for decision, gain := range r.gains {
			if gain > 0 && counts(decision) {
				total += gain
			}
			running[decision] = total
		}
		for i := range n {
			_, share := math.Modf(golden * float64(pass*n+i+1)) // spreads evenly, and is in step with no period
			decision, _ := slices.BinarySearch(running, share*total)
			add(min(decision, len(running)-1))
		}
	}
	return cuts
}

// acted reports for each tested bar whether any weight changed on it.
func (r *Referee) acted() []bool {
	acted := make([]bool, r.tested.To-r.tested.From)
	for s := range r.frame.Symbols {
		for cell := max(r.frame.CellFrom(s, r.tested.From), r.frame.Starts[s]+1); cell < r.frame.Starts[s+1]; cell++ {
			if r.weights[cell] != r.weights[cell-1] {
				acted[int(r.frame.Bars[cell])-r.tested.From] = true
			}
		}
	}
	return acted
}

type leakFound struct{ *result.Leak }

func (l leakFound) Error() string { return l.Sentence }

func (r *Referee) cut(ctx context.Context, cuts []int, threads int, progress func(done, of int)) (*result.Leak, error) {
	if r.Deaf {
		return nil, nil
	}
	var mu sync.Mutex
	done := 0
	err := parallel.For(ctx, threads, len(cuts), func(i int) error {
		moved, err := r.compare(ctx, r.frame.Head(cuts[i]))
		if err != nil {
			return fmt.Errorf("on the bars up to %s, %w", r.frame.When(cuts[i]-1), err)
		} else if moved != nil {
			return leakFound{explained(moved, "weight", "the program", removed)}
		}
		mu.Lock()
		defer mu.Unlock()
		if done++; progress != nil {
			progress(done, len(cuts))
		}
		return nil
	})
	if found, ok := errors.AsType[leakFound](err); ok {
		return found.Leak, r.repeats(ctx) // chance, which one repeat can miss, is not peeking
	}
	r.passed = append(r.passed, cuts...)
	return nil, err
}

// Ceiling returns the timing ratio above which an outside program is too good
// to be true: 4 on daily bars of one symbol. More bets allow more, but they are
// neither independent nor free, so it grows with only their fourth root.
func Ceiling(f *market.Frame, barsPerYear float64) float64 {
	const daily, days = 4, 252
	bets := barsPerYear * float64(f.Cells()) / float64(len(f.Times))
	return daily * math.Pow(bets/days, 0.25)
}

// Doubt overrules a judgement whose test the program may have escaped.
func (r *Referee) Doubt(j *result.Judgement, barsPerYear float64) {
	switch ceiling := Ceiling(r.frame, barsPerYear); {
	case r.Deaf:
		j.Verdict = result.Untested
		j.Sentence = "The program ignores its input: it gave the same weights on other prices, so no test can tell its skill from hindsight."
		j.Next = []string{"Make it read its bars from standard input, not from a file or the network. `assay backtest --positions` prices fixed weights."}
	case j.Verdict != result.Untested && float64(j.Statistic) > ceiling:
		j.Verdict = result.Unconfirmed
		j.Sentence = fmt.Sprintf("A timing ratio of %.1f is too good to be true: on such bars, more than %.1f nearly always means a mistake.", j.Statistic, ceiling)
		j.Next = []string{
			"The likely causes: it was fitted on bars after --trained-until; it reads real prices from a file or the network; or the prices are stale, averaged or could not have been traded.",
			"If none applies, judge it on bars that did not exist when it was written.",
		}
	}
}
