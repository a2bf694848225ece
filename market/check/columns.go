package check

import (
	"math"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// columns finds columns that say nothing, say it twice, or say too much.
func (b *bars) columns() {
	var future, constant, padded, copies, pairs []string
	originals := map[uint64]market.Column{}
	for _, c := range b.Columns {
		if slices.Contains(market.Descriptive(), c.Name) {
			continue
		}
		own := isOwn(c.Name)
		if own && load.NamesTheFuture(c.Name) {
			future = append(future, c.Name)
		}
		if b.Cells() >= 10 && isConstant(c.Values) {
			constant = append(constant, c.Name)
			continue
		}
		if own && b.startsWithZeros(c.Values) {
			padded = append(padded, c.Name)
		}
		key := digest(c.Values)
		if original, seen := originals[key]; !seen {
			originals[key] = c
		} else if own && slices.EqualFunc(c.Values, original.Values, same) {
			copies, pairs = append(copies, c.Name), append(pairs, c.Name+" equals "+original.Name)
		}
	}
	about := func(kind string, columns []string) Finding {
		return Finding{Kind: kind, Count: len(columns), Columns: columns}
	}
	b.add(about("future-columns", future), "Named like the future, so unfit to be a feature: %s.", phrase.Within(future, 8))
	b.add(about("constant-columns", constant), "The same in every bar: %s.", phrase.Within(constant, 8))
	b.add(about("duplicate-columns", copies), "In every bar, %s.", phrase.Within(pairs, 8))
	b.add(about("zero-warm-up", padded), "Filled with zeros while warming up, which a model takes for real values: %s. "+
		"Compute them with expressions instead, or start later with data.from.", phrase.Within(padded, 8))
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func isConstant(values []float64) bool {
	first := math.NaN()
	for _, v := range values {
		if math.IsNaN(first) {
			first = v
		} else if v != first && !math.IsNaN(v) {
			return false
		}
	}
	return true
}

// digest is a hash on which equal columns agree.
func digest(values []float64) (sum uint64) {
	for _, v := range values {
		if sum = (sum ^ sum>>29) * 0x9e3779b97f4a7c15; v != 0 && !math.IsNaN(v) {
			sum += math.Float64bits(v)
		}
	}
	return sum
}

// startsWithZeros reports whether most symbols open with a run of zeros, in a
// column that is hardly ever zero later.
func (b *bars) startsWithZeros(values []float64) bool {
	padded, later, zeros := 0, 0, 0
	for s := range b.Symbols {
		first, end := b.Span(s)
		cell := first
		for cell < end && values[cell] == 0 {
			cell++
		}
		if cell-first >= 4 {
			padded++
		}
		for later += end - cell; cell < end; cell++ {
			if values[cell] == 0 {
				zeros++
			}
		}
	}
	return padded*2 > len(b.Symbols) && later >= 20 && zeros*50 < later
}
