package ledger

import (
	"math/bits"
	"slices"

	"github.com/assay/assay/market"
)

// Returns that correlate at 0.99 point opposite ways on one bar in 22 (one in 16
// with the fat tails of stocks); those of two ordinary stocks, on one in three.
// Series are told apart once the count passes one in six by a slack: a small one
// for chance, and part of the way through a large one, which forgives a bad stretch.
const (
	earlySlack = 32
	finalSlack = 6
)

// directions counts the bars on which two series both moved.
type directions struct{ moved, opposite int }

func (d *directions) add(p pair) {
	product := p.x * p.y
	if product != 0 {
		d.moved++
	}
	if product < 0 {
		d.opposite++
	}
}

func (d directions) opposed(slack int) bool { return 6*(d.opposite-slack) > d.moved }

// sketch is the direction of each return that spans a series' usual step. It
// tells unlike series apart 64 bars at a time, without reading their prices.
type sketch struct {
	step market.Time
	// Three words for each 64 steps that hold a return, in order of time:
	// their number, which of them moved, and which rose.
	blocks []uint64
}

const blockWords = 3

func newSketch(p path) sketch {
	if len(p.times) < sameBars {
		return sketch{}
	}
	s := sketch{step: usualStep(p.times)}
	for i := 1; i < len(p.times); i++ {
		if p.times[i]-p.times[i-1] != s.step || p.move(i) == 0 {
			continue
		}
		// Flipping the sign bit keeps times before 1970 in order.
		slot := (uint64(p.times[i]) ^ 1<<63) / uint64(s.step)
		if len(s.blocks) == 0 || s.blocks[len(s.blocks)-blockWords] != slot/64 {
			s.blocks = append(s.blocks, slot/64, 0, 0)
		}
		block := s.blocks[len(s.blocks)-blockWords:]
		block[1] |= 1 << (slot % 64)
		block[2] |= uint64(-p.move(i)) >> 63 << (slot % 64)
	}
	return s
}

// usualStep returns the median distance between the latest bars.
func usualStep(times []market.Time) market.Time {
	times = times[len(times)-sameBars:]
	steps := make([]market.Time, len(times)-1)
	for i := range steps {
		steps[i] = times[i+1] - times[i]
	}
	slices.Sort(steps)
	return steps[len(steps)/2]
}

// opposes reports whether the two series are plainly different.
func (s *sketch) opposes(other *sketch) bool {
	if s.step != other.step {
		return false
	}
	var tally directions
	for a, b := s.blocks, other.blocks; len(a) >= blockWords && len(b) >= blockWords; {
		switch {
		case a[0] < b[0]:
			a = a[blockWords:]
		case a[0] > b[0]:
			b = b[blockWords:]
		default:
			both := a[1] & b[1]
			tally.moved += bits.OnesCount64(both)
			tally.opposite += bits.OnesCount64(both & (a[2] ^ b[2]))
			if tally.opposed(earlySlack) {
				return true
			}
			a, b = a[blockWords:], b[blockWords:]
		}
	}
	return tally.opposed(finalSlack)
}
