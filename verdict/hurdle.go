package verdict

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay/assay/result"
)

// hurdles returns the timing ratio that a run must beat to pass as the last of
// more and more tries. It is read off the draws as far as they reach, and beyond
// that off a normal curve of that centre and spread.
func (c Case) hurdles(centre, spread float64) (list []result.Hurdle) {
	draws := slices.Sorted(slices.Values(c.Null))
	for _, tries := range result.Tries(c.Runs) {
		h := result.Hurdle{Tries: tries}
		// A pass allows one match fewer than this.
		fatal := (len(draws) + 1) / (drawsToSettle(tries) + 1)
		ratio := draws[len(draws)-max(fatal, 1)]
		if h.Estimated = fatal == 0; h.Estimated {
			ratio = max(ratio, centre+spread*distuv.UnitNormal.Quantile(1-alpha/penalty(tries)))
		}
		h.Ratio = result.Number(max(ratio, 0))
		list = append(list, h)
	}
	return list
}
