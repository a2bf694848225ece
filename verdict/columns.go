package verdict

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
)

// A column was computed elsewhere, so no cut can move it, and it stays as it is
// in a surrogate. What betrays it is a correlation with later returns that is
// both too high for any honest signal and too steady for chance.
const (
	// tooHigh is for one bar's return. Traded daily, it would give a Sharpe ratio of 4.
	tooHigh = 0.25
	// tooHighAtMost caps the bar for returns over many bars, and is the bar for the
	// opening gap, which news and quotes do foretell and nobody can trade.
	tooHighAtMost = 0.6
	// falseAlarms bounds the chance that luck alone stops a study.
	falseAlarms = 1e-3
	// stretch is the length of the parts of a history that are also tested alone.
	stretch = 512
	// nearLeads is how many bars ahead are all tested, singly and summed.
	nearLeads = 64
)

// A target is the return over some later bars: from the close of the bar first-1
// ahead to that of the bar last ahead. Bar 0 stands for the next opening gap.
type target struct{ first, last int }

// singles are the targets of one bar, and sums those from the next bar on.
var singles, sums = func() (singles, sums []target) {
	for lead := range nearLeads + 1 {
		singles = append(singles, target{lead, lead})
	}
	for _, lead := range []int{90, 100, 120, 126, 200, 250, 252} {
		singles = append(singles, target{lead, lead})
	}
	for _, bars := range []int{2, 3, 5, 10, 20, 40, nearLeads} {
		sums = append(sums, target{1, bars})
	}
	return singles, sums
}()

// limit returns the correlation with the target that no honest column reaches.
// A slow signal's grows with the horizon.
func (t target) limit() float64 {
	if t.first == 0 {
		return tooHighAtMost
	}
	return min(tooHigh*math.Sqrt(math.Sqrt(t.bars())), tooHighAtMost)
}

func (t target) bars() float64 { return float64(t.last - t.first + 1) }

func (t target) String() string {
	switch {
	case t.first == 0:
		return "the gap to the next open"
	case t.last == 1:
		return "the next bar's return"
	case t.first == t.last:
		return fmt.Sprintf("the return of the bar %d ahead", t.first)
	}
	return fmt.Sprintf("the return over the next %d bars", t.last)
}

// AuditColumns says of each named column of f whether it gives the future away,
// by its name or by its values in any one symbol.
func AuditColumns(ctx context.Context, f *market.Frame, names []string, threads int) ([]result.Column, error) {
	found := make([]result.Column, len(names))
	if len(names) == 0 {
		return found, nil
	}
	futures := make([]future, len(f.Symbols))
	for s := range futures {
		futures[s] = futureOf(f, s)
	}
	tests := len(names) * len(viewNames) * (len(singles) + len(sums)) * (len(f.Symbols) + f.Cells()/stretch)
	// Hoeffding's bound, which holds for a sum over its own root mean square.
	steady := math.Sqrt(2 * math.Log(2*float64(tests)/falseAlarms))
	return found, parallel.For(ctx, threads, len(names), func(i int) error {
		finding := "its name says that it comes from after its bar"
		if !load.NamesTheFuture(names[i]) {
			finding = byValues(f, f.Column(names[i]), futures, steady)
		}
		found[i] = result.Column{Name: names[i], Leaks: finding != "", Finding: finding}
		return nil
	})
}

func byValues(f *market.Frame, values []float64, futures []future, steady float64) string {
	var views views
	for s, symbol := range f.Symbols {
		a, b := f.Span(s)
		views.fill(values[a:b], f.Column(market.Close)[a:b])
		worst, view := clue{}, 0
		for v := range views {
			if c := futures[s].strongest(views[v], steady); c.excess > worst.excess {
				worst, view = c, v
			}
		}
		if worst.excess > 0 {
			return fmt.Sprintf("%s has a correlation of %.2f with %s (%s, %s to %s)", viewNames[view], min(max(worst.correlation, -1), 1),
				worst.target, symbol, f.When(int(f.Bars[a+worst.cells.From])), f.When(int(f.Bars[a+worst.cells.To-1])))
		}
	}
	return ""
}

// A clue is a correlation that is too high.
type clue struct {
	target      target
	cells       split.Range
	correlation float64
	excess      float64 // the correlation's size over its limit
}

// products are the sums from which a view's correlations over some cells follow.
type products struct {
	with           []float64 // with each of the singles
	squares, count float64   // of the values that are not 0
}

func (p *products) add(q products) {
	for i, sum := range q.with {
		p.with[i] += sum
	}
	p.squares, p.count = p.squares+q.squares, p.count+q.count
}

// strongest returns the view's worst clue, if it has one.
func (u future) strongest(view []float32, steady float64) (worst clue) {
	var blas gonum.Implementation
	consider := func(p products, cells split.Range, strictness float64) {
		try := func(t target, sum float64) {
			c := clue{target: t, cells: cells, correlation: sum / math.Sqrt(p.squares*p.count*t.bars())}
			c.excess = math.Abs(c.correlation) / (strictness * t.limit())
			if c.excess > max(worst.excess, 1) && u.steadiness(view, t, cells) > steady {
				worst = c
			}
		}
		for i, t := range singles {
			try(t, p.with[i])
		}
		sum, lead := 0.0, 1
		for _, t := range sums {
			for ; lead <= t.last; lead++ {
				sum += p.with[lead]
			}
			try(t, sum)
		}
	}
	whole, part := products{with: make([]float64, len(singles))}, products{with: make([]float64, len(singles))}
	for from := 0; from < len(view); from += stretch {
		x := view[from:min(from+stretch, len(view))]
		part.squares, part.count = 0, 0
		for _, v := range x {
			if v != 0 {
				part.squares, part.count = part.squares+float64(v*v), part.count+1
			}
		}
		if part.count == 0 {
			continue
		}
		for i, t := range singles {
			part.with[i] = float64(blas.Sdot(len(x), x, 1, u.ahead(t.first)[from:], 1))
		}
		whole.add(part)
		// A short stretch flatters an honest signal now and then, so it has to show more.
		consider(part, split.Range{From: from, To: from + len(x)}, 2)
	}
	consider(whole, split.Range{To: len(view)}, 1)
	return worst
}

// steadiness returns the size of the t statistic of a view's products with a
// target. Overlapping returns would inflate it, so each bar's return is taken
// once, times the sum of the values that foretell it (Hodrick, 1992).
func (u future) steadiness(view []float32, t target, cells split.Range) float64 {
	view, returns, bars := view[cells.From:cells.To], u.ahead(t.first)[cells.From:], int(t.bars())
	var window, sum, squares float64
	for i := range len(view) + bars - 1 {
		if i < len(view) {
			window += float64(view[i])
		}
		if i >= bars {
			window -= float64(view[i-bars])
		}
		term := window * float64(returns[i])
		sum, squares = sum+term, squares+term*term
	}
	return math.Abs(sum) / math.Sqrt(squares)
}
