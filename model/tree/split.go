package tree

import (
	"cmp"
	"slices"
)

// A criterion judges splits, in the integer units of one tree's pairs.
type criterion struct {
	l2   float32 // is added to each leaf's hessian
	thin float32 // a leaf's hessian must be more than this
}

// worth returns the sum of gradient²/(hessian+l2) over two leaves, which is
// twice the loss that their values remove, or 0 if either is too thin. The
// conversions keep a compiler from fusing operations.
func (c criterion) worth(left, right pair) float32 {
	leftH, rightH := float32(hessianOf(left)), float32(hessianOf(right))
	if leftH <= c.thin || rightH <= c.thin {
		return 0
	}
	leftG, rightG := float32(gradientOf(left)), float32(gradientOf(right))
	leftH, rightH = leftH+c.l2, rightH+c.l2
	return (float32(leftG*leftG*rightH) + float32(rightG*rightG*leftH)) / (leftH * rightH)
}

// step returns the value that is best for a leaf.
func (c criterion) step(total pair) float32 {
	if hessianOf(total) == 0 {
		return 0
	}
	return -float32(gradientOf(total)) / (float32(hessianOf(total)) + c.l2)
}

// A candidate is the best way to split a leaf, up to the choice of bins.
type candidate struct {
	gain        float32 // 0 if the leaf is best left whole
	feature     int
	missingLeft bool // for numbers
}

// A splitter finds the splits of one tree.
type splitter struct {
	table *table
	criterion
	allowed []bool // by feature

	worths [groupSize]float32
	order  []uint8
}

// best compares every allowed feature.
func (s *splitter) best(h histogram, total pair) candidate {
	if float32(hessianOf(total)) <= 2*s.thin {
		return candidate{}
	}
	// A gain that rounding could explain is none.
	whole := -s.step(total) * float32(gradientOf(total)) * (1 + 1e-6)
	t, best := s.table, candidate{}
	consider := func(worth float32, feature int, missingLeft bool) {
		if gain := worth - float32(whole); gain > best.gain {
			best = candidate{gain, feature, missingLeft}
		}
	}
	for g := range t.groups {
		first, last := g*groupSize, min((g+1)*groupSize, len(t.features))
		screen := func(bins histogram, missingLeft bool) {
			bins.screen(&s.worths, total, s.criterion)
			for j := first; j < last; j++ {
				if s.allowed[j] && !t.features[j].categorical {
					consider(s.worths[j-first], j, missingLeft)
				}
			}
		}
		bins := h[g*t.bins:][:t.bins]
		if screen(bins[missingBin+1:], false); bins[missingBin] != [groupSize]pair{} {
			screen(bins, true)
		}
	}
	for j := range t.features {
		if s.allowed[j] && t.features[j].categorical {
			_, _, worth := s.leftBins(h, total, candidate{feature: j})
			consider(worth, j, false)
		}
	}
	return best
}

// leftBins returns the bins that a candidate sends left, which are good until
// the next call, their sum, and the split's worth.
func (s *splitter) leftBins(h histogram, total pair, c candidate) (left []uint8, sum pair, worth float32) {
	f, bins, lane := &s.table.features[c.feature], h.group(s.table, c.feature/groupSize), uint(c.feature)%groupSize
	order := s.order[:0]
	for bin := range len(f.edges) + 1 {
		if f.categorical && bins[bin][lane] != 0 || !f.categorical && (bin != missingBin || c.missingLeft) {
			order = append(order, uint8(bin))
		}
	}
	if s.order = order; f.categorical {
		// The best set is among those that start this order (Fisher, 1958).
		// Shrinking keeps rare categories, whose means are noise, from its ends.
		shrunk := criterion{l2: s.l2 + s.thin}
		slices.SortStableFunc(order, func(a, b uint8) int {
			return cmp.Compare(shrunk.step(bins[a][lane]), shrunk.step(bins[b][lane]))
		})
	}
	var running pair
	for i, bin := range order {
		running += bins[bin][lane]
		if w := s.worth(running, total-running); w > worth {
			left, sum, worth = order[:i+1], running, w
		}
	}
	return left, sum, worth
}

// A route has 1 for each bin that goes left, and 0 for the others.
type route [256]uint8

// settle turns a candidate into a split, and returns the sum of what goes left.
// A missing value or a category that the leaf has not seen follows most rows.
func (s *splitter) settle(h histogram, total pair, c candidate, r *route) (Split, pair) {
	f, bins, lane := &s.table.features[c.feature], h.group(s.table, c.feature/groupSize), c.feature%groupSize
	left, sum, _ := s.leftBins(h, total, c)
	*r = route{}
	for _, bin := range left {
		r[bin] = 1
	}
	for bin := range len(f.edges) + 1 {
		if (bin == missingBin || f.categorical) && bins[bin][lane] == 0 {
			if r[bin] = 0; hessianOf(sum) > hessianOf(total-sum) {
				r[bin] = 1
			}
		}
	}
	split := Split{Feature: int32(c.feature), MissingLeft: r[missingBin] == 1}
	if !f.categorical {
		// The last bin is never missingBin: best met that split's mirror image first.
		split.Threshold = f.edges[left[len(left)-1]-1]
		return split, sum
	}
	for i, category := range f.edges {
		if r[i+1] != r[missingBin] {
			split.Categories = append(split.Categories, category)
		}
	}
	return split, sum
}
