package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// With this count the 50th least and greatest resamples cut off 2.5% each.
const resamples = 1999

// BlockLength returns max(2*horizon, n^(1/3)): a mean block length for
// [SharpeInterval] that keeps overlapping labels together.
func BlockLength(n, horizon int) float64 { return max(2*float64(horizon), math.Cbrt(float64(n))) }

// SharpeInterval returns a 95% percentile interval for the annual Sharpe ratio
// of r, by the stationary bootstrap of Politis and Romano (1994). If against is
// not nil, it holds another strategy's returns on the same bars, and the
// interval is for the Sharpe ratio of r less that of against.
func SharpeInterval(r, against []float64, perYear, blockLength float64, seed uint64) (low, high float64) {
	if math.IsNaN(Sharpe(r, 1)) || against != nil && (len(against) != len(r) || math.IsNaN(Sharpe(against, 1))) {
		return math.NaN(), math.NaN()
	}
	series := []running{runningSums(r)}
	if against != nil {
		series = append(series, runningSums(against))
	}
	random := rand.New(rand.NewPCG(seed, 0))
	sharpes := make([]float64, resamples)
	var blocks []block
	for i := range sharpes {
		blocks = resample(blocks[:0], len(r), blockLength, random)
		sharpes[i] = series[0].sharpe(blocks)
		if against != nil {
			sharpes[i] -= series[1].sharpe(blocks)
		}
	}
	slices.Sort(sharpes)
	const tail = (resamples + 1) / 40
	return sharpes[tail-1] * math.Sqrt(perYear), sharpes[resamples-tail] * math.Sqrt(perYear)
}

// block is a half-open range of bars.
type block struct{ first, end int }

// resample appends blocks of n bars in all. Each starts anywhere, has a
// geometric length with the given mean, and wraps round the end of the series.
func resample(blocks []block, n int, meanLength float64, random *rand.Rand) []block {
	scale := 0.0
	if meanLength > 1 {
		scale = -1 / math.Log1p(-1/meanLength)
	}
	for left := n; left > 0; {
		first, length := random.IntN(n), left
		if more := random.ExpFloat64() * scale; more < float64(left) {
			length = 1 + int(more)
		}
		left -= length
		blocks = append(blocks, block{first, min(first+length, n)})
		if first+length > n {
			blocks = append(blocks, block{0, first + length - n})
		}
	}
	return blocks
}

// sums are the sum of some values and the sum of their squares.
type sums struct{ values, squares float64 }

// running holds the sums of every prefix of a series less its mean, which make
// a block of any length one subtraction.
type running struct {
	mean   float64
	before []sums
}

func runningSums(x []float64) running {
	r := running{Mean(x), make([]sums, len(x)+1)}
	for i, v := range x {
		v -= r.mean
		r.before[i+1] = sums{r.before[i].values + v, r.before[i].squares + v*v}
	}
	return r
}

// sharpe returns the per-bar Sharpe ratio of a resample, or 0 if it drew only
// bars on which nothing happened.
func (r running) sharpe(blocks []block) float64 {
	var total sums
	for _, b := range blocks {
		total.values += r.before[b.end].values - r.before[b.first].values
		total.squares += r.before[b.end].squares - r.before[b.first].squares
	}
	bars := len(r.before) - 1
	n := float64(bars)
	squares := total.squares - total.values*total.values/n
	if squares <= noise*r.before[bars].squares {
		return 0
	}
	return (r.mean + total.values/n) * math.Sqrt((n-1)/squares)
}
