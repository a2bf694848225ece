package ledger

import (
	"math"
	"slices"

	"github.com/assay/assay/market"
)

const (
	sameCorrelation = 0.99
	sameBars        = 60
	levelsPerUnit   = 1e7 // fine enough for the returns of a currency's one-second bars
)

// path is a series' log closes, rounded. Only their differences mean anything.
type path struct {
	times  []market.Time
	levels []int64
}

func newPath(times []market.Time, closes []float64) path {
	levels := make([]int64, len(closes))
	for i, price := range closes {
		levels[i] = int64(math.Round(math.Log(price) * levelsPerUnit))
	}
	return path{times, levels}
}

// move returns the log return of bar i, in levels.
func (p path) move(i int) int64 { return p.levels[i] - p.levels[i-1] }

// from returns the first bar at or after t.
func (p path) from(t market.Time) int {
	i, _ := slices.BinarySearch(p.times, t)
	return i
}

// pair is the returns of two series between the same two times.
type pair struct{ x, y float64 }

func (p pair) squaredGap() float64 { return (p.x - p.y) * (p.x - p.y) }

// comparer tells whether two paths are one series. It keeps its storage between calls.
type comparer struct{ pairs, worst []pair }

// same reports whether the returns of a and b correlate above 0.99 over at
// least 60 shared bars, either as they are or less a few wild disagreements.
func (c *comparer) same(a, b path) bool {
	if !c.align(a, b) {
		return false
	}
	var all moments
	for _, p := range c.pairs {
		all.add(p, 1)
	}
	return all.correlation() > sameCorrelation || c.tamed(all).correlation() > sameCorrelation
}

// align collects the returns between consecutive shared times, so a bar that
// one side lacks does no harm. It reports whether they might be one series.
func (c *comparer) align(a, b path) bool {
	c.pairs = c.pairs[:0]
	var tally directions
	i, j := a.from(b.times[0]), b.from(a.times[0])
	for lastI, lastJ := -1, -1; i < len(a.times) && j < len(b.times); {
		switch {
		case a.times[i] < b.times[j]:
			i++
		case a.times[i] > b.times[j]:
			j++
		default:
			if lastI >= 0 {
				p := pair{float64(a.levels[i] - a.levels[lastI]), float64(b.levels[j] - b.levels[lastJ])}
				c.pairs = append(c.pairs, p)
				if tally.add(p); tally.opposed(earlySlack) {
					return false
				}
			}
			lastI, lastJ = i, j
			i, j = i+1, j+1
		}
	}
	return len(c.pairs)+1 >= sameBars && !tally.opposed(finalSlack)
}

// tamed takes the wild disagreements out of all: an unadjusted split is one, a
// bad tick two, a bar downloaded before its close another. They must be few,
// and five times the size of the others, so that ordinary noise is never trimmed.
func (c *comparer) tamed(all moments) moments {
	few := 3 + len(c.pairs)/500
	c.worst = c.worst[:0] // in descending order
	var others float64
	for _, p := range c.pairs {
		at := len(c.worst)
		for at > 0 && c.worst[at-1].squaredGap() < p.squaredGap() {
			at--
		}
		if c.worst = slices.Insert(c.worst, at, p); len(c.worst) > few {
			others += c.worst[few].squaredGap()
			c.worst = c.worst[:few]
		}
	}
	for _, p := range c.worst {
		if p.squaredGap() > 25*others/float64(len(c.pairs)-few) {
			all.add(p, -1)
		}
	}
	return all
}

// moments are the sums behind Pearson's correlation.
type moments struct{ n, x, y, xx, yy, xy float64 }

func (m *moments) add(p pair, weight float64) {
	x, y := weight*p.x, weight*p.y
	*m = moments{m.n + weight, m.x + x, m.y + y, m.xx + x*p.x, m.yy + y*p.y, m.xy + x*p.y}
}

// correlation is NaN if either side never varies.
func (m moments) correlation() float64 {
	spreadX, spreadY := m.xx-m.x*m.x/m.n, m.yy-m.y*m.y/m.n
	if spreadX <= 0 || spreadY <= 0 {
		return math.NaN()
	}
	return (m.xy - m.x*m.y/m.n) / math.Sqrt(spreadX*spreadY)
}

// loan is the opening stretch of a path that a stored one already holds.
type loan struct {
	base              int64
	skipped, borrowed int
}

// borrow returns how much of p's start repeats a stretch of base, allowing for
// the rounding that a new adjustment brings.
func (p path) borrow(id int64, base path) loan {
	var travel int64
	for i := 1; i < len(p.levels); i++ {
		travel += max(p.move(i), -p.move(i))
	}
	tolerance := travel / int64(len(p.levels)) / 100
	skipped, n := base.from(p.times[0]), 0
	for ; n < len(p.times) && skipped+n < len(base.times) && p.times[n] == base.times[skipped+n]; n++ {
		if n == 0 {
			continue
		}
		if gap := p.move(n) - base.move(skipped+n); max(gap, -gap) > tolerance {
			break
		}
	}
	if 2*n < len(p.times) {
		return loan{} // stored whole, it can lend to the downloads that follow
	}
	return loan{id, skipped, n}
}

// after returns the bars that a loan leaves to be stored, with levels counted
// from the last one borrowed.
func (p path) after(l loan) path {
	if l.borrowed == 0 {
		return p
	}
	rest := path{p.times[l.borrowed:], slices.Clone(p.levels[l.borrowed:])}
	for i := range rest.levels {
		rest.levels[i] -= p.levels[l.borrowed-1]
	}
	return rest
}

// join undoes after, in base's storage.
func (l loan) join(base, rest path) (path, error) {
	end := l.skipped + l.borrowed
	if l.skipped < 0 || end <= l.skipped || end > len(base.times) {
		return path{}, errDamaged
	}
	p := path{append(base.times[l.skipped:end], rest.times...), base.levels[l.skipped:end]}
	for _, level := range rest.levels {
		p.levels = append(p.levels, base.levels[end-1]+level)
	}
	return p, nil
}
