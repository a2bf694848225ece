package stats

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Regression is a least-squares fit of y = Alpha + Σ Betas[i]*factors[i]. Its t
// statistics use Newey-West errors, with no small-sample factor, and are
// undefined when the fit is exact.
type Regression struct {
	Alpha, AlphaT float64
	Betas, BetaTs []float64
	RSquared      float64
}

// Regress fits y on an intercept and the factors, each of which is a series as long as y.
func Regress(y []float64, factors [][]float64, lags int) (Regression, error) {
	n, k := len(y), len(factors)+1
	if n <= k {
		return Regression{}, fmt.Errorf("a regression on %d factors needs at least %d rows, and there are %d", k-1, k+1, n)
	}
	if !aligned(n, y) || !aligned(n, factors...) {
		return Regression{}, errors.New("the returns and every factor need a finite value on each of the same rows")
	}
	design := mat.NewDense(k, n, nil) // transposed: a row for each regressor
	floats.AddConst(1, design.RawRowView(0))
	for i, factor := range factors {
		design.SetRow(i+1, factor)
	}
	weights, err := pseudoInverse(design)
	if err != nil {
		return Regression{}, err
	}

	coefficients, residuals := make([]float64, k), append([]float64(nil), y...)
	for i := range k {
		coefficients[i] = floats.Dot(weights.RawRowView(i), y)
		floats.AddScaled(residuals, -coefficients[i], design.RawRowView(i))
	}
	unexplained := floats.Dot(residuals, residuals)
	exact := unexplained <= noise*noise*floats.Dot(y, y)
	ts, errorTerms := make([]float64, k), make([]float64, n)
	for i := range k {
		// A coefficient's error is the sum of these terms.
		floats.MulTo(errorTerms, weights.RawRowView(i), residuals)
		ts[i] = coefficients[i] / math.Sqrt(varianceOfSum(errorTerms, 0, lags))
		if exact {
			ts[i] = math.NaN()
		}
	}
	_, total := spread(y)
	return Regression{coefficients[0], ts[0], coefficients[1:], ts[1:], 1 - unexplained/total}, nil
}

// pseudoInverse returns (X'X)⁻¹X', given X'. Regressors are scaled to length 1
// first, so that whether they count as collinear does not depend on their units.
func pseudoInverse(design *mat.Dense) (*mat.Dense, error) {
	const worstCondition = 1e10
	scaled := mat.DenseCopyOf(design)
	scales := make([]float64, scaled.RawMatrix().Rows)
	for i := range scales {
		if length := floats.Norm(scaled.RawRowView(i), 2); length > 0 {
			scales[i] = 1 / length
		}
		floats.Scale(scales[i], scaled.RawRowView(i))
	}
	var gram mat.SymDense
	gram.SymOuterK(1, scaled)
	var factored mat.Cholesky
	var weights mat.Dense
	if !factored.Factorize(&gram) || factored.Cond() > worstCondition || factored.SolveTo(&weights, scaled) != nil {
		return nil, errors.New("a factor is constant, or a combination of the others; leave it out")
	}
	for i, scale := range scales {
		floats.Scale(scale, weights.RawRowView(i))
	}
	return &weights, nil
}
