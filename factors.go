package assay

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/stats"
)

// readFactors reads files of a time column and a column for each factor's returns.
func readFactors(ctx context.Context, paths []string) (factors []measure.Series, err error) {
	for _, path := range paths {
		t, err := load.Timed(ctx, path, load.Defaults())
		if err != nil {
			return nil, err
		}
		if t.Symbols != nil {
			return nil, fmt.Errorf("%s: give one row a date and one column a factor, with no symbol column", path)
		}
		inPercent := slices.ContainsFunc(t.Columns, tooWildForFractions)
		for _, c := range t.Columns {
			if slices.ContainsFunc(factors, func(f measure.Series) bool { return f.Name == c.Name }) {
				continue // the cash rate comes with many files
			}
			for i, v := range c.Values {
				if v <= -99.99 { // Fama and French's mark for a missing value
					c.Values[i] = math.NaN()
				} else if inPercent {
					c.Values[i] = v / 100
				}
			}
			factors = append(factors, measure.Series{Name: c.Name, Times: t.Times, Returns: c.Values})
		}
	}
	return factors, nil
}

// tooWildForFractions tells a factor in percent: none moves 15% in a usual period.
func tooWildForFractions(c load.Column) bool {
	return c.Percent || stats.SD(slices.DeleteFunc(slices.Clone(c.Values), math.IsNaN)) > 0.15
}
