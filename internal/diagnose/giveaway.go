package diagnose

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/model"
)

// Giveaway is a feature, or the difference of two, that tells much of the label by itself.
type Giveaway struct {
	Features []string
	Explains float64 // the share of the label's variation
}

// Giveaways returns whatever explains more than half of the label alone. Features
// that move together are also tried in pairs, since tomorrow's price tells
// nothing until today's is taken from it.
func Giveaways(d model.Dataset) (all []Giveaway) {
	const notable, together, mostPairs = 0.5, 0.9, 1000
	// Shuffled, so that rows with equal values are not neighbours in time too.
	rows, random := slices.Clone(d.Rows), rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	d = d.View(rows[:min(len(rows), sampled)])
	columns, alone := columnsOf(d), make([]float64, len(d.Features))
	for j, name := range d.Features {
		if alone[j] = explained(d, columns[j]); alone[j] > notable {
			all = append(all, Giveaway{[]string{name}, alone[j]})
		}
	}
	pairs, difference := correlated(columns, together), make([]float64, d.Len())
	for _, p := range pairs[:min(len(pairs), mostPairs)] {
		if max(alone[p[0]], alone[p[1]]) > notable {
			continue
		}
		if share := explained(d, floats.SubTo(difference, columns[p[0]], columns[p[1]])); share > notable {
			all = append(all, Giveaway{[]string{d.Features[p[0]], d.Features[p[1]]}, share})
		}
	}
	slices.SortStableFunc(all, func(a, b Giveaway) int { return cmp.Compare(b.Explains, a.Explains) })
	return all
}

// explained estimates the share of the label's variation that the best function
// of the values accounts for. It compares how the labels of neighbours differ
// when the rows are sorted by value with how they do when shuffled, as given.
func explained(d model.Dataset, values []float64) float64 {
	const fewestChanges = 15 // with fewer, luck could sort the classes apart
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	roughness := func() (sum float64) {
		for i := 1; i < len(order); i++ {
			a, b := d.Rows[order[i-1]], d.Rows[order[i]]
			if step := float64(d.Outcome[a] - d.Outcome[b]); d.Classes == 0 {
				sum += step * step
			} else if d.Class[a] != d.Class[b] {
				sum++
			}
		}
		return sum
	}
	shuffled := roughness()
	if len(order) < 2*fewestChanges || shuffled == 0 || d.Classes > 0 && shuffled < fewestChanges {
		return 0
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), a-b) })
	unavoidable := float64(max(d.Classes-1, 0))
	return min(1-(roughness()-unavoidable)/shuffled, 1)
}
