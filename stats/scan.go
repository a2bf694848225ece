package stats

import "math"

//go:generate go run -C ../internal/kernel/_generate ./scan -out ../../../stats/scan_amd64.s

// These two loops are nearly all the work of [PBO]. Their scores come in whole
// vectors of lanes, padded with NaN, and the assembly gives the same bits.
const lanes = 4

// scorePlain scores each trial on the blocks of x and y together, and returns
// the top score. x and y hold the trials' sums, and then their sums of squares.
// sum·|sum|/squares rises with the Sharpe ratio, and takes no square root.
func scorePlain(scores, x, y []float64) float64 {
	n, top := len(scores), math.Inf(-1)
	for i := range scores {
		sum := x[i] + y[i]
		scores[i] = sum * math.Abs(sum) / (x[n+i] + y[n+i])
		if scores[i] > top {
			top = scores[i]
		}
	}
	return top
}

// rankPlain counts the scores below own, and those up to it.
func rankPlain(scores []float64, own float64) (below, upTo int) {
	for _, score := range scores {
		below += count(score < own)
		upTo += count(score <= own)
	}
	return below, upTo
}
