package screen

import (
	"context"
	"math/big"
	"slices"
)

// separate decides exactly whether any weights fit the examples. It returns
// such weights, as shares of the threshold, or else a conflict: examples that no
// weights fit, none of which can be spared.
func separate(ctx context.Context, examples []example, criteria int) (shares []float64, conflict []example, err error) {
	if shares, conflict, err = solve(ctx, examples, criteria); conflict == nil {
		return shares, nil, err
	}
	for i := len(conflict) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(conflict), i, i+1)
		if _, still, err := solve(ctx, fewer, criteria); err != nil {
			return nil, nil, err
		} else if still != nil {
			conflict = fewer
		}
	}
	return nil, conflict, nil
}

// solve applies Gordan's theorem to the points sign * (met, -1): either a plane
// through the origin has them all on one side, and gives weights and threshold,
// or the origin is a mean of at most criteria + 2 of them. The first phase of
// the simplex method seeks that mean, and its prices are the plane if it fails.
func solve(ctx context.Context, examples []example, criteria int) (shares []float64, conflict []example, err error) {
	// The threshold is positive, which is to say that meeting nothing is no buy.
	all := append(slices.Clip(examples), example{})
	s := newSimplex(criteria + 2)
	for ctx.Err() == nil {
		prices := s.prices()
		if prices[criteria+1].Sign() == 0 {
			conflict = []example{}
			for _, i := range s.mixed() {
				if i < len(examples) {
					conflict = append(conflict, examples[i])
				}
			}
			return nil, conflict, nil
		}
		next := entering(prices, all)
		if next < 0 {
			for i := range criteria {
				share, _ := new(big.Rat).SetFrac(&prices[i], &prices[criteria]).Float64()
				shares = append(shares, share)
			}
			return shares, nil, nil
		}
		s.pivot(next, all[next])
	}
	return nil, nil, ctx.Err()
}

// A simplex is a basis of the linear program, in whole numbers. An example's
// column is sign * (met, -1) and then 1; the right-hand side is 0, ..., 0, 1.
type simplex struct {
	inverse [][]big.Int // of the basis, times scale; its last column is the solution
	scale   *big.Int
	basis   []int // the example in each row, or artificial
}

const artificial = -1

func newSimplex(rows int) *simplex {
	s := &simplex{scale: big.NewInt(1), basis: slices.Repeat([]int{artificial}, rows)}
	for i := range rows {
		s.inverse = append(s.inverse, make([]big.Int, rows))
		s.inverse[i][i].SetInt64(1)
	}
	return s
}

// prices returns the dual solution. The last is the sum of the artificial variables.
func (s *simplex) prices() []big.Int {
	prices := make([]big.Int, len(s.basis))
	for i, row := range s.inverse {
		for j := range row {
			if s.basis[i] == artificial {
				prices[j].Add(&prices[j], &row[j])
			}
		}
	}
	return prices
}

// mixed returns, in order, the examples that have a part in the solution.
func (s *simplex) mixed() (examples []int) {
	for i, row := range s.inverse {
		if row[len(row)-1].Sign() > 0 {
			examples = append(examples, s.basis[i])
		}
	}
	slices.Sort(examples)
	return examples
}

// dot multiplies a row by the example's column.
func (e example) dot(row []big.Int) *big.Int {
	sum := new(big.Int).Neg(&row[len(row)-2])
	for i := range e.met.criteria() {
		sum.Add(sum, &row[i])
	}
	if !e.buy {
		sum.Neg(sum)
	}
	return sum.Add(sum, &row[len(row)-1])
}

// entering returns an example that would improve the basis, or -1. Floats only
// suggest the best one; whole numbers decide.
func entering(prices []big.Int, examples []example) int {
	rough := make([]float64, len(prices))
	for i := range prices {
		rough[i], _ = prices[i].Float64()
	}
	best, most := 0, -rough[len(rough)-1]
	for n, e := range examples {
		gain := -rough[len(rough)-2]
		for i := range e.met.criteria() {
			gain += rough[i]
		}
		if gain *= float64(e.sign()); gain > most {
			best, most = n, gain
		}
	}
	improves := func(e example) bool { return e.dot(prices).Sign() > 0 }
	if improves(examples[best]) {
		return best
	}
	return slices.IndexFunc(examples, improves)
}

// pivot brings an example into the basis. Every division is exact (Edmonds, 1967).
func (s *simplex) pivot(index int, e example) {
	column := make([]*big.Int, len(s.basis))
	out := -1
	for i, row := range s.inverse {
		column[i] = e.dot(row)
		if column[i].Sign() > 0 && (out < 0 || leavesFirst(row, column[i], s.inverse[out], column[out])) {
			out = i
		}
	}
	var product big.Int
	for i, row := range s.inverse {
		if i == out {
			continue
		}
		for j := range row {
			v := &row[j]
			v.Quo(v.Sub(v.Mul(v, column[out]), product.Mul(column[i], &s.inverse[out][j])), s.scale)
		}
	}
	s.scale, s.basis[out] = column[out], index
}

// leavesFirst is the lexicographic ratio test, under which no basis comes twice.
func leavesFirst(a []big.Int, aPivot *big.Int, b []big.Int, bPivot *big.Int) bool {
	var left, right big.Int
	for j := len(a) - 1; j >= 0; j-- {
		if order := left.Mul(&a[j], bPivot).Cmp(right.Mul(&b[j], aPivot)); order != 0 {
			return order < 0
		}
	}
	return false
}
