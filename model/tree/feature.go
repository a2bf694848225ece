package tree

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

const (
	missingBin = 0   // holds NaN, and any category too rare for a bin of its own
	maxBins    = 255 // beside that one
)

// A feature says how one column's values are sorted into bins.
type feature struct {
	categorical bool
	// edges ascends. For numbers, bin i+1 holds those above edges[i-1] and up
	// to edges[i], and the last edge is the largest float32. For categories,
	// bin i+1 holds edges[i].
	edges []float32
	keys  [256]uint32 // of the edges, then the largest key
}

// keyOf returns an integer that sorts as x does. Both zeros have the same key.
func keyOf(x float32) uint32 {
	bits := math.Float32bits(x + 0)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

func valueOf(key uint32) float32 {
	return math.Float32frombits(key ^ (uint32(int32(^key)>>31) | 1<<31))
}

func isMissing(x float32) bool { return x != x }

// newFeature places bins, at most that many for a number, by the sorted keys of a sample.
func newFeature(sorted []uint32, bins int, categorical bool) feature {
	f := feature{categorical: categorical}
	if categorical {
		f.edges = commonest(sorted, maxBins)
	} else {
		f.edges = quantiles(sorted, bins)
	}
	for i := range f.keys {
		f.keys[i] = math.MaxUint32
	}
	for i, edge := range f.edges {
		f.keys[i] = keyOf(edge)
	}
	return f
}

// A run is a distinct value and how often it occurs.
type run struct {
	value float32
	count int
}

// runs yields those of sorted keys, in order.
func runs(sorted []uint32) iter.Seq[run] {
	return func(yield func(run) bool) {
		for from, to := 0, 1; from < len(sorted); from, to = to, to+1 {
			for to < len(sorted) && sorted[to] == sorted[from] {
				to++
			}
			if !yield(run{valueOf(sorted[from]), to - from}) {
				return
			}
		}
	}
}

// quantiles returns the edges of bins of about equal counts or, where there
// are bins enough, of one for each value.
func quantiles(sorted []uint32, bins int) []float32 {
	distinct := 0
	for range runs(sorted) {
		distinct++
	}
	edges := make([]float32, 0, min(bins, distinct)+1)
	var previous float32
	held, rest := 0, len(sorted) // in the open bin, and from its start on
	for r := range runs(sorted) {
		// The bin closes if this run would take it further from its share.
		if held > 0 && bins > 1 && (distinct < bins || (2*held+r.count)*bins > 2*rest) {
			edges = append(edges, between(previous, r.value))
			held, rest, bins = 0, rest-held, bins-1
		}
		previous, held, distinct = r.value, held+r.count, distinct-1
	}
	return append(edges, math.MaxFloat32)
}

// between returns a number that is at least low and less than high.
func between(low, high float32) float32 {
	if middle := float32((float64(low) + float64(high)) / 2); middle < high {
		return middle
	}
	return low
}

// commonest returns that many of the most frequent values, in ascending order.
func commonest(sorted []uint32, n int) []float32 {
	var values []float32
	byCount := slices.SortedStableFunc(runs(sorted), func(a, b run) int { return cmp.Compare(b.count, a.count) })
	for _, r := range byCount[:min(n, len(byCount))] {
		values = append(values, r.value)
	}
	slices.Sort(values)
	return values
}

// bin returns the bin of x. Its search has no branch to mispredict.
func (f *feature) bin(x float32) uint8 {
	key, below := int64(keyOf(x)), uint8(0)
	skip := func(step uint8) { below += step & uint8((int64(f.keys[below+step-1])-key)>>63) }
	skip(128)
	skip(64)
	skip(32)
	skip(16)
	skip(8)
	skip(4)
	skip(2)
	skip(1)
	if isMissing(x) || f.categorical && int64(f.keys[below]) != key {
		return missingBin
	}
	return below + 1
}

// sortKeys is a radix sort, several times faster here than slices.Sort. It
// overwrites spare, which is at least as long as keys.
func sortKeys(keys, spare []uint32) {
	spare = spare[:len(keys)]
	for shift := 0; shift < 32; shift += 8 {
		var starts [256]int32
		for _, key := range keys {
			starts[uint8(key>>shift)]++
		}
		sum := int32(0)
		for digit, count := range starts {
			starts[digit], sum = sum, sum+count
		}
		for _, key := range keys {
			digit := uint8(key >> shift)
			spare[starts[digit]] = key
			starts[digit]++
		}
		keys, spare = spare, keys
	}
}
