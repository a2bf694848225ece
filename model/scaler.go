package model

import (
	"math"
	"slices"
	"sort"
)

// Scale names a way to bring features to a common range.
type Scale string

// The scales.
const (
	ZScore   Scale = "zscore" // mean 0 and standard deviation 1, dividing by n
	MinMax   Scale = "minmax" // 0 to 1
	Rank     Scale = "rank"   // -1 to 1, by place among the training values
	Unscaled Scale = "none"
)

// rankKnots is the number of training quantiles that a rank scaler remembers.
const rankKnots = 65

// Scaler maps features with statistics of the training rows alone. A feature
// that was constant there maps to 0.
type Scaler struct {
	Shift  []float32   `json:"shift,omitempty"` // x becomes (x - Shift) * Factor
	Factor []float32   `json:"factor,omitempty"`
	Knots  [][]float32 `json:"knots,omitempty"` // for ranks: each feature's quantiles
}

// FitScaler measures the features of train, which must have a row.
func FitScaler(scale Scale, train Dataset) Scaler {
	n := len(train.Features)
	if scale == Rank {
		return Scaler{Knots: quantiles(train)}
	}
	centre, spread := make([]float64, n), slices.Repeat([]float64{1}, n)
	switch scale {
	case ZScore:
		centre, spread = moments(train)
	case MinMax:
		centre, spread = extremes(train)
	}
	s := Scaler{Shift: make([]float32, n), Factor: make([]float32, n)}
	for j := range n {
		s.Shift[j] = float32(centre[j])
		if factor := 1 / spread[j]; factor <= math.MaxFloat32 {
			s.Factor[j] = float32(factor)
		}
	}
	return s
}

func moments(d Dataset) (mean, sd []float64) {
	// Measuring from the first row keeps a constant feature's variance exactly 0.
	origin := d.Row(d.Rows[0])
	mean, sd = make([]float64, len(origin)), make([]float64, len(origin))
	for _, r := range d.Rows {
		for j, x := range d.Row(r) {
			dx := float64(x) - float64(origin[j])
			mean[j] += dx
			sd[j] += dx * dx
		}
	}
	n := float64(d.Len())
	for j, x := range origin {
		m := mean[j] / n
		mean[j], sd[j] = float64(x)+m, math.Sqrt(max(sd[j]/n-m*m, 0))
	}
	return mean, sd
}

func extremes(d Dataset) (low, width []float64) {
	n := len(d.Features)
	low, width = slices.Repeat([]float64{math.Inf(1)}, n), slices.Repeat([]float64{math.Inf(-1)}, n)
	for _, r := range d.Rows {
		for j, x := range d.Row(r) {
			low[j], width[j] = min(low[j], float64(x)), max(width[j], float64(x))
		}
	}
	for j := range width {
		width[j] -= low[j]
	}
	return low, width
}

func quantiles(d Dataset) [][]float32 {
	knots, values := make([][]float32, len(d.Features)), make([]float32, d.Len())
	for j := range knots {
		for i, r := range d.Rows {
			values[i] = d.Row(r)[j]
		}
		slices.Sort(values)
		knots[j] = make([]float32, rankKnots)
		for k := range rankKnots {
			knots[j][k] = values[k*(len(values)-1)/(rankKnots-1)]
		}
	}
	return knots
}

// Fits reports whether the scaler can take rows of that many features.
func (s Scaler) Fits(features int) bool {
	if s.Knots != nil {
		return len(s.Knots) == features && !slices.ContainsFunc(s.Knots, func(k []float32) bool { return len(k) < 2 || !slices.IsSorted(k) })
	}
	return len(s.Shift) == features && len(s.Factor) == features
}

// Apply writes the scaled form of one row of features to dst.
func (s Scaler) Apply(dst, row []float32) {
	dst = dst[:len(row)]
	if s.Knots != nil {
		for j, x := range row {
			dst[j] = 2*place(s.Knots[j], x) - 1
		}
		return
	}
	shift, factor := s.Shift[:len(row)], s.Factor[:len(row)]
	for j, x := range row {
		dst[j] = (x - shift[j]) * factor[j]
	}
}

// countBelow is a binary search without the branches, which no processor could foresee.
func countBelow(sorted []float32, x float32) (count int) {
	for n := len(sorted); n > 0; n /= 2 {
		less := 0
		if sorted[count+n/2] < x {
			less = 1
		}
		count += -less & (n - n/2)
	}
	return count
}

// place returns where x falls among the knots, from 0 to 1. Ties share their mean place.
func place(knots []float32, x float32) float32 {
	below, upTo := countBelow(knots, x), 0
	if below < len(knots) && !(knots[below] > x) {
		upTo = below + sort.Search(len(knots)-below, func(i int) bool { return knots[below+i] > x })
	}
	last := float32(len(knots) - 1)
	switch {
	case upTo > below:
		return float32(below+upTo-1) / 2 / last
	case below == 0:
		return 0
	case below == len(knots):
		return 1
	default:
		return (float32(below-1) + (x-knots[below-1])/(knots[below]-knots[below-1])) / last
	}
}
