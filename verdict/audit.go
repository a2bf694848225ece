package verdict

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
)

// A Tracer runs a pipeline on f and shows visit all that it computes, as [pipeline.Plan.Trace] does.
type Tracer func(ctx context.Context, f *market.Frame, visit func(pipeline.Step)) error

// Cuts returns where to cut a walk-forward: after the first decision of a
// window, where a label that was not purged shows, and in its middle, where
// anything measured on the test bars does. A cut is a count of bars to keep.
func Cuts(windows []split.Range) (cuts []int) {
	last := len(windows) - 1
	for _, w := range []split.Range{windows[0], windows[last/2], windows[last]} {
		cuts = append(cuts, w.From+1, max((w.From+w.To)/2, w.From+1))
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

// An alteration is something done to all the bars from a cut on.
type alteration struct {
	name  string
	apply func(f *market.Frame, cut int) *market.Frame
}

var (
	changed = alteration{"changed", perturbed}
	removed = alteration{"removed", (*market.Frame).Head}
)

// Audit changes, and then removes, all the bars from each cut on, and checks
// that no earlier value moves by so much as a bit. It returns what was compared,
// and the first step that moved, if any did. progress may be nil.
func Audit(ctx context.Context, f *market.Frame, trace Tracer, cuts []int, progress func(done, of int)) ([]result.Stage, *result.Leak, error) {
	// A search has too many steps to keep, so only their digests are compared.
	var stages []result.Stage
	var digests [][]uint64
	err := trace(ctx, f, func(s pipeline.Step) {
		if !slices.ContainsFunc(stages, func(known result.Stage) bool { return known.Name == s.Stage }) {
			stages = append(stages, result.Stage{Name: s.Stage})
		}
		stages[slices.IndexFunc(stages, func(known result.Stage) bool { return known.Name == s.Stage })].Series++
		row := make([]uint64, len(cuts))
		for i, cut := range cuts {
			row[i] = digest(f, s.Values, cut)
		}
		digests = append(digests, row)
	})
	if err != nil {
		return nil, nil, err
	}
	first, firstCut, firstHow := len(digests), 0, changed
	for i, cut := range cuts {
		for _, how := range []alteration{changed, removed} {
			g, step := how.apply(f, cut), 0
			err := trace(ctx, g, func(s pipeline.Step) {
				if step < first && digest(g, s.Values, cut) != digests[step][i] {
					first, firstCut, firstHow = step, cut, how
				}
				step++
			})
			if err != nil {
				return nil, nil, fmt.Errorf("with the bars after %s %s, %w", f.When(cut-1), how.name, err)
			}
		}
		if progress != nil {
			progress(i+1, len(cuts))
		}
	}
	if first == len(digests) {
		return stages, nil, nil
	}
	leak, err := locate(ctx, f, trace, first, firstCut, firstHow)
	return stages, leak, err
}

// digest hashes the values on the bars before cut.
func digest(f *market.Frame, values []float64, cut int) (sum uint64) {
	for s := range f.Symbols {
		for _, v := range values[f.Starts[s]:f.CellFrom(s, cut)] {
			if math.IsNaN(v) {
				v = math.NaN() // there are many
			}
			sum = (sum ^ sum>>29 ^ math.Float64bits(v)) * 0x9e3779b97f4a7c15
		}
	}
	return sum
}

// locate computes one step again, both ways, to say which of its values moved.
func locate(ctx context.Context, f *market.Frame, trace Tracer, index, cut int, how alteration) (*result.Leak, error) {
	g := how.apply(f, cut)
	var steps [2]pipeline.Step
	for i, frame := range []*market.Frame{f, g} {
		at := 0
		err := trace(ctx, frame, func(s pipeline.Step) {
			if at++; at == index+1 {
				steps[i] = s
			}
		})
		if err != nil {
			return nil, err
		}
	}
	leak := firstMove(f, g, steps[0].Values, steps[1].Values, split.Range{To: cut}, 0)
	if leak == nil {
		return nil, errors.New("the " + steps[0].Stage + " of " + steps[0].Name + " differs from one run to the next, so it cannot be audited")
	}
	return explained(leak, steps[0].Stage, steps[0].Name, how), nil
}

// firstMove finds the earliest cell of some bars whose value on f differs from
// its value on g, which has the same cells there but may lack later symbols.
func firstMove(f, g *market.Frame, was, became []float64, bars split.Range, tolerance float64) (leak *result.Leak) {
	earliest, t := bars.To, 0
	for s, symbol := range f.Symbols {
		if t == len(g.Symbols) || g.Symbols[t] != symbol {
			continue
		}
		for cell, end := f.CellFrom(s, bars.From), f.CellFrom(s, earliest); cell < end; cell++ {
			a, b := was[cell], became[cell-f.Starts[s]+g.Starts[t]]
			if a != b && (math.IsNaN(a) != math.IsNaN(b) || math.Abs(a-b) > tolerance) {
				earliest = int(f.Bars[cell])
				leak = &result.Leak{Symbol: symbol, Time: f.When(earliest), Was: result.Number(a), Became: result.Number(b), Cut: f.When(bars.To - 1)}
				break
			}
		}
		t++
	}
	return leak
}

func explained(l *result.Leak, stage, name string, how alteration) *result.Leak {
	l.Stage, l.Name, l.Change = stage, name, how.name
	subject := "the " + stage + " of " + name
	if stage == pipeline.Features {
		subject = "the feature " + name
	}
	l.Sentence = fmt.Sprintf("%s for %s on %s went from %s to %s when the bars after %s were %s",
		subject, l.Symbol, l.Time, shown(l.Was), shown(l.Became), l.Cut, l.Change)
	return l
}

func shown(n result.Number) string {
	if math.IsNaN(float64(n)) {
		return "none"
	}
	return fmt.Sprintf("%.9g", n)
}

// perturbed returns f with every value from the cut on replaced. Prices still form valid bars.
func perturbed(f *market.Frame, cut int) *market.Frame {
	const shake = 0.05
	random := rand.New(rand.NewPCG(uint64(cut), 1))
	g := f.With()
	for i, c := range g.Columns {
		g.Columns[i].Values = slices.Clone(c.Values)
	}
	open, high, low, closes := g.Column(market.Open), g.Column(market.High), g.Column(market.Low), g.Column(market.Close)
	for s := range g.Symbols {
		from, end := g.CellFrom(s, cut), g.Starts[s+1]
		for _, c := range g.Columns {
			own := !slices.Contains(market.Standard(), c.Name)
			for cell := from; cell < end; cell++ {
				if c.Values[cell] *= math.Exp(shake * random.NormFloat64()); own {
					c.Values[cell] += random.NormFloat64() // which moves zeros and signs too
				}
			}
		}
		for cell := from; cell < end && high != nil && low != nil; cell++ {
			high[cell], low[cell] = max(high[cell], closes[cell]), min(low[cell], closes[cell])
			if open != nil && open[cell] > 0 {
				high[cell], low[cell] = max(high[cell], open[cell]), min(low[cell], open[cell])
			}
		}
	}
	g.Text = slices.Clone(g.Text)
	for i, item := range g.Text {
		if g.BarFrom(item.Time) >= cut { // it says what an item of any other date did
			other := f.Text[random.IntN(len(f.Text))]
			g.Text[i].Words, g.Text[i].Vector = other.Words, other.Vector
		}
	}
	return g
}
