package linear

import (
	"context"
	"math"
	"slices"

	"github.com/assay/assay/model"
)

// moments are the weighted sums of products from which least squares follows.
type moments struct {
	n      int       // the number of features, plus one for the intercept
	xx     []float64 // n by n; only the lower triangle is kept
	xy     []float64
	weight float64
}

func measure(ctx context.Context, scaler model.Scaler, d model.Dataset) (moments, error) {
	n := len(d.Features) + 1
	m := moments{n: n, xx: make([]float64, n*n), xy: make([]float64, n)}
	in := newReader(scaler, d)
	for i, r := range d.Rows {
		if i%4096 == 0 && ctx.Err() != nil {
			return m, ctx.Err()
		}
		x, w := in.read(r), d.WeightOf(r)
		m.weight += w
		for a, xa := range x {
			xa *= w
			m.xy[a] += xa * float64(d.Outcome[r])
			row := m.xx[a*n:][:a+1]
			for b, xb := range x[:len(row)] {
				row[b] += xa * xb
			}
		}
	}
	return m, nil
}

// plus returns the moments of m's rows and, scaled by sign, those of other.
func (m moments) plus(sign float64, other moments) moments {
	m.xx, m.xy, m.weight = slices.Clone(m.xx), slices.Clone(m.xy), m.weight+sign*other.weight
	for i, v := range other.xx {
		m.xx[i] += sign * v
	}
	for i, v := range other.xy {
		m.xy[i] += sign * v
	}
	return m
}

// squaredError returns the summed squared error of weights w on m's rows, less
// a constant that no choice of w changes.
func (m moments) squaredError(w []float64) (sum float64) {
	for a, wa := range w {
		row := m.xx[a*m.n:][:a+1]
		sum += wa * (2*dot(row[:a], w) + row[a]*wa - 2*m.xy[a])
	}
	return sum
}

// cholesky is the lower triangular factor of a positive definite matrix.
type cholesky [][]float64

// factor factors curvature times the mean of x·xᵀ, with l2 added to the
// diagonal for every weight but the intercept.
func (m moments) factor(curvature, l2 float64) (cholesky, error) {
	const jitter = 1e-10 // lets duplicate and constant features through when l2 is 0
	l := make(cholesky, m.n)
	for a := range l {
		l[a] = make([]float64, a+1)
		for b := range a {
			l[a][b] = (curvature*m.xx[a*m.n+b]/m.weight - dot(l[a][:b], l[b])) / l[b][b]
		}
		diagonal := curvature * m.xx[a*m.n+a] / m.weight
		if a < m.n-1 {
			diagonal += l2 + jitter*(1+diagonal)
		}
		if l[a][a] = math.Sqrt(diagonal - dot(l[a][:a], l[a])); !(l[a][a] > 0) {
			return nil, errSingular
		}
	}
	return l, nil
}

// solve replaces b with the x for which the factored matrix times x is b.
func (l cholesky) solve(b []float64) {
	for a, row := range l {
		b[a] = (b[a] - dot(row[:a], b)) / row[a]
	}
	for a, row := range slices.Backward(l) {
		b[a] /= row[a]
		for c, v := range row[:a] {
			b[c] -= v * b[a]
		}
	}
}
